"""Rows in groups, by level or by bin."""

from collections.abc import Hashable
from itertools import pairwise

import numpy as np

from shandy.core.arrays import Floats, Ints, plain
from shandy.data.labels import MISSING
from shandy.data.table.feature import Feature
from shandy.data.table.grids import FREQUENT_LEVELS, quantile_edges
from shandy.data.table.weights import draw

N_RANGES = 5


def members(index: Ints, size: int) -> list[Ints]:
    """For each group from 0 to ``size``, the ascending places that hold it; -1 is left out."""
    order = np.argsort(index, kind="stable")
    return np.split(order, np.searchsorted(index[order], np.arange(size + 1)))[1:-1]


def values_at(values: Floats, weights: Floats, shares: Floats) -> Floats:
    """The lowest values that have these shares of the weight at or below them."""
    order = np.argsort(values)
    return np.asarray(values[order[draw(weights[order], shares * (1 - 1e-12))]])


def even_bins(values: Floats, weights: Floats, most: int) -> Ints:
    """Each value's bin, of about equal weight and closed on the right. Some may be empty."""
    cuts = np.unique(values_at(values, weights, np.arange(1, most) / most))
    return np.searchsorted(cuts, values)


def named_groups(feature: Feature, rows: Ints, reference: Feature) -> dict[Hashable, Ints]:
    """Places among ``rows`` for each value, or for each range if there are many; then for gaps.

    The ranges come from ``reference``, so that training and test rows share them.
    """
    coordinates = feature.coordinates(rows)
    is_gap = np.isnan(coordinates)
    names: list[Hashable]
    if reference.is_categorical or len(reference.distinct()[0]) <= FREQUENT_LEVELS:
        levels = np.unique(coordinates[~is_gap])
        index, names = np.searchsorted(levels, coordinates), plain(feature.column.shown(levels))
    else:
        cuts = quantile_edges(reference, N_RANGES)[:-1]
        cuts = cuts[1:] if len(cuts) > 1 else cuts
        texts = reference.labels(cuts)
        index = np.searchsorted(cuts, coordinates)
        inner = (f"({low}, {high}]" for low, high in pairwise(texts))
        names = [f"≤ {texts[0]}", *inner, f"> {texts[-1]}"]
    index[is_gap] = len(names)
    names.append(f"({MISSING})" if MISSING in names else MISSING)
    groups = zip(names, members(index, len(names)), strict=True)
    return {name: places for name, places in groups if len(places)}
