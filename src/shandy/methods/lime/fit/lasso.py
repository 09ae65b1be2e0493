"""The LASSO path by least-angle regression, for many small problems at once."""

from dataclasses import dataclass

import numpy as np

from shandy.core.arrays import CACHED_CELLS, Bools, Floats, Ints
from shandy.core.cache import cached
from shandy.methods.lime.fit.design import Design, Matrix
from shandy.methods.lime.fit.regression import Weighted, invert, standardize

TINY = 1e-9
SCREEN_ROUNDS = (0.125, 0.5, 1.0)
ROUNDS_OF_MANY_SAMPLES = (0.25, 1.0)
"""So many numbers stay in the processor's cache."""


@dataclass(frozen=True)
class Lasso:
    """Problems by columns."""

    coefficients: Floats
    is_active: Bools


def lasso(gram: Floats, covariances: Floats, *, most: int, penalty: float = 0.0) -> Lasso:
    """Lower the penalty until ``most`` columns are in, or to ``penalty`` times its first value.

    Columns are standardised. The first axis of both arrays runs over problems.
    """
    swept, scales = standardize(gram)
    correlations = covariances * scales
    start = np.abs(correlations).max(axis=1, keepdims=True)
    correlations /= np.where(start > 0, start, 1)
    coefficients, signs = np.zeros_like(correlations), np.zeros_like(correlations)
    level = np.ones_like(start)
    is_running = start[:, 0] > 0
    every = np.arange(len(gram))
    for _ in range(8 * gram.shape[-1]):
        # With the active columns swept, one product gives minus their direction, and for the
        # rest the rate at which their correlation falls.
        rates = (swept @ signs[:, :, None])[:, :, 0]
        is_active = signs != 0
        is_free = ~is_active & (np.diagonal(swept, axis1=1, axis2=2) > TINY)
        steps = np.minimum(
            _ratio(level - correlations, 1 - rates, is_free & (rates < 1 - TINY)),
            _ratio(level + correlations, 1 + rates, is_free & (rates > TINY - 1)),
        )
        steps = np.minimum(steps, _ratio(coefficients, rates, signs * rates > TINY))
        column = steps.argmin(axis=1)
        room = level[:, 0] - penalty
        step = (np.minimum(steps[every, column], room) * is_running)[:, None]
        is_running &= step[:, 0] < room - TINY
        coefficients -= step * rates * is_active
        correlations -= step * np.where(is_active, signs, rates)
        level -= step
        moving, column = every[is_running], column[is_running]
        enters = ~is_active[moving, column]
        signs[moving, column] = np.sign(correlations[moving, column]) * enters
        coefficients[moving, column] = 0
        is_running &= np.count_nonzero(signs, axis=1) < most
        if not is_running.any():
            break
        swept[moving] = _sweep(swept[moving], column)
    return Lasso(coefficients * start * scales, signs != 0)


def _ratio(above: Floats, below: Floats, is_possible: Bools) -> Floats:
    ratio = np.divide(above, below, out=np.full_like(above, np.inf), where=is_possible)
    return np.asarray(np.maximum(ratio, 0))


def _sweep(matrices: Floats, column: Ints) -> Floats:
    """The sweep operator on one column of each matrix; on a swept column it undoes itself."""
    every = np.arange(len(matrices))
    line = matrices[every, column]
    pivot = line[every, column][:, None]
    matrices -= line[:, :, None] * (line / pivot)[:, None, :]
    matrices[every, column] = matrices[every, :, column] = line / np.abs(pivot)
    matrices[every, column, column] = -1 / pivot[:, 0]
    return matrices


def pick(gram: Floats, covariances: Floats, count: int) -> Bools:
    """The first ``count`` columns on the path; if it ends sooner, the first other varying ones."""
    varies = np.diagonal(gram, axis1=1, axis2=2) > 0
    if count >= varies.sum(axis=1).max(initial=0):
        return varies
    return largest(lasso(gram, covariances, most=count).is_active + varies * 0.5, count) & varies


def largest(values: Floats, count: int) -> Bools:
    """Marks the ``count`` largest along the last axis; of equal ones, the first."""
    is_marked = np.zeros(values.shape, dtype=bool)
    np.put_along_axis(is_marked, np.argsort(-values, kind="stable")[..., :count], True, axis=-1)
    return is_marked


@cached
def screen(design: Design, width: float, outputs: Floats, count: int) -> Ints:
    """The ``count`` columns of a wide design that LASSO chooses from.

    Each round admits those most correlated with what the columns so far leave unexplained.
    """
    weights = design.weights(width)
    heaviest = int(weights.argmax())
    centred = outputs - outputs[heaviest]
    centred -= centred @ weights
    matrix, origin = design.matrix, design.matrix[heaviest]
    offsets, covariances = _sums(np.array([weights, weights * centred]), matrix, origin)
    squares = offsets if matrix.dtype == bool else _sums(weights, matrix, origin, power=2)
    variances = np.maximum(squares - offsets**2, 0)
    deviations = np.sqrt(np.where(variances > 0, variances, np.inf))
    is_in = np.zeros(len(variances), dtype=bool)
    for share in SCREEN_ROUNDS if len(matrix) < 4 * len(origin) else ROUNDS_OF_MANY_SAMPLES:
        if is_in.any():
            some = Weighted(design, width, np.flatnonzero(is_in))
            residuals = centred - some.apply(invert(some.gram()) @ some.covariances(centred))
            covariances = _sums(weights * residuals, matrix, origin)
        strengths = np.abs(covariances) / deviations - (variances == 0)
        is_in = largest(np.where(is_in, np.inf, strengths), int(np.ceil(share * count)))
    return np.flatnonzero(is_in)


def _sums(values: Floats, matrix: Matrix, origin: Matrix, power: int = 1) -> Floats:
    """``values @ (matrix - origin) ** power``. A yes-or-no column gives 1 where it differs."""
    size, sums = max(1, CACHED_CELLS // len(origin)), np.zeros((*values.shape[:-1], len(origin)))
    for start in range(0, len(matrix), size):
        rows = matrix[start : start + size]
        some = values[..., start : start + size]
        if rows.dtype == bool:  # single precision ranks them as well, in half the time
            sums += some.astype(np.float32) @ (rows != origin).view(np.uint8).astype(np.float32)
        else:
            sums += some @ (rows - origin) ** power
    return sums
