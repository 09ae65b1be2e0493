"""The rows that lend their values to LIME's samples."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from shandy.core.arrays import Bools, Floats, Ints
from shandy.data.table.table import Table
from shandy.methods.lime.sobol import SCRAMBLES

WHOLE_ROWS = 32_768
SAMPLED_ROWS = 16_384
FEWEST_ROWS = 64
MOST_CELLS = 2**23
ORDER_ROWS = 64


def same(coordinates: Floats, others: Floats | float) -> Bools:
    """Equal, or both missing."""
    return np.asarray((coordinates == others) | (np.isnan(coordinates) & np.isnan(others)))


@dataclass(frozen=True)
class Donors:
    """All rows of a small table. In a large one each scramble has its own sample of rows, so
    that the standard errors cover that sampling too."""

    values: Floats
    """Features by samples of rows by ascending coordinates, with gaps last."""
    order: Ints
    """The features in an order that follows from their contents, and not from their places."""

    @classmethod
    def of(cls, table: Table, seed: int) -> "Donors":
        room = MOST_CELLS // len(table.features)
        if table.n_rows <= min(WHOLE_ROWS, room):
            return table.cache.get("donors", lambda: cls._of_all(table))
        size = max(FEWEST_ROWS, min(SAMPLED_ROWS, room)) // SCRAMBLES
        return table.cache.get(("donors", seed), lambda: cls._of_sample(table, seed, size))

    @classmethod
    def _of_all(cls, table: Table) -> "Donors":
        values = np.empty((len(table.features), 1, table.n_rows))
        for feature, line in zip(table.features, values, strict=True):
            line[0] = feature.column.read_whole(table.source)
        return cls._sorted(values, table.names)

    @classmethod
    def _of_sample(cls, table: Table, seed: int, size: int) -> "Donors":
        rows = np.sort(np.random.default_rng(seed).integers(table.n_rows, size=(SCRAMBLES, size)))
        values = np.ascontiguousarray(table.points(rows.ravel()).T)
        return cls._sorted(values.reshape(-1, SCRAMBLES, size), table.names)

    @classmethod
    def _sorted(cls, values: Floats, names: Sequence[Hashable]) -> "Donors":
        some = values[:, 0, :: max(1, values.shape[2] // ORDER_ROWS)]
        rises = np.packbits(some[:, 1:] > some[:, :-1], axis=1)
        keys = [(rise.tobytes(), str(name)) for rise, name in zip(rises, names, strict=True)]
        gaps = values[np.isnan(values)]  # sorting loses the bits that tell kinds of gap apart
        values.sort()
        if len(gaps):
            values[np.isnan(values)] = gaps
        return cls(values, np.array(sorted(range(len(keys)), key=keys.__getitem__)))

    def differing(self, point: Floats, also: Ints | None = None) -> Ints:
        """The features in which some donor differs from ``point``, and ``also``, in `order`."""
        ends = self.values[:, :, [0, -1]].reshape(len(point), -1)
        differs = np.array(~same(ends, point[:, None]).all(axis=1))
        if also is not None:
            differs[also] = True
        return self.order[differs[self.order]]

    def draw(self, samples: Ints, features: Ints, quantiles: Floats) -> Floats:
        """The values at these quantiles, for these samples of the sequence; they broadcast."""
        _, n_groups, size = self.values.shape
        lines = features * n_groups + samples % n_groups if n_groups > 1 else features
        return np.asarray(self.values.take(lines * size + (quantiles * size).astype(np.intp)))

    def finite(self, feature: int) -> Floats:
        """One feature's finite values, ascending."""
        values = self.values[feature]
        return np.sort(values[np.isfinite(values)])
