"""Effects on a log scale as multipliers, which for a GLM are exp(coefficient)."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import shandy
from shandy.core.errors import ShandyError

rng = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "region": rng.choice(list("ABC"), 600, p=[0.5, 0.3, 0.2]),
        "power": rng.normal(5, 1, 600),
        "age": rng.binomial(60, 0.6, 600),
    }
)
CLAIMS = rng.poisson(np.exp(0.3 * X["power"] - 0.03 * X["age"] + 0.5 * (X["region"] == "B")))
ON = {"response_method": "decision_function", "multipliers": True}
METHODS = pytest.mark.parametrize("method", [shandy.ale, shandy.ice])


def fitted(last, y):
    encoder = make_column_transformer((OneHotEncoder(), ["region"]), remainder="passthrough")
    return make_pipeline(encoder, last).fit(X, y)


GLM = fitted(PoissonRegressor(alpha=1e-4, solver="newton-cholesky"), CLAIMS)
LOGIT = fitted(LogisticRegression(solver="newton-cholesky"), CLAIMS > 1)


@METHODS
@pytest.mark.parametrize(("model", "words"), [(GLM, "Multiplier"), (LOGIT, "Odds ratio")])
def test_they_are_a_glms_coefficients(method, model, words):
    *regions, power, _ = model[-1].coef_.ravel()
    result = method(model, X, "region", base="C", **ON)
    expected = np.exp(pd.Series(regions, list("ABC")) - regions[2])
    assert_allclose(result.multipliers, expected[result.grid])
    assert_allclose(result.to_frame()["multiplier"][:3], expected[result.grid])
    assert result.ratio.title.startswith(words)
    assert result.ratio.title.endswith("against C")
    result = method(model, X, "power", base={"power": 4.5, "age": 30}, **ON)
    assert_allclose(result.multipliers, np.exp(power * (result.grid - 4.5)))


@METHODS
def test_the_default_base_has_the_most_weight(method):
    assert method(GLM, X, "region", **ON).base == "A"
    exposure = np.where(X["region"] == "C", 0.9, 0.1)
    assert method(GLM, X, "region", sample_weight=exposure, **ON).base == "C"
    assert method(GLM, X, "age", **ON).base == X["age"].mode()[0]
    base = method(GLM, X, "power", **ON).base
    assert 4.4 < base == round(base, 1) < 5.6


def test_a_log_to_base_10_gives_the_ratio_of_predictions():
    model = TransformedTargetRegressor(
        LinearRegression(), func=np.log10, inverse_func=lambda logs: 10**logs
    ).fit(X[["power"]], CLAIMS + 1)
    result = shandy.ice(model, X[["power"]], "power", grid=[4.0, 6.0], base=4, **ON)
    low, high = model.predict(pd.DataFrame({"power": [4.0, 6.0]}))
    assert_allclose(result.multipliers, [1, high / low])


@pytest.mark.parametrize(("feature", "base"), [("region", "B"), ("age", 35)])
def test_the_band_is_that_of_the_difference_from_the_base(feature, base):
    def model(X):
        shares = 1 / (1 + np.exp(-0.01 * (X["age"] + 9 * X["region"].map(ord) % 4) * X["power"]))
        return np.column_stack([1 - shares, shares])

    result = shandy.ale(model, X, feature, base=base, pdp=True, **ON)
    frame = result.to_frame().set_index(feature)
    assert_allclose(frame.loc[base, ["multiplier_lower", "multiplier_upper"]], 1)
    assert frame.loc[base, "pdp"] == pytest.approx(0)
    n = len(result.local.rows)
    resampled = [result.local.subset(rng.integers(n, size=n)).values for _ in range(300)]
    is_inner = slice(None) if feature == "region" else slice(3, -3)
    errors = np.std(resampled, axis=0)[is_inner]
    assert_allclose((result.upper - result.values)[is_inner], 2 * errors, rtol=0.3, atol=1e-9)


def test_every_feature_has_its_own_base():
    effects = shandy.ale_all(GLM, X, base={"age": 40}, **ON)
    assert (effects["age"].base, effects["region"].base) == (40, "A")
    plain = shandy.ale_all(GLM, X, response_method="decision_function")
    assert_allclose(effects.importance, plain.importance)
    assert plain["age"].multipliers is None
    with pytest.raises(ShandyError, match="give a dict"):
        shandy.ale_all(GLM, X, base=40, **ON)


@METHODS
@pytest.mark.parametrize(
    ("model", "feature", "keywords", "message"),
    [
        (GLM, "age", {"multipliers": True}, "pass response_method='decision_function'"),
        (lambda X: X["age"], "age", {"multipliers": True}, "this model has none"),
        (GLM, "age", {"base": 30}, "pass multipliers=True"),
        (GLM, ("age", "power"), ON, "not a pair"),
        (GLM, "region", {**ON, "base": "D"}, "not a plotted level of region"),
        (GLM, "age", {**ON, "base": 99}, "outside the curve of age; give one from"),
        (GLM, "age", {**ON, "base": [30, 40]}, "not one value"),
        (GLM, "age", {**ON, "base": {"aeg": 30}}, "no feature 'aeg'"),
    ],
)
def test_refusals(method, model, feature, keywords, message):
    with pytest.raises(ShandyError, match=message):
        method(model, X, feature, **keywords)
