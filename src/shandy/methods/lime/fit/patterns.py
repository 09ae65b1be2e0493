"""Weighted products of yes-or-no columns, from the weight that each pattern of a few of them has.

One count over a pair of groups takes the place of the 36 products of their columns.
"""

import numpy as np
from numpy.typing import NDArray

from shandy.core.arrays import Bools, Floats

GROUP = 6
N_PATTERNS = 2**GROUP
_PLACES = 2 ** np.arange(GROUP, dtype=np.uint8)[:, None]
_DIGITS = (np.arange(N_PATTERNS) & _PLACES > 0).astype(np.float64)
"""A group's columns by its patterns."""


def weighted_products(columns: Bools, outputs: Floats, weights: Floats) -> Floats:
    """The ``products`` that `moments` takes, above its ``crossed``, of columns by samples."""
    n_columns = len(columns)
    n_groups = max(2, -(-n_columns // GROUP))
    patterns = [_patterns(columns[at * GROUP : (at + 1) * GROUP]) for at in range(n_groups)]
    blocks = np.empty((n_groups, n_groups, GROUP, GROUP))
    totals = np.empty((n_groups, 1, N_PATTERNS))
    for one in range(1, n_groups):
        for other in range(one):
            pairs = patterns[one] * N_PATTERNS + patterns[other]
            table = np.bincount(pairs, weights, N_PATTERNS**2).reshape(N_PATTERNS, -1)
            blocks[one, other] = _DIGITS @ table @ _DIGITS.T
            blocks[other, one] = blocks[one, other].T
        totals[one], totals[one - 1] = table.sum(axis=1), table.sum(axis=0)
    blocks[np.diag_indices(n_groups)] = _DIGITS * totals @ _DIGITS.T
    products = blocks.swapaxes(1, 2).reshape(n_groups * GROUP, -1)[:n_columns, :n_columns]
    weighted = weights * outputs
    with_outputs = [np.bincount(each, weighted, N_PATTERNS) for each in patterns] @ _DIGITS.T
    sums = np.empty((n_columns + 2, n_columns + 1))
    sums[:-2, :-1] = products
    sums[-2, :-1] = sums[:-2, -1] = products.diagonal()
    sums[-1, :-1] = with_outputs.ravel()[:n_columns]
    sums[-2:, -1] = weights.sum(), weighted.sum()
    return sums


def _patterns(group: Bools) -> NDArray[np.uint16]:
    digits = group.view(np.uint8) * _PLACES[: len(group)]
    return np.asarray(digits.sum(axis=0, dtype=np.uint8), dtype=np.uint16)
