"""torch modules on tables, sequences and dicts of inputs; and models that follow Keras."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import shandy

RNG = np.random.default_rng(0)
X = RNG.normal(size=(60, 3))
WINDOWS = RNG.normal(size=(60, 5, 2)).astype("float32")
IDS = RNG.integers(6, size=(60, 2))
needs_torch = pytest.mark.torch


@pytest.fixture
def torch():
    module = pytest.importorskip("torch")
    module.manual_seed(0)
    return module


@pytest.mark.parametrize("width", [1, 2])
def test_a_keras_style_model_prints_nothing(width, capsys):
    class Network:
        def __call__(self, batch):
            raise AssertionError("predict is the method for arrays")

        def predict(self, batch, batch_size=None, verbose="auto"):
            if verbose:
                print("1/1 ━━━━━━━━━━━━━━━━━━━━ 0s")
            share = 1 / (1 + np.exp(-batch[:, :1]))
            return np.hstack([1 - share, share])[:, -width:].astype("float32")

    for model in (Network(), Network().predict):
        result = shandy.ice(model, X, 0, grid=[0, np.log(3)])
        assert_allclose(result.average, [0.5, 0.75], atol=1e-6)
        assert result.output_title == ("Prediction", "Probability of class 1")[width - 1]
    assert not capsys.readouterr().out


@needs_torch
@pytest.mark.parametrize("dtype", ["float32", "float64", "bfloat16"])
@pytest.mark.parametrize("kind", ["frame", "array", "integers", "mixed", "tensor"])
def test_a_module_gets_its_own_dtype_and_no_gradients(torch, kind, dtype):
    data = {
        "frame": pd.DataFrame(X),
        "array": X,
        "integers": (9 * X).astype(int),
        "mixed": pd.DataFrame({0: X[:, 0], 1: IDS[:, 0], 2: X[:, 2] > 0}),
        "tensor": torch.tensor(X, requires_grad=True),
    }[kind]
    module = torch.nn.Linear(3, 1).to(getattr(torch, dtype))
    seen = set()
    module.register_forward_hook(
        lambda _, given, out: seen.add((given[0].dtype, out.requires_grad))
    )
    result = shandy.ice(module, data, 0, grid=[-2, 2])
    slope = np.diff(result.average).item() / 4
    assert slope == pytest.approx(module.weight[0, 0].item(), abs=0.02 if "b" in dtype else 1e-6)
    assert seen == {(module.weight.dtype, False)}


@needs_torch
def test_inputs_go_to_the_modules_device(torch):
    class Elsewhere(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.register_buffer("scale", torch.ones(1, device="meta", dtype=torch.float16))

        def forward(self, batch):
            assert (batch.device.type, batch.dtype) == ("meta", torch.float16)
            return torch.full((len(batch),), 7.0)

    assert shandy.lime(Elsewhere(), X).prediction == 7


@needs_torch
@pytest.mark.parametrize("dtype", ["float64", "bfloat16"])
@pytest.mark.parametrize("data", [X, WINDOWS])
def test_a_function_gets_tensors_like_x(torch, data, dtype):
    data = torch.tensor(data).to(getattr(torch, dtype))

    def model(batch):
        assert (batch.dtype, batch.shape[1:]) == (data.dtype, data.shape[1:])
        return 2 * batch.flatten(1)[:, -1]

    wanted = shandy.lime(model, data, 3).weights
    assert wanted.index[0] == (2 if data.ndim == 2 else (1, 4))
    assert shandy.lime(model, data, data[3]).weights.equals(wanted)
    assert shandy.lime(model, data, torch.tensor(3)).weights.equals(wanted)
    assert shandy.lime(model, data, X_test=data[3:].double(), use_test=True).weights.equals(wanted)
    y = model(data).requires_grad_()
    assert shandy.metrics(model, data, y).values["rmse"] == 0


@needs_torch
def test_each_submodules_mode_is_left_as_it_was_after_an_error(torch):
    module = torch.nn.Sequential(torch.nn.BatchNorm1d(3), torch.nn.Dropout(), torch.nn.Linear(3, 1))
    module[0].eval()
    shandy.lime(module, X)
    assert [each.training for each in module.modules()] == [True, False, True, True]
    with pytest.raises(shandy.ShandyError, match="RuntimeError"):
        shandy.lime(module, X[:, :2])
    assert [each.training for each in module.modules()] == [True, False, True, True]
    assert torch.is_grad_enabled()


@needs_torch
@pytest.mark.parametrize("data", [IDS, IDS.astype("int8"), pd.DataFrame(IDS.astype("uint16"))])
def test_an_embedding_gets_integers(torch, data):
    module = torch.nn.EmbeddingBag(6, 1, mode="sum")
    result = shandy.ice(module, data, 0, categorical_features=[0, 1])
    assert_allclose(np.diff(result.average), np.diff(module.weight.detach()[:, 0]), atol=1e-6)


@needs_torch
@pytest.mark.filterwarnings("ignore:.*(trace|Converting a tensor)")
@pytest.mark.parametrize("style", ["keywords", "order", "dict", "script"])
def test_an_lstm_with_several_inputs(torch, style):
    class Forecaster(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.lstm = torch.nn.LSTM(2, 4, batch_first=True)
            self.shops = torch.nn.EmbeddingBag(6, 1, mode="sum")

        def forward(self, past, shop):
            return self.lstm(past)[0][:, -1].sum(dim=1, keepdim=True) + self.shops(shop)

    class OfDict(Forecaster):
        def forward(self, batch):
            return super().forward(batch["past"], batch["shop"])

    module, inputs = Forecaster(), {"shop": IDS, "past": WINDOWS.astype(float)}
    tensors = torch.tensor(WINDOWS), torch.tensor(IDS)
    if style == "order":
        inputs = {"first": WINDOWS, "second": tensors[1]}
    if style == "dict":
        module = OfDict()
    wanted = Forecaster.forward(module, *tensors).detach().numpy()[:, 0]
    model = torch.jit.trace(module, tensors) if style == "script" else module
    result = shandy.lime(model, inputs, 2, neighborhood="shapley", window="all")
    assert result.prediction == pytest.approx(wanted[2], abs=1e-6)
    assert result.weights.sum() == pytest.approx(wanted[2] - wanted.mean(), abs=1e-5)


@needs_torch
def test_a_bare_lstm_has_outputs_at_each_step(torch):
    lstm = torch.nn.LSTM(2, 3, batch_first=True)
    result = shandy.lime(lstm, torch.tensor(WINDOWS), output=(2, 1), neighborhood="shapley")
    assert result.prediction == pytest.approx(lstm(torch.tensor(WINDOWS))[0][0, 1, 2].item())
    weights = result.sequence.weights.abs()
    assert weights.loc[:, 2:].max(axis=None) < 1e-6 < weights.max(axis=None)  # they come later
