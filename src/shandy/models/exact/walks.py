"""Run the exact kernels on one score's trees: their scratch space, and their threads."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils._openmp_helpers import _openmp_effective_n_threads as count_threads

from shandy.core.arrays import Bools, Floats, Ints
from shandy.models.exact import kernels, shapley_kernel
from shandy.models.exact.splits import Layout, Leaves
from shandy.models.trees.ensemble import Unsupported
from shandy.models.trees.walks import require

THREAD_WORK = 2**22
"""Rows times splits that pay for starting a thread."""
FEW_ROWS = 8
"""Fewer rows than this are weighed one by one."""
SMALL_TREE = 1024
"""Up to this many branches, it pays to show every split to all the samples or rows at once."""


@dataclass(frozen=True)
class Score:
    """One sum of leaves. ``inputs`` are always used inputs by rows."""

    layouts: Sequence[Layout]
    leaves: Sequence[Leaves]
    bars: Ints
    """The bar of each used input."""

    @property
    def n_branches(self) -> int:
        return max(layout.n_branches for layout in self.layouts)

    @property
    def constant(self) -> float:
        return sum(leaves.constant for leaves in self.leaves)

    def weigh(self, shares: Sequence[Floats], redraws: Floats, inputs: Floats) -> Floats:
        """Rows by the bars' weights and then the mean, if bars are redrawn with these chances."""
        lanes = 1 if inputs.shape[1] < FEW_ROWS else kernels.LANES
        walk = require(kernels.weigh_one() if lanes == 1 else kernels.weigh_many())

        def weigh_rows(some: Floats) -> Floats:
            n_rows = some.shape[1]
            padded = np.zeros((len(some), -(-n_rows // lanes) * lanes))
            padded[:, :n_rows] = some
            sums = np.zeros((len(redraws) + 1, padded.shape[1]))
            sums[-1] = self.constant
            shape = (self.n_branches, lanes)
            lefts = np.arange(2, shape[0], 2, dtype=np.uint64)
            scratch = (
                _aligned(shape, np.uint8),
                _aligned(shape, np.float64),
                np.empty((2, shape[0])),
            )
            for trees, met in zip(self._trees(), shares, strict=True):
                walk(*trees, met, redraws, padded, lefts, *scratch, sums)
            return sums[:, :n_rows].T

        return self._shared(weigh_rows, inputs, 1)

    def sample(self, drawn: Floats, is_kept: NDArray[np.uint8], inputs: Floats) -> Floats:
        """Rows by samples. A sample takes the bars that are not kept from a column of ``drawn``."""
        walk, n_samples = require(kernels.walk_samples()), drawn.shape[1]
        drawn, is_kept = np.ascontiguousarray(drawn), np.ascontiguousarray(is_kept)

        def sample_rows(some: Floats) -> Floats:
            sums = np.full((some.shape[1], n_samples), self.constant)
            lent_left = _aligned((self.n_branches // 2, n_samples), np.uint8)
            places = _aligned((1, n_samples), np.uint16)[0]
            for trees in self._trees():
                walk(*trees, drawn, is_kept, some, lent_left, places, sums)
            return sums

        return self._shared(sample_rows, inputs, 64)

    def share_out(
        self, background: Floats, copies: Ints, is_fixed: Bools, inputs: Floats
    ) -> Floats:
        """Rows by the bars' Shapley values, against ``copies`` of the ``background`` rows."""
        walk, n_lenders = require(shapley_kernel.share_out()), background.shape[1]
        depth = 1 + max(int(layout.splits.depths.max(initial=0)) for layout in self.layouts)
        n_bits = min(depth, len(is_fixed))
        if n_bits > shapley_kernel.FIXED:
            raise Unsupported("a leaf has conditions on too many features")
        fixed, factors = is_fixed.astype(np.uint8), _shapley_factors(n_bits) / copies.sum()

        def share_rows(some: Floats) -> Floats:
            n_rows, n_lines = some.shape[1], 2 * depth + 2
            sums = np.zeros((n_rows, len(is_fixed)))
            # All the background "fails" on fixed bars, so a row that fails there too gets nothing.
            lent = np.full((n_lines, n_lenders), 1 << shapley_kernel.FIXED, dtype=np.uint64)
            scratch = (
                np.empty(n_rows, dtype=np.uint8),
                np.zeros((n_lines, n_rows), dtype=np.uint64),
                lent,
                np.tile(np.arange(n_lenders, dtype=np.uint64), (n_lines, 1)),
                np.zeros((4, shapley_kernel.SLOTS), dtype=np.uint64),
                np.empty((4, n_lenders + 1), dtype=np.uint64),
                np.zeros((3, n_lines), dtype=np.intp),
                np.empty(shapley_kernel.SLOTS * n_bits),
            )
            for trees, layout in zip(self._trees(), self.layouts, strict=True):
                walk(
                    *trees, layout.leaves, fixed, factors, some, background, copies, *scratch, sums
                )
            return sums

        return self._shared(share_rows, inputs, 4)

    def _trees(self) -> list[tuple[Any, ...]]:
        pairs = zip(self.layouts, self.leaves, strict=True)
        return [(*each.splits, leaves.trees, leaves.values, self.bars) for each, leaves in pairs]

    def _shared(self, walk: Callable[[Floats], Floats], inputs: Floats, cost: int) -> Floats:
        """``cost`` is that of a row at a split, where `weigh` has 1."""
        n_rows = inputs.shape[1]
        work = cost * n_rows * sum(len(layout.leaves) for layout in self.layouts)
        n_threads = min(n_rows, work // THREAD_WORK)
        if n_threads < 2 or (n_threads := min(n_threads, count_threads())) < 2:
            return walk(np.ascontiguousarray(inputs))
        parts = map(np.ascontiguousarray, np.array_split(inputs, n_threads, axis=1))
        with ThreadPoolExecutor(n_threads) as pool:
            return np.concatenate(list(pool.map(walk, parts)))


def _aligned(shape: tuple[int, int], dtype: type[np.generic]) -> NDArray[Any]:
    """Scratch space that starts on a cache line, so that no vector straddles two."""
    room = np.empty(shape[0] * shape[1] + 64, dtype)
    start = -room.ctypes.data % 64 // room.itemsize
    return room[start : start + shape[0] * shape[1]].reshape(shape)


@cache
def _shapley_factors(n_bits: int) -> Floats:
    """At [a, b]: the chance that one of b bars comes after the rest of them, and before a more."""
    sizes = range(n_bits + 1)
    return np.array([[b and 1 / (b * comb(a + b, a)) for b in sizes] for a in sizes], np.float64)
