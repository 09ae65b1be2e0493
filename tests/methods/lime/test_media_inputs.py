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


def test_a_function_that_cuts_texts_short():
    words = [f"w{at}" for at in range(300)]

    def model(texts):
        return [sum(int(word[1:]) for word in text.split()[:40]) + 0.5 for text in texts]

    result = shandy.lime_text(model, " ".join(words), n_features=None)
    assert result.all_weights.to_dict() == pytest.approx(
        {f"w{at}": at for at in range(40)}, abs=1e-4
    )
    assert "only the first 40 of the 300 words" in result.notes[0]


@pytest.mark.parametrize("phrase", ["w3", "w3 w4", "w149 w150"])
def test_an_end_that_does_not_matter_is_still_explained(phrase):
    text = " ".join(f"w{at}" for at in range(300))
    result = shandy.lime_text(lambda texts: [0.5 + (f" {phrase} " in t) for t in texts], text)
    assert len(result.all_weights) == 300


def test_a_flat_segment_counts_beside_a_textured_one():
    image = np.random.default_rng(0).random((16, 16))
    image[:8, :8] = 1

    def model(batch):
        return batch[:, :8, :8].mean(axis=(1, 2)) + 4 * batch[:, 8:, 8:].std(axis=(1, 2))

    weights = shandy.lime_image(model, image, segmentation="grid", n_segments=4).all_weights
    assert weights.tolist() == pytest.approx([0.5, 0, 0, 4 * image[8:, 8:].std()], abs=0.01)


def test_errors_match_the_spread_when_most_subsets_are_drawn():
    def model(texts):
        return [np.random.default_rng(list(text.encode())).normal() for text in texts]

    text = "a b c d e f g h i"
    exact = shandy.lime_text(model, text).weights
    runs = [shandy.lime_text(model, text, n_samples=440, random_state=seed) for seed in range(20)]
    misses = np.array([each.weights - exact for each in runs])
    errors = np.array([each.errors for each in runs])
    assert np.sqrt((errors**2).mean()) == pytest.approx(np.sqrt((misses**2).mean()), rel=0.3)
