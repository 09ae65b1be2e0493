"""Weights for an output that a link bends, such as a boosted classifier's probability.

The scores' own weights are exact. So samples are needed only for what is left of the output after
its regression on the scores, which are control variates.
"""

from typing import TYPE_CHECKING

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.steps import Progress, Steps
from shandy.data.table.donors import SCRAMBLES
from shandy.methods.lime.exact.draws import Draws, Tilt, draw, find_effects
from shandy.methods.lime.exact.fits import Fits
from shandy.methods.lime.fit.regression import invert
from shandy.methods.lime.samplers.sobol import FIRST

if TYPE_CHECKING:
    from shandy.models.exact.leaf_sums import LeafSums

REACH = 3
"""The link's bend is measured over this many standard deviations of the score."""
CAUTION = 0.7
"""A tilt that goes too far does more harm than one that falls short."""
TILTS_PER_DEVIATION = 2
MOST_TILTS = 4
TILE_ROWS = 48
"""The samples of this many rows stay in the processor's cache."""
JUDGED_AT = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32)
"""The counts of pieces after which a row may be found steady."""


def fit_bent(
    sums: "LeafSums", output: int, redraws: Floats, seed: int, inputs: Floats
) -> Steps[Fits]:
    """Add to each row's samples until its weights are steady."""
    exact = np.empty((inputs.shape[1], sums.n_scores, len(redraws) + 1))
    for score in range(sums.n_scores):
        exact[:, score] = yield from sums.weigh(score, redraws, inputs)
    fits, totals = Fits.empty(len(exact), len(redraws)), _Totals(sums, output, redraws, exact)
    score = output % sums.n_scores
    strengths = yield from _strengths(sums, output, score, redraws, exact)
    for strength in np.unique(strengths).tolist():
        todo, tilt = np.flatnonzero(strengths == strength), Tilt(score, strength)
        for piece in range(JUDGED_AT[-1]):
            draws = yield from draw(sums, redraws, seed, piece, tilt)
            for tile in np.array_split(todo, -(-len(todo) // TILE_ROWS)):
                totals.add(tile, inputs, draws)
            if piece + 1 in JUDGED_AT:
                fits.n_samples[todo] = FIRST * (piece + 1)
                totals.solve(todo, fits)
                todo = todo[~fits.is_steady[todo]]
            if not len(todo):
                break
            yield Progress((np.count_nonzero(fits.n_samples) - len(todo)) / len(exact))
    return fits


def _strengths(
    sums: "LeafSums", output: int, score: int, redraws: Floats, exact: Floats
) -> Steps[Floats]:
    """For each row, how fast the output's slope grows with the score, where its samples lie.

    They are rounded, so that many rows share their samples.
    """
    spreads = (yield from find_effects(sums)).spreads[score]
    variances = exact[:, score, :-1] ** 2 @ (redraws * (1 - redraws)) + redraws @ spreads**2
    reach = REACH * np.sqrt(variances)
    scores = np.repeat(exact[..., -1].T[..., None], 3, axis=2)
    scores[score] += reach[:, None] * [-1, 0, 1]
    below, above = np.abs(np.diff(sums.outputs(scores, output))).T
    step = 1 / (TILTS_PER_DEVIATION * np.sqrt(redraws @ spreads**2) or 1)
    with np.errstate(all="ignore"):
        steps = np.nan_to_num(CAUTION * np.log(above / below) / reach / step)
    return np.asarray(steps.round().clip(-MOST_TILTS, MOST_TILTS) * step)


class _Totals:
    """Each row's sums over its samples so far, of these terms: 1, the scores, and the output.

    The scores are measured from their means, and the output from that for those means.
    """

    def __init__(self, sums: "LeafSums", output: int, redraws: Floats, exact: Floats) -> None:
        self._sums, self._output, self._redraws = sums, output, redraws
        self._weights, self._means = exact[..., :-1], exact[..., -1].T[..., None]
        self._centres = sums.outputs(self._means, output)
        n_rows, n_terms = len(exact), sums.n_scores + 2
        self._plain = np.zeros((n_rows, n_terms + 1))
        """The terms, and the output's square."""
        self._products = np.zeros((n_rows, n_terms, n_terms))
        self._crossed = np.zeros((SCRAMBLES, n_rows, n_terms, len(redraws)))

    def add(self, rows: Ints, inputs: Floats, draws: Draws) -> None:
        sums, redraws = self._sums, self._redraws
        terms = np.empty((sums.n_scores + 2, len(rows), FIRST))
        for score in range(sums.n_scores):
            terms[1 + score] = sums.sample(score, draws.inputs, draws.is_kept, inputs[:, rows])
        terms[0], terms[-1] = 1, sums.outputs(terms[1:-1], self._output) - self._centres[rows]
        terms[1:-1] -= self._means[:, rows]
        self._plain[rows, :-1] += (terms @ draws.ratios).T
        self._plain[rows, -1] += terms[-1] ** 2 @ draws.ratios
        terms *= draws.ratios
        terms = terms.swapaxes(0, 1)
        self._products[rows] += terms @ terms.swapaxes(1, 2)
        # A term's mean product with a bar's contrast is its weight for that bar.
        variances = np.where(redraws > 0, redraws * (1 - redraws), np.inf)
        contrasts = (draws.is_kept.T - (1 - redraws)) / variances
        for scramble in range(SCRAMBLES):
            own = np.ascontiguousarray(terms[..., scramble::SCRAMBLES])
            self._crossed[scramble, rows] += own @ contrasts[scramble::SCRAMBLES]

    def solve(self, rows: Ints, fits: Fits) -> None:
        products, crossed, plain = self._products[rows], self._crossed[:, rows], self._plain[rows]
        n = fits.n_samples[rows, None]
        # Least squares on the weighted terms leaves the least noise. Any slopes are unbiased.
        slopes = products[:, -1:, :-1] @ invert(products[:, :-1, :-1])
        left = (crossed[:, :, -1:] - slopes @ crossed[:, :, :-1])[:, :, 0] * SCRAMBLES / n
        # A bar that moves no score has no weight, whatever the noise says.
        matters = (self._weights[rows] != 0).any(axis=1)
        weights = ((slopes[..., 1:] @ self._weights[rows])[:, 0] + left.mean(axis=0)) * matters
        fits.weights[rows] = weights
        fits.errors[rows] = left.std(axis=0, ddof=1) / SCRAMBLES**0.5 * matters
        plain = plain / n
        means = slopes[:, 0, 0] + plain[:, -2] - (slopes[:, 0] * plain[:, :-2]).sum(axis=1)
        fits.intercepts[rows] = self._centres[rows, 0] + means - weights @ (1 - self._redraws)
        fits.variances[rows] = plain[:, -1] / plain[:, 0] - (plain[:, -2] / plain[:, 0]) ** 2
