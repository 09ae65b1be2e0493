"""The parts of a result that are worked out on demand behave as if they were there all along."""

import gc
import pickle
import weakref

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import shandy
from shandy.core.arrays import first_of_each


def table(n_rows=300):
    rng = np.random.default_rng(0)
    return pd.DataFrame({"a": rng.lognormal(size=n_rows), "b": rng.integers(2, size=n_rows) * 1.0})


def product(rows):
    return rows["a"] ** 2 * (1 + rows["b"])


@pytest.mark.parametrize("feature", ["a", "b"])
def test_bands_and_labels_need_neither_the_table_nor_the_model(feature):
    wanted = shandy.ale(product, table(), feature)
    X, model = table(), lambda rows: product(rows)
    result = shandy.ale_all(model, X)[feature]
    X.iloc[:, :] = 0
    references = weakref.ref(X), weakref.ref(model)
    del X, model
    gc.collect()
    assert [each() for each in references] == [None, None]
    for each in (pickle.loads(pickle.dumps(result)), result):
        assert_array_equal([each.lower, each.upper], [wanted.lower, wanted.upper])
        assert each.axes[0].labels == wanted.axes[0].labels
        assert not each.lower.flags.writeable


def test_a_pickled_overview_holds_no_rows():
    assert len(pickle.dumps(shandy.ale_all(product, table(20_000)))) < 20_000


@pytest.mark.parametrize("size", [0, 1, 2, 500])
def test_repeats_are_found_even_among_hashes_that_differ_only_in_low_bits(size):
    high, low = np.random.default_rng(0).integers(6, size=(2, size), dtype=np.uint64)
    hashes = high << np.uint64(61) | low
    first, group = first_of_each(hashes)
    assert_array_equal(first, np.sort(np.unique(hashes, return_index=True)[1]))
    assert_array_equal(hashes[first][group], hashes)
