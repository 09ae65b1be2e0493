"""Images in narrow floats or past the limit, and texts that are slow to cut."""

import tracemalloc

import numpy as np
import pytest

import shandy


@pytest.mark.torch
def test_a_bfloat16_image_reaches_the_model_as_it_is():
    torch = pytest.importorskip("torch")
    image = torch.ones(3, 8, 8, dtype=torch.bfloat16)

    def corner(batch):
        assert batch.dtype == torch.bfloat16
        return batch[:, 0, 0, 0]

    result = shandy.lime_image(corner, image, segmentation="grid", n_segments=4, fill="#000000")
    assert result.all_weights.tolist() == pytest.approx([1, 0, 0, 0], abs=1e-9)


def test_an_oversized_image_is_refused_before_it_is_copied():
    huge = np.broadcast_to(np.float32(0), (9000, 9000, 3))
    tracemalloc.start()
    with pytest.raises(shandy.ShandyError, match="81,000,000 pixels"):
        shandy.lime_image(lambda batch: batch.mean(axis=(1, 2, 3)), huge)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6


@pytest.mark.parametrize("tokenizer", [None, list])
def test_a_long_run_of_flags_is_cut_into_flags(tokenizer):
    def model(texts):
        return [text.count("🇫🇷") + 0.5 for text in texts]

    result = shandy.lime_text(model, "🇫🇷🇯🇵" * 25_000, tokenizer=tokenizer)
    assert result.all_weights.to_dict() == pytest.approx({"🇫🇷": 25_000, "🇯🇵": 0}, abs=1e-4)


def test_a_long_chain_of_apostrophes_is_one_word():
    result = shandy.lime_text(
        lambda texts: [len(text) / 7 for text in texts], "a'" * 50_000 + "a b"
    )
    assert len(result.spans) == 2
