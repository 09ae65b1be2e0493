"""What holds for any frame: generated from every kind of column."""

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import shandy
from tests.columns import COLUMNS, N
from tests.strict import Strict

quick = settings(max_examples=20, derandomize=True, deadline=None, database=None)


@st.composite
def frames(draw):
    kinds = draw(st.lists(st.sampled_from(list(COLUMNS)), min_size=1, max_size=3, unique=True))
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    rows = np.append([0, 1], rng.integers(N, size=draw(st.integers(0, 30))))
    X = pd.DataFrame({kind: COLUMNS[kind].iloc[rows].reset_index(drop=True) for kind in kinds})
    return X.assign(z=rng.normal(size=len(X)))


class Terms:
    """A random number for each value of each column, whatever its dtype; -5 for a gap."""

    def __init__(self, X):
        rng = np.random.default_rng(0)
        self.terms = {
            name: {value: rng.random() for value in X[name].dropna().astype(object)} for name in X
        }

    def term(self, name, values):
        values = pd.Series(values, dtype=values.dtype).astype(object)
        return np.array([-5 if pd.isna(each) else self.terms[name][each] for each in values])

    def additive(self, batch):
        return sum(self.term(name, batch[name]) for name in self.terms)

    def interacting(self, batch):
        return np.sin(3 * self.additive(batch))


def numbers(model, X, feature, **keywords):
    weights = shandy.lime(model, X, 1, n_samples=64, **keywords).weights
    return np.concatenate(
        [
            shandy.ice(model, X, feature, grid_size=4, sample_size=5, **keywords).curves.ravel(),
            shandy.ale(model, X, feature, bins=3, **keywords).values,
            weights.sort_index(),
        ]
    )


@quick
@given(frames())
def test_an_additive_models_terms_are_recovered(X):
    terms, name = Terms(X), X.columns[0]
    model = Strict(X, terms.additive)
    ice, ale = shandy.ice(model, X, name), shandy.ale(model, X, name)
    assert_allclose(np.diff(ice.average), np.diff(terms.term(name, ice.grid)), atol=1e-12)
    assert_allclose(np.diff(ale.values), np.diff(terms.term(name, ale.grid)), atol=1e-12)
    own = terms.term(name, X[name])
    others = own[own != own[0]]
    expected = (own[0] - others.mean()) * len(others) / len(own) if len(others) else 0
    assert_allclose(shandy.lime(model, X, 0, n_samples=2048).weights[name], expected, atol=0.1)


@quick
@given(frames())
def test_the_pdp_is_the_mean_of_the_curves(X):
    model, name = Terms(X).interacting, X.columns[0]
    ice = shandy.ice(Strict(X, model), X, name, grid_size=3)
    assert_allclose(ice.average, ice.curves.mean(axis=0))
    for value, curve in zip(ice.grid, ice.curves.T, strict=True):
        column = pd.Series([value] * len(X), dtype=ice.grid.dtype)
        assert_allclose(curve, model(X.assign(**{name: column})))


@quick
@given(frames(), st.sampled_from([1e-12, 1e9]), st.integers(0, 2))
def test_row_labels_column_order_and_units_change_nothing(X, unit, labelling):
    terms, name = Terms(X.drop(columns="z")), X.columns[0]
    places = np.arange(len(X))[::-1]
    index = [places, ["a"] * len(X), pd.MultiIndex.from_arrays([places % 2, places])][labelling]
    other = X.assign(z=X.z * unit).iloc[:, ::-1].set_axis(index)

    def model(unit):
        return lambda batch: terms.interacting(batch) * batch.z.to_numpy() / unit

    for feature in (name, "z"):
        changed = numbers(Strict(other, model(unit)), other, feature)
        assert_allclose(changed, numbers(model(1), X, feature), atol=1e-9)


@quick
@given(frames(), st.integers(5, 40))
def test_batch_size_bounds_every_call_and_changes_nothing(X, batch_size):
    model, name = Terms(X).interacting, X.columns[0]

    def bounded(batch):
        assert len(batch) <= batch_size
        return model(batch)

    assert_allclose(numbers(bounded, X, name, batch_size=batch_size), numbers(model, X, name))


@quick
@given(frames())
def test_a_model_that_writes_to_its_input_changes_nothing(X):
    model, name, before = Terms(X).interacting, X.columns[0], X.copy()

    def vandal(batch):
        answer = model(batch)
        for column in batch:
            if not isinstance(batch[column].dtype, pd.SparseDtype):
                batch[column].array[:] = batch[column].array[::-1].copy()
        batch.drop(columns="z", inplace=True)
        return answer

    assert_allclose(numbers(vandal, X, name), numbers(model, before, name))
    pd.testing.assert_frame_equal(X, before)
