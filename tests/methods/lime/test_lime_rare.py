"""A value that decides the output counts, however rare it is."""

import numpy as np
import pandas as pd
import pytest

import shandy

N = 60_000
_rng = np.random.default_rng(0)
Z, V = _rng.normal(size=(2, N))
IS_RARE = np.arange(N) % 10_000 == 7
WORDS = _rng.choice([f"level {at}" for at in range(200)], N)
COLUMNS = {
    "flag": (IS_RARE * 1.0, lambda v: 5000 * v),
    "level": (np.where(IS_RARE, "level 5b", WORDS), lambda v: 5000 * (v == "level 5b")),
    "code": (np.where(IS_RARE, 3, 5 * (np.arange(N) % 3)), lambda v: 5000 * (v == 3)),
    "gap": (np.where(IS_RARE, np.nan, V), lambda v: 5000 * v.isna()),
    "exact zero": (np.where(np.arange(N) % 1000 == 7, 0, V), lambda v: 500 * (v == 0)),
    "high tail": (V, lambda v: 2000 * (v > 3.5)),
    "low tail": (V, lambda v: 200 * (v < -2.8)),
    "tail of a rare part": (np.where(V > 2.3, V, 0), lambda v: 2000 * (v > 3.5)),
    "mostly zero": (np.where(V > 3, np.exp(3 * V - 9), 0), lambda v: 100 * v),
}


def table_and_model(kind, n_rows=N):
    column, effect = COLUMNS[kind]
    X = pd.DataFrame({"v": column, "z": Z})[:n_rows]
    return X, lambda batch: effect(batch["v"]) + batch["z"], -effect(X["v"]).mean()


@pytest.mark.parametrize("n_rows", [N, 9000])
@pytest.mark.parametrize("kind", COLUMNS)
def test_the_weight_is_right_and_its_interval_honest(kind, n_rows):
    X, model, truth = table_and_model(kind, n_rows)
    results = [shandy.lime(model, X, 0, random_state=seed) for seed in range(10)]
    weights = np.array([each.weights["v"] for each in results])
    assert weights == pytest.approx(truth, rel=0.15)
    assert (abs(weights - truth) <= [each.half_widths["v"] for each in results]).sum() >= 7
    assert results[0].weights["z"] == pytest.approx(Z[0] - X["z"].mean(), abs=0.1)


def test_a_value_that_matters_only_beside_another():
    X = pd.DataFrame({"v": IS_RARE * 1.0, "z": np.arange(N) % 2})

    def model(batch):
        return 1e4 * batch["v"] * batch["z"] + 0.25

    # Under a flat kernel, z is redrawn in a quarter of the samples, and is then 1 in half.
    result = shandy.lime(model, X, 0, kernel_width=1e6)
    assert result.weights["v"] == pytest.approx(-1 / 8, rel=0.15)


def test_among_many_features():
    X = pd.DataFrame(np.random.default_rng(1).normal(size=(5000, 100))).assign(v=IS_RARE[:5000])
    result = shandy.lime(lambda batch: 5000 * batch["v"] + batch[0], X, 0)
    assert result.weights["v"] == pytest.approx(-1, rel=0.1)


@pytest.mark.parametrize(
    ("neighborhood", "truth"), [("permute", -0.5), ("gaussian", -0.5), ("quartile", -5000)]
)
def test_lime_all_agrees(neighborhood, truth):
    X, model, _ = table_and_model("flag")
    many = shandy.lime_all(model, X, [0, 7], neighborhood=neighborhood).weights
    assert many["v"].tolist() == pytest.approx([truth, 5000], rel=0.1)
    for row in many.index:
        one = shandy.lime(model, X, row, neighborhood=neighborhood, batch_size=300).weights
        assert one.to_dict() == pytest.approx(many.loc[row].to_dict(), rel=1e-4)


def test_a_widget_gives_the_same_after_other_clicks():
    X, model, _ = table_and_model("gap")
    widget = shandy.LimeExplainer(model, X, row=0)
    widget.row = 3
    widget.row = 0
    widget.view_features = ("v", "z")
    fresh = shandy.lime(model, X, 0, view_features=("v", "z"))
    assert widget.result.weights.equals(fresh.weights)
    view = widget.result.view
    assert np.array_equal(np.isnan(view.x.samples), view.predictions > 1000)


def test_rare_values_that_decide_nothing_cost_a_few_rows():
    sizes = []

    def model(batch):
        sizes.append(len(batch))
        return batch["z"] + batch["v"]

    shandy.lime(model, pd.DataFrame({"v": V, "z": Z}), 0, n_samples=1024, keep_probability=0.01)
    assert sum(sizes) < 1100


def test_a_stray_gap_that_the_model_cannot_take():
    X = table_and_model("gap")[0]
    result = shandy.lime(lambda batch: batch["v"], X, 0, random_state=1)
    assert result.weights["v"] == pytest.approx(V[0], abs=0.1)
