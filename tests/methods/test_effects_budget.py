"""ICE and ALE under a budget: they keep to it, use it, and name the least that would do."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import shandy
from shandy.models.budget import BudgetTooSmall

N = 6000
rng = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "tail": rng.lognormal(0, 1.5, N),
        "even": rng.normal(size=N),
        "gappy": np.where(rng.random(N) < 0.02, np.nan, rng.normal(size=N)),
        "few": pd.Categorical(rng.choice(4, N, p=[0.6, 0.3, 0.098, 0.002])),
        "many": pd.Categorical(rng.integers(80, size=N)),
        "names": pd.Categorical(rng.integers(900, size=N)),
        "gaps": np.nan,
    }
)


class Counted:
    count = 0

    def __call__(self, X):
        self.count += len(X)
        return 3 * X["even"] + X["even"] * X["gappy"].fillna(0) + X["few"].cat.codes


FEATURES = [*X, None, ("tail", "even"), ("many", "gappy")]
CALLS = [
    *((shandy.ice, {"feature": each}) for each in FEATURES),
    *((shandy.ale, {"feature": each}) for each in FEATURES),
    (shandy.ice, {"feature": "even", "grid": np.linspace(-1, 1, 30), "split": True}),
    (shandy.ale, {"feature": "even", "grid": np.linspace(-1, 1, 30)}),
    (shandy.ale, {"feature": "tail", "pdp": True, "binning": "uniform"}),
    (shandy.ale, {"feature": "names", "pdp": True, "sample_weight": rng.gamma(0.3, size=N)}),
    (shandy.ale, {"feature": ("few", "tail"), "main_effects": True}),
    (shandy.ale_all, {}),
    (shandy.interactions, {}),
    (shandy.interactions, {"feature": "even", "n_partners": 2}),
]


@pytest.mark.parametrize(("method", "keywords"), CALLS)
def test_the_named_least_will_do_and_no_budget_is_passed(method, keywords):
    model = Counted()
    with pytest.raises(BudgetTooSmall) as refusal:
        method(model, X, budget=1, **keywords)
    least = refusal.value.least
    with pytest.raises(BudgetTooSmall):
        method(model, X, budget=least - 1, **keywords)
    assert model.count == 0
    for budget in (least, 2 * least + 7, 3000):
        model = Counted()
        result = method(model, X, budget=budget, **keywords)
        assert model.count <= budget
        assert np.isfinite(result.to_frame().select_dtypes("float")).all(axis=None)


@pytest.mark.parametrize("method", [shandy.ice, shandy.ale])
def test_rows_go_before_grid_points(method):
    model, whole = Counted(), method(Counted(), X, "even")
    assert_array_equal(method(model, X, "even", budget=2500).grid, whole.grid)
    assert model.count > 2200
    assert 3 < len(method(model, X, "even", budget=200).grid) < len(whole.grid)
    assert_array_equal(method(model, X, "even", budget=10**6).values, whole.values)


def test_bands_widen_and_still_cover():
    widths = []
    for budget in (150, 600, 5000):
        hits, at_one = [], []
        for seed in range(40):
            result = shandy.ale(Counted(), X, "even", budget=budget, random_state=seed)
            truth = result.local.centre(3 * result.grid)
            hits.append(((result.lower <= truth) & (truth <= result.upper)).mean())
            at_one.append(np.interp(1, result.grid, result.upper - result.lower))
        assert np.mean(hits) > 0.9
        widths.append(np.mean(at_one))
    assert widths[0] > 1.4 * widths[1] > 3 * widths[2]


def test_a_small_budget_ranks_as_none_does():
    found, whole = (shandy.ale_all(Counted(), X, budget=each).importance for each in (2000, None))
    assert found.index[:2].tolist() == ["even", "few"]
    assert_allclose(found[:2], whole[:2], rtol=0.15)
    assert shandy.ale(Counted(), X, budget=500).feature == "even"
