"""A control variate for groups, such as the windows of a sequence.

A `Proxy` sees only the first value of a redrawn group. Here the output is also taken to be linear
in the others. How far each was drawn from its mean is then known noise, since it averages to 0.
"""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.data.table.donors import Donors
from shandy.methods.lime.fit.design import Matrix
from shandy.methods.lime.fit.surrogate import unit_outputs

Deviations: TypeAlias = Iterable[tuple[Ints, Floats]]
"""For each group: the positions of its members, and their `deviations`."""

DEPENDENT = 1e-4
"""A term with a smaller share of its variance left adds only rounding to those already chosen."""


def deviations(donors: Donors, quantiles: Floats) -> Floats:
    """Members by samples: the drawn value less its mean; 0 where kept, at a negative quantile."""
    samples = np.arange(len(quantiles))
    values = np.nan_to_num(donors.values, posinf=0, neginf=0)
    centred = Donors(values - values.mean(axis=2, keepdims=True), donors.rows, donors.order)
    return centred.draw(samples, donors.order[:, None], quantiles.clip(0)) * (quantiles >= 0)


def fit_slopes(
    groups: Deviations, is_kept: Matrix, outputs: Floats, width: int, most: int
) -> Floats:
    """Rows by ``width`` features: each member's slope, from at most so many terms.

    A term is a member, a group's sum, or whether a bar is kept (``is_kept`` is bars by samples).
    """
    terms, meanings = [], []
    for members, drawn in groups:
        sizes = np.abs(drawn).max(axis=1)
        factors = 1 / np.where(sizes > 0, sizes, np.inf)
        scaled = (drawn * factors[:, None]).astype(np.float32)
        terms += [scaled, scaled.sum(axis=0, keepdims=True)]
        meanings += [*zip(members, factors, strict=True), (members, factors)]
    matrix = np.vstack([*terms, is_kept], dtype=np.float32)
    matrix -= matrix.mean(axis=1, keepdims=True)
    slopes = np.zeros((len(outputs), width))
    for own, scaled, unit in zip(slopes, *unit_outputs(outputs), strict=True):
        for term, coefficient in _stepwise(matrix, scaled - scaled.mean(), most):
            if term < len(meanings):
                members, factors = meanings[term]
                own[members] += unit * coefficient * factors
    return slopes


def _stepwise(terms: Matrix, outputs: Floats, most: int) -> Iterable[tuple[int, float]]:
    """Add the best of the centred terms while it beats chance. Gives them with coefficients."""
    whole = np.einsum("ts,ts->t", terms, terms).astype(np.float64)
    left, residuals = whole.copy(), outputs.copy()
    covariances = (terms @ outputs.astype(np.float32)).astype(np.float64)
    basis, chosen = np.empty((0, len(outputs))), list[int]()
    # The largest of k squared errors is about 2·log(k) variances.
    by_chance = 2 * np.log(len(terms)) / (len(outputs) - most)
    while len(chosen) < most and (rest := residuals @ residuals) > 1e-10 * (outputs @ outputs):
        gains = covariances**2 / np.where(left > DEPENDENT * whole, left, np.inf)
        if gains[best := int(gains.argmax())] <= by_chance * rest:
            break
        direction = terms[best] - (basis @ terms[best]) @ basis
        direction /= np.linalg.norm(direction)
        along, step = terms @ direction.astype(np.float32), direction @ residuals
        left, covariances = left - along**2, covariances - step * along
        residuals -= step * direction
        basis, chosen = np.vstack([basis, direction]), [*chosen, best]
    coefficients = np.linalg.solve(basis @ terms[chosen].T, basis @ outputs)
    return zip(chosen, coefficients, strict=True)
