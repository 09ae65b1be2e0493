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
    grid = case["x.values"] if feature == "x3" else None
    result = shandy.ale(MODELS[case["model"]], X, feature, bins=case["K_requested"], grid=grid)
    assert_array_equal(result.grid, case["x.values"])
    assert_array_equal(result.counts, case["counts"])
    assert_allclose(result.values, case["f.values"], rtol=0, atol=1e-8)


@cases("ale_1d_categorical")
def test_categorical(case):
    result = shandy.ale(f_cat, X, "g")
    way = 1 if result.grid[0] == case["x.values"][0] else -1
    assert list(result.grid[::way]) == case["x.values"]
    assert_array_equal(result.counts[::way], case["counts"])
    assert_allclose(result.values[::way], case["f.values"], rtol=0, atol=1e-8)


@pytest.mark.parametrize("swapped", [False, True])
@cases("ale_2d")
def test_pairs(case, swapped):
    features, order = case["features"], slice(None, None, -1 if swapped else 1)
    grid = [case["x.values"][0] if features[0] == "x3" else None, None]
    result = shandy.ale(
        MODELS[case["model"]], X, tuple(features[order]), bins=case["K_requested"], grid=grid[order]
    )
    first, second = result.grid[order]
    values, counts = (each.T if swapped else each for each in (result.values, result.counts))
    way = 1 if first[0] == case["x.values"][0][0] else -1
    assert [list(first[::way]), list(second)] == case["x.values"]
    assert_array_equal(counts[::way], case["counts"])
    assert_allclose(values[::way], case["f.values"], rtol=0, atol=1e-8)
    if features[0] != "g":
        assert result.empty.sum() == case["n_empty_cells"]
