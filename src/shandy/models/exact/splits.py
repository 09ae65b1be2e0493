"""Trees as a flat list of splits, in the order in which the exact kernels read them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shandy.core.arrays import Floats, Ints
from shandy.core.cache import fingerprint
from shandy.models.exact import layout_kernels
from shandy.models.trees.ensemble import Ensemble, Grove
from shandy.models.trees.walks import require


class Splits(NamedTuple):
    """A grove's splits, each before those below it.

    Branches are numbered within their tree: 0 leads to the root, and 2·i + 2 and 2·i + 3 go left
    and right from the tree's split i. The last four arrays are as in `Grove`.
    """

    firsts: Ints
    """Where each tree's splits start, and where the last ones end."""
    above: NDArray[np.int32]
    """The branch that leads to the split."""
    before: NDArray[np.int32]
    """The last branch on the way there that left a split on the same bar, or 0."""
    depths: NDArray[np.int32]
    slots: NDArray[np.int32]
    """The used input that it reads."""
    sets: NDArray[np.int32]
    thresholds: Floats
    missing_left: NDArray[np.uint8]
    members: NDArray[np.uint8]


class Layout(NamedTuple):
    splits: Splits
    leaves: NDArray[np.int32]
    """Splits by branches: the grove's node where that is a leaf, else -1."""
    n_branches: int
    """In the largest tree."""


class Leaves(NamedTuple):
    """What a grove adds to one score."""

    trees: Ints
    values: Floats
    """For each split's two branches in turn: the leaf's value, or 1 where another split follows."""
    constant: float
    """From the trees that are a single leaf."""
    low: float
    high: float


def identify(ensemble: Ensemble, bars: Ints) -> bytes:
    """It changes with any node, even one that is edited in place, and with the inputs' bars."""
    totals = np.empty((len(ensemble.groves), 4), dtype=np.uint64)
    for grove, own in zip(ensemble.groves, totals, strict=True):
        require(layout_kernels.sum_up())(*grove, own)
    rest = (
        each for grove in ensemble.groves for each in (grove.roots, grove.targets, grove.members)
    )
    return fingerprint(totals, ensemble.slots, bars, *rest)


def lay_out(ensemble: Ensemble, grove: Grove, bars: Ints) -> Layout:
    """``bars`` says which bar each used input belongs to."""
    room = len(grove.left) // 2
    firsts = np.zeros(len(grove.roots) + 1, dtype=np.intp)
    stack = np.empty((5, ensemble.depth + 3), dtype=np.intp)
    lines, leaves = np.empty((5, room), dtype=np.int32), np.empty((room, 2), dtype=np.int32)
    require(layout_kernels.lay_out())(*grove, ensemble.slots, bars, firsts, stack, lines, leaves)
    above, before, depths, slots, nodes = lines[:, : firsts[-1]]
    sets = grove.sets[nodes].astype(np.int32)
    rules = grove.thresholds[nodes], grove.missing_left[nodes], grove.members
    splits = Splits(firsts, above, before, depths, slots, sets, *rules)
    return Layout(splits, leaves[: firsts[-1]], 2 * int(np.diff(firsts).max()) + 2)


def read_leaves(grove: Grove, layout: Layout, score: int) -> Leaves:
    firsts, width = layout.splits.firsts, grove.values.shape[1]
    adds = (grove.targets <= score) & (score < grove.targets + width)
    has_splits = firsts[1:] > firsts[:-1]
    column = grove.values[:, score % width]  # a tree has one score, or all
    constant = float(column[grove.roots[adds & ~has_splits]].sum())
    is_leaf, values = layout.leaves >= 0, column[layout.leaves]
    values[~is_leaf] = np.nan
    starts = 2 * firsts[:-1][has_splits]
    low, high = (
        constant + extreme.reduceat(values.ravel(), starts)[adds[has_splits]].sum()
        for extreme in (np.fmin, np.fmax)
    )
    values[~is_leaf] = 1
    return Leaves(np.flatnonzero(adds & has_splits), values.ravel(), constant, low, high)
