"""The fit that "permute" tends to as its samples grow, for many rows at once.

Both its samples and its kernel treat the bars one by one. So the kernel only changes the chance
that a bar is redrawn. Its weight is the mean output with it kept minus that with it redrawn.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from shandy.core.arrays import Bools, Floats, Ints
from shandy.core.steps import Steps
from shandy.methods.lime.fit.steadiness import are_small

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
