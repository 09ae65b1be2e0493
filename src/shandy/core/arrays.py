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


def plain(items: Iterable[Any]) -> list[Any]:
    """The items, with NumPy's scalars as Python's."""
    return [item.item() if isinstance(item, np.generic) else item for item in items]


def stretches(sizes: Iterable[int]) -> list[slice]:
    """Where each of several things is, when they lie end to end."""
    return [slice(*ends) for ends in pairwise(accumulate(sizes, initial=0))]


def distinct_rows(matrix: Floats) -> tuple[Ints, Ints]:
    """Return ``first`` and ``group`` such that ``matrix[first][group]`` is ``matrix``."""
    bits = np.asarray(matrix, dtype=np.float64).view(np.uint64)
    odd = _odd_numbers(bits.shape[1])
    # Round numbers differ only in their high bits, which a product would shift out.
    first, group = first_of_each(np.einsum("ij,j->i", bits ^ (bits >> np.uint64(32)), odd))
    # That hash is quick but weak, so rows that it calls equal are compared.
    everyone = np.arange(len(bits))
    repeats = np.flatnonzero(first[group] != everyone)
    is_right = np.array_equal(bits[repeats], bits[first[group[repeats]]])
    return (first, group) if is_right else (everyone, everyone)


def first_of_each(hashes: Hashes) -> tuple[Ints, Ints]:
    """Where each distinct hash first occurs, ascending, and which of those every hash is."""
    # With its place in its low bits, a hash needs only a plain sort: faster than a hash table.
    low_bits = np.uint64(2 ** len(hashes).bit_length() - 1)
    keys = hashes & ~low_bits
    keys |= np.arange(len(hashes), dtype=np.uint64)
    keys.sort()
    keys &= low_bits
    order = keys.view(np.int64).astype(np.intp, copy=False)
    ranked = hashes.take(order)
    repeats = np.flatnonzero(ranked[1:] == ranked[:-1]) + 1
    # In a run of repeats, all go back to the hash just before the run.
    leaders = np.maximum.accumulate(np.where(np.diff(repeats, prepend=-1) > 1, repeats - 1, 0))
    is_first = np.ones(len(hashes), dtype=bool)
    is_first[order[repeats]] = False
    first = np.flatnonzero(is_first)
    group = np.empty(len(hashes), dtype=np.intp)
    group[first] = np.arange(len(first))
    group[order[repeats]] = group[order[leaders]]
    return first, group


@lru_cache(maxsize=8)
def _odd_numbers(count: int) -> Hashes:
    return np.random.default_rng(0).integers(2**63, size=count, dtype=np.uint64) * 2 + 1
