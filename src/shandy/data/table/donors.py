"""The rows that lend their values to LIME's samples and to a flip search."""

from dataclasses import dataclass

import numpy as np

from shandy.core.arrays import Bools, Floats, Ints
from shandy.core.cache import cached
from shandy.data.table.table import Table
from shandy.data.table.weights import draw

SCRAMBLES = 4
"""LIME's samples come from this many independent sequences, in turn."""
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
    that the standard errors cover that sampling too.

    All donors count the same: a row is among them as often as its weight says.
    """

    values: Floats
    """Features by samples of rows by ascending coordinates, with gaps last."""
    rows: Ints
    """Samples of rows by the positions of those rows."""
    order: Ints
    """The features in an order that follows from their contents, and not from their places."""

    @staticmethod
    def of(table: Table, seed: int) -> "Donors":
        room = MOST_CELLS // len(table.features)
        is_countable = table.weights is None or table.has_whole_weights
        if is_countable and table.total <= min(WHOLE_ROWS, room):
            return _all_rows(table)
        return _sampled_rows(table, seed, max(FEWEST_ROWS, min(SAMPLED_ROWS, room)) // SCRAMBLES)

    def differ(self, points: Floats) -> Bools:
        """Whether some donor has another value, for each coordinate of one or more points."""
        ends = self.values[:, :, [0, -1]].reshape(len(self.values), -1)
        return np.asarray(~same(ends, points[..., None]).all(axis=-1))

    def draw(self, samples: Ints, features: Ints, quantiles: Floats) -> Floats:
        """The values at these quantiles, for these samples of the sequence; they broadcast."""
        _, n_samples, size = self.values.shape
        lines = features * n_samples + samples % n_samples if n_samples > 1 else features
        return np.asarray(self.values.take(lines * size + (quantiles * size).astype(np.intp)))

    def finite(self, feature: int) -> Floats:
        """One feature's finite values, ascending."""
        values = self.values[feature]
        return np.sort(values[np.isfinite(values)])


@cached
def joint_donors(table: Table, seed: int, features: Ints) -> Donors:
    """These features alone, sorted together, so that one quantile gives the values of one row."""
    rows = Donors.of(table, seed).rows
    values = np.array([table.features[at].coordinates(rows.ravel()) for at in features])
    values = values.reshape(-1, *rows.shape)
    values = np.take_along_axis(values, np.lexsort(values[::-1])[None], axis=2)
    return Donors(values, rows, np.arange(len(features)))


@cached
def _all_rows(table: Table) -> Donors:
    rows = np.arange(table.n_rows)
    if table.weights is not None:
        rows = rows.repeat(table.weights.astype(np.intp))
    values = np.empty((len(table.features), 1, len(rows)))
    for feature, line in zip(table.features, values, strict=True):
        whole = feature.column.read_whole(table.source)
        line[0] = whole if table.weights is None else whole[rows]
    return _sorted(table, values, rows[None])


@cached
def _sampled_rows(table: Table, seed: int, size: int) -> Donors:
    rng = np.random.default_rng(seed)
    if table.weights is None or table.has_whole_weights:
        rows = np.sort(table.draw(rng, (SCRAMBLES, size)))
    else:  # evenly spaced draws keep a small table's shares almost exactly
        rows = draw(table.weights, (np.arange(size) + rng.random((SCRAMBLES, size))) / size)
    values = np.ascontiguousarray(table.points(rows.ravel()).T)
    return _sorted(table, values.reshape(-1, SCRAMBLES, size), rows)


def _sorted(table: Table, values: Floats, rows: Ints) -> Donors:
    some = values[:, 0, :: max(1, values.shape[2] // ORDER_ROWS)]
    rises = np.packbits(some[:, 1:] > some[:, :-1], axis=1)
    keys = [(rise.tobytes(), str(name)) for rise, name in zip(rises, table.names, strict=True)]
    gaps = values[np.isnan(values)]  # sorting loses the bits that tell kinds of gap apart
    values.sort()
    if len(gaps):
        values[np.isnan(values)] = gaps
    return Donors(values, rows, np.array(sorted(range(len(keys)), key=keys.__getitem__)))
