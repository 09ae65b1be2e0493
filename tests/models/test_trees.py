"""The tree path gives the model's own answers, or leaves the question to the model."""

import lightgbm as lgb
import numpy as np
import pandas as pd
import polars as pl
import pytest
import xgboost as xgb
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn import ensemble as forests
from sklearn import preprocessing as prep
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.feature_selection import VarianceThreshold
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    TunedThresholdClassifierCV,
)
from sklearn.pipeline import make_pipeline, make_union
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeRegressor

import shandy
from shandy.core.errors import ModelError
from shandy.core.steps import Scheduler, run
from shandy.data.dataset import Dataset
from shandy.models.changes import Change
from shandy.models.execution.predictor import ModelChanged
from shandy.models.parameters import TableOptions, TableParameters
from shandy.models.several import open_alike
from shandy.models.trees import path, walks
from tests.datasets import adult
from tests.models.paths import ask, assert_paths_agree, random_changes

N = 300
_rng = np.random.default_rng(0)
PLAIN = pd.DataFrame(
    {
        "real": _rng.normal(size=N),
        "tenths": _rng.integers(-5, 6, N) / 10,  # not float32 values, and on XGBoost's thresholds
        "count": _rng.integers(0, 9, N),
        "flag": _rng.random(N) < 0.4,
    }
)
GAPPY = PLAIN.assign(real=PLAIN["real"].mask(_rng.random(N) < 0.2))
_level = _rng.integers(0, 40, N)
LEVELS = GAPPY.assign(
    word=pd.Categorical([f"word{each % 7}" for each in _level]),
    code=pd.Series(_level * 3).mask(_level == 5).astype("Int64").astype("category"),
)
LEVELS["code"] = LEVELS["code"].cat.rename_categories(LEVELS["code"].cat.categories.astype(int))
WORDS = GAPPY.assign(word=pd.Series([f"w{each % 7}" for each in _level]).mask(_level == 3))
_signal = (
    PLAIN["real"] * (1 + PLAIN["flag"]) + 3 * PLAIN["tenths"] + np.sin(PLAIN["count"])
) + 2 * (np.sin(_level % 7 * 2) + (_level % 3 == 0) + GAPPY["real"].isna())
TARGETS = {
    "number": _signal,
    "positive": np.exp(_signal / 4),
    "share": 1 / (1 + np.exp(-_signal)),
    "two": (_signal > _signal.median()).astype(int),
    "many": pd.qcut(_signal, 3, labels=False),
    "several": np.column_stack([_signal, PLAIN["count"]]),
}
FEW = {"n_estimators": 6, "random_state": 0}
LGB = {**FEW, "verbose": -1, "n_jobs": 1, "min_child_samples": 5, "min_data_per_group": 5}
XGB = {**FEW, "n_jobs": 1, "max_depth": 4, "enable_categorical": True}
HGB = {"max_iter": 6, "min_samples_leaf": 5, "categorical_features": "from_dtype"}
CASES = [
    (DecisionTreeRegressor(), GAPPY, "number"),
    (DecisionTreeRegressor(min_samples_split=N + 1), PLAIN, "number"),
    (DecisionTreeClassifier(), GAPPY, "many"),
    (ExtraTreeRegressor(), PLAIN, "several"),
    (forests.RandomForestRegressor(**FEW), GAPPY, "several"),
    (forests.RandomForestClassifier(**FEW, class_weight="balanced"), GAPPY, "two"),
    (forests.ExtraTreesClassifier(**FEW), PLAIN, "many"),
    (forests.GradientBoostingRegressor(**FEW, loss="huber"), PLAIN, "number"),
    (forests.GradientBoostingRegressor(**FEW, init="zero"), PLAIN, "number"),
    (forests.GradientBoostingClassifier(**FEW, loss="exponential"), PLAIN, "two"),
    (forests.GradientBoostingClassifier(**FEW, n_iter_no_change=1, tol=1), PLAIN, "many"),
    (forests.HistGradientBoostingRegressor(**HGB), GAPPY, "number"),
    (forests.HistGradientBoostingRegressor(**HGB, loss="poisson"), LEVELS, "positive"),
    (forests.HistGradientBoostingClassifier(**HGB, early_stopping=True), LEVELS, "two"),
    (forests.HistGradientBoostingClassifier(**HGB), LEVELS, "many"),
    (lgb.LGBMRegressor(**LGB), LEVELS, "number"),
    (lgb.LGBMRegressor(**LGB, zero_as_missing=True), GAPPY, "number"),
    (lgb.LGBMRegressor(**LGB, use_missing=False), GAPPY, "number"),
    (lgb.LGBMRegressor(**LGB, min_split_gain=1e9), PLAIN, "number"),
    (lgb.LGBMRegressor(**LGB, objective="tweedie", boosting_type="dart"), GAPPY, "positive"),
    (lgb.LGBMRegressor(**LGB, objective="cross_entropy_lambda"), GAPPY, "share"),
    (lgb.LGBMClassifier(**LGB, sigmoid=0.7), LEVELS, "two"),
    (lgb.LGBMClassifier(**LGB, boosting_type="rf", colsample_bytree=0.7), GAPPY, "two"),
    (lgb.LGBMClassifier(**LGB), LEVELS, "many"),
    (lgb.LGBMClassifier(**LGB, objective="multiclassova"), GAPPY, "many"),
    (xgb.XGBRegressor(**XGB), LEVELS, "number"),
    (xgb.XGBRegressor(**XGB, max_cat_to_onehot=50), LEVELS, "several"),
    (xgb.XGBRegressor(**XGB, missing=0), PLAIN, "number"),
    (xgb.XGBRegressor(**FEW, tree_method="exact", gamma=20), GAPPY, "number"),
    (xgb.XGBRegressor(**XGB, objective="count:poisson"), GAPPY, "positive"),
    (xgb.XGBRFRegressor(**XGB), GAPPY, "number"),
    (xgb.XGBClassifier(**XGB), LEVELS, "two"),
    (xgb.XGBClassifier(**XGB, num_parallel_tree=2), LEVELS, "many"),
    (xgb.XGBClassifier(**XGB, objective="multi:softmax"), GAPPY, "many"),
]


def tolerance(model):
    return 2e-6 if "xgboost" in repr(type(model)) or "XGB" in repr(model) else 1e-10


def fitted(model, X, target="number"):
    return clone(model).fit(X, TARGETS[target])


@pytest.mark.parametrize(("model", "X", "target"), CASES, ids=lambda each: type(each).__name__)
def test_the_paths_agree(model, X, target):
    model = fitted(model, X, target)
    assert_paths_agree(model, X, tolerance(model))
    if target in ("two", "many"):
        assert_paths_agree(model, X, 30 * tolerance(model), response_method="decision_function")


FAMILIES = [
    forests.RandomForestRegressor(**FEW),
    forests.HistGradientBoostingRegressor(**HGB),
    lgb.LGBMRegressor(**LGB),
    xgb.XGBRegressor(**XGB),
]
families = pytest.mark.parametrize("model", FAMILIES, ids=lambda each: type(each).__name__)


@families
@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_every_container(model):
    matrix = PLAIN.to_numpy(float)
    tables = [matrix, matrix.astype(np.float32), (matrix * 10).astype(int), pl.from_pandas(PLAIN)]
    tables.append(GAPPY.convert_dtypes())
    if not isinstance(model, forests.HistGradientBoostingRegressor):
        tables.append(sparse.hstack([sparse.csr_matrix((N, 100)), matrix]).tocsr()[:, 30:])
    for X in tables:
        assert_paths_agree(fitted(model, X), X, tolerance(model))


@families
def test_gaps_that_training_never_saw(model):
    assert_paths_agree(fitted(model, PLAIN), GAPPY, tolerance(model))


@pytest.mark.parametrize("model", FAMILIES[1:], ids=lambda each: type(each).__name__)
def test_levels_listed_in_another_order_than_in_training(model):
    turned = {name: LEVELS[name].cat.categories.tolist()[::-1] for name in ("word", "code")}
    X = LEVELS.assign(**{name: LEVELS[name].cat.set_categories(turned[name]) for name in turned})
    assert_paths_agree(fitted(model, LEVELS), X, tolerance(model))


def test_levels_in_other_scripts():
    X = LEVELS.assign(word=LEVELS["word"].cat.rename_categories(list("éß木aжcд")))
    for model in FAMILIES[1:3]:
        assert_paths_agree(fitted(model, X), X)
    model = fitted(FAMILIES[3], X)
    expected = shandy.ice(lambda batch: model.predict(batch), X, "word").curves
    np.testing.assert_allclose(shandy.ice(model, X, "word").curves, expected, atol=1e-5)


def test_early_stopping_and_bare_boosters():
    y, noise = TARGETS["two"], TARGETS["two"].sample(frac=1, random_state=0).to_numpy()
    many = {"n_estimators": 30}
    light = lgb.LGBMClassifier(**LGB | many).fit(
        LEVELS, y, eval_set=[(LEVELS, noise)], callbacks=[lgb.early_stopping(3, verbose=False)]
    )
    extreme = xgb.XGBClassifier(**XGB | many, early_stopping_rounds=3).fit(
        LEVELS, y, eval_set=[(LEVELS, noise)], verbose=False
    )
    assert extreme.best_iteration + 1 < extreme.get_booster().num_boosted_rounds()
    for model in (light, light.booster_, extreme, extreme.get_booster()):
        assert_paths_agree(model, LEVELS, tolerance(model))


def _by_name(*, dense):
    numbers = make_pipeline(SimpleImputer(add_indicator=True), prep.StandardScaler())
    return make_column_transformer(
        (prep.OneHotEncoder(drop="first", max_categories=6), ["word"]),
        (numbers, ["real", "tenths"]),
        (prep.KBinsDiscretizer(3, strategy="uniform"), ["count"]),
        ("drop", []),
        remainder="passthrough",
        sparse_threshold=0 if dense else 1,
    )


@families
@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_pipelines_that_act_column_by_column(model):
    is_dense = isinstance(model, forests.HistGradientBoostingRegressor)
    pipeline = fitted(make_pipeline(_by_name(dense=is_dense), "passthrough", model), WORDS)
    assert_paths_agree(pipeline, WORDS[WORDS.columns[::-1]].assign(extra=1), tolerance(model))


def test_nested_steps_and_searches():
    encode = make_column_transformer(
        (prep.OrdinalEncoder(), ["word"]),
        (prep.TargetEncoder(target_type="multiclass"), ["count", "word"]),
        (prep.SplineTransformer(), ["tenths"]),
        (make_union(MissingIndicator(), SimpleImputer()), ["tenths", "real"]),
        (prep.FunctionTransformer(np.log1p), ["count"]),
    ).set_output(transform="pandas")
    trees = forests.HistGradientBoostingClassifier(max_iter=4, categorical_features=[0])
    pipeline = make_pipeline(encode, VarianceThreshold(), make_pipeline(trees))
    search = GridSearchCV(pipeline, {"variancethreshold__threshold": [0, 0.01]}, cv=2)
    assert_paths_agree(fitted(search, WORDS, "many"), WORDS)


def test_wrappers_that_only_move_the_threshold():
    inner = make_pipeline(prep.StandardScaler(), lgb.LGBMClassifier(**LGB))
    for model in (FixedThresholdClassifier(inner), TunedThresholdClassifierCV(inner, cv=2)):
        assert_paths_agree(fitted(model, GAPPY, "two"), GAPPY)


def test_a_frozen_model():
    frozen = pytest.importorskip("sklearn.frozen")
    assert_paths_agree(frozen.FrozenEstimator(fitted(FAMILIES[0], GAPPY)), GAPPY)


@pytest.mark.parametrize("target", ["two", "many"])
@pytest.mark.parametrize("model", [lgb.LGBMClassifier(**LGB), xgb.XGBClassifier(**XGB)])
def test_margins_are_walked_with_no_link(model, target):
    model = fitted(model, LEVELS, target)
    for each in (model, model.booster_ if hasattr(model, "booster_") else model.get_booster()):
        assert_paths_agree(each, LEVELS, tolerance(model), response_method="decision_function")


def test_dummy_columns_as_one_feature():
    X = pd.get_dummies(WORDS, columns=["word"])
    groups = {"word": [name for name in X if name.startswith("word")]}
    assert_paths_agree(fitted(FAMILIES[0], X), X, feature_groups=groups)
    assert_paths_agree(fitted(FAMILIES[3], X), X, tolerance(FAMILIES[3]))


def test_adult_with_native_categories():
    X, y = adult()
    X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category")).head(3000)
    for model in (lgb.LGBMClassifier(**LGB), xgb.XGBClassifier(**XGB)):
        assert_paths_agree(model.fit(X, y.head(3000) == ">50K"), X, tolerance(model))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.sampled_from(FAMILIES),
    st.integers(0, 2**16),
    st.integers(1, 5),
    st.sampled_from([1e-12, 1, 1e9]),
    st.sampled_from([0, 0.3]),
    st.sampled_from([1, 7]),
)
def test_the_paths_agree_on_any_table(model, seed, width, unit, gaps, digits):
    rng = np.random.default_rng(seed)
    matrix = rng.normal(size=(120, width)).round(digits)
    y = np.sin(matrix @ rng.normal(size=width)) + matrix[:, 0] * matrix[:, -1]
    X = pd.DataFrame(np.where(rng.random(matrix.shape) < gaps, np.nan, matrix * unit))
    assert_paths_agree(clone(model).fit(X, y), X, tolerance(model), seed)


def test_threads_tiles_and_steps_change_nothing(monkeypatch):
    monkeypatch.setattr(walks, "TILE_ROWS", 1)
    monkeypatch.setattr(walks, "THREAD_WORK", 1)
    monkeypatch.setattr(walks, "count_threads", lambda: 3)
    monkeypatch.setattr(path, "STEP_BYTES", 10_000)
    monkeypatch.setattr("shandy.models.trees.from_sklearn.LARGE_TREE", 1)
    assert_paths_agree(fitted(forests.RandomForestClassifier(**FEW), GAPPY, "many"), GAPPY)
    assert_paths_agree(fitted(forests.GradientBoostingClassifier(**FEW), PLAIN, "many"), PLAIN)


def test_many_rows_of_the_table_are_walked():
    model = fitted(forests.RandomForestClassifier(**FEW), GAPPY, "many")
    asked, rows = ask(model, GAPPY), np.arange(600) % N
    walked = run(asked.predict_rows(rows))
    np.testing.assert_allclose(walked, model.predict_proba(GAPPY)[rows], atol=1e-12)
    assert vars(asked._runner)["ensemble"] is not None


def test_a_paced_walk_goes_in_steps(monkeypatch):
    asked = ask(fitted(FAMILIES[0], PLAIN), PLAIN)
    monkeypatch.setattr(Scheduler, "step_size", lambda *_: 30)
    steps = asked.sweep([Change(np.arange(N), (0,), np.zeros((1, 2, 1)))], 0)
    assert next(steps).share == pytest.approx(30 / N)


class Shifted(forests.RandomForestRegressor):
    def predict(self, X):
        return super().predict(X) + (np.asarray(X)[:, 2] == 8)


def _patched():
    model = fitted(FAMILIES[0], PLAIN)
    original = model.predict
    model.predict = lambda X: original(X) + (X["count"] == 8)
    return model


@pytest.mark.parametrize(
    "make",
    [
        lambda: fitted(Shifted(**FEW), PLAIN),
        _patched,
        lambda: fitted(make_pipeline(PCA(2), FAMILIES[0]), PLAIN),
        lambda: fitted(make_pipeline(prep.Normalizer(), FAMILIES[0]), PLAIN),
        lambda: fitted(forests.GradientBoostingRegressor(**FEW, init=LinearRegression()), PLAIN),
        lambda: fitted(lgb.LGBMRegressor(**LGB, linear_tree=True), PLAIN),
        lambda: fitted(xgb.XGBRegressor(**XGB, booster="dart", one_drop=True), PLAIN),
        lambda: fitted(
            xgb.XGBRegressor(**XGB, multi_strategy="multi_output_tree"), PLAIN, "several"
        ),
    ],
)
def test_what_is_unknown_or_altered_is_not_read(make):
    assert ask(make(), PLAIN)._runner.ensemble is None


def test_trees_that_disagree_with_the_model_are_dropped():
    model = fitted(forests.HistGradientBoostingRegressor(**HGB), PLAIN)
    asked = ask(model, PLAIN)
    asked._runner.ensemble.groves[0].values[:] *= 1.01
    rows = np.arange(50)
    changes = random_changes(asked.table, rows)
    expected = run(ask(lambda X: model.predict(X), PLAIN).sweep(changes, 0))
    for ours, theirs in zip(run(asked.sweep(changes, 0)), expected, strict=True):
        np.testing.assert_array_equal(ours, theirs)
    assert asked._runner.ensemble is None


def test_a_refitted_model_is_noticed_before_its_old_trees_answer():
    model = fitted(FAMILIES[1], PLAIN)
    asked = ask(model, PLAIN)
    points = np.random.default_rng(0).permuted(asked.table.points(np.arange(600) % N), axis=0)
    run(asked.predict(points, 0))
    model.fit(PLAIN, -TARGETS["number"])
    asked._runner.predictor.distrust()
    with pytest.raises(ModelChanged):
        run(asked.predict(points[::-1], 0))


@pytest.mark.parametrize("model", [xgb.XGBRegressor(), lgb.LGBMRegressor(verbose=-1)])
def test_a_later_call_reads_the_trees_as_they_are_then(model):
    model.set_params(n_estimators=3)
    for target in (PLAIN["real"], PLAIN["real"], -PLAIN["real"]):
        assert_paths_agree(model.fit(PLAIN, target), PLAIN, tolerance=1e-5)


def test_what_the_model_refuses_is_still_refused():
    X = PLAIN.assign(real=PLAIN["real"].mask(PLAIN.index == 1))
    with pytest.raises(ModelError, match="NaN"):
        shandy.ice(fitted(forests.GradientBoostingRegressor(**FEW), PLAIN), X, "count")


def test_a_feature_that_no_tree_reads_has_exactly_no_effect():
    X = PLAIN.assign(unused=np.arange(N))
    model = fitted(FAMILIES[2], X.assign(unused=0))
    assert not np.ptp(shandy.ice(model, X, "unused").curves, axis=1).any()
    assert not shandy.ale(model, X, "unused").values.any()


def test_a_model_keeps_its_trees_beside_one_with_other_columns():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(900, 3)), columns=["a", "b", "c"])
    forest = forests.RandomForestRegressor(5, random_state=0).fit(X[["b", "c"]], X.b * X.c)
    models = {"forest": forest, "all": lambda rows: rows.a}
    widened = open_alike(
        models, Dataset(X, None, TableOptions()), TableOptions(), TableParameters()
    )
    asked = widened["forest"]
    before = asked.meter.count
    changes = [Change(np.arange(900), (at,), np.array([[[-1.0], [1.0]]])) for at in range(3)]
    for name, found in zip(X, run(asked.sweep(changes, 0)), strict=True):
        expected = forest.predict(X.assign(**{name: 1.0})[["b", "c"]])
        np.testing.assert_allclose(found[:, 1], expected)
    assert asked.meter.count - before < 400  # only the checks
