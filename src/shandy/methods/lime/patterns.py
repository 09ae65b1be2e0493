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
    """The sums of products of the columns, the outputs and 1; ``columns`` is columns by samples."""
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
    weighted, total = weights * outputs, weights.sum()
    with_outputs = [np.bincount(each, weighted, N_PATTERNS) for each in patterns] @ _DIGITS.T
    sums = np.empty((n_columns + 2, n_columns + 2))
    sums[:-2, :-2] = products
    sums[-2, :-2] = sums[:-2, -2] = with_outputs.ravel()[:n_columns]
    # Rounding must not make a constant column look as if it varied.
    sums[-1, :-2] = sums[:-2, -1] = np.where(columns.all(axis=1), total, products.diagonal())
    sums[-2:, -2:] = [[weighted @ outputs, weighted.sum()], [weighted.sum(), total]]
    return sums


def _patterns(group: Bools) -> NDArray[np.uint16]:
    digits = group.view(np.uint8) * _PLACES[: len(group)]
    return np.asarray(digits.sum(axis=0, dtype=np.uint8), dtype=np.uint16)
