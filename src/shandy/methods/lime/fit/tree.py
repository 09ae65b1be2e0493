"""The tree surrogate."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shandy.core.arrays import Floats
from shandy.methods.lime.fit.lasso import largest
from shandy.methods.lime.fit.regression import Weighted, standard_errors

SMALLEST_LEAF = 0.01
SMALLEST_GAIN = 1e-4
"""As shares of the samples' weight, and of their variance."""


@dataclass(frozen=True)
class Split:
    """A step on the instance's path, with the samples that follow it this far."""

    column: int
    threshold: float
    mean: float
    share: float


class TreeFit:
    """A feature's weight is how far its rules on the instance's path move the mean."""

    def __init__(self, weighted: Weighted, outputs: Floats, count: int, depth: int) -> None:
        from sklearn.tree import DecisionTreeRegressor

        self._weighted, self._outputs = weighted, outputs
        self._matrix: NDArray[Any] = weighted.matrix().astype(np.float32)
        self._tree = DecisionTreeRegressor(
            max_depth=depth,
            min_weight_fraction_leaf=SMALLEST_LEAF,
            min_impurity_decrease=SMALLEST_GAIN * float(weighted.weights @ outputs**2),
            random_state=0,
        ).fit(self._matrix, outputs, sample_weight=weighted.weights)
        nodes = self._tree.tree_
        path = np.sort(self._tree.decision_path(weighted.own[None]).indices)
        means, shares = nodes.value[path, 0, 0], nodes.weighted_n_node_samples[path]
        self.intercept = float(means[0])
        self.splits = [
            Split(int(nodes.feature[node]), float(nodes.threshold[node]), float(mean), float(share))
            for node, mean, share in zip(path[:-1], means[1:], shares[1:], strict=True)
        ]
        self.weights = np.zeros(len(weighted.own))
        np.add.at(self.weights, nodes.feature[path[:-1]], np.diff(means))
        self.contributions = self.weights
        varies = weighted.variances() > 0
        self.is_shown = largest(np.where(varies, np.abs(self.weights), -1), count) & varies

    def predict(self, matrix: Floats) -> Floats:
        return np.asarray(self._tree.predict(matrix))

    def assess(self) -> tuple[Floats, Floats]:
        """The residuals, and the weights' standard errors given the splits."""
        weighted, outputs = self._weighted, self._outputs
        weights = weighted.weights
        before = np.bincount(weighted.design.blocks, weights * (outputs - self.intercept))
        shifts = np.zeros((len(before), len(self.weights)))
        for split in self.splits:
            is_below = self._matrix[:, split.column] <= split.threshold
            weights = weights * (is_below == (weighted.own[split.column] <= split.threshold))
            pulls = weights * (outputs - split.mean) / split.share
            after = np.bincount(weighted.design.blocks, pulls)
            shifts[:, split.column] += after - before
            before = after
        return outputs - self.predict(self._matrix), standard_errors(shifts)
