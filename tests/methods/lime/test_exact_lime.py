"""LIME from a tree ensemble's leaves, against enumerating every sample with the model itself."""

import itertools
import math
import subprocess
import sys

import lightgbm as lgb
import numpy as np
import pandas as pd
import pytest
import xgboost as xgb
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import ensemble as forests
from sklearn import preprocessing as prep
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

import shandy
from shandy.core.steps import Scheduler, run, scheduler
from shandy.methods.lime.parameters import LimeParameters
from shandy.methods.lime.tabular import compute_lime
from shandy.models.exact import pool
from shandy.models.table_model import TableModel
from shandy.models.trees import reading
from tests.models.test_trees import FEW, GAPPY, HGB, LEVELS, LGB, PLAIN, TARGETS, WORDS, XGB, fitted

ROWS = [*np.flatnonzero(GAPPY["real"].isna())[:1], 10, 11, 12, 12]
ALL = {"n_features": None}
MARGIN = {"response_method": "decision_function"}


def one_hot(last):
    encoder = prep.OneHotEncoder(handle_unknown="ignore")
    steps = (encoder, ["word", "count"]), (SimpleImputer(add_indicator=True), ["real", "tenths"])
    return make_pipeline(make_column_transformer(*steps), last)


def predicted(model, X):
    return model.predict(X)


def last_class(model, X):
    return model.predict_proba(X)[:, -1]


def enumerated(predict, X, row, bars=None, fixed=(), keep=0.75, width=None):
    """The intercept, weights and R² of the kernel-weighted fit to every possible sample."""
    bars = bars or {name: [name] for name in X}
    bars = {name: columns for name, columns in bars.items() if name not in fixed}
    both, own = pd.concat([X, row], ignore_index=True), len(X)
    lenders = np.array(list(itertools.product(range(own + 1), repeat=len(bars))))
    source = {each: lenders[:, at] for at, some in enumerate(bars.values()) for each in some}
    samples = {name: both[name].array[source.get(name, [own] * len(lenders))] for name in X}
    outputs, is_kept = predict(pd.DataFrame(samples).astype(X.dtypes)), lenders == own
    n_varied = sum(X[some].drop_duplicates().shape[0] > 1 for some in bars.values())
    width = width or 0.75 * n_varied**0.5
    weights = np.where(is_kept, keep, (1 - keep) / own * np.exp(-0.5 / width**2)).prod(axis=1)
    design, roots = np.column_stack([np.ones(len(lenders)), is_kept]), np.sqrt(weights)
    fit = np.linalg.lstsq(design * roots[:, None], outputs * roots, rcond=None)[0]
    spread = weights @ (outputs - np.average(outputs, weights=weights)) ** 2
    r2 = 1 - weights @ (outputs - design @ fit) ** 2 / spread
    return fit[0], pd.Series(fit[1:], index=list(bars)), r2


def shapley_values(predict, X, row, bars=None, fixed=()):
    bars = bars or {name: [name] for name in X}
    free = [name for name in bars if name not in fixed]

    def worth(kept):
        columns = [each for name in (*kept, *fixed) for each in bars[name]]
        return predict(
            X.assign(**{each: row[each].array.repeat(len(X)) for each in columns})
        ).mean()

    subsets = [each for n in range(len(free) + 1) for each in itertools.combinations(free, n)]
    worths = {frozenset(kept): worth(kept) for kept in subsets}
    values = {
        name: sum(
            (worths[kept | {name}] - without) / len(free) / math.comb(len(free) - 1, len(kept))
            for kept, without in worths.items()
            if name not in kept
        )
        for name in free
    }
    return worths[frozenset()], pd.Series(values)


def assert_exact(result, intercept, weights, *_):
    assert result.is_exact
    assert not result.errors.any()
    assert_allclose(result.weights[weights.index], weights, atol=3e-6)
    assert_allclose(result.intercept, intercept, atol=1e-5)
    assert_allclose(result.local_prediction, intercept + weights.sum(), atol=1e-5)


SUMS = [
    (forests.RandomForestRegressor(**FEW), GAPPY, "number", predicted, {}),
    (forests.RandomForestClassifier(**FEW), GAPPY, "two", last_class, {}),
    (forests.ExtraTreesClassifier(**FEW), PLAIN, "many", last_class, {"output": 2}),
    (
        forests.RandomForestRegressor(**FEW),
        *(PLAIN, "several", lambda model, X: model.predict(X)[:, 1], {"output": 1}),
    ),
    (forests.GradientBoostingRegressor(**FEW), PLAIN, "number", predicted, {}),
    (
        forests.GradientBoostingClassifier(**FEW),
        *(PLAIN, "two", lambda model, X: -model.decision_function(X), {**MARGIN, "output": 0}),
    ),
    (forests.HistGradientBoostingRegressor(**HGB), LEVELS, "number", predicted, {}),
    (
        forests.HistGradientBoostingRegressor(**HGB, loss="poisson"),
        *(LEVELS, "positive", lambda model, X: np.log(model.predict(X)), MARGIN),
    ),
    (lgb.LGBMRegressor(**LGB), LEVELS, "number", predicted, {}),
    (lgb.LGBMRegressor(**LGB, zero_as_missing=True), GAPPY, "number", predicted, {}),
    (
        lgb.LGBMClassifier(**LGB),
        *(LEVELS, "many", lambda m, X: m.predict(X, raw_score=True)[:, 1], {**MARGIN, "output": 1}),
    ),
    (xgb.XGBRegressor(**XGB), LEVELS, "number", predicted, {}),
    (xgb.XGBRegressor(**FEW, tree_method="exact", gamma=60), GAPPY, "number", predicted, {}),
    (
        xgb.XGBClassifier(**XGB),
        *(LEVELS, "two", lambda model, X: model.predict(X, output_margin=True), MARGIN),
    ),
    (one_hot(forests.RandomForestRegressor(**FEW)), WORDS, "number", predicted, {}),
    (one_hot(xgb.XGBRegressor(**FEW)), WORDS, "number", predicted, {}),
]
sums = pytest.mark.parametrize(("model", "X", "target", "ask", "keywords"), SUMS)
BOOSTED = fitted(lgb.LGBMRegressor(**LGB), LEVELS)
SMALL = LEVELS.iloc[ROWS]


@sums
def test_sums_over_leaves_are_exact(model, X, target, ask, keywords):
    model, small = fitted(model, X, target), X.iloc[ROWS]
    for row, typed in ((0, small.iloc[[0]]), (X.iloc[[40]],) * 2):
        result = shandy.lime(model, small, row, **ALL, **keywords)
        expected = enumerated(lambda rows: ask(model, rows), small, typed)
        assert_exact(result, *expected)
        assert result.r2 == pytest.approx(expected[2], abs=0.08)
        assert result.prediction == pytest.approx(ask(model, typed)[0], abs=1e-5)


@sums
def test_shapley_values_are_exact(model, X, target, ask, keywords):
    model, table = fitted(model, X, target), X.head(60)
    keywords = {**keywords, **ALL, "neighborhood": "shapley"}
    every = shandy.lime_all(model, table, **keywords).weights
    for row in ROWS[:2]:
        expected = shapley_values(lambda rows: ask(model, rows), table, table.iloc[[row]])
        assert_exact(shandy.lime(model, table, row, **keywords), *expected)
        assert_allclose(every.iloc[row], expected[1], atol=3e-6)


@sums
def test_all_rows_get_what_each_gets_alone(model, X, target, ask, keywords):
    model = fitted(model, X, target)
    every = shandy.lime_all(model, X, n_features=3, **keywords).weights
    for row in (0, 63, 64, len(X) - 1):
        alone = shandy.lime(model, X, row, n_features=3, **keywords).weights
        assert_allclose(every.iloc[row], alone.reindex(every.columns, fill_value=0), atol=1e-12)


@pytest.mark.parametrize(("keep", "width"), [(0.3, None), (0.99, 5), (0.01, 0.6), (0.75, 0.25)])
def test_the_kernel_and_the_chance_to_keep(keep, width):
    result = shandy.lime(BOOSTED, SMALL, 1, keep_probability=keep, kernel_width=width, **ALL)
    expected = enumerated(BOOSTED.predict, SMALL, SMALL.iloc[[1]], keep=keep, width=width)
    assert_exact(result, *expected)
    assert result.r2 == pytest.approx(expected[2], abs=0.1)


def test_the_narrowest_kernel_redraws_one_feature_at_a_time():
    result, row = shandy.lime(BOOSTED, LEVELS, 1, kernel_width=1e-9), LEVELS.iloc[[1] * len(LEVELS)]
    for name in LEVELS:
        redrawn = BOOSTED.predict(row.assign(**{name: LEVELS[name].array})).mean()
        assert result.weights[name] == pytest.approx(result.prediction - redrawn)


def test_weights_by_width():
    path = shandy.lime(BOOSTED, SMALL, 1, width_path=True, n_features=2).width_path
    weights = enumerated(BOOSTED.predict, SMALL, SMALL.iloc[[1]], width=path.index[4])[1]
    assert_allclose(path.iloc[4], weights[path.columns], atol=1e-8)


@pytest.mark.parametrize("fixed", [[], ["tenths"], ["pair", "flag"]])
def test_groups_and_fixed_features(fixed):
    bars = {"pair": ["real", "word"]} | {
        name: [name] for name in ("tenths", "count", "flag", "code")
    }
    keywords = {"feature_groups": {"pair": bars["pair"]}, "fixed_features": fixed, **ALL}
    result = shandy.lime(BOOSTED, SMALL, 1, **keywords)
    assert_exact(result, *enumerated(BOOSTED.predict, SMALL, SMALL.iloc[[1]], bars, fixed))
    assert not result.weights[fixed].any()
    result = shandy.lime(BOOSTED, LEVELS, 1, neighborhood="shapley", **keywords)
    assert_exact(result, *shapley_values(BOOSTED.predict, LEVELS, LEVELS.iloc[[1]], bars, fixed))


def test_dummies_test_rows_and_sparse_tables():
    dummies = pd.get_dummies(LEVELS.drop(columns="code"), dtype=float).astype(float).fillna(0)
    model, table = fitted(xgb.XGBRegressor(**FEW), dummies), dummies.head(7)
    groups = {"word": [name for name in dummies if name.startswith("word")]}
    result = shandy.lime(model, table, 3, feature_groups=groups, X_test=dummies[50:], use_test=True)
    bars = {name: [name] for name in PLAIN} | groups
    assert_exact(result, *enumerated(model.predict, table, dummies.iloc[[53]], bars))

    matrix = sparse.hstack([sparse.csr_matrix((len(PLAIN), 90)), PLAIN.to_numpy(float)]).tocsr()
    model = fitted(forests.RandomForestRegressor(**FEW), matrix)
    thin, dense = (shandy.lime_all(model, each, [1, 2]) for each in (matrix, matrix.toarray()))
    assert_allclose(thin.weights, dense.weights, atol=1e-12)


def test_a_table_that_is_read_in_parts(monkeypatch):
    keywords = {"feature_groups": {"pair": ["real", "word"]}}
    whole = shandy.lime_all(BOOSTED, LEVELS, **keywords).weights
    monkeypatch.setattr(pool, "STEP_CELLS", 300)
    assert_allclose(shandy.lime_all(BOOSTED, LEVELS, **keywords).weights, whole, atol=1e-12)


def test_the_seed_does_not_matter_and_few_bars_add_up():
    one, other = (shandy.lime(BOOSTED, LEVELS, 3, n_features=2, random_state=at) for at in (0, 1))
    assert one.weights.equals(other.weights)
    assert one.r2 == other.r2
    sampled = shandy.lime(BOOSTED, LEVELS, 3, n_features=2, n_samples=32_768)
    assert not sampled.is_exact
    assert list(sampled.weights.index) == list(one.weights.index)
    for name in ("others", "n_others", "intercept", "r2", "kernel_width", "local_prediction"):
        assert getattr(one, name) == pytest.approx(getattr(sampled, name), abs=0.04)


def test_what_needs_samples_gets_them():
    assert shandy.lime(BOOSTED, LEVELS, surrogate="tree").rules
    assert not shandy.lime(BOOSTED, LEVELS, penalty=0.3).is_exact
    pictured = shandy.lime(BOOSTED, LEVELS, view_features=["real", "count"])
    assert len(pictured.view.predictions) == 1024
    assert pictured.weights.equals(shandy.lime(BOOSTED, LEVELS).weights)


BENT = [
    (lgb.LGBMClassifier(**LGB, learning_rate=0.7), LEVELS, "two", last_class, {}),
    (xgb.XGBClassifier(**XGB, learning_rate=1), LEVELS, "many", last_class, {"output": 2}),
    (xgb.XGBRegressor(**XGB, objective="count:poisson"), GAPPY, "positive", predicted, {}),
    (one_hot(forests.GradientBoostingClassifier(**FEW)), WORDS, "two", last_class, {}),
    (
        BOOSTED.__class__(**LGB, objective="gamma"),
        GAPPY,
        "positive",
        predicted,
        {"kernel_width": 0.3},
    ),
]


@pytest.mark.parametrize(("model", "X", "target", "ask", "keywords"), BENT)
def test_a_bent_output_has_honest_errors(model, X, target, ask, keywords):
    model, small = fitted(model, X, target), X.iloc[ROWS]
    intercept, weights, r2 = enumerated(
        lambda rows: ask(model, rows), small, small.iloc[[1]], width=keywords.get("kernel_width")
    )
    results = [shandy.lime(model, small, 1, random_state=at, **keywords) for at in range(20)]
    misses = np.array([each.weights[weights.index] - weights for each in results])
    errors = np.array([each.errors[weights.index] for each in results])
    assert not any(each.is_exact for each in results)
    assert np.sqrt((misses**2).sum(axis=1).mean()) < 0.04 * np.linalg.norm(weights)
    assert 0.6 < np.sqrt((misses**2).sum() / (errors**2).sum()) < 1.5
    assert np.mean([each.r2 for each in results]) == pytest.approx(r2, abs=0.02)
    assert np.mean([each.intercept for each in results]) == pytest.approx(intercept, abs=0.01)
    every = shandy.lime_all(model, small, **keywords).weights
    assert_allclose(every.iloc[1], results[0].weights[every.columns], atol=1e-9)


def test_a_rare_value_that_decides_a_probability():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(20_000, 4)), columns=list("abcd"))
    X["alarm"] = np.where(np.arange(len(X)) % 2000 == 1, 50.0, rng.random(len(X)))
    y = (X["alarm"] > 1) | (X["a"] > 3.2)
    model = xgb.XGBClassifier(n_estimators=40, max_depth=2, tree_method="exact").fit(X, y)
    row = X.iloc[[0] * len(X)]
    alone = last_class(model, row[:1])[0] - last_class(model, row.assign(alarm=X["alarm"].array))
    for seed in range(3):
        result = shandy.lime(model, X, 0, random_state=seed)
        assert result.weights["alarm"] == pytest.approx(alone.mean(), rel=0.15)


def test_inputs_that_follow_the_wrong_column_lose_the_trees(monkeypatch):
    model = fitted(make_pipeline(prep.StandardScaler(), lgb.LGBMRegressor(**LGB)), PLAIN)
    assert shandy.lime(model, PLAIN).is_exact
    monkeypatch.setattr(reading, "trace", lambda _, columns: columns[::-1])
    assert not shandy.lime(model, PLAIN).is_exact


def test_sorted_quantiles_are_no_sum():
    keywords = {"objective": "reg:quantileerror", "quantile_alpha": [0.45, 0.55]}
    model = xgb.XGBRegressor(**FEW, **keywords).fit(PLAIN, TARGETS["number"])
    small = PLAIN.iloc[ROWS]
    weights = enumerated(lambda rows: model.predict(rows)[:, 0], small, small.iloc[[1]])[1]
    result = shandy.lime(model, small, 1, output=0)
    assert_allclose(result.weights[weights.index], weights, atol=0.02 * np.linalg.norm(weights))


def test_steps_and_haste_change_nothing(monkeypatch):
    class Hurried(Scheduler):
        def step_size(self, work, first=1):
            return 7

        def puts_off_compiling(self, seconds_without):
            return True

    expected = shandy.lime(BOOSTED, LEVELS).weights, shandy.lime_all(BOOSTED, LEVELS).weights
    monkeypatch.delitem(sys.modules, "shandy.models.exact.kernels")
    outer = scheduler.set(Hurried())
    try:
        steps = compute_lime(*TableModel.open(BOOSTED, LEVELS, {}, LimeParameters))
        draft = next(each for each in steps if each.can_wait).draft
        assert not draft.is_exact
        assert not draft.notes
        assert run(steps).weights.equals(expected[0])
        assert_allclose(shandy.lime_all(BOOSTED, LEVELS).weights, expected[1], atol=1e-12)
    finally:
        scheduler.reset(outer)


def test_samples_answer_without_numba():
    script = """
import sys; sys.modules["numba"] = None
import numpy as np, shandy
from sklearn.tree import DecisionTreeRegressor
X = np.random.default_rng(0).random((50, 2))
result = shandy.lime(DecisionTreeRegressor().fit(X, X[:, 0]), X)
assert result.n_samples and not result.is_exact
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("keywords", [{}, {"fixed_features": list(LEVELS)}])
def test_nothing_to_redraw(keywords):
    result = shandy.lime(BOOSTED, LEVELS if keywords else LEVELS[:1], **keywords)
    assert result.is_exact
    assert not result.weights.any()
    assert result.r2 == 1
    assert result.intercept == pytest.approx(BOOSTED.predict(LEVELS[:1])[0])
    assert "the same for every sample" in result.notes[0]
