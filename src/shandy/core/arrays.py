"""Array type names, plain scalars, and the one way to find repeated rows."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.intp]
Bools: TypeAlias = NDArray[np.bool_]


def plain(items: Iterable[Any]) -> list[Any]:
    """The items, with NumPy's scalars as Python's."""
    return [item.item() if isinstance(item, np.generic) else item for item in items]


def distinct_rows(matrix: Floats) -> tuple[Ints, Ints]:
    """Return ``first`` and ``group`` such that ``matrix[first][group]`` is ``matrix``."""
    bits = np.asarray(matrix, dtype=np.float64).view(np.uint64)
    odd = _odd_numbers(bits.shape[1])
    # Round numbers differ only in their high bits, which a product would shift out.
    group, hashes = pd.factorize(np.einsum("ij,j->i", bits ^ (bits >> np.uint64(32)), odd))
    everyone = np.arange(len(bits))
    if len(hashes) == len(bits):
        return everyone, everyone
    first = np.empty(len(hashes), dtype=np.intp)
    first[group[::-1]] = everyone[::-1]
    repeats = np.flatnonzero(first[group] != everyone)
    if np.array_equal(bits[repeats], bits[first[group[repeats]]]):
        return first, group
    return everyone, everyone


@lru_cache(maxsize=8)
def _odd_numbers(count: int) -> NDArray[np.uint64]:
    return np.random.default_rng(0).integers(2**63, size=count, dtype=np.uint64) * 2 + 1
