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

_ODD = np.uint64(0x9E3779B97F4A7C15)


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
    # A hash table, filled by whole arrays. Hashes that lose their slot to another try again.
    n_bits = len(hashes).bit_length() + 1
    table = np.empty(2**n_bits, dtype=np.int32 if n_bits < 32 else np.intp)
    everyone = np.arange(len(hashes), dtype=table.dtype)

    def leaders(some: Hashes, keys: Hashes, places: Any) -> Any:
        slots = (keys >> np.uint64(64 - n_bits)).view(np.int64)
        table[slots[::-1]] = places[::-1]
        found = table.take(slots)
        if len(lost := (hashes.take(found) != some).nonzero()[0]):
            found[lost] = leaders(some[lost], keys[lost] * _ODD, places[lost])
        return found

    leader = leaders(hashes, hashes, everyone)
    first = (leader == everyone).nonzero()[0]
    rank = np.empty(len(hashes), dtype=np.intp)
    rank[first] = everyone[: len(first)]
    return first, rank.take(leader)


@lru_cache(maxsize=8)
def _odd_numbers(count: int) -> Hashes:
    return np.random.default_rng(0).integers(2**63, size=count, dtype=np.uint64) * 2 + 1
