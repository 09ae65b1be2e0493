"""ALE finds what few rows or single values do, and asks the model seldom."""

import time

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import shandy
from shandy.models.execution import batching

N = 20_000
RNG = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "balance": np.where(RNG.random(N) < 0.01, 0, RNG.normal(30, 100, N)),
        "age": RNG.integers(18, 90, N),
        "income": RNG.lognormal(0, 2, N),
        "z": RNG.normal(size=N),
    }
)


@pytest.mark.parametrize(("name", "value"), [("balance", 0), *(("age", v) for v in (64, 65, 66))])
def test_a_value_that_many_rows_share_is_scored_wherever_the_edges_fall(name, value):
    effects = shandy.ale_all(lambda t: 10.0 * (t[name] == value) + 0.1 * t["z"], X)
    assert effects[name].importance == pytest.approx(10 * (X[name] == value).std(), rel=0.01)


def counted(monkeypatch, seconds=0):
    """A fitted model, and the sizes of its batches."""
    model, sizes, predict = LinearRegression().fit(X, X["z"]), [], LinearRegression.predict

    def record(self, batch):
        sizes.append(len(batch))
        time.sleep(seconds)
        return predict(self, batch)

    monkeypatch.setattr(LinearRegression, "predict", record)
    return model, sizes


@pytest.mark.parametrize("feature", [None, "income", ("income", "age")])
def test_thin_and_wide_bins_share_one_call_after_the_probe(monkeypatch, feature):
    model, sizes = counted(monkeypatch)
    keywords = {"sample_size": 500, "binning": "uniform"}
    if feature is None:
        shandy.ale_all(model, X, **keywords)
    else:
        shandy.ale(model, X, feature, **keywords)
    assert len(sizes) == 2


def test_a_model_that_pays_by_the_call_gets_larger_batches(monkeypatch):
    monkeypatch.setattr(batching, "MAX_BATCH", 1000)
    model, sizes = counted(monkeypatch, 0.2)
    shandy.ale_all(model, X, sample_size=2000)
    assert len(sizes) == 3


@pytest.mark.parametrize("seed", range(8))
def test_the_default_feature_can_be_a_flag_of_one_row_in_a_thousand(seed):
    table = X.assign(flag=np.arange(N) % 1000 == 0)
    found = shandy.ice(lambda t: 100 * t["flag"] + t["z"], table, sample_size=1, random_state=seed)
    assert found.feature == "flag"


def test_a_dummys_name_opens_its_group_in_ale_all():
    table = pd.get_dummies(pd.DataFrame({"town": list("ABC") * 20, "z": X["z"][:60]}))
    effects = shandy.ale_all(lambda t: t["z"] + t["town_B"], table)
    assert effects["town_B"] is effects["town"]
    assert "twon" not in effects
    with pytest.raises(ValueError, match=r"^There is no feature 'twon': did you mean 'town'"):
        effects["twon"]
