"""What makes a group of rows weak, and the test of that on rows that no search has seen."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy  # which loads scipy.special only when it is used

from shandy.core.arrays import Bools, Floats, Ints
from shandy.data.table.weights import Sample
from shandy.methods.diagnostics.estimates import mean
from shandy.methods.diagnostics.groups import even_bins, values_at
from shandy.methods.diagnostics.outcomes import Outcomes

Kind = Literal["loss", "bias"]

FEWEST_ROWS = 10
FEWEST_SEARCHED = 4 * FEWEST_ROWS
MOST_CHANCE = 0.01
"""How likely random rows may be to look as weak as a segment's held-out rows do."""
TAIL = 0.002
"""Scores are clipped at this share from each end, so that no few rows make a segment."""
WILD = 3
"""An error is capped at this many times the largest one outside the tail."""


@dataclass(frozen=True)
class Errors:
    """Each judged row's loss, and its predicted minus actual."""

    loss_name: str
    losses: Floats
    residuals: Floats
    scores: dict[Kind, Floats]
    """What each kind of search goes by."""
    tamed: Floats
    """The losses, with wild ones capped as they are in the scores."""

    @classmethod
    def of(cls, outcomes: Outcomes, *, may_cap: bool = True) -> "Errors":
        """An amount's errors are not squared, which would let a few rows decide."""
        target, actual = outcomes.target, outcomes.actual
        residuals = outcomes.predicted - actual
        scores: dict[Kind, Floats]
        if target.classes:
            scores = {"loss": outcomes.losses}
            if not target.is_overall:
                scores["bias"] = residuals
            return cls(target.loss_name, scores["loss"], residuals, scores, scores["loss"])
        scale = np.abs(outcomes.predicted).max()  # not y's, which may be wild
        rounding = 1e-6 * min(actual.std(), outcomes.predicted.std()) + 1e-13 * scale
        is_real = np.abs(residuals) > rounding
        caps = _caps(np.abs(residuals) * is_real, outcomes.weights) if may_cap else np.inf
        capped = residuals.clip(-caps, caps)
        sizes = np.abs(capped) * is_real
        if outcomes.is_weighted:
            sizes = _at_equal_weight(sizes, outcomes.weights)
        scores = {"loss": sizes, "bias": capped * is_real}
        return cls("absolute error", np.abs(residuals), residuals, scores, np.abs(capped))


def _caps(sizes: Floats, weights: Floats) -> Floats:
    """A wild error is large both alone and times its weight, unlike a brief exposure's rate."""
    n_tail = max(FEWEST_ROWS // 2, int(TAIL * len(sizes)))
    if len(sizes) < FEWEST_SEARCHED or np.count_nonzero(sizes) <= n_tail:
        return np.full(len(sizes), np.inf)
    alone, weighted = (np.sort(each)[-n_tail - 1] for each in (sizes, sizes * weights))
    return np.asarray(WILD * np.maximum(alone, weighted / weights))


def _at_equal_weight(sizes: Floats, weights: Floats) -> Floats:
    """Errors without the part that light rows have only because their y rests on less.

    The noise of a mean falls with the square root of its exposure, and survey weights say nothing
    of noise, so the power between the two is fitted.
    """
    bins = even_bins(weights, weights, 8)
    totals, counts = np.bincount(bins, weights), np.bincount(bins)
    sums = np.bincount(bins, weights * sizes)
    is_held = sums > 0
    if is_held.sum() < 3:
        return sizes
    slope = np.polyfit(
        np.log(totals[is_held] / counts[is_held]), np.log(sums[is_held] / totals[is_held]), 1
    )[0]
    return np.asarray(sizes * (weights / weights.mean()) ** np.clip(-slope, 0, 0.5))


def as_evidence(outcomes: Outcomes) -> Floats:
    """Weights that add up to the effective number of rows. A row's copies do not confirm it."""
    weights = outcomes.weights / outcomes.weights.max()
    return np.asarray(weights * (weights.sum() / (weights @ weights)))


def standardise(errors: Floats, weights: Floats, rows: Ints) -> tuple[Floats, float]:
    """Scores with mean 0 and variance 1 on ``rows``, and the score of no error at all."""
    own, weights = errors[rows], weights[rows]
    low, high = values_at(own, weights, np.array([TAIL, 1 - TAIL]))
    if low == high:
        return np.zeros(len(errors)), 0.0
    clipped = errors.clip(low, high)
    centre = np.average(clipped[rows], weights=weights)
    spread = np.sqrt(np.average(np.square(clipped[rows] - centre), weights=weights))
    return (clipped - centre) / spread, float(-centre / spread)


@dataclass(frozen=True)
class Trial:
    """A rule's rows. ``seen`` are those of them that found it, and ``unseen`` all that did not."""

    weights: Floats
    is_inside: Bools
    seen: Ints
    unseen: Ints

    def confirms(self, errors: Floats, least: float) -> bool:
        """Whether unseen errors lean the way of the seen ones, by ``least`` and beyond doubt."""
        weights, is_inside = self.weights[self.unseen], self.is_inside[self.unseen]
        sample = Sample(self.unseen, weights, weights**2)
        if is_inside.all() or sample[is_inside].effective_size < FEWEST_ROWS / 2:
            return False
        errors = errors[self.unseen] * np.sign(self._seen_mean(errors))
        inside, outside = (mean(errors[side], sample[side]) for side in (is_inside, ~is_inside))
        # The rows' own spread decides here, or large errors of both signs would pass for a bias.
        is_steady = inside.value >= 1.5 * inside.margin()
        if not is_steady or inside.value - max(outside.value, 0) < least:
            return False
        # Chernoff's bound holds for errors of any shape, where a normal test fails on rare ones.
        scores = standardise(errors, weights, np.arange(len(errors)))[0]
        tilts = np.geomspace(0.005, 5, 20)
        growths = np.array(
            [scipy.special.logsumexp(tilt * scores, b=weights / weights.sum()) for tilt in tilts]
        )
        log_chances = inside.size * (
            growths - tilts * mean(scores[is_inside], sample[is_inside]).value
        )
        return bool(log_chances.min() < np.log(MOST_CHANCE))

    def explain(self, errors: Floats, kind: Kind) -> Floats:
        """The errors with these rows' made like the others', so that the next search moves on."""
        own = self._seen_mean(errors)
        if kind == "bias":
            return errors - own * self.is_inside
        usual = np.average(errors[~self.is_inside], weights=self.weights[~self.is_inside])
        return np.where(self.is_inside & (own > usual), errors * usual / (own or 1), errors)

    def _seen_mean(self, errors: Floats) -> float:
        return float(np.average(errors[self.seen], weights=self.weights[self.seen]))
