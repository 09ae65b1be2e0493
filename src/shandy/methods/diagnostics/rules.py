"""The rule on up to three features whose rows' scores are furthest above, or below, the rest.

A beam search over binned values finds it roughly. Its bounds are then cut on the exact values.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from math import log
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import scipy  # which loads scipy.special only when it is used
from numpy.typing import NDArray

from shandy.core.arrays import Bools, Floats, Ints
from shandy.core.steps import Progress, Steps
from shandy.data.table.feature import Feature
from shandy.methods.diagnostics.groups import even_bins
from shandy.methods.ice.cuts import best_cut, between_sides

DEPTH = 3
BEAM = 12
N_BINS = 32
MOST_LEVELS = 1000
MOST_NAMED = 12
"""A rule that lists more levels than this, such as single days, says nothing to its reader."""
MOST_FEATURES = 30
"""Of a wider table, only the features that do best alone are combined."""
BOUND_COST = 5.0
"""About what the best place for one bound gains on pure noise, in variances."""

Choices: TypeAlias = tuple[Ints, Ints, Ints, Floats]
"""An order of bins; and the start, stop and cost of each stretch of it that may be chosen."""


@dataclass(frozen=True, eq=False)
class Binned:
    """A feature with a bin for each judged row. Gaps have the last bin, alone."""

    feature: Feature
    codes: NDArray[np.int16]
    size: int

    @classmethod
    def of(cls, feature: Feature, rows: Ints, weights: Floats) -> "Binned":
        coordinates = feature.coordinates(rows)
        is_present = ~np.isnan(coordinates)
        values, inverse = np.unique(coordinates[is_present], return_inverse=True)
        counts = np.asarray(np.bincount(inverse, weights[is_present]), np.float64)
        bins = np.arange(len(values))
        if not feature.is_ordered:  # rare levels share a bin, or names would explain everything
            rank = np.argsort(np.argsort(-counts, kind="stable"))
            bins = np.minimum(rank, min(MOST_LEVELS, (counts >= 10).sum()))
        elif len(values) > N_BINS:
            bins = even_bins(values, counts, N_BINS)
        size = N_BINS + 1 if feature.is_ordered else int(bins.max(initial=0)) + 2
        codes = np.full(len(rows), size - 1, dtype=np.int16)
        codes[is_present] = bins[inverse]
        return cls(feature, codes, size)


class Term(NamedTuple):
    """Some bins of a feature. ``cost`` is what so free a choice would gain on noise."""

    binned: Binned
    is_chosen: Bools
    gain: float
    cost: float


@dataclass(frozen=True)
class Search:
    """``rows`` are the places that may be looked at; the arrays cover all judged rows.

    ``scores`` have mean 0 and variance 1 on ``rows``. A group counts only if its mean is further
    from ``ideal`` than the mean of all is.
    """

    features: Sequence[Binned]
    judged: Ints
    rows: Ints
    weights: Floats
    scores: Floats
    ideal: float
    smallest: float

    def best_rule(self) -> Steps[dict[Feature, Bools]]:
        """For each of the rule's features, the judged rows that meet its condition."""
        terms = self._rebin((yield from self._beam()))
        conditions = [(term.binned.feature, side) for term in terms for side in _sides(term)]
        for at in [*reversed(range(len(conditions))), *range(len(conditions))]:
            conditions[at] = conditions[at][0], self._recut(conditions, at)
        rule: dict[Feature, Bools] = {}
        for feature, meets in conditions:
            if not meets.all():
                rule[feature] = meets & rule.get(feature, True)
        return rule

    def _beam(self) -> Steps[list[Term]]:
        features, best = self.features, (0.0, list[Term]())
        beam: list[list[Term]] = [[]]
        for depth in range(DEPTH):
            grown = []
            for done, terms in enumerate(beam):
                used = [term.binned for term in terms]
                free = [each for each in features if each not in used]
                spent = sum(term.cost for term in terms)
                grown += [
                    (term.gain - term.cost - spent, [*terms, term])
                    for term in self._best_terms(free, self._meeting(terms))
                ]
                yield Progress((depth + (done + 1) / len(beam)) / DEPTH)
            grown.sort(key=lambda each: -each[0])
            if not depth:
                features = [terms[0].binned for _, terms in grown[:MOST_FEATURES]]
            # Only the best rule on each set of features goes on, so that the beam stays varied.
            firsts: dict[frozenset[Binned], list[Term]] = {}
            for _, terms in grown[: DEPTH * BEAM]:
                firsts.setdefault(frozenset(term.binned for term in terms), terms)
            beam = list(firsts.values())[:BEAM]
            best = max([best, *grown[:1]], key=lambda each: each[0])
        return best[1]

    def _rebin(self, terms: list[Term]) -> list[Term]:
        """Choose each term again among the rows that meet the others, where it shows best."""
        for at in [*range(len(terms))] * 2:
            others = self._meeting(terms[:at] + terms[at + 1 :])
            (terms[at], *_) = *self._best_terms([terms[at].binned], others), terms[at]
        for term in terms[::-1]:  # a further condition must earn its place with room to spare
            rest = [each for each in terms if each is not term]
            rows = self._meeting(rest)
            contrast = self._contrast(rows, term.is_chosen[term.binned.codes[rows]])
            if rest and contrast < term.cost + BOUND_COST:
                terms = rest
        return terms

    def _recut(self, conditions: Sequence[tuple[Feature, Bools]], at: int) -> Bools:
        """One bound at its best exact value, among the rows that meet the other conditions."""
        feature, meets = conditions[at]
        rows = self.rows
        for _, other in (*conditions[:at], *conditions[at + 1 :]):
            rows = rows[other[rows]]
        if not feature.is_ordered or meets.all():
            return meets
        coordinates, weights = feature.coordinates(self.judged), self.weights[rows]
        scores = self.scores[rows] - np.average(self.scores[rows], weights=weights)
        cut = best_cut(feature, coordinates[rows], scores[:, None], 1, weights)
        if cut is None:
            return np.ones_like(meets) if len(conditions) > 1 else meets
        is_left = cut.is_left[meets[rows]].mean() > cut.is_left.mean()
        exact = cut.side(coordinates, is_left=bool(is_left))
        sides = np.array([meets[rows], exact[rows]])
        old, new = self._gains(sides @ self._weighted[rows], sides @ weights)
        return exact if new >= 0.9 * old else meets

    def _best_terms(self, features: Sequence[Binned], rows: Ints) -> list[Term]:
        """For each feature that has one, the bins that make the best group of these rows."""
        weights, weighted = self.weights[rows], self._weighted[rows]

        def tally(binned: Binned) -> list[Any]:
            codes = binned.codes.take(rows).astype(np.intp)
            return [np.bincount(codes, each, binned.size) for each in (weights, weighted)]

        terms = []
        # Ordered features all have the same stretches of bins, and so are scored at once.
        if ordered := [each for each in features if each.feature.is_ordered]:
            terms += self._choose(ordered, np.array(list(map(tally, ordered))), _ranges())
        for binned in features:
            if binned not in ordered:
                tallies = np.array([tally(binned)])
                terms += self._choose([binned], tallies, _level_sets(*tallies[0]))
        return terms

    def _choose(self, features: Sequence[Binned], tallies: Floats, choices: Choices) -> list[Term]:
        """``tallies`` is features by weight and sum of scores by bins."""
        order, starts, stops, costs = choices
        if not len(costs):
            return []
        running = np.zeros((len(order) + 1, 2, len(features)))
        running[1:] = tallies.T[order].cumsum(axis=0)
        sizes, sums = (each[stops] - each[starts] for each in running.transpose(1, 0, 2).copy())
        gains = self._gains(sums, sizes)
        bests = np.where(gains > 0, gains - costs[:, None], -np.inf).argmax(axis=0)
        terms = []
        for place, (binned, at) in enumerate(zip(features, bests.tolist(), strict=True)):
            if gain := gains[at, place]:
                is_chosen = np.zeros(binned.size, dtype=bool)
                is_chosen[order[starts[at] : stops[at]]] = True
                if not tallies[place, 0, -1]:  # gaps that were not seen are not claimed
                    is_chosen[-1] = False
                terms.append(Term(binned, is_chosen, gain, costs[at] + 2 * log(len(self.features))))
        return terms

    def _gains(self, sums: Floats, sizes: Floats) -> Floats:
        """The sum of squares between each group and all other rows; 0 if it does not count."""
        counts = (sizes >= self.smallest) & (sizes <= self._total - self.smallest)
        counts &= np.abs(sums - self.ideal * sizes) > abs(self.ideal) * sizes
        return between_sides(sums * counts, np.where(counts, sizes, self._total / 2), self._total)

    def _contrast(self, rows: Ints, is_inside: Bools) -> float:
        """The sum of squares between two parts of some rows, in those rows' own variances."""
        weights = self.weights[rows]
        scores = self.scores[rows] - np.average(self.scores[rows], weights=weights)
        variance = np.average(np.square(scores), weights=weights)
        if is_inside.all() or not variance:
            return 0.0
        inside = weights * is_inside
        return float(between_sides(inside @ scores, inside.sum(), weights.sum()) / variance)

    def _meeting(self, terms: Sequence[Term]) -> Ints:
        rows = self.rows
        for term in terms:
            rows = rows[term.is_chosen.take(term.binned.codes.take(rows))]
        return rows

    @cached_property
    def _weighted(self) -> Floats:
        return self.weights * self.scores

    @cached_property
    def _total(self) -> float:
        return float(self.weights[self.rows].sum())


@cache
def _ranges() -> Choices:
    """Every stretch of an ordered feature's bins. Gaps stand at both ends, to join either."""
    order = np.arange(-1, N_BINS + 1) % (N_BINS + 1)
    starts, stops = np.triu_indices(len(order) + 1, 1)
    n_bounds = 1.0 * (starts > 1) + (stops < len(order) - 1)
    return order, starts, stops, BOUND_COST * n_bounds


def _level_sets(sizes: Floats, sums: Floats) -> Choices:
    """The levels with the lowest mean scores, or the highest."""
    held = np.flatnonzero(sizes)
    # Shrunk towards 0, so that a level of a few rows does not lead by luck.
    order, n = held[np.argsort(sums[held] / (sizes[held] + 5), kind="stable")], len(held)
    ends = np.arange(1, n)
    ends = ends[np.minimum(ends, n - ends) <= MOST_NAMED]
    costs = 2 * (
        scipy.special.gammaln(n + 1)
        - scipy.special.gammaln(ends + 1)
        - scipy.special.gammaln(n - ends + 1)
    )
    return order, np.append(0 * ends, ends), np.append(ends, 0 * ends + n), np.tile(costs, 2)


def _sides(term: Term) -> list[Bools]:
    """The judged rows that meet a term; for a range, those that meet each of its bounds."""
    sides, values = [term.is_chosen], term.is_chosen[:-1]
    if term.binned.feature.is_ordered and values.any() and not (values[0] or values[-1]):
        from_lower, to_upper = values.cumsum() > 0, values[::-1].cumsum()[::-1] > 0
        sides = [np.append(each, term.is_chosen[-1]) for each in (from_lower, to_upper)]
    return [side[term.binned.codes] for side in sides]
