"""The conditions on other features that best separate the shapes of ICE curves."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.steps import Progress, Steps, part
from shandy.data.table.feature import Feature
from shandy.data.table.table import Table
from shandy.data.table.weights import TIE, Sample, mean
from shandy.methods.ice.cuts import Condition, Cut, all_of, best_cut
from shandy.methods.ice.shapes import rounding

DEPTH = 2
MIN_SHARE = 0.03
"""The share of the whole spread that a cut must explain."""
N_COMPONENTS = 10


@dataclass(frozen=True, eq=False)
class Group:
    """Rows that meet one or two conditions.

    Attributes
    ----------
    rule : str
        The conditions in words, such as "workingday = 1 and temp > 0.46".
    features : tuple
        The feature of each condition.
    members : ndarray
        Which of the result's curves belong to the group, as indices.
    rows : ndarray
        Their positions in the table.
    average : ndarray
        Their mean curve, of the result's kind.
    share : float
        This group's part of the split's ``explained``.
    """

    rule: str
    features: tuple[Hashable, ...]
    members: Ints
    rows: Ints
    average: Floats
    share: float

    @property
    def size(self) -> int:
        return len(self.members)

    def __repr__(self) -> str:
        return f"<{self.rule}: {self.size:,} rows>"


@dataclass(frozen=True, eq=False)
class Split:
    """Up to four groups; none if the curves are parallel or nothing separates them.

    ``explained`` is the share of the spread of the curves' shapes that lies between the groups.
    """

    groups: tuple[Group, ...]
    explained: float


@dataclass(frozen=True)
class Leaf:
    members: Ints
    conditions: tuple[Condition, ...] = ()


def find_leaves(
    table: Table, rows: Ints, weights: Floats | None, explained: int, raw: Floats
) -> Steps[list[Leaf]]:
    """Grow a regression tree on the curves' shapes, from every feature but ``explained``."""
    weights = np.ones(len(rows)) if weights is None else weights
    if raw.shape[1] < 2 or _shapes(raw, weights).std() <= rounding(raw):
        return []
    scores, spread = _principal_scores(raw, weights)
    others = [feature for feature in table.features if feature.position != explained]
    leaves = growing = [Leaf(np.arange(len(rows)))]
    for depth in range(DEPTH):
        search = _best_cuts(others, rows, weights, scores, growing)
        cuts = yield from part(search, depth / DEPTH, (depth + 1) / DEPTH)
        leaves = [
            child
            for leaf, cut in zip(growing, cuts, strict=True)
            for child in (_divide(leaf, cut) if cut and cut.gain >= MIN_SHARE * spread else [leaf])
        ]
        if len(leaves) == 1:
            return []
        growing = leaves
    return leaves


def describe_split(leaves: Sequence[Leaf], sample: Sample, raw: Floats, curves: Floats) -> Split:
    if not leaves:
        return Split((), 0.0)
    weights = np.ones(len(sample)) if sample.weights is None else sample.weights
    shapes = _shapes(raw, weights)
    spread = (weights @ np.square(shapes)).sum()
    groups = tuple(
        Group(
            rule=all_of([str(each) for each in leaf.conditions]),
            features=tuple(condition.feature for condition in leaf.conditions),
            members=leaf.members.copy(),
            rows=sample.rows[leaf.members],
            average=mean(curves[leaf.members], weights[leaf.members]),
            share=float(np.square(weights[leaf.members] @ shapes[leaf.members]).sum())
            / float(weights[leaf.members].sum() * spread),
        )
        for leaf in leaves
    )
    return Split(groups, sum(group.share for group in groups))


def _best_cuts(
    features: Sequence[Feature], rows: Ints, weights: Floats, scores: Floats, leaves: Sequence[Leaf]
) -> Steps[list[Cut | None]]:
    best: list[Cut | None] = [None] * len(leaves)
    centred = [
        scores[leaf.members] - mean(scores[leaf.members], weights[leaf.members]) for leaf in leaves
    ]
    smallest = max(3, round(weights.sum()) // 100) - TIE
    for done, feature in enumerate(features):
        coordinates = feature.coordinates(rows)
        for at, leaf in enumerate(leaves):
            members, rival = leaf.members, best[at]
            cut = best_cut(feature, coordinates[members], centred[at], smallest, weights[members])
            # Rounding must not choose between two features that make the same cut.
            if cut and (rival is None or cut.gain > rival.gain * (1 + 1e-9)):
                best[at] = cut
        yield Progress((done + 1) / len(features))
    return best


def _divide(leaf: Leaf, cut: Cut) -> list[Leaf]:
    return [
        Leaf(leaf.members[side], (*(old for old in leaf.conditions if not new.replaces(old)), new))
        for side, new in zip((cut.is_left, ~cut.is_left), cut.conditions(), strict=True)
    ]


def _shapes(raw: Floats, weights: Floats) -> Floats:
    """What is left of the curves without each one's level and without their common shape."""
    levelled = raw - raw.mean(axis=1, keepdims=True)
    return np.asarray(levelled - mean(levelled, weights))


def _principal_scores(raw: Floats, weights: Floats) -> tuple[Floats, float]:
    """A few numbers per curve that keep nearly all of the spread, and the whole spread."""
    shapes = _shapes(raw[:, :: 1 + raw.shape[1] // 256], weights)
    products = (shapes.T * weights) @ shapes
    directions = np.linalg.eigh(products)[1][:, -N_COMPONENTS:]
    return shapes @ directions, float(products.trace())
