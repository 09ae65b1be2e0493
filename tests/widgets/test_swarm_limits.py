"""The beeswarm under row weights and under a budget."""

import numpy as np
import pandas as pd
import pytest

import shandy
from tests.widgets.helpers import request, shown

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(120, 2)), columns=["a", "b"])


def test_mean_sizes_count_the_rows_by_their_weights():
    counts = np.where(X.b.abs() > 1.2, 30, X.index % 3)
    widget = shandy.LimeExplainer(
        lambda t: t.a + t.b, X, neighborhood="shapley", sample_weight=counts, overview=True
    )
    request(widget)
    values = X - np.average(X, axis=0, weights=counts)
    expected = np.average(values.abs(), axis=0, weights=counts)
    sizes = {each["feature"]: each["size"] for each in shown(widget, "all_rows")["swarms"]}
    assert list(sizes) == [1, 0]
    assert [sizes[0], sizes[1]] == pytest.approx(expected, rel=0.002)


def test_a_budget_explains_fewer_rows():
    asked = []

    def model(table):
        asked.append(len(table))
        return table.a * table.b

    widget = shandy.LimeExplainer(model, X, budget=3000)
    asked.clear()
    widget.overview = True
    request(widget)
    assert sum(asked) <= 3000
    assert 5 <= shown(widget, "all_rows")["count"] < len(X)
