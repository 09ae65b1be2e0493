"""The best way to cut some rows in two by one feature."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shandy.core.arrays import Bools, Floats
from shandy.data.labels import MISSING, feature_title, number_text, whole_name
from shandy.data.table.feature import Feature

NAMED_LEVELS = 4


@dataclass(frozen=True)
class Condition:
    feature: Hashable
    relation: str
    value: str

    def __str__(self) -> str:
        return f"{feature_title(self.feature)} {self.relation} {self.value}"

    def replaces(self, earlier: "Condition") -> bool:
        """Whether this condition, made among the rows that meet ``earlier``, says it all."""
        is_narrower = self.relation == earlier.relation and self.relation in ("≤", ">")
        names_values = self.relation in ("=", "in", "is")
        return self.feature == earlier.feature and (is_narrower or names_values)


@dataclass(frozen=True)
class Cut:
    """``gain`` is the sum of squares between the two sides."""

    feature: Feature
    coordinates: Floats
    is_left: Bools
    gain: float

    def conditions(self) -> list[Condition]:
        """For the left side and the right."""
        feature = self.feature
        sides = [self.coordinates[self.is_left], self.coordinates[~self.is_left]]
        gaps = [bool(np.isnan(side).any()) for side in sides]
        left, right = (np.unique(side[~np.isnan(side)]) for side in sides)
        if not len(left) or not len(right):
            words = [("is not" if len(side) else "is", MISSING) for side in (left, right)]
        elif not feature.is_ordered or (feature.is_categorical and len(left) == len(right) == 1):
            names = [
                [whole_name(label) for label in feature.labels(levels)] + [MISSING] * has_gaps
                for levels, has_gaps in zip((left, right), gaps, strict=True)
            ]
            words = [_level_words(*names), _level_words(*names[::-1])]
        else:
            threshold = _threshold(feature, left[-1], right[0])
            words = [
                (relation, threshold + f" or {MISSING}" * has_gaps)
                for relation, has_gaps in zip("≤>", gaps, strict=True)
            ]
        return [Condition(feature.name, relation, value) for relation, value in words]

    def side(self, coordinates: Floats, *, is_left: bool) -> Bools:
        """Which of any coordinates lie on one side of a cut of an ordered feature."""
        is_gap = np.isnan(self.coordinates)
        left, right = (self.coordinates[each & ~is_gap] for each in (self.is_left, ~self.is_left))
        if len(left) and len(right):
            text = _round_between(self.feature, left.max(), right.min())
            is_low = coordinates <= left.max()
            if text:
                is_low = self.feature.axis(coordinates) <= float(text.replace(",", ""))
        else:
            is_low = np.full(len(coordinates), bool(len(left)))
        has_gaps = (is_gap & (self.is_left == is_left)).any()
        return np.asarray(np.where(np.isnan(coordinates), has_gaps, is_low == is_left))


def _threshold(feature: Feature, below: float, above: float) -> str:
    """Text for a value that truly parts the sides, which a rounded ``below`` may not."""
    text = _round_between(feature, below, above)
    return text or whole_name(feature.labels(np.array([below, above]))[0])


def _round_between(feature: Feature, below: float, above: float) -> str:
    """A short number from ``below`` up to ``above``; nothing unless values are fractions."""
    if feature.scale != "number" or feature.summary.is_whole:
        return ""
    low, high = feature.axis(np.array([below, above]))
    for digits in range(2, 17) if np.isfinite([low, high]).all() else ():
        for value in (low, (low + high) / 2):
            text = number_text(value, digits)
            if low <= float(text.replace(",", "")) < high:
                return text
    return ""


def rule_text(feature: Feature, coordinates: Floats, is_inside: Bools) -> str:
    """In words, the levels or the one range of a feature that some rows have, with any gaps."""
    present = coordinates[is_inside & ~np.isnan(coordinates)]
    is_below = coordinates < present.min(initial=np.inf)
    is_above = coordinates > present.max(initial=-np.inf)
    if not feature.is_ordered or not len(present) or not is_below.any():
        return str(Cut(feature, coordinates, is_inside, 0).conditions()[0])
    if not is_above.any():
        return str(Cut(feature, coordinates, ~is_inside, 0).conditions()[1])
    low = _threshold(feature, coordinates[is_below].max(), present.min())
    high = _threshold(feature, present.max(), coordinates[is_above].min())
    text = f"{low} < {Condition(feature.name, '≤', high)}"
    if present.min() == present.max() and (feature.is_categorical or feature.summary.is_whole):
        text = str(Condition(feature.name, "=", high))
    return text + f" or {MISSING}" * bool(len(present) < is_inside.sum())


def all_of(conditions: Sequence[str]) -> str:
    """One rule, in which an "or" stays with its own condition."""
    is_open = [len(conditions) > 1 and each.endswith(f" or {MISSING}") for each in conditions]
    pairs = zip(conditions, is_open, strict=True)
    return " and ".join(f"({each})" if needs_brackets else each for each, needs_brackets in pairs)


def _level_words(own: list[str], other: list[str]) -> tuple[str, str]:
    """Name the levels of one side, or those of the other if that is much shorter."""
    is_negated = len(own) > max(NAMED_LEVELS, len(other))
    listed = other if is_negated else own
    if len(listed) == 1:
        return "≠" if is_negated else "=", listed[0]
    return "not in" if is_negated else "in", f"{{{', '.join(listed)}}}"


def between_sides(sums: ArrayLike, sizes: Any, total: float) -> Floats:
    """The sum of squares between some rows and the rest, from their sum of centred scores."""
    return np.asarray(np.square(sums) * total / sizes / (total - sizes))


def best_cut(
    feature: Feature,
    coordinates: Floats,
    scores: Floats,
    smallest: float,
    weights: Floats | None = None,
) -> Cut | None:
    """``scores`` are rows by components, with mean 0. Each side gets ``smallest`` rows or more."""
    weights = np.ones(len(scores)) if weights is None else weights
    values, codes = np.unique(coordinates, return_inverse=True)
    counts = np.bincount(codes, weights)
    is_nominal = not feature.is_ordered
    if is_nominal:  # rare levels move together, or a column of names would explain everything
        merged = np.where(counts < max(smallest, 5), -1, np.arange(len(values)))
        codes = np.unique(merged, return_inverse=True)[1][codes]
        counts = np.bincount(codes, weights)
    if len(counts) < 2:
        return None
    sums = np.column_stack([np.bincount(codes, weights * column) for column in scores.T])
    orders = [np.arange(len(counts))]
    if is_nominal:
        direction = np.linalg.svd(sums / np.sqrt(counts)[:, None], full_matrices=False)[2][0]
        order = np.argsort(sums @ direction / counts, kind="stable")
        orders = [order if order[0] < order[-1] else order[::-1]]
    elif np.isnan(values[-1]):
        orders.append(np.roll(orders[0], 1))
    best, n = None, weights.sum()
    # What the best of many cuts explains of pure noise, with room to spare.
    chance = (weights @ np.square(scores)).sum() * min(0.9, (12 + is_nominal * len(counts)) / n)
    for order in orders:
        sizes = np.cumsum(counts[order])[:-1].clip(max=n * (1 - 1e-12))  # weights may be tiny
        gains = between_sides(np.cumsum(sums[order], axis=0)[:-1], sizes[:, None], n).sum(axis=1)
        gains[np.minimum(sizes, n - sizes) < smallest] = 0
        at = int(np.argmax(gains))
        if gains[at] > (best.gain if best else chance):
            best = Cut(feature, coordinates, np.argsort(order)[codes] <= at, float(gains[at]))
    return best
