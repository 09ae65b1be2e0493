"""The linear surrogate."""

from dataclasses import dataclass

import numpy as np

from shandy.core.arrays import Bools, Floats
from shandy.methods.lime.fit.lasso import largest, lasso, pick
from shandy.methods.lime.fit.regression import Weighted, invert_chosen, standard_errors


@dataclass(frozen=True)
class Solution:
    """Problems by columns. ``inverse`` maps a change in the covariances to one in the weights."""

    coefficients: Floats
    is_shown: Bools
    inverse: Floats


def solve(
    gram: Floats,
    covariances: Floats,
    own: Floats,
    count: int,
    penalty: float | None,
    is_shown: Bools | None = None,
) -> Solution:
    """Choose ``count`` columns, unless ``is_shown`` says which, and find all the weights."""
    varies = np.diagonal(gram, axis1=1, axis2=2) > 0
    if penalty is None:
        chosen = pick(gram, covariances, count) if is_shown is None else is_shown
        inverse = invert_chosen(gram, chosen, own * (varies & ~chosen))
        return Solution((inverse @ covariances[:, :, None])[:, :, 0], chosen, inverse)
    path = lasso(gram, covariances, most=gram.shape[-1] + 1, penalty=penalty)
    if is_shown is None:
        is_shown = largest(np.where(varies, np.abs(path.coefficients), -1), count) & varies
    inverse = invert_chosen(gram, path.is_active, np.zeros_like(covariances))
    return Solution(path.coefficients, is_shown, inverse)


class LinearFit:
    """Fitted to centred outputs, on the columns of ``weighted``.

    If ``is_pooled``, the kept-or-not columns that are left out share one weight.
    """

    def __init__(
        self,
        weighted: Weighted,
        outputs: Floats,
        count: int,
        penalty: float | None,
        is_shown: Bools | None = None,
        is_pooled: bool = True,
    ) -> None:
        self._weighted, self._outputs = weighted, outputs
        solution = solve(
            weighted.gram()[None],
            weighted.covariances(outputs)[None],
            weighted.own * is_pooled,
            count,
            penalty,
            None if is_shown is None else is_shown[None],
        )
        self.weights: Floats = solution.coefficients[0]
        self.is_shown: Bools = solution.is_shown[0]
        self._inverse = solution.inverse[0]
        self.contributions = self.weights * weighted.own
        self.intercept = -float(weighted.mean @ self.weights)

    def predict(self, matrix: Floats) -> Floats:
        return self.intercept + matrix @ self.weights

    def assess(self) -> tuple[Floats, Floats]:
        """The residuals, and the weights' standard errors."""
        residuals = self._outputs - self._weighted.apply(self.weights)
        return residuals, self.errors_from(residuals)

    def errors_from(self, residuals: Floats) -> Floats:
        weighted = self._weighted
        scores = weighted.covariances(weighted.by_block(residuals))
        # Under a penalty the scores do not add up to zero.
        shares = np.bincount(weighted.design.blocks, weighted.weights)
        scores -= np.outer(shares, scores.sum(axis=0))
        return standard_errors(scores @ self._inverse)
