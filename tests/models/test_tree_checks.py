"""A misread model is found out, even where few rows show it; what is unknown is not read."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import lightgbm as lgb
import numpy as np
import pandas as pd
import polars as pl
import pytest
import xgboost as xgb
from sklearn import ensemble as forests
from sklearn.base import clone, is_classifier
from sklearn.tree import DecisionTreeRegressor, ExtraTreeRegressor

import shandy
from shandy.core.steps import run
from shandy.models.changes import Change
from shandy.models.execution import batching
from shandy.models.trees import ensemble, from_lightgbm, from_sklearn, from_xgboost
from shandy.models.trees.reading import read_ensemble
from tests.models.paths import ask, assert_paths_agree

N = 6000
XGB = {"n_estimators": 5, "max_depth": 3, "enable_categorical": True, "n_jobs": 1}
LGB = {"n_estimators": 5, "num_leaves": 6, "verbose": -1, "n_jobs": 1, "min_child_samples": 3}
LGB |= {"min_data_per_group": 3, "cat_smooth": 1, "cat_l2": 0}
BOOSTERS = [
    forests.HistGradientBoostingRegressor(
        max_iter=5, max_leaf_nodes=6, min_samples_leaf=3, categorical_features="from_dtype"
    ),
    lgb.LGBMRegressor(**LGB),
    xgb.XGBRegressor(**XGB),
]
FOREST = forests.RandomForestRegressor(5, max_depth=3, random_state=0)
needs_level_splits = pytest.mark.skipif(
    "categorical_features" not in FOREST.get_params(), reason="needs scikit-learn 1.10"
)


def name(each):
    return getattr(each, "__name__", type(each).__name__)


def rare_table(seed=0):
    """The level k matters only where a is large: for 1% of the rows."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"a": rng.normal(size=N), "b": rng.normal(size=N), "k": rng.integers(0, 4, N)})
    return X, X.b + (X.a > 2.3) * (20 + 10 * X.k.isin([0, 2]))


def assert_ice_is_the_models(model, X, feature="b", **keywords):
    ours, theirs = (
        shandy.ice(each, X, feature, grid_size=12, **keywords).curves
        for each in (model, lambda batch: model.predict(batch))
    )
    np.testing.assert_allclose(ours, theirs, atol=1e-4)


@pytest.fixture(autouse=True)
def _nothing_is_remembered(monkeypatch):
    monkeypatch.setattr(ensemble, "_caches", WeakKeyDictionary())


def misread(monkeypatch, corrupt):
    def read(adapter):
        trees = read_ensemble(adapter)
        return trees and corrupt(trees)

    monkeypatch.setattr(batching, "read_ensemble", read)


def swapped_children(grove, node):
    grove.left[node], grove.right[node] = grove.right[node], grove.left[node]


def gap_the_other_way(grove, node):
    grove.missing_left[node] ^= 1


def other_input(grove, node):
    grove.reads[node] = (grove.reads[node] + 1) % 3


def other_boundary(grove, node):
    """A threshold that is off by a hair, or levels that are read as numbers."""
    grove.thresholds[node] = grove.thresholds[node] + 1e-5 if grove.sets[node] < 0 else -1
    grove.sets[node] = -1


@pytest.mark.parametrize("model", [*BOOSTERS, FOREST], ids=name)
@pytest.mark.parametrize(
    "fault", [swapped_children, gap_the_other_way, other_input, other_boundary], ids=name
)
@pytest.mark.parametrize("method", [shandy.ice, shandy.ale], ids=name)
def test_one_misread_split_on_a_rare_branch_is_found(monkeypatch, caplog, model, fault, method):
    X, y = rare_table()
    X = X if model is FOREST else X.astype({"k": "category"})
    model = clone(model).fit(X, y)

    def corrupt(trees):
        grove = ensemble.Grove(*map(np.array, trees.groves[0]))
        on_k = (grove.left > 0) & (trees.origins[np.maximum(grove.reads, 0)] == 2)
        fault(grove, np.flatnonzero(on_k)[0])
        return replace(trees, groves=[grove])

    misread(monkeypatch, corrupt)
    with caplog.at_level("DEBUG", "shandy.trees"):
        found = method(model, X, "b").values
    assert "the library finds other leaves" in caplog.text
    np.testing.assert_array_equal(found, method(lambda rows: model.predict(rows), X, "b").values)


@pytest.mark.parametrize("seed", range(10))
def test_levels_that_are_miscoded_are_found_where_they_rarely_matter(monkeypatch, seed):
    X, y = rare_table(seed)
    X = X.astype({"k": "category"})

    def off_by_one(trees):
        return replace(trees, prepare=lambda batch: trees.prepare(batch) + np.array([0, 0, 1]))

    misread(monkeypatch, off_by_one)
    assert_ice_is_the_models(xgb.XGBRegressor(**XGB).fit(X, y), X)


@pytest.mark.parametrize("odd", [np.nan, -7.0, 99.0])
def test_an_odd_value_in_one_row_is_put_to_the_model(monkeypatch, odd):
    X, _ = rare_table()
    X = X.astype(float).head(1500)
    model = lgb.LGBMRegressor(**LGB).fit(X, X.b + 3 * (X.k == 1))
    X.loc[777, "k"] = odd

    def as_level_one(trees):
        return replace(trees, prepare=lambda batch: trees.prepare(batch.replace({"k": {odd: 1}})))

    misread(monkeypatch, as_level_one)
    assert_ice_is_the_models(model, X)


@pytest.mark.parametrize("end", [np.min, np.max], ids=name)
def test_a_link_that_is_wrong_only_at_one_end_is_found(monkeypatch, end):
    X, _ = rare_table()
    model = forests.GradientBoostingRegressor(random_state=0).fit(X, X.a * X.b * X.k)
    value = end(shandy.ice(model, X, "b", grid_size=12).curves)

    def bent(trees):
        def link(sums):
            return trees.link(sums) + np.sign(value) * np.isclose(trees.link(sums), value)

        return replace(trees, link=link)

    misread(monkeypatch, bent)
    assert_ice_is_the_models(model, X)


def test_a_small_grid_is_checked(monkeypatch):
    X, y = rare_table()
    model = clone(FOREST).fit(X, y)
    misread(monkeypatch, lambda trees: replace(trees, link=lambda sums: trees.link(sums) + 1))
    change = Change(np.arange(50), (1,), np.zeros((1, 1, 1)))
    (answers,) = run(ask(model, X).sweep([change], 0))
    np.testing.assert_allclose(answers[:, 0], model.predict(X.head(50).assign(b=0.0)))


@pytest.mark.parametrize(
    ("model", "module", "known", "field"),
    [
        (FOREST, from_sklearn, "_NODE_FIELDS", "impurity"),
        (BOOSTERS[0], from_sklearn, "_HISTOGRAM_NODE_FIELDS", "gain"),
        (BOOSTERS[1], from_lightgbm, "_TREE_FIELDS", "shrinkage"),
        (BOOSTERS[1], from_lightgbm, "_MODEL_FIELDS", "label_index"),
        (BOOSTERS[2], from_xgboost, "_TREE_FIELDS", "sum_hessian"),
    ],
)
def test_a_field_that_is_not_known_is_declined(monkeypatch, model, module, known, field):
    X, y = rare_table()
    monkeypatch.setattr(module, known, getattr(module, known).replace(field, ""))
    assert ask(clone(model).fit(X, y), X)._runner.ensemble is None


@pytest.mark.parametrize(
    ("old", "new"),
    [("version=v4", "version=v5"), ("=regression", "=regression clip:1"), ("type=2", "type=18")],
)
def test_a_later_format_of_lightgbm_is_declined(monkeypatch, old, new):
    X, y = rare_table()
    model, write = clone(BOOSTERS[1]).fit(X, y), lgb.Booster.model_to_string

    def write_later(self, **keywords):
        return write(self, **keywords).replace(old, new)

    monkeypatch.setattr(lgb.Booster, "model_to_string", write_later)
    assert ask(model, X)._runner.ensemble is None


@needs_level_splits
@pytest.mark.parametrize("is_large", [False, True])
@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeRegressor(max_depth=6),
        ExtraTreeRegressor(random_state=0),
        FOREST,
        forests.ExtraTreesClassifier(5, random_state=0),
    ],
    ids=name,
)
def test_scikit_learns_splits_of_levels_are_walked(monkeypatch, model, is_large):
    monkeypatch.setattr(from_sklearn, "LARGE_TREE", 1 if is_large else 10**6)
    X, y = rare_table()
    X["word"] = pd.Series([f"w{at % 70}" for at in range(N)]).mask(X.b > 2)
    y += X.index % 70 % 3
    model = clone(model).set_params(categorical_features=["k", "word"])
    model.fit(X, y > 1 if is_classifier(model) else y)
    assert_paths_agree(model, X.replace({"word": {"w3": "new"}}))


@pytest.mark.parametrize("seed", range(3))
def test_a_polars_enum_of_digits_is_not_read_as_numbers(seed):
    X, y = rare_table(seed)
    levels = pl.Series((X.k + 1).astype(str).tolist(), dtype=pl.Enum(list("1234")))
    table = pl.DataFrame({"a": X.a.to_numpy(), "b": X.b.to_numpy(), "k": levels})
    assert_ice_is_the_models(xgb.XGBRegressor(**XGB).fit(table, y), table)
    with pytest.raises(ensemble.Unsupported):
        ensemble.numbers(table, np.float32)


def test_quantiles_that_cross_are_walked_as_xgboost_gives_them():
    X, y = rare_table()
    quantiles = {"objective": "reg:quantileerror", "quantile_alpha": [0.45, 0.5, 0.55]}
    model = xgb.XGBRegressor(**XGB, **quantiles).fit(X, y)
    assert (np.diff(model.predict(X, output_margin=True)) < 0).any()
    assert_paths_agree(model, X, 2e-6)


def test_lightgbm_cuts_the_fraction_off_a_level():
    X, _ = rare_table()
    model = lgb.LGBMRegressor(**LGB).fit(X, X.b + 5 * (X.k % 3 == 0), categorical_feature=["k"])
    assert_paths_agree(model, X.assign(k=np.resize([-0.5, -1, 0, 0.5, 2.9, 3.2, 1e12], N)))
