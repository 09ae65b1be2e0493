import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from shandy.data.table import grids
from shandy.data.table.table import Table


def feature(values):
    return Table.open(pd.DataFrame({"x": values})).features[0]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.integers(1, 400), min_size=3, max_size=60), st.integers(2, 40), st.booleans())
def test_ties_waste_no_point_and_units_change_nothing(counts, size, is_skewed):
    distinct = np.arange(2.0, 2 + len(counts)) ** (6 if is_skewed else 1)
    values = np.repeat(distinct, counts)
    assert len(grids.curve_grid(feature(values), size)) == min(size, len(distinct))
    for make in (grids.curve_grid, grids.quantile_edges):
        grid = make(feature(values), size)
        assert (np.diff(grid) > 0).all()
        assert (grid[0], grid[-1]) == (distinct[0], distinct[-1])
        assert np.isin(grid, distinct).all()
        assert_array_equal(make(feature(values * 1e-12), size), grid * 1e-12)


def test_a_grid_is_dense_where_the_data_is_and_reaches_into_the_tail():
    values = np.random.default_rng(0).lognormal(size=5000)
    grid = grids.curve_grid(feature(values), 100)
    assert (grid < np.median(values)).sum() > 35
    assert (grid > np.quantile(values, 0.99)).sum() > 8


def test_edges_without_ties_are_type_1_quantiles():
    values = np.random.default_rng(0).normal(size=1009)
    wanted = np.quantile(values, np.linspace(0, 1, 41), method="inverted_cdf")
    assert_array_equal(grids.quantile_edges(feature(values), 40), wanted)


def test_tied_edges_are_merged():
    values = np.append(np.zeros(9600), np.arange(1.0, 401))
    assert_array_equal(grids.quantile_edges(feature(values), 40), [0, 150, 400])


def test_uniform_edges_of_integers_are_whole_and_different():
    assert_array_equal(grids.uniform_edges(feature([2, 3, 6]), 40), [2, 3, 4, 5, 6])


def test_of_many_levels_the_most_frequent_are_plotted():
    names = feature([f"id{each}" for each in [*range(500), *range(100, 130)]])
    assert set(names.labels(grids.plotted_levels(names))) == {f"id{n}" for n in range(100, 130)}


@pytest.mark.parametrize(
    "values",
    [np.arange(101), np.linspace(2, 3, 101), np.arange(101) % 5, list("ab") * 50 + ["c"]],
)
def test_histograms_count_every_row_on_fixed_bars(values):
    column = feature(pd.Series(values).mask(np.arange(101) == 7))
    whole, some = grids.histogram(column), grids.histogram(column, np.arange(10))
    assert_array_equal(whole.coordinates, some.coordinates)
    assert len(whole.coordinates) == len(whole.counts) + (not whole.by_level)
    assert (whole.counts.sum(), whole.n_missing) == (100, 1)
    assert (some.counts.sum(), some.n_missing) == (9, 1)


def test_bars_of_whole_numbers_hold_equally_many_values():
    assert set(grids.histogram(feature(np.arange(99))).counts) == {3}
