"""ALE against the output of ALEPlot 1.1; see tests/oracle/README.md."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import shandy

FOLDER = Path(__file__).parents[1] / "oracle"
X = pd.read_csv(FOLDER / "table.csv", converters=dict.fromkeys(["x1", "x2", "x4"], float))


def load(name):
    return json.loads((FOLDER / f"{name}.json").read_text())


def f_num(t):
    x1, x2, x3, x4 = t.x1, t.x2, t.x3, t.x4
    mains = 2 * x1 + np.sin(2 * x2) + 0.1 * x3**2 + np.log1p(x4)
    pairs = x1 * x2 + 0.5 * x1**2 * np.sqrt(x4) + 0.3 * x3 * np.sqrt(x4)
    return mains + pairs + 0.2 * x1 * x2 * x3 + 0.4 * x1 * x2 * np.log1p(x4)


def f_cat(t):
    a, b, c = (t.g.map(load("models")["coefficients"][name]) for name in "ABC")
    return f_num(t) + a + b * t.x1 + c * np.sqrt(t.x4) * (1 + 0.5 * t.x2)


MODELS = {"f_num": f_num, "f_cat": f_cat}


def cases(name):
    found = load(name)["cases"]
    ids = [f"{each['model']}-{'-'.join(each['features'])}-{each['K_requested']}" for each in found]
    return pytest.mark.parametrize("case", found, ids=ids)


@pytest.mark.parametrize("name", MODELS)
def test_the_models_are_restated_exactly(name):
    assert_allclose(MODELS[name](X), load("models")["predictions"][name], atol=1e-12)


@cases("ale_1d_numeric")
def test_numeric(case):
    (feature,) = case["features"]
    result = shandy.ale(MODELS[case["model"]], X, feature, bins=case["K_requested"])
    assert_array_equal(result.edges, case["x.values"])
    assert_array_equal(result.counts, case["counts"])
    at_edges = result.values[np.isin(result.grid, result.edges)]
    # ALEPlot centres on the middles of the bins, and shandy on the rows' own values.
    middles = np.average((at_edges[:-1] + at_edges[1:]) / 2, weights=result.counts)
    assert_allclose(at_edges - middles, case["f.values"], rtol=0, atol=1e-8)


@cases("ale_1d_categorical")
def test_categorical(case):
    order = list(shandy.ale(f_cat, X, "g").grid)
    assert case["x.values"] in (order, order[::-1])
    declared = X.astype({"g": pd.CategoricalDtype(case["x.values"], ordered=True)})
    for result in (
        shandy.ale(f_cat, X, "g", grid=case["x.values"]),
        shandy.ale(lambda t: f_cat(t.astype({"g": str})), declared, "g"),
    ):
        assert_array_equal(result.counts, case["counts"])
        assert_allclose(result.values, case["f.values"], rtol=0, atol=1e-8)


@pytest.mark.parametrize("swapped", [False, True])
@cases("ale_2d")
def test_pairs(case, swapped):
    features, order = case["features"], slice(None, None, -1 if swapped else 1)
    result = shandy.ale(MODELS[case["model"]], X, tuple(features[order]), bins=case["K_requested"])
    first, second = result.edges[order]
    at_edges = result.values[np.ix_(*map(np.isin, result.grid, result.edges))]
    values, counts = (each.T if swapped else each for each in (at_edges, result.counts))
    way = 1 if first[0] == case["x.values"][0][0] else -1
    assert [list(first[::way]), list(second)] == case["x.values"]
    assert_array_equal(counts[::way], case["counts"])
    assert_allclose(values[::way], case["f.values"], rtol=0, atol=1e-8)
    if features[0] != "g":
        assert result.empty.sum() == case["n_empty_cells"]
