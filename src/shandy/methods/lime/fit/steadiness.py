"""When there are enough samples.

It is judged on the fit of all features without the kernel, so that changing how the surrogate is
fitted never calls the model, and so that rows with the same samples share the sums.
"""

from collections.abc import Iterator

import numpy as np

from shandy.core.arrays import Bools, Floats
from shandy.core.cache import cached
from shandy.data.table.donors import SCRAMBLES
from shandy.methods.lime.fit.design import Design, Matrix
from shandy.methods.lime.fit.linear import solve
from shandy.methods.lime.fit.regression import CHUNK_CELLS, moments, standard_errors
from shandy.methods.lime.fit.surrogate import WIDE, candidates, unit_outputs

STEADY = 0.04
ROUGH = 0.1
"""Sampling aims at `STEADY`. A narrow miss changes no reading, and the error bars show it."""
JUDGED_OF_WIDE = 20


def rough_notes(errors: Floats, weights: Floats, *, by_budget: bool = False) -> tuple[str, ...]:
    if are_small(errors, weights, ROUGH):
        return ()
    cure = "budget" if by_budget else "Samples (n_samples)"
    return (f"The weights are rough. Trust only the large ones, or raise {cure}.",)


def are_small(errors: Floats, weights: Floats, share: float = STEADY) -> Bools:
    """Whether the errors are under a share of the weights' length, along the last axis."""
    return np.asarray((errors**2).sum(axis=-1) <= share**2 * (weights**2).sum(axis=-1))


def is_steady(design: Design, outputs: Floats, error_factor: float = 1.0) -> Bools:
    """For each line of ``outputs``, which is lines by samples. A wide design takes one line."""
    matrix, own, ratios, count = design.matrix, design.own, design.base_weights, len(design.own)
    if not count:
        return np.ones(len(outputs), dtype=bool)
    outputs = unit_outputs(outputs)[0]
    if count > WIDE:
        columns = candidates(design, design.default_width, outputs[0], JUDGED_OF_WIDE)
        matrix, own, count = matrix.take(columns, axis=1), own[columns], JUDGED_OF_WIDE
        products = scramble_products(matrix, ratios)
    else:
        products = _products(design)
    crossed = scramble_crossed(matrix, ratios, outputs)
    return are_steady(products[None], crossed, own, count, error_factor)


@cached
def _products(design: Design) -> Floats:
    return scramble_products(design.matrix, design.base_weights)


def are_steady(
    products: Floats, crossed: Floats, own: Floats, count: int, error_factor: float = 1.0
) -> Bools:
    """From the sums that `moments` takes, by problem and scramble. Problems may share products."""
    totals, crossed_totals = products.sum(axis=1), crossed.sum(axis=1)
    gram, covariances, means = moments(totals, crossed_totals)
    solution = solve(gram, covariances, own, count, None)
    weights, size = solution.coefficients, totals[:, -1, -1]
    intercepts = crossed_totals[:, -1] / size - (means * weights).sum(axis=1)
    # Each scramble's sums of the terms times the residuals.
    pulls = crossed - (products @ np.column_stack([weights, intercepts])[:, None, :, None])[..., 0]
    scores = (pulls[..., :-1] - pulls[..., -1:] * means[:, None]) / size[:, None, None]
    errors = error_factor * standard_errors(scores @ solution.inverse)
    return are_small(errors * solution.is_shown, weights * solution.is_shown)


def scramble_products(matrix: Matrix, ratios: Floats | None) -> Floats:
    """Scrambles by terms by terms. ``ratios`` is what each sample counts for."""
    sums = np.zeros((SCRAMBLES, matrix.shape[1] + 1, matrix.shape[1] + 1))
    for scramble, some, terms in _terms(matrix):
        if ratios is not None:
            terms *= np.sqrt(ratios[some])
        sums[scramble] += terms @ terms.T
    return sums


def scramble_crossed(matrix: Matrix, ratios: Floats | None, outputs: Floats) -> Floats:
    """Lines of ``outputs`` by scrambles by terms."""
    sums = np.zeros((len(outputs), SCRAMBLES, matrix.shape[1] + 1))
    weighted = outputs if ratios is None else outputs * ratios
    for scramble, some, terms in _terms(matrix):
        sums[:, scramble] += np.ascontiguousarray(weighted[:, some]) @ terms.T
    return sums


def _terms(matrix: Matrix) -> Iterator[tuple[int, slice, Floats]]:
    """In bounded chunks: a scramble, some of its samples, and the terms by those samples."""
    size = max(1, CHUNK_CELLS // matrix.shape[1]) * SCRAMBLES
    for start in range(0, len(matrix), size):
        for scramble in range(SCRAMBLES):
            some = slice(start + scramble, start + size, SCRAMBLES)
            yield scramble, some, np.vstack([matrix[some].T, np.ones(len(matrix[some]))])
