"""The weights of a block of rows, as arrays."""

from dataclasses import dataclass

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.methods.lime.fit.lasso import largest
from shandy.methods.lime.fit.linear import solve
from shandy.methods.lime.fit.surrogate import Surrogate
from shandy.methods.lime.parameters import NeighborhoodParameters
from shandy.methods.lime.samplers.asking import Answers
from shandy.methods.lime.samplers.sampler import Sampler


@dataclass(frozen=True)
class RowWeights:
    weights: Floats
    """Rows by bars; 0 beyond a row's ``n_features``."""
    intercepts: Floats
    others: Floats

    @classmethod
    def zeros(cls, n_rows: int, n_bars: int) -> "RowWeights":
        return cls(np.zeros((n_rows, n_bars)), np.zeros(n_rows), np.zeros(n_rows))

    @classmethod
    def of_largest(cls, weights: Floats, intercepts: Floats, count: int | None) -> "RowWeights":
        """From every bar's weight."""
        if count is None or count >= weights.shape[1]:
            return cls(weights, intercepts, np.zeros(len(weights)))
        shown = np.where(largest(np.abs(weights), count), weights, 0)
        return cls(shown, intercepts, (weights - shown).sum(axis=1))

    @classmethod
    def of_answers(
        cls, answers: Answers, sampler: Sampler, parameters: NeighborhoodParameters
    ) -> "RowWeights":
        """For one row, with any surrogate."""
        surrogate, found = (
            Surrogate(answers.samples(sampler), parameters),
            cls.zeros(1, len(sampler.bars)),
        )
        found.weights[0, sampler.bars[surrogate.shown]] = surrogate.weights
        found.intercepts[0], found.others[0] = surrogate.intercept_and_others()
        return found

    @classmethod
    def of_moments(
        cls,
        moments: tuple[Floats, Floats, Floats],
        mean_outputs: Floats,
        sampler: Sampler,
        parameters: NeighborhoodParameters,
    ) -> "RowWeights":
        """The linear surrogates of several rows, from what `regression.moments` gives."""
        gram, covariances, means = moments
        count = parameters.n_features or len(sampler.own)
        solution = solve(gram, covariances, sampler.own, count, parameters.penalty)
        every, weights = solution.coefficients, np.zeros((len(gram), len(sampler.bars)))
        weights[:, sampler.bars[: len(sampler.own)]] = every * solution.is_shown
        others = (every * ~solution.is_shown).sum(axis=1)
        return cls(weights, mean_outputs - (means * every).sum(axis=1), others)

    def __getitem__(self, rows: Ints | slice) -> "RowWeights":
        return RowWeights(self.weights[rows], self.intercepts[rows], self.others[rows])

    def __setitem__(self, rows: Ints | slice, some: "RowWeights") -> None:
        self.weights[rows], self.others[rows] = some.weights, some.others
        self.intercepts[rows] = some.intercepts
