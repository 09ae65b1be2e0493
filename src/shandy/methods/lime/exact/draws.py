"""Samples that serve many rows: which bars each keeps, and the trees' inputs for the others.

A probability near 0 or 1 is decided by a few unusual samples. Each value's mean effect on the
scores is known exactly, so such samples are drawn more often, and count for less.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shandy.core.arrays import Floats
from shandy.core.cache import cached
from shandy.core.steps import Steps
from shandy.methods.lime.samplers.sobol import FIRST, uniforms

if TYPE_CHECKING:
    from shandy.models.exact.leaf_sums import LeafSums

FAR = 6
"""Standard deviations from a bar's mean effect. At most 1 in 36 rows can lie that far out."""
MOST_FAVOR = 0.25
"""The share of a bar's draws that its far values get."""
MOST_CASES = 4096
LIFTS = (-0.3, 3)
"""The range of the log of how much more often a tilt draws a value."""


class Tilt(NamedTuple):
    """Draw a sample about exp(strength · score) times as often."""

    score: int
    strength: float


@dataclass(frozen=True)
class Draws:
    is_kept: NDArray[np.uint8]
    """Bars by samples."""
    inputs: Floats
    """Inputs by samples."""
    ratios: Floats
    """What each sample counts for: its chance in the neighbourhood over its chance to be drawn."""


@dataclass(frozen=True)
class Effects:
    by_bar: list[Floats]
    """Scores by the bar's cases: how far each lifts the mean score."""
    spreads: Floats
    """Scores by bars: the standard deviations of those."""


@cached
def find_effects(sums: "LeafSums") -> Steps[Effects]:
    """They are LIME's weights when every bar is redrawn. A bar with too many cases gets zeros."""
    pool = yield from sums.pool()
    sizes = np.where(pool.sizes <= MOST_CASES, pool.sizes, 1)
    inputs = pool.inputs(np.minimum(np.arange(sizes.max()), sizes[:, None] - 1))
    by_bar = [np.zeros((sums.n_scores, size)) for size in pool.sizes]
    for score in range(sums.n_scores):
        found = yield from sums.weigh(score, np.ones(len(sizes)), inputs)
        for bar in np.flatnonzero(sizes > 1):
            by_bar[bar][score] = found[: sizes[bar], bar]
    variances = [each**2 @ shares for each, shares in zip(by_bar, pool.case_shares, strict=True)]
    return Effects(by_bar, np.sqrt(variances).T)


@cached
def draw(
    sums: "LeafSums", redraws: Floats, seed: int, piece: int, tilt: Tilt | None
) -> Steps[Draws]:
    """``redraws`` is the chance of each bar in the neighbourhood, and 0 if it is fixed."""
    pool, is_free = (yield from sums.pool()), redraws > 0
    shares = pool.case_shares
    asked, chances = (yield from _tilted(sums, redraws, tilt)) if tilt else (redraws, shares)
    # Under a narrow kernel hardly any sample would redraw a bar, and so tell its weight.
    least = min(0.1, 1 / max(1, is_free.sum()))
    asked = asked.clip(least, 1 - least) * is_free
    numbers = uniforms(seed, len(redraws), slice(piece * FIRST, (piece + 1) * FIRST)).T
    is_kept, cases = numbers >= asked[:, None], np.zeros(numbers.shape, dtype=np.intp)
    ratios = np.where(is_kept, ((1 - redraws) / (1 - asked))[:, None], 1).prod(axis=0)
    for bar in np.flatnonzero(is_free):
        (drawn,) = np.nonzero(~is_kept[bar])
        found = chances[bar][:-1].cumsum().searchsorted(numbers[bar, drawn] / asked[bar], "right")
        ratios[drawn] *= redraws[bar] / asked[bar] * shares[bar][found] / chances[bar][found]
        cases[bar, drawn] = found
    return Draws(np.array(is_kept, dtype=np.uint8, order="C"), pool.inputs(cases), ratios)


@cached
def _tilted(sums: "LeafSums", redraws: Floats, tilt: Tilt) -> Steps[tuple[Floats, list[Floats]]]:
    """For each bar, the chance to redraw it, and those of its cases."""
    effects, shares = (yield from find_effects(sums)), (yield from sums.pool()).case_shares
    lifts = [np.exp((tilt.strength * each[tilt.score]).clip(*LIFTS)) for each in effects.by_bar]
    tilted = [own * lift for own, lift in zip(shares, lifts, strict=True)]
    redrawn = redraws * [each.sum() for each in tilted]
    # A row that needs the tilt tends to have values that push the other way.
    against = np.minimum(1, abs(tilt.strength) * effects.spreads[tilt.score] / 2)
    kept = (1 - redraws) * np.exp(-against)
    chances = [each / each.sum() for each in tilted]
    # A value that is too rare for the samples to meet may still outweigh all the common ones.
    spreads = np.linalg.norm(effects.spreads, axis=0)
    bounds = np.maximum(FAR * spreads, np.linalg.norm(spreads) / 2)
    sizes = [np.linalg.norm(each, axis=0) for each in effects.by_bar]
    rare = [bar for bar, each in enumerate(sizes) if each.max() > bounds[bar]]
    for bar in rare:
        far = np.sqrt(shares[bar]) * sizes[bar] * (sizes[bar] > bounds[bar])
        chances[bar] += min(MOST_FAVOR, 1 / len(rare)) * (far / far.sum() - chances[bar])
    return redrawn / (redrawn + kept), chances
