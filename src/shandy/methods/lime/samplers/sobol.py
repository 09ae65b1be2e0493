"""The seeded sequence behind every sample of a table: independent scrambles, dealt in turn."""

import threading

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.data.table.donors import SCRAMBLES
from shandy.methods.lime.fit.design import seeded

NESTED_DIGITS = 12
FIRST = 1024
LONGEST = 32_768
DIMENSIONS = 128
"""Beyond this, short Sobol sequences repeat their own columns."""

_loading = threading.Lock()
"""SciPy loads its tables at first use, and a second thread would read them half loaded."""


def power_below(limit: int) -> int:
    """The largest power of two up to ``limit``, and at least 1."""
    return 1 << (max(limit, 1).bit_length() - 1)


def longest_stretch(n_columns: int) -> int:
    return LONGEST if n_columns <= DIMENSIONS else FIRST


def uniforms(seed: int, n_columns: int, rows: slice, columns: Ints | None = None) -> Floats:
    """Some rows of the sequence, in [0, 1). Row ``i`` is from scramble ``i % SCRAMBLES``.

    The rows must lie within one doubling, and between two multiples of `longest_stretch`.
    """
    if n_columns <= DIMENSIONS:
        return _sobol(seed, n_columns, rows)[:, slice(None) if columns is None else columns]
    narrow, places = shuffled_copies(seed, n_columns, rows)
    points = _sobol(seed, DIMENSIONS, narrow)
    if columns is None:
        return points[places].reshape(len(places), -1)[:, :n_columns]
    return np.asarray(points[places[:, columns // DIMENSIONS], columns % DIMENSIONS])


def shuffled_copies(seed: int, n_columns: int, rows: slice) -> tuple[slice, Ints]:
    """A wide sequence is copies of a stretch of the narrow one, side by side and each shuffled.

    This gives that stretch, and ``rows`` by copies of places in it.
    """
    number, start = divmod(rows.start, FIRST)
    places = np.tile(np.arange(FIRST).reshape(-1, SCRAMBLES, 1), -(-n_columns // DIMENSIONS))
    places = np.random.default_rng([seed, number]).permuted(places, axis=0).reshape(FIRST, -1)
    narrow = slice(number * FIRST, (number + 1) * FIRST)
    return narrow, places[start : start + rows.stop - rows.start]


def _sobol(seed: int, n_columns: int, rows: slice) -> Floats:
    size = min(LONGEST, max(FIRST, power_below(rows.start)))
    start = rows.start // size * size
    return _draw(seed, n_columns, start, size)[rows.start - start : rows.stop - start]


@seeded
def _draw(seed: int, n_columns: int, start: int, size: int) -> Floats:
    from scipy.stats.qmc import Sobol

    points = np.empty((size, n_columns))
    for scramble, rng in enumerate(np.random.default_rng(seed).spawn(SCRAMBLES)):
        with _loading:
            engine = Sobol(n_columns, seed=rng)
        if start:
            engine.fast_forward(start // SCRAMBLES)
        drawn = engine.random(size // SCRAMBLES)
        # Some pairs of dimensions are poor. Were they the same features in every scramble, the
        # scrambles would often agree by chance, and the errors come out too small.
        points[scramble::SCRAMBLES] = _nest(drawn, rng)[:, rng.permutation(n_columns)]
    return points


def _nest(points: Floats, rng: np.random.Generator) -> Floats:
    """Owen's scrambling of the leading digits. After SciPy's alone, errors have heavy tails."""
    n_columns = points.shape[1]
    cells = np.zeros((n_columns, 1), dtype=np.int16)
    for digit in range(1, NESTED_DIGITS + 1):
        flips = rng.integers(2, size=cells.shape).astype(np.int16)
        halves = np.stack([2 * cells + flips, 2 * cells + 1 - flips], axis=-1)
        cells = halves.reshape(n_columns, 2**digit)
    scaled = points * cells.shape[1]
    cell = scaled.astype(np.intp)
    moved = cells.take(cell + np.arange(n_columns) * cells.shape[1])
    return np.asarray((scaled - cell + moved) / cells.shape[1])
