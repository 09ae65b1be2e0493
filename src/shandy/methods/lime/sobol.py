"""The seeded sequence behind every sample of a table: independent scrambles, dealt in turn."""

import numpy as np

from shandy.core.arrays import Floats
from shandy.methods.lime.samples import SEEDED

SCRAMBLES = 8
FIRST = 1024
DIMENSIONS = 128
"""Beyond this, short Sobol sequences repeat their own columns."""


def uniforms(seed: int, n_columns: int, rows: slice) -> Floats:
    """Some rows of the sequence, in [0, 1). Row ``i`` is from scramble ``i % SCRAMBLES``.

    The rows must lie within one doubling; for more than `DIMENSIONS` columns, within one `FIRST`.
    """
    if n_columns <= DIMENSIONS:
        return _sobol(seed, n_columns, rows)
    # Each further group of columns takes the same points in another order.
    number, start = divmod(rows.start, FIRST)
    points = _sobol(seed, DIMENSIONS, slice(number * FIRST, (number + 1) * FIRST))
    n_groups = -(-n_columns // DIMENSIONS)
    places = np.tile(np.arange(FIRST).reshape(-1, SCRAMBLES, 1), n_groups)
    places = np.random.default_rng([seed, number]).permuted(places, axis=0).reshape(FIRST, -1)
    chosen = points[places[start : start + rows.stop - rows.start]]
    return chosen.reshape(len(chosen), -1)[:, :n_columns]


def _sobol(seed: int, n_columns: int, rows: slice) -> Floats:
    end = max(FIRST, 1 << int(rows.stop - 1).bit_length())
    start = end // 2 if end > FIRST else 0
    doubling = SEEDED.get(
        ("sobol", seed, n_columns, end), lambda: _draw(seed, n_columns, start, end)
    )
    return doubling[rows.start - start : rows.stop - start]


def _draw(seed: int, n_columns: int, start: int, end: int) -> Floats:
    from scipy.stats.qmc import Sobol

    points = np.empty((end - start, n_columns))
    for scramble, rng in enumerate(np.random.default_rng(seed).spawn(SCRAMBLES)):
        drawn = Sobol(n_columns, seed=rng).random(end // SCRAMBLES)
        points[scramble::SCRAMBLES] = drawn[start // SCRAMBLES :]
    return points
