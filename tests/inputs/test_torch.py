"""torch modules, skorch nets and Hugging Face pipelines, all tiny and made on the spot."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import shandy

pytestmark = pytest.mark.torch

X = np.random.default_rng(0).normal(size=(100, 3)).astype("float32")


@pytest.fixture
def torch():
    module = pytest.importorskip("torch")
    module.manual_seed(0)
    return module


@pytest.mark.parametrize("width", [1, 2])
@pytest.mark.parametrize("kind", ["NeuralNetRegressor", "NeuralNet"])
def test_a_skorch_regressor_predicts_amounts(torch, kind, width):
    net = getattr(pytest.importorskip("skorch"), kind)(
        torch.nn.Linear(3, width), criterion=torch.nn.MSELoss, max_epochs=20, lr=0.1, verbose=0
    ).fit(X, 0.5 + X[:, :width] / 10)
    result = shandy.lime(net, X, n_samples=32)
    assert result.output_title == ("Prediction" if width == 1 else "Predicted output 0")
    assert result.prediction == pytest.approx(net.predict(X)[0, 0], abs=1e-6)


def test_a_skorch_classifiers_threshold_decides(torch):
    net = pytest.importorskip("skorch").NeuralNetBinaryClassifier(
        torch.nn.Linear(3, 1), threshold=0.2, max_epochs=30, lr=0.5, verbose=0
    )
    net.fit(X, (X[:, 0] > 0).astype("float32"))
    for row in range(5):
        assert net.predict(shandy.flip(net, X, row).new_row) != net.predict(X[row, None])


@pytest.mark.filterwarnings("error:The model")
def test_a_module_in_training_mode_is_evaluated_and_left_as_it_was(torch):
    module = torch.nn.Sequential(torch.nn.BatchNorm1d(3), torch.nn.Dropout(), torch.nn.Linear(3, 1))
    result = shandy.ice(module, pd.DataFrame(X.astype(float)), 0, grid=[0.0, 1.0])
    assert all(each.training for each in module.modules())
    assert not module[0].running_mean.any()
    assert_allclose(np.diff(result.curves), module[2].weight[0, 0].item(), atol=1e-4)


def test_roberta_reads_two_tokens_fewer_than_it_has_positions(torch):
    transformers, tokenizers = map(pytest.importorskip, ("transformers", "tokenizers"))
    words = {word: at for at, word in enumerate(["<s>", "<pad>", "</s>", "<unk>", "good", "bad"])}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(words, "<unk>"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    config = transformers.RobertaConfig(
        vocab_size=6,
        hidden_size=8,
        num_hidden_layers=1,
        num_attention_heads=1,
        intermediate_size=8,
        max_position_embeddings=18,
    )
    pipeline = transformers.pipeline(
        "text-classification",
        model=transformers.RobertaForSequenceClassification(config).eval(),
        tokenizer=transformers.PreTrainedTokenizerFast(
            tokenizer_object=tokenizer, pad_token="<pad>"
        ),
    )
    assert "first 16 of the 40 words" in shandy.lime_text(pipeline, "good bad " * 20).notes[0]


def test_a_module_takes_a_sparse_table(torch):
    from scipy.sparse import csr_matrix

    module = torch.nn.Linear(3, 1)
    assert_allclose(shandy.ice(module, csr_matrix(X), 0).curves, shandy.ice(module, X, 0).curves)


def test_logits_beside_labels_are_told_their_cure(torch):
    with pytest.raises(shandy.ShandyError, match="end the model in a softmax"):
        shandy.metrics(torch.nn.Linear(3, 3), X, np.arange(100) % 3)
