"""The fit that "permute" tends to as its samples grow, for many rows at once.

Both its samples and its kernel treat the bars one by one. So the kernel only changes the chance
that a bar is redrawn. Its weight is the mean output with it kept minus that with it redrawn.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from shandy.core.arrays import Bools, Floats, Ints
from shandy.core.steps import Progress, Steps
from shandy.data.table.donors import SCRAMBLES
from shandy.methods.lime.exact.draws import draw
from shandy.methods.lime.fit.steadiness import are_small
from shandy.methods.lime.samplers.sampler import MOST_SAMPLES
from shandy.methods.lime.samplers.sobol import FIRST

if TYPE_CHECKING:
    from shandy.models.exact.leaf_sums import LeafSums, Line

LEAST_REDRAW = 1e-12


@dataclass(frozen=True)
class Fits:
    """Arrays by rows, or by rows and bars."""

    weights: Floats
    intercepts: Floats
    errors: Floats
    n_samples: Ints
    """0 where the weights are exact."""
    variances: Floats
    """Of the output over the samples."""

    @classmethod
    def empty(cls, n_rows: int, n_bars: int) -> "Fits":
        weights, errors = np.zeros((n_rows, n_bars)), np.zeros((n_rows, n_bars))
        return cls(weights, np.zeros(n_rows), errors, np.zeros(n_rows, np.intp), np.zeros(n_rows))

    @property
    def is_steady(self) -> Bools:
        return are_small(self.errors, self.weights)


def redraw_chance(keep_probability: float, width: float) -> float:
    """With the kernel folded in: each redrawn bar multiplies a sample's weight by exp(-1/2w²)."""
    redrawn = (1 - keep_probability) * np.exp(-0.5 / width**2)
    return max(LEAST_REDRAW, float(redrawn / (keep_probability + redrawn)))


def fit_exactly(sums: "LeafSums", line: "Line", redraws: Floats, inputs: Floats) -> Steps[Fits]:
    """For an output that is a sum over leaves."""
    found = line.slope * (yield from sums.weigh(line.score, redraws, inputs))
    fits = Fits.empty(len(found), len(redraws))
    fits.weights[:] = found[:, :-1]
    fits.intercepts[:] = line.offset + found[:, -1] - fits.weights @ (1 - redraws)
    return fits


def fit_bent(
    sums: "LeafSums", output: int, redraws: Floats, seed: int, inputs: Floats
) -> Steps[Fits]:
    """For an output that a link bends: double each row's samples until its weights are steady.

    The scores' own weights are exact. So samples are needed only for what is left of the output
    after its regression on the scores, which are control variates.
    """
    n_rows, scores = inputs.shape[1], range(sums.n_scores)
    exact = np.empty((n_rows, len(scores), len(redraws) + 1))
    for score in scores:
        exact[:, score] = yield from sums.weigh(score, redraws, inputs)
    # The terms are 1, the scores from their means, and the output from that of those means.
    centres = sums.outputs(exact[..., -1].T[..., None], output)
    products = np.zeros((n_rows, len(scores) + 2, len(scores) + 2))
    crossed = np.zeros((SCRAMBLES, n_rows, len(scores) + 2, len(redraws)))
    spreads = np.where(redraws > 0, redraws * (1 - redraws), np.inf)
    fits, todo = Fits.empty(n_rows, len(redraws)), np.arange(n_rows)
    for number in range(MOST_SAMPLES // FIRST):
        draws = yield from draw(sums, redraws, seed, number, True)
        terms = np.ones((len(scores) + 2, len(todo), FIRST))
        for score in scores:
            terms[1 + score] = sums.sample(score, draws.inputs, draws.is_kept, inputs[:, todo])
        terms[-1] = sums.outputs(terms[1:-1], output) - centres[todo]
        terms[1:-1] -= exact[todo, :, -1].T[..., None]
        terms = terms.swapaxes(0, 1)
        weighted = terms * draws.ratios
        products[todo] += weighted @ terms.swapaxes(1, 2)
        contrasts = (draws.is_kept.T - (1 - redraws)) / spreads
        for scramble in range(SCRAMBLES):
            own = np.ascontiguousarray(weighted[..., scramble::SCRAMBLES])
            crossed[scramble, todo] += own @ contrasts[scramble::SCRAMBLES]
        if not number & (number + 1):  # the samples have doubled
            found = _solve(exact[todo, :, :-1], products[todo], crossed[:, todo])
            fits.weights[todo], fits.errors[todo], means, fits.variances[todo] = found
            fits.intercepts[todo] = centres[todo, 0] + means - found[0] @ (1 - redraws)
            fits.n_samples[todo] = FIRST * (number + 1)
            todo = todo[~fits.is_steady[todo]]
        if not len(todo):
            break
        yield Progress(1 - len(todo) / n_rows)
    return fits


def _solve(exact: Floats, products: Floats, crossed: Floats) -> tuple[Floats, ...]:
    """The weights, their errors, and the output's mean and variance."""
    totals = products[:, :1, :1]
    moments = products / totals
    slopes = np.linalg.pinv(moments[:, :-1, :-1], 1e-12, hermitian=True) @ moments[:, :-1, -1:]
    slopes = slopes.swapaxes(1, 2)
    left = (crossed[:, :, -1:] - slopes @ crossed[:, :, :-1]) * (SCRAMBLES / totals)
    # A bar that moves no score has no weight, whatever the noise says.
    matters = (exact != 0).any(axis=1)
    weights = (slopes[..., 1:] @ exact + left.mean(axis=0))[:, 0] * matters
    errors = left[:, :, 0].std(axis=0, ddof=1) / SCRAMBLES**0.5 * matters
    return weights, errors, slopes[:, 0, 0], moments[:, -1, -1] - moments[:, 0, -1] ** 2
