"""Rows by steps by variables, and dicts of arrays, in every function."""

import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeRegressor

import shandy

RNG = np.random.default_rng(0)
X = RNG.normal(size=(200, 6, 3)).astype("float32")
NAMES = {"feature_names": ["temp", "wind", "rain"]}
INPUTS = {
    "past": X,
    "plan": RNG.integers(0, 5, size=(200, 4, 1), dtype="int16"),
    "site": RNG.normal(size=(200, 2)),
    "age": RNG.integers(20, 60, size=200),
}


def last(batch):
    assert (type(batch), batch.dtype, batch.shape[1:]) == (np.ndarray, X.dtype, X.shape[1:])
    return 2 * batch[:, -1, 0]


def of_inputs(batch):
    assert list(batch) == list(INPUTS)
    for key, each in batch.items():
        assert (each.dtype, each.shape[1:]) == (INPUTS[key].dtype, INPUTS[key].shape[1:])
    return last(batch["past"]) + batch["plan"][:, 1, 0] - 3 * batch["site"][:, 1] + batch["age"] / 9


@pytest.mark.parametrize("neighborhood", ["permute", "gaussian", "quartile", "shapley"])
def test_the_last_step_of_the_first_variable_has_all_the_weight(neighborhood):
    weights = shandy.lime(last, X, 0, neighborhood=neighborhood).weights
    assert weights.index[0] == (0, 5)
    assert weights.iloc[1:].abs().max() < 0.06 * abs(weights.iloc[0])
    if neighborhood in ("permute", "shapley"):
        assert weights.iloc[0] == pytest.approx(last(X)[0] - last(X).mean(), abs=0.02)


@pytest.mark.parametrize("key", [("temp", 5), ("temp", -1), (0, 5), (np.int64(0), np.int64(-1))])
@pytest.mark.parametrize("method", [shandy.ice, shandy.ale])
def test_a_key_is_a_variable_and_a_step(method, key):
    result = method(last, X, key, **NAMES)
    values = result.average if method is shandy.ice else result.values
    assert (result.feature, result.axes[0].title) == (("temp", 5), "temp[5]")
    assert_allclose(np.diff(values), 2 * np.diff(result.grid), atol=1e-5)


def test_two_keys_are_a_pair():
    grid = ([0, 1], [2, 3])
    result = shandy.ice(lambda b: b[:, 0, 1] * b[:, -1, 2], X, ((1, 0), (2, -1)), grid=grid)
    assert_allclose(result.average, np.outer(*grid))


def test_the_other_functions_find_the_step():
    y = last(X)
    assert shandy.ale_all(last, X).importance.index[0] == (0, 5)
    assert shandy.lime_all(last, X, range(4)).importance.index[0] == (0, 5)
    assert shandy.permutation_importance(last, X, y).importance.index[0] == 0  # the variable
    assert shandy.metrics(last, X, y + 1).values["rmse"] == pytest.approx(1)
    fit = shandy.actual_vs_predicted(last, X, y, (0, -1))
    assert_allclose(fit.actual, fit.predicted, atol=1e-6)
    worst = shandy.weak_segments(last, X, y + 5 * (X[:, 2, 1] > 0.5), **NAMES).segments[0]
    assert "wind[2]" in worst.rule


def test_a_flip_changes_one_step_and_keeps_the_shape():
    def model(batch):
        share = 1 / (1 + np.exp(-last(batch)))
        return np.c_[1 - share, share]

    new = shandy.flip(model, X, 0).new_row
    assert np.argwhere(new != X[:1]).tolist() == [[0, 5, 0]]
    assert model(new).argmax() != model(X[:1]).argmax()


def test_a_dict_of_arrays_keeps_each_shape_and_dtype():
    result = shandy.lime(of_inputs, INPUTS, 3, neighborhood="shapley", n_features=4)
    terms = {
        ("past 0", 5): last(X),
        ("plan", 1): INPUTS["plan"][:, 1, 0],
        "site 1": -3 * INPUTS["site"][:, 1],
        "age": INPUTS["age"] / 9,
    }
    wanted = {key: term[3] - term.mean() for key, term in terms.items()}
    assert result.weights.to_dict() == pytest.approx(wanted, abs=1e-4)
    line = shandy.ice(of_inputs, INPUTS, "y", feature_names={"site": ["x", "y"]}, grid=[0, 1])
    assert_allclose(np.diff(line.curves), -3, atol=1e-5)


def test_a_dict_may_hold_a_frame():
    sites = pd.DataFrame({"town": ["a", "b"] * 100, "size": range(200)})
    inputs = {"past": X, "site": sites}

    def model(batch):
        assert batch["site"].dtypes.equals(sites.dtypes)
        return last(batch["past"]) + 4 * (batch["site"].town == "b")

    test = {"site": sites[["size", "town"]][:5], "past": X[:5]}
    result = shandy.ice(model, inputs, "town", X_test=test, use_test=True)
    assert_allclose(np.diff(result.curves), np.full((5, 1), 4), atol=1e-5)
    typed = shandy.lime(model, inputs, {"past": X[1], "site": sites.iloc[1]})
    assert typed.weights.equals(shandy.lime(model, inputs, 1).weights)


@pytest.mark.parametrize(
    "row",
    [
        X[7],
        X[7:8].astype(float),
        X[7].tolist(),
        X[7].ravel().tolist(),
        pd.DataFrame(X[7], columns=NAMES["feature_names"])[["rain", "temp", "wind"]],
    ],
)
def test_a_typed_in_row(row):
    typed = shandy.lime(last, X, row, **NAMES)
    assert typed.weights.equals(shandy.lime(last, X, 7, **NAMES).weights)


def test_test_rows_and_typed_in_rows_of_a_dict():
    test = {key: INPUTS[key][5:9].astype(float) for key in reversed(INPUTS)}
    wanted = shandy.lime(of_inputs, INPUTS, 6).weights
    assert shandy.lime(of_inputs, INPUTS, 1, X_test=test, use_test=True).weights.equals(wanted)
    row = {key: each[6] for key, each in INPUTS.items()}
    assert shandy.lime(of_inputs, INPUTS, row).weights.equals(wanted)


def test_a_categorical_variable_has_levels_at_every_step():
    result = shandy.ice(of_inputs, INPUTS, ("plan", 1), categorical_features=["plan"])
    assert (result.axes[0].scale, result.grid.tolist()) == ("category", [0, 1, 2, 3, 4])


def test_one_hot_variables_stay_one_hot():
    bases = np.eye(4, dtype="float32")[np.random.default_rng(1).integers(4, size=(100, 5))]

    def model(batch):
        assert (batch.sum(axis=2) == 1).all()
        return batch[:, 2, 1]

    keywords = {"feature_names": list("ACGT"), "feature_groups": {"base": list("ACGT")}}
    assert shandy.lime(model, bases, **keywords).weights.index[0] == ("base", 2)
    assert shandy.ice(model, bases, ("base", 2), **keywords).average.tolist() == [0, 1, 0, 0]
    assert shandy.lime(model, bases).weights.index[0][1] == 2


@pytest.mark.parametrize(
    ("data", "keywords", "message"),
    [
        (X, {"feature": (0, 6)}, "no step 6; give one from 0 to 5"),
        (X, {"feature": ("tmp", 1), **NAMES}, "no variable 'tmp'.*temp"),
        (X, {"feature_names": ["a"]}, "1 names but X has 3 variables"),
        (X, {"X_test": X[:, :4]}, r"must be \(6, 3\) as in X"),
        (X, {"context_features": [0]}, "no context_features"),
        (X[..., None], {}, "rows by steps by variables"),
        ([X[0], X[1, :4]], {}, "pad sequences"),
        ({"a": X, "b": X[:9]}, {}, "the same rows"),
        ({}, {}, "empty dict"),
        (INPUTS, {"X_test": {"past": X}}, "lacks the input 'plan'"),
    ],
)
def test_refusals(data, keywords, message):
    with pytest.raises(shandy.ShandyError, match=message):
        shandy.ice(last, data, **keywords)


@pytest.mark.parametrize("method", [shandy.ice, shandy.ale])
def test_a_variable_alone_is_set_at_all_its_steps(method):
    result = method(lambda batch: batch[:, :, 1].sum(axis=1) + last(batch), X, "wind", **NAMES)
    values = result.average if method is shandy.ice else result.values
    assert (result.feature, result.axes[0].title) == ("wind", "wind at all steps")
    assert_allclose(np.diff(values), 6 * np.diff(result.grid), atol=1e-4)


@pytest.mark.parametrize(("pair", "keywords"), [([0, 1], {}), (("temp", "wind"), NAMES)])
def test_two_variables_are_a_pair(pair, keywords):
    grid = ([0, 1], [2, 3])
    result = shandy.ice(lambda b: b[:, 0, 0] * b[:, 3, 1], X, pair, grid=grid, **keywords)
    assert_allclose(result.average, np.outer(*grid))


def test_a_variable_of_words_is_set_at_all_its_steps():
    words = np.array([["a", "b"], ["b", "c"], ["b", "a"], ["c", "c"]])[..., None]
    result = shandy.ice(lambda batch: (batch == "c").sum(axis=(1, 2)) / 1, words, 0)
    assert dict(zip(result.grid, result.average, strict=True)) == {"a": 0, "b": 0, "c": 2}


def test_a_padded_step_is_never_set():
    lengths = np.arange(200) % 5 + 2
    padded = X * (np.arange(6) < lengths[:, None])[..., None]

    def total(batch):
        return batch[:, :, 0].sum(axis=1)

    assert_allclose(shandy.ice(total, padded, 0, grid=[1, 2]).curves, np.outer(lengths, [1, 2]))
    slopes = np.diff(shandy.ice(total, padded, (0, 3), grid=[1, 2]).curves)[:, 0]
    assert_allclose(slopes, lengths > 3, atol=1e-5)
    flipped = shandy.flip(lambda b: b.sum(axis=(1, 2)), padded, 0, target=padded[0].sum() + 4)
    assert flipped.found
    assert not flipped.new_row[:, 2:].any()


def test_a_variable_is_locked_and_limited_at_all_its_steps():
    def total(batch):
        return batch.sum(axis=(1, 2))

    keywords = {"target": total(X)[0] + 1, "locked": ["temp"], "limits": {"wind": "down"}, **NAMES}
    assert {each.feature[0] for each in shandy.flip(total, X, 0, **keywords).changes} == {"rain"}


def test_a_pipeline_that_flattens_its_sequences():
    flatten = FunctionTransformer(lambda batch: batch.reshape(len(batch), -1))
    model = make_pipeline(flatten, DecisionTreeRegressor(max_depth=3)).fit(X, last(X))
    for feature, steps in [((0, -1), -1), (0, slice(None))]:
        result, changed = shandy.ice(model, X, feature), X.copy()
        changed[:, steps, 0] = result.grid[3]
        assert_allclose(result.curves[:, 3], model.predict(changed))
    assert shandy.lime_all(model, X, range(3)).importance.index[0] == (0, 5)


@pytest.mark.parametrize("weights", [None, np.arange(200) % 3])
@pytest.mark.parametrize(("offset", "pad"), [(0, 0), (100, 0), (0, np.nan)])
def test_the_effect_of_a_step_comes_from_the_rows_that_have_it(offset, pad, weights):
    lengths = np.arange(200) % 5 + 2
    padded = np.where((np.arange(6) < lengths[:, None])[..., None], X + offset, pad)
    real = padded[lengths > 3, 3, 0]

    def total(batch):
        return np.nansum(batch, axis=(1, 2), dtype=float)

    keywords = {"padding": pad, "sample_weight": weights}
    effect = shandy.ale(total, padded, (0, 3), **keywords)
    assert_allclose(np.diff(effect.values), np.diff(effect.grid), atol=1e-4)
    assert effect.missing is None
    assert shandy.ice(total, padded, (0, 3), **keywords).grid.min() >= real.min()
    pair = shandy.ale(total, padded, ((0, 3), (1, 4)), **keywords)
    assert pair.grid[0].min() >= real.min()


def test_the_static_picture_has_the_heat_map(monkeypatch):
    monkeypatch.setitem(sys.modules, "vl_convert", None)
    bundle = shandy.LimeExplainer(last, X, **NAMES)._repr_mimebundle_()[0]
    assert bundle["image/svg+xml"].count("<polyline") == 3
