"""response_method="decision_function" is each model's link scale, under its true name."""

import catboost
import lightgbm
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
import xgboost
from numpy.testing import assert_allclose
from scipy.special import expit, softmax
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestClassifier
from sklearn.linear_model import (
    GammaRegressor,
    LogisticRegression,
    PoissonRegressor,
    Ridge,
    TweedieRegressor,
)
from sklearn.model_selection import GridSearchCV
from sklearn.multioutput import MultiOutputRegressor
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import shandy
from tests.widgets.helpers import request, shown

_rng = np.random.default_rng(0)
X = pd.DataFrame(_rng.normal(size=(200, 2)), columns=list("ab"))
COUNT = _rng.poisson(np.exp(X.a - 1.5))
COST = np.exp(X.a / 2 + _rng.normal(size=200) / 5)
YES = X.a + _rng.normal(size=200) > 0
GRADE = np.digitize(X.a + X.b, [-1, 1])
YEARS = _rng.uniform(0.2, 2, 200)
DATA = X.assign(count=COUNT, cost=COST, yes=YES, one=YES * 1, word=np.where(YES, "up", "down"))
QUIET = {"iterations": 5, "verbose": 0, "allow_writing_files": False, "thread_count": 1}
LIGHT = {"n_estimators": 5, "verbose": -1, "n_jobs": 1}
LOG, ODDS = "Log of prediction", "Log-odds of class 1"


def linear(model, rows):
    return rows @ model.coef_.ravel() + np.ravel(model.intercept_)[0]


def formula(fit, rows):
    return fit.params["Intercept"] + fit.params["a"] * rows.a


def xgb_margin(model, rows):
    booster = model if isinstance(model, xgboost.Booster) else model.get_booster()
    return booster.predict(xgboost.DMatrix(rows), output_margin=True)


def lgb_margin(model, rows):
    return model.predict(rows, raw_score=True)


def cat_margin(model, rows):
    return model.predict(rows, prediction_type="RawFormulaVal")


def inner(model, rows):
    return model.regressor_.predict(rows)


def first(margin):
    return lambda model, rows: margin(model, rows)[:, 0]


def xgb(objective, y, **more):
    return lambda: xgboost.train({"objective": objective, **more}, xgboost.DMatrix(X, y), 5)


def lgb(objective, y):
    return lambda: lightgbm.train(
        {"objective": objective, "verbose": -1}, lightgbm.Dataset(X, y), 5
    )


def glm(outcome, family, **more):
    return lambda: smf.glm(f"{outcome} ~ a", DATA, family=family, **more).fit()


def on(model, y):
    return lambda: model.fit(X, y)


def transformed(func, inverse):
    return on(TransformedTargetRegressor(Ridge(), func=func, inverse_func=inverse), COST)


def raw_logistic(y, margin):
    return expit(margin) - y, expit(margin) * expit(-margin)


MODELS = {
    "poisson": (on(PoissonRegressor(), COUNT), LOG, linear),
    "gamma": (on(GammaRegressor(), COST), LOG, linear),
    "tweedie": (on(TweedieRegressor(power=1.5), COUNT), LOG, linear),
    "several counts": (
        on(MultiOutputRegressor(PoissonRegressor()), DATA[["count", "one"]]),
        "Log of predicted output 0",
        lambda model, rows: linear(model.estimators_[0], rows),
    ),
    "histogram": (
        on(HistGradientBoostingRegressor(loss="poisson", max_iter=5), COUNT),
        LOG,
        lambda model, rows: model._raw_predict(rows)[:, 0],
    ),
    "log target": (transformed(lambda y: np.log(y), np.exp), LOG, inner),
    "log1p target": (transformed(np.log1p, np.expm1), "Log of 1 + prediction", inner),
    "root target": (transformed(np.sqrt, np.square), "Transformed prediction", inner),
    "logistic": (on(LogisticRegression(), DATA.one), ODDS, linear),
    "naive bayes": (
        lambda: GaussianNB().fit(X + 9 * DATA[["one"]].to_numpy(), DATA.one),
        ODDS,
        lambda model, rows: np.diff(model.predict_joint_log_proba(rows))[:, 0],
    ),
    "xgboost tweedie": (
        on(xgboost.XGBRegressor(n_estimators=5, objective="reg:tweedie"), COUNT),
        LOG,
        xgb_margin,
    ),
    "xgboost booster poisson": (xgb("count:poisson", COUNT), LOG, xgb_margin),
    "xgboost booster gamma": (xgb("reg:gamma", COST), LOG, xgb_margin),
    "xgboost rare": (
        on(xgboost.XGBClassifier(n_estimators=5, base_score=1e-6), YES),
        ODDS,
        xgb_margin,
    ),
    "xgboost booster": (xgb("binary:logistic", YES), ODDS, xgb_margin),
    "xgboost shares": (xgb("reg:logistic", expit(X.a)), "Log-odds", xgb_margin),
    "xgboost labels": (xgb("binary:logistic", X > 0), "Log-odds of output 0", first(xgb_margin)),
    "xgboost classes": (
        xgb("multi:softmax", GRADE, num_class=3),
        "Decision function for class 0",
        first(xgb_margin),
    ),
    "lightgbm gamma": (
        on(lightgbm.LGBMRegressor(objective="gamma", **LIGHT), COST),
        LOG,
        lgb_margin,
    ),
    "lightgbm booster tweedie": (lgb("tweedie", COUNT), LOG, lgb_margin),
    "lightgbm": (on(lightgbm.LGBMClassifier(**LIGHT), DATA.one), ODDS, lgb_margin),
    "lightgbm booster": (lgb("xentropy", YES), ODDS, lgb_margin),
    "lightgbm steep": (
        on(lightgbm.LGBMClassifier(sigmoid=2, **LIGHT), DATA.one),
        "Decision function for class 1",
        lgb_margin,
    ),
    "catboost poisson": (
        on(catboost.CatBoostRegressor(loss_function="Poisson", **QUIET), COUNT),
        LOG,
        cat_margin,
    ),
    "plain catboost tweedie": (
        on(catboost.CatBoost({"loss_function": "Tweedie:variance_power=1.5", **QUIET}), COUNT),
        LOG,
        cat_margin,
    ),
    "catboost": (on(catboost.CatBoostClassifier(**QUIET), DATA.one), ODDS, cat_margin),
    "glm poisson": (glm("count", sm.families.Poisson()), LOG, formula),
    "glm inverse": (glm("cost", sm.families.Gamma()), "Linear predictor", formula),
    "exposure": (
        glm("count", sm.families.Poisson(), exposure=YEARS),
        f"{LOG} per unit of exposure",
        formula,
    ),
    "offset": (
        lambda: smf.poisson("count ~ a", DATA, offset=np.log(YEARS)).fit(disp=0),
        f"{LOG} per unit (offset 0)",
        formula,
    ),
    "logit offset": (
        glm("one", sm.families.Binomial(), offset=YEARS),
        f"{ODDS} at offset 0",
        formula,
    ),
    "probit": (
        lambda: smf.probit("one ~ a", DATA).fit(disp=0),
        "Linear predictor for class 1",
        formula,
    ),
    "logged formula": (lambda: smf.ols("np.log(cost) ~ a", DATA).fit(), LOG, formula),
    "boolean outcome": (
        glm("yes", sm.families.Binomial()),
        "Log-odds of class True",
        lambda fit, rows: -formula(fit, rows),
    ),
}


def check(model, title, truth, **keywords):
    ice = shandy.ice(model, X, "a", grid=[-2.0, 0.0, 2.0], **keywords)
    expected = np.column_stack([truth(X.assign(a=value)) for value in ice.grid])
    assert_allclose(ice.curves, expected, atol=1e-5)
    assert ice.output_title == title


@pytest.mark.filterwarnings("ignore:The .* link function")
@pytest.mark.parametrize("name", MODELS)
def test_the_link_scale_is_the_models_own(name):
    fit, title, truth = MODELS[name]
    model = fit()
    check(model, title, lambda rows: truth(model, rows), response_method="decision_function")
    widget = shandy.IceExplainer(model, X, "a", grid_size=3)
    *_, offered = shown(widget, "about")["responses"].values()
    assert title.replace("predicted", "prediction").startswith(offered)
    widget.close()


def test_a_margin_is_reached_through_searches_and_pipelines():
    steps = make_pipeline(StandardScaler(), xgboost.XGBClassifier(n_estimators=5, base_score=1e-5))
    search = GridSearchCV(steps, {}, cv=2).fit(3 * X, YES)

    def truth(rows):
        return search.best_estimator_.predict(rows, output_margin=True)

    check(search, ODDS, truth, response_method="decision_function")


def test_a_subclass_is_not_bypassed():
    class Shrunk(xgboost.XGBClassifier):
        def predict_proba(self, rows):
            return 0.25 + super().predict_proba(rows) / 2

    model = Shrunk(n_estimators=5).fit(X, YES)

    def truth(rows):
        return np.diff(np.log(model.predict_proba(rows)))[:, 0]

    check(model, ODDS, truth, response_method="decision_function")


def test_rare_probabilities_keep_their_log_odds():
    def model(rows):
        return expit(np.outer(3 * rows.a - 15, [-1, 1]))

    check(model, ODDS, lambda rows: 3 * rows.a - 15, response_method="decision_function")


def test_near_certain_classes_keep_their_log_odds_in_single_precision():
    def model(rows):
        return softmax(np.outer(rows.a + 20, [1, 0, 0]).astype("f4"), axis=1)

    title, keywords = "Log-odds of class 0", {"response_method": "decision_function"}
    check(model, title, lambda rows: rows.a + 20 - np.log(2), **keywords)


def test_a_forests_zero_lies_just_below_its_least_probability():
    rows = np.random.default_rng(0).normal(size=(4000, 1))
    y = (rows[:, 0] > 1) | (np.arange(4000) % 1000 == 0)
    model = RandomForestClassifier(20, min_samples_leaf=150, random_state=0).fit(rows, y)
    result = shandy.ice(model, rows[:400], 0, response_method="decision_function")
    shares = model.predict_proba(result.grid[:, None])[:, 1]
    is_inside = (shares > 0) & (shares < 1)
    assert (shares[is_inside] < 1e-3).any()
    assert_allclose(expit(result.average[is_inside]), shares[is_inside])
    assert np.abs(result.average).max() < 12


@pytest.mark.parametrize(
    "fit",
    [on(Ridge(), expit(X.a)), lgb("regression", expit(X.a)), glm("one", sm.families.Gaussian())],
)
def test_an_amount_between_0_and_1_is_not_passed_through_a_logit(fit):
    with pytest.raises(shandy.ShandyError, match="has a link such as the log"):
        shandy.ice(fit(), X, "a", response_method="decision_function")


@pytest.mark.parametrize(
    ("fit", "margin"),
    [
        (on(xgboost.XGBClassifier(n_estimators=2, objective="binary:logitraw"), YES), xgb_margin),
        (xgb("binary:hinge", YES), xgb_margin),
        (on(lightgbm.LGBMClassifier(objective=raw_logistic, **LIGHT), YES * 1), lgb_margin),
    ],
)
def test_raw_scores_are_not_called_probabilities(fit, margin):
    model = fit()
    check(model, "Decision function for class 0", lambda rows: -margin(model, rows), output=0)


def test_a_plain_catboost_poisson_model_predicts_rates():
    model = catboost.CatBoost({"loss_function": "Poisson", **QUIET}).fit(X, COUNT)
    check(model, "Prediction", lambda rows: np.exp(cat_margin(model, rows)))


@pytest.mark.parametrize(
    ("outcome", "title"), [("yes", "class True"), ("word", "up"), ("C(one)", "class 1")]
)
def test_a_formulas_labels_keep_their_sides(outcome, title):
    reference = smf.logit("one ~ a", DATA).fit(disp=0)
    check(glm(outcome, sm.families.Binomial())(), f"Probability of {title}", reference.predict)


def test_the_row_table_stays_in_the_units_of_y():
    explorer = shandy.Explorer(PoissonRegressor().fit(X, COUNT), X, COUNT)
    before = shown(explorer, "table")
    request(explorer, {"response_method": "decision_function"})
    assert explorer.ice.result.output_title == LOG
    assert shown(explorer, "table") == before
    explorer.close()
