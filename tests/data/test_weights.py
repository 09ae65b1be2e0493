"""Row weights: how they are given, and the sums that all methods share."""

import numpy as np
import pandas as pd
import pytest

from shandy.core.errors import ShandyError
from shandy.data.dataset import Dataset, DatasetOptions
from shandy.data.table import weights as weighted
from shandy.data.table.donors import Donors
from shandy.data.table.grids import curve_grid, histogram, quantile_edges

X = pd.DataFrame({"a": [1.0, 2, 3, 4], "w": [2, 0, 1, 3], "s": list("pqrs")})


def opened(X, inputs=(), **options):
    return Dataset(X, None, DatasetOptions(**options)).for_inputs(inputs)


@pytest.mark.parametrize(
    "given",
    ["w", X.w, X[["w"]], [2, 0, 1, 3], (2, 0, 1, 3), X.w.astype("Int64"), X.w.astype(object)],
)
def test_every_form_gives_the_same_weights(given):
    table = opened(X, sample_weight=given).train
    assert table.weights.tolist() == [2, 0, 1, 3]
    assert table.sample(None, 0).tolist() == [0, 2, 3]


def test_a_named_column_serves_the_test_rows_and_may_be_context():
    data = opened(X, ["a"], sample_weight="w", X_test=X.assign(w=[1, 1, 5, 0]))
    assert data.train.names == ["a"]
    assert data.test.weights.tolist() == [1, 1, 5, 0]
    levels = data.train.column("s")
    assert levels.labels(levels.distinct()[0]) == ["p", "r", "s"]
    with pytest.raises(ShandyError, match="X_test has no weights in a column 'w'"):
        opened(X, ["a"], sample_weight="w", X_test=X[["a"]])


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([1, -1, 1, -2], "negative in row 1 and 1 more"),
        ([1, 1, None, 1], "missing in row 2;"),
        (pd.array([1, 1, None, 1], "Int64"), "missing in row 2;"),
        ([1, 1, 1, np.inf], "infinite in row 3"),
        ([0, 0, 0, 0], "0 in every row"),
        ([1, 2], "has 2 values but X has 4 rows"),
        (list("1234"), "holds values such as '1'"),
        ("s", "holds values such as 'p'"),
        ("ww", "sample_weight is 'ww', which is no column of X"),
        (np.ones((4, 2)), "has 2 columns"),
        (0.5, "a value per row or a column's name"),
        (X.w[::-1], "in another order"),
    ],
)
def test_bad_weights_are_refused(given, message):
    with pytest.raises(ShandyError, match=message):
        opened(X, sample_weight=given)


def test_sums_equal_those_of_repeated_rows():
    rng = np.random.default_rng(0)
    values, times = rng.normal(size=(30, 3)), rng.integers(4, size=30)
    table, repeated = opened(values, sample_weight=times).train, values.repeat(times, axis=0)
    levels, sample = [0, 0.05, 0.5, 0.77, 1], table.weighted_rows()
    for found, expected in [
        (weighted.mean(values, table.weights), repeated.mean(axis=0)),
        (weighted.variance(values, table.weights), repeated.var(axis=0)),
        (weighted.quantile(values, levels, table.weights), np.quantile(repeated, levels, axis=0)),
        (sample.effective_size, len(repeated)),
    ]:
        np.testing.assert_allclose(found, expected)


@pytest.mark.parametrize("most", [4, 400])
def test_grids_and_donors_equal_those_of_repeated_rows(most):
    rng = np.random.default_rng(1)
    values, times = rng.lognormal(size=(300, 2)), rng.integers(most, size=300)
    tables = opened(values, sample_weight=times).train, opened(values.repeat(times, axis=0)).train
    for read in (
        lambda table: curve_grid(table.features[0], 20),
        lambda table: quantile_edges(table.features[0], 20),
        lambda table: histogram(table.features[0]).counts,
        lambda table: Donors.of(table, 0).values,
    ):
        np.testing.assert_array_equal(*map(read, tables))


def test_other_weights_have_no_unit():
    given = np.array([0.5, 0.25, 0, 1.5])
    for scale in (1, 1e-200, 1e200):
        table = opened(X, sample_weight=given * scale).train
        assert table.total == pytest.approx(given.sum() ** 2 / (given @ given))
        np.testing.assert_allclose(table.weights * table.weight_unit, given * scale)


def test_a_sample_is_right_when_a_few_rows_hold_most_of_the_weight():
    rng = np.random.default_rng(0)
    given = rng.lognormal(0, 3, 20_000)
    values = np.log(given) + rng.normal(size=20_000)
    table = opened(values[:, None], sample_weight=given).train
    samples = [table.weighted_sample(300, seed) for seed in range(40)]
    means = [weighted.mean(values[each.rows], each.weights) for each in samples]
    errors = means - np.average(values, weights=given)
    assert abs(errors.mean()) < 0.03
    assert errors.std() < 0.1
    assert set(table.sample(100, 0)) <= set(samples[0].rows)
