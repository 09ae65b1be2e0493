"""The rows that lend their values to LIME's samples."""

from dataclasses import dataclass

import numpy as np

from shandy.core.arrays import Bools, Floats, Ints
from shandy.data.table import Table
from shandy.methods.lime.sobol import SCRAMBLES

WHOLE_ROWS = 32_768
SAMPLED_ROWS = 16_384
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
            return table.memo.get("donors", lambda: _read(table, np.arange(table.n_rows)[None]))
        shape = (SCRAMBLES, max(8, min(SAMPLED_ROWS, room) // SCRAMBLES))
        rng = np.random.default_rng(seed)
        return table.memo.get(
            ("donors", seed), lambda: _read(table, np.sort(rng.integers(table.n_rows, size=shape)))
        )

    def differing(self, point: Floats) -> Ints:
        """The features in which some donor differs from ``point``, in `order`."""
        ends = self.values[:, :, [0, -1]].reshape(len(point), -1)
        return self.order[np.flatnonzero(~same(ends, point[:, None])[self.order].all(axis=1))]

    def draw(self, samples: Ints, features: Ints, quantiles: Floats) -> Floats:
        """The values at these quantiles, for these samples of the sequence; they broadcast."""
        _, n_groups, size = self.values.shape
        lines = features * n_groups + samples % n_groups if n_groups > 1 else features
        return np.asarray(self.values.take(lines * size + (quantiles * size).astype(np.intp)))

    def finite(self, feature: int) -> Floats:
        """One feature's finite values, ascending."""
        values = self.values[feature]
        return np.sort(values[np.isfinite(values)])


def _read(table: Table, rows: Ints) -> Donors:
    values = np.require(table.points(rows.ravel()).T, requirements=["C", "W"])
    some = values[:, :: max(1, rows.size // ORDER_ROWS)]
    rises = np.packbits(some[:, 1:] > some[:, :-1], axis=1)
    keys = [(rise.tobytes(), str(name)) for rise, name in zip(rises, table.names, strict=True)]
    lines = values.reshape(-1, rows.shape[1])
    is_gap = np.isnan(lines)
    gaps = lines[is_gap]  # sorting would lose the bits that tell one kind of gap from another
    lines.sort()
    if len(gaps):
        lines[np.isnan(lines)] = gaps
    order = sorted(range(len(keys)), key=keys.__getitem__)
    return Donors(values.reshape(-1, *rows.shape), np.array(order))
