"""Array type names, plain scalars, and the one way to find repeated rows."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.intp]
Bools: TypeAlias = NDArray[np.bool_]
Hashes: TypeAlias = NDArray[np.uint64]

CACHED_CELLS = 2**17
"""So many numbers stay in the processor's cache between two passes."""


def plain(items: Iterable[Any]) -> list[Any]:
    """The items, with NumPy's scalars as Python's."""
    return [item.item() if isinstance(item, np.generic) else item for item in items]


def without_repeats(ascending: NDArray[Any]) -> NDArray[Any]:
    """As ``np.unique``, which takes several times as long on a short, sorted array."""
    return np.concatenate([ascending[:1], ascending[1:][ascending[1:] != ascending[:-1]]])


def stretches(sizes: Iterable[int]) -> list[slice]:
    """Where each of several things is, when they lie end to end."""
    return [slice(*ends) for ends in pairwise(accumulate(sizes, initial=0))]


def row_hashes(matrix: Floats) -> Hashes:
    bits = np.asarray(matrix, dtype=np.float64).view(np.uint64)
    hashes, factors = np.empty(len(bits), np.uint64), _odd_numbers(bits.shape[1])
    size = max(1, CACHED_CELLS // max(1, bits.shape[1])) if bits.flags.c_contiguous else len(bits)
    for start in range(0, len(bits), size):
        some = bits[start : start + size]
        # Round numbers differ only in their high bits, which a product would shift out.
        folded = some ^ (some >> np.uint64(32))
        np.einsum("ij,j->i", folded, factors, out=hashes[start : start + size])
    return hashes


def distinct_rows(matrix: Floats, hashes: Hashes | None = None) -> tuple[Ints, Ints]:
    """Return ``first`` and ``group`` such that ``matrix[first][group]`` is ``matrix``."""
    bits = np.asarray(matrix, dtype=np.float64).view(np.uint64)
    first, group = first_of_each(row_hashes(matrix) if hashes is None else hashes)
    # That hash is quick but weak, so rows that it calls equal are compared.
    everyone = np.arange(len(bits))
    repeats = np.flatnonzero(first[group] != everyone)
    is_right = np.array_equal(bits[repeats], bits[first[group[repeats]]])
    return (first, group) if is_right else (everyone, everyone)


def first_of_each(hashes: Hashes) -> tuple[Ints, Ints]:
    """Where each distinct hash first occurs, ascending, and which of those every hash is."""
    # With its place in its low bits, each hash is sorted right behind its earlier occurrences.
    low = np.uint64(2 ** len(hashes).bit_length() - 1)
    keys = hashes & ~low
    keys |= np.arange(len(hashes), dtype=np.uint64)
    keys.sort()
    repeated = ((keys[1:] ^ keys[:-1]) <= low).nonzero()[0]
    starts_run = np.ones(len(repeated), dtype=bool)
    starts_run[1:] = repeated[1:] != repeated[:-1] + 1
    keys &= low
    later = keys.view(np.int64)[repeated + 1]
    earliest = keys.view(np.int64)[np.maximum.accumulate(repeated * starts_run)]
    # A few hashes may differ only in the bits that were given up.
    if len(odd := (hashes[later] != hashes[earliest]).nonzero()[0]):
        _, firsts, which = np.unique(hashes[later[odd]], return_index=True, return_inverse=True)
        earliest[odd] = later[odd][firsts][which]
    is_first = np.ones(len(hashes), dtype=bool)
    is_first[later] = later == earliest
    first, group = is_first.nonzero()[0], np.empty(len(hashes), dtype=np.intp)
    group[first] = np.arange(len(first))
    group[later] = group[earliest]
    return first, group


@lru_cache(maxsize=8)
def _odd_numbers(count: int) -> Hashes:
    return np.random.default_rng(0).integers(2**63, size=count, dtype=np.uint64) * 2 + 1
