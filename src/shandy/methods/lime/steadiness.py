"""When there are enough samples."""

import numpy as np

from shandy.core.arrays import Bools, Floats
from shandy.methods.lime.linear import LinearFit
from shandy.methods.lime.samples import Design
from shandy.methods.lime.surrogate import WIDE, candidates, unit_outputs

STEADY = 0.04
SURVIVORS = 20


def are_steady(weights: Floats, errors: Floats) -> Bools:
    """Whether the errors are under 4% of the weights' length, along the last axis."""
    return np.asarray((errors**2).sum(axis=-1) <= STEADY**2 * (weights**2).sum(axis=-1))


def is_steady(design: Design, outputs: Floats) -> bool:
    """Judged on the unweighted fit of all features, so that no view setting calls the model."""
    n_columns = len(design.own)
    if design.is_exhaustive or not n_columns:
        return True
    outputs = unit_outputs(outputs)[0]
    count = SURVIVORS if n_columns > WIDE else n_columns
    weighted = candidates(design, np.inf, outputs, count)[1]
    fit = LinearFit(weighted, weighted.center(outputs), count, None)
    return bool(are_steady(fit.weights[fit.is_shown], fit.assess()[1][fit.is_shown]))
