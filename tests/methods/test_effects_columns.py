"""Every kind of column, through a model that rejects whatever X could not hold."""

import pickle
from collections import defaultdict

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import shandy
from tests.columns import COLUMNS, N
from tests.datasets import adult
from tests.strict import Strict

OTHER = np.random.default_rng(1).normal(size=N)
GAP_TERM = -5.0


class Additive(Strict):
    """Adds a random term for each observed value of ``x`` to ``2 z``; knows no other value."""

    def __init__(self, X):
        super().__init__(X, self.total)
        present = X["x"].dropna().astype(object).unique()
        self.terms = dict(zip(present, np.random.default_rng(2).random(len(present)), strict=True))

    def term(self, values):
        return np.array([GAP_TERM if pd.isna(each) else self.terms[each] for each in values])

    def total(self, batch):
        return self.term(batch["x"].astype(object)) + 2 * batch["z"].to_numpy()


@pytest.fixture(params=COLUMNS)
def case(request):
    X = pd.DataFrame({"x": COLUMNS[request.param], "z": OTHER})
    model = Additive(X)
    yield model, X
    pd.testing.assert_frame_equal(X, model.X)


def terms_at(model, grid):
    return model.term(pd.Series(grid, dtype=grid.dtype).astype(object))


def test_ice_recovers_the_terms(case):
    model, X = case
    result = shandy.ice(model, X, "x", grid_size=12, sample_size=20, split=True, bands=True)
    base = 2 * OTHER[result.rows]
    assert_allclose(result.curves, base[:, None] + terms_at(model, result.grid), atol=1e-12)
    assert not pd.isna(result.grid).any()
    assert result.split.groups == ()
    if X["x"].isna().any():
        assert_allclose(result.missing, base + GAP_TERM)
    else:
        assert result.missing is None
    assert len(pickle.loads(pickle.dumps(result)).to_frame()) == result.curves.size
    assert "ICE of x" in repr(result)
    for kind in ("centered", "derivative"):
        shown = shandy.ice(model, X, "x", grid_size=5, sample_size=4, kind=kind, color_by="x")
        assert_allclose(shown.curves, np.tile(shown.average, (4, 1)), rtol=1e-6, atol=1e-12)


@pytest.mark.parametrize("sample_size", [None, 5])
def test_ale_recovers_the_terms(case, sample_size):
    model, X = case
    result = shandy.ale(model, X, "x", bins=8, sample_size=sample_size, pdp=True, related=True)
    terms = terms_at(model, result.grid)
    assert_allclose(np.diff(result.values), np.diff(terms), atol=1e-12)
    assert_allclose(result.pdp, result.values, atol=1e-12)
    assert result.heterogeneity < 1e-12
    assert result.counts.all()
    assert result.related.empty
    assert (result.missing is not None) == X["x"].isna().any()
    if result.missing is not None and len(terms):
        assert_allclose(result.missing - result.values[0], GAP_TERM - terms[0])
    assert (result.importance == 0) == result.axes[0].is_constant
    assert len(pickle.loads(pickle.dumps(result)).to_frame()) == len(terms)
    assert "ALE of x" in repr(result)
    assert_allclose(result.compare(np.arange(N))[0].values, result.values, atol=1e-12)


def test_an_additive_model_has_no_interaction(case):
    model, X = case
    assert shandy.interactions(model, X, "z", n_rows=10).strength["x"] == 0
    assert shandy.ale(model, X, bins=3).feature in {"x", "z"}
    if X["x"].isna().all():
        for method in (shandy.ale, shandy.ice):
            with pytest.raises(ValueError, match="choose another pair"):
                method(model, X, ("x", "z"))
        return
    assert_allclose(shandy.ale(model, X, ("x", "z"), bins=4).values, 0, atol=1e-12)
    surface = shandy.ice(model, X, ("z", "x"), grid_size=3, sample_size=2)
    assert_allclose(surface.values, 2 * surface.grid[0][:, None] + terms_at(model, surface.grid[1]))
    assert len(surface.to_frame()) == surface.values.size


def test_a_results_grid_can_be_given_back(case):
    model, X = case
    first = shandy.ale(model, X, "x", bins=5)
    if len(first.grid) > 1:
        assert_allclose(shandy.ale(model, X, "x", grid=first.grid).values, first.values)
        centred = shandy.ice(
            model, X, "x", grid=first.grid, sample_size=2, kind="centered", center=first.grid[1]
        )
        assert_array_equal(centred.curves[:, 1], 0)


@pytest.mark.parametrize(
    "wrap",
    [
        np.asarray,
        sparse.csr_matrix,
        lambda matrix: matrix.astype(object),
        pl.DataFrame,
        lambda matrix: pa.table(list(matrix.T), names=list("abc")),
    ],
)
def test_every_container_gives_the_same_numbers(wrap):
    matrix = np.random.default_rng(0).normal(size=(80, 3)).clip(0)
    X = wrap(matrix)

    def formula(rows):
        return 3 * rows[:, 1] + rows[:, 1] * rows[:, 2]

    def model(batch):
        assert type(batch) is type(X)
        return formula(batch.toarray() if sparse.issparse(batch) else np.asarray(batch, float))

    for method in (shandy.ice, shandy.ale):
        assert_allclose(method(model, X).values, method(formula, matrix, 1).values)


def test_labels_column_order_and_units_change_nothing():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"a": rng.normal(size=300), "b": rng.poisson(3, 300) * 1.0})
    X["g"] = pd.cut(X["a"] + rng.normal(size=300), 5, labels=list("vwxyz")).astype(str)
    other = X.assign(a=X["a"] * 1e-12)[["g", "b", "a"]].set_axis(rng.choice(list("pq"), 300))

    def model(t, unit=1.0):
        return np.sin(t["a"] / unit) * t["b"] + (t["g"] == "x") * t["b"]

    for method in (shandy.ice, shandy.ale):
        for feature in ("a", "g", ("a", "b"), ("g", "a")):
            changed = method(lambda t: model(t, 1e-12), other, feature, sample_size=100)
            assert_allclose(changed.values, method(model, X, feature, sample_size=100).values)


def test_two_rows_and_one_column():
    X = np.array([[2.0], [5.0]])
    assert_allclose(shandy.ale(np.square, X).values, [-10.5, 10.5])
    assert_allclose(shandy.ice(np.square, X, split=True).curves, [[4, 25], [4, 25]])
    assert shandy.interactions(np.square, X).strength.empty


def test_a_column_with_one_value_and_gaps_has_only_the_effect_of_a_gap():
    X = pd.DataFrame({"x": [4.0, 4.0, 4.0, np.nan]})
    result = shandy.ale(lambda t: t["x"].fillna(12), X, "x")
    assert (list(result.values), result.missing) == ([0], 8)
    assert result.importance == pytest.approx(np.std([0, 0, 0, 8]))
    assert_allclose(shandy.ice(lambda t: t["x"].fillna(12), X, kind="centered").missing, 8)


def test_dummy_columns_are_one_feature():
    X = pd.get_dummies(pd.DataFrame({"c": list("abc") * 20, "z": np.arange(60.0)}))

    def model(t):
        assert (t[["c_a", "c_b", "c_c"]].sum(axis=1) == 1).all()
        return 3.0 * t["c_b"]

    result = shandy.ale(model, X, feature_groups={"c": ["c_a", "c_b", "c_c"]})
    assert dict(zip(result.grid, result.values, strict=True)) == pytest.approx(
        {"c_a": -1, "c_b": 2, "c_c": -1}
    )


def test_every_column_of_adult_gives_a_linear_pipelines_own_terms():
    X, income = adult()
    texts = list(X.select_dtypes(exclude="number"))
    encode = make_column_transformer((OneHotEncoder(), texts), remainder=StandardScaler())
    model = make_pipeline(encode, RidgeClassifier()).fit(X, income)
    for name, effect in shandy.ale_all(model, X, sample_size=100).items():
        curves = shandy.ice(model, X, name, grid=effect.grid, sample_size=1)
        direct = model.decision_function(
            X.iloc[[0] * len(effect.grid)].assign(**{name: effect.grid})
        )
        assert_allclose(np.diff(effect.values), np.diff(direct), atol=1e-9)
        assert_allclose(np.diff(curves.average), np.diff(direct), atol=1e-9)
        assert name not in texts or len(effect.grid) == X[name].nunique()
        assert (effect.missing is not None) == X[name].isna().any()


def test_the_most_important_of_2000_columns_takes_few_predictions():
    X = np.random.default_rng(0).normal(size=(200, 2000))
    sizes = []

    def model(batch):
        sizes.append(len(batch))
        return 0.05 * batch.sum(axis=1) + 3 * batch[:, 1234] + batch[:, 1234] * batch[:, 77]

    assert shandy.ale(model, X).feature == 1234
    assert sum(sizes) < 10_000
    partners = shandy.interactions(model, X, 1234, n_rows=10, n_partners=3)
    assert (partners.strength.index[0], partners.n_skipped) == (77, 1996)


@pytest.mark.parametrize("name", COLUMNS)
@pytest.mark.parametrize("method", [shandy.ice, shandy.ale])
def test_multipliers_with_weights_and_a_budget(name, method):
    X = pd.DataFrame({"x": COLUMNS[name], "z": OTHER})
    additive = Additive(X)
    additive.terms = defaultdict(float, additive.terms)  # a round base may be no row's value

    def model(batch):
        shares = 1 / (1 + np.exp(-additive.total(batch)))
        return np.column_stack([1 - shares, shares])

    keywords = {"response_method": "decision_function", "multipliers": True, "budget": 300}
    keywords["sample_weight"] = np.random.default_rng(3).gamma(0.5, size=N)
    result = method(model, X, "x", **keywords)
    if result.ratio:
        terms = additive.term(pd.Series(result.grid).astype(object))
        assert_allclose(np.diff(np.log(result.multipliers)), np.diff(terms), atol=1e-6)
        again = method(model, X, "x", base=result.base, **keywords)
        assert_allclose(again.multipliers, result.multipliers)
    assert bool(result.ratio) == bool(len(result.grid))
