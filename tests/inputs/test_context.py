"""Columns that the model is not given change no number, and never reach it."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline

import shandy
from shandy.core.errors import ShandyError

RNG = np.random.default_rng(0)
N = 1200
OWN = pd.DataFrame(RNG.normal(size=(N, 3)), columns=["a", "b b", "c"])
X = pd.DataFrame(
    {
        "id": [f"person-{at}" for at in range(N)],
        "c": OWN.c,
        "sex": RNG.choice(["f", "m"], N),
        "a": OWN.a,
        "b b": OWN["b b"],
        "day": pd.date_range("2020-01-01", periods=N),
    }
)
Y = 2 * OWN.a + OWN["b b"] * OWN.c + RNG.normal(size=N) * np.where(X.sex == "f", 3, 0.3)
LINEAR = LinearRegression().fit(OWN, Y)


def fitted(kind):
    if kind == "trees":
        return GradientBoostingRegressor(n_estimators=10, random_state=0).fit(OWN, Y)
    if kind == "pipeline":
        columns = make_column_transformer(("passthrough", ["a", "c"]))
        return make_pipeline(columns, LinearRegression()).fit(OWN, Y)
    if kind == "method":
        return LINEAR.predict
    library = pytest.importorskip(kind.partition(".")[0])
    return {
        "lightgbm": lambda: library.LGBMRegressor(n_estimators=5, verbose=-1).fit(OWN, Y),
        "lightgbm.Booster": lambda: library.train({"verbose": -1}, library.Dataset(OWN, Y), 5),
        "xgboost": lambda: library.XGBRegressor(n_estimators=5).fit(OWN, Y),
        "xgboost.Booster": lambda: library.train({}, library.DMatrix(OWN, Y), 5),
        "catboost": lambda: library.CatBoostRegressor(5, verbose=0, allow_writing_files=False).fit(
            OWN, Y
        ),
    }[kind]()


@pytest.mark.parametrize(
    "kind",
    "trees pipeline method lightgbm lightgbm.Booster xgboost xgboost.Booster catboost".split(),  # noqa: SIM905
)
def test_columns_that_a_model_was_not_fitted_on_change_nothing(kind):
    model = fitted(kind)
    for method, field in ((shandy.ice, "curves"), (shandy.ale, "values")):
        found, expected = (getattr(method(model, each, "a"), field) for each in (X, OWN))
        np.testing.assert_array_equal(found, expected)
    pd.testing.assert_series_equal(*(shandy.lime(model, each, 3).weights for each in (X, OWN)))


def test_the_trees_still_answer(monkeypatch):
    model, sizes = fitted("trees"), []
    monkeypatch.setattr(
        type(model), "_raw_predict", counting(type(model)._raw_predict, sizes), raising=True
    )
    asked = []
    for table in (X, OWN):
        sizes.clear()
        result = shandy.ice(model, table, "a", sample_size=None)
        asked.append(sum(sizes))
    assert asked[0] == asked[1]
    pytest.importorskip("numba")
    assert asked[0] < result.curves.size / 2


def counting(method, sizes):
    return lambda self, rows: sizes.append(len(rows)) or method(self, rows)


def test_a_formula_names_its_columns():
    formulas = pytest.importorskip("statsmodels.formula.api")
    table = X.assign(y=Y)
    model = formulas.ols("y ~ np.exp(a) + C(sex) + Q('b b')", table).fit()
    assert set(shandy.permutation_importance(model, table, Y).importance.index) == {
        "a",
        "sex",
        "b b",
    }


def containers():
    numbers = np.column_stack([np.arange(N), OWN])
    frame = pd.DataFrame(numbers, columns=["id", "a", "b", "c"])
    yield numbers, 0, 1
    yield sparse.csr_matrix(numbers), [True, False, False, False], 1
    yield frame.to_records(index=False), "id", "a"
    yield frame, ["id"], "a"
    yield pytest.importorskip("polars").from_pandas(frame), ["id"], "a"
    yield pytest.importorskip("pyarrow").table(frame), ["id"], "a"


def test_a_function_gets_the_same_container_without_them():
    for table, context, feature in containers():

        def model(batch, table=table):
            assert type(batch) is type(table)
            if sparse.issparse(batch):
                return batch @ np.array([2, 1, 0])
            frame = batch.to_pandas() if hasattr(batch, "to_pandas") else pd.DataFrame(batch)
            return frame.to_numpy() @ np.array([2, 1, 0])

        keywords = {"context_features": context, "X_test": table, "use_test": True}
        curves = shandy.ice(model, table, feature, grid=[1.0], sample_size=None, **keywords).curves
        np.testing.assert_allclose(curves[:, 0], 2 + OWN["b b"])
        for row in ([9, 1, 2, 3], [1, 2, 3]):
            assert shandy.lime(model, table, row, **keywords).prediction == pytest.approx(4)


def test_typed_in_and_test_rows_need_not_have_them():
    expected = LINEAR.predict(OWN[:5])
    assert shandy.lime(LINEAR, X, dict(OWN.iloc[1])).prediction == pytest.approx(expected[1])
    assert shandy.lime(LINEAR, X, X.iloc[1]).prediction == pytest.approx(expected[1])
    for test in (OWN[:5], X[:5], X[:5].drop(columns="id")):
        result = shandy.lime(LINEAR, X, 4, X_test=test, use_test=True)
        assert result.prediction == pytest.approx(expected[4])


def test_they_are_never_ranked_or_changed():
    assert set(shandy.permutation_importance(LINEAR, X, Y).importance.index) == set(OWN)
    assert list(shandy.flip(LINEAR, X, 0, target=3).new_row) == list(OWN)


@pytest.mark.parametrize("method", [shandy.ice, shandy.ale])
def test_they_have_no_effect_to_ask_about(method):
    with pytest.raises(ShandyError, match="'sex' is a context column, which the model is not"):
        method(LINEAR, X, "sex")


@pytest.mark.parametrize(
    ("context", "words"), [(["sez"], "did you mean 'sex'"), (list(X), "names every column")]
)
def test_bad_names_are_refused(context, words):
    with pytest.raises(ShandyError, match=words):
        shandy.ice(LINEAR, X, "a", context_features=context)


def test_an_empty_list_gives_the_model_every_column():
    with pytest.raises(shandy.ModelError, match="The model raised"):
        shandy.ice(LINEAR, X, "a", context_features=[])
