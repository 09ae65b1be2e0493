"""Samples that serve every row: which bars each keeps, and the trees' inputs for the others."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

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


@dataclass(frozen=True)
class Draws:
    is_kept: NDArray[np.uint8]
    """Bars by samples."""
    inputs: Floats
    """Inputs by samples."""
    ratios: Floats
    """What each sample counts for: its chance in the neighbourhood over its chance to be drawn."""


@cached
def draw(
    sums: "LeafSums", redraws: Floats, seed: int, number: int, is_favoring: bool
) -> Steps[Draws]:
    """One piece of the sequence. ``redraws`` is the chance of each bar, and 0 if it is fixed."""
    pool, is_free = (yield from sums.pool()), redraws > 0
    shares = [counts / counts.sum() for counts in pool.counts]
    chances = (yield from _favor(sums)) if is_favoring else shares
    # Under a narrow kernel hardly any sample would redraw a bar, and so tell its weight.
    least = min(0.1, 1 / max(1, is_free.sum()))
    asked = redraws.clip(least, 1 - least) * is_free
    numbers = uniforms(seed, len(redraws), slice(number * FIRST, (number + 1) * FIRST)).T
    is_kept, cases = numbers >= asked[:, None], np.zeros(numbers.shape, dtype=np.intp)
    ratios = np.ones(FIRST)
    for bar in np.flatnonzero(is_free):
        found = chances[bar].cumsum()[:-1].searchsorted(numbers[bar] / asked[bar], "right")
        of_drawn = redraws[bar] / asked[bar] * shares[bar][found] / chances[bar][found]
        ratios *= np.where(is_kept[bar], (1 - redraws[bar]) / (1 - asked[bar]), of_drawn)
        cases[bar] = found
    return Draws(np.array(is_kept, dtype=np.uint8, order="C"), pool.inputs(cases), ratios)


@cached
def _favor(sums: "LeafSums") -> Steps[list[Floats]]:
    """For each bar, the chances to draw its cases with.

    A value that is too rare for the samples to meet may still decide a probability. Its mean
    effect on the scores, which is known exactly, gives it away.
    """
    pool = yield from sums.pool()
    shares = [counts / counts.sum() for counts in pool.counts]
    places = np.arange(min(MOST_CASES, pool.sizes.max()))
    inputs = pool.inputs(np.minimum(places, pool.sizes[:, None] - 1))
    sizes = np.zeros((len(places), len(shares) + 1))
    for score in range(sums.n_scores):
        sizes = np.hypot(sizes, (yield from sums.weigh(score, np.ones(len(shares)), inputs)))
    effects = {
        bar: sizes[: len(own), bar] for bar, own in enumerate(shares) if len(own) <= MOST_CASES
    }
    variances = {bar: shares[bar] @ each**2 for bar, each in effects.items()}
    notable = sum(variances.values()) ** 0.5 / 2
    far = {
        bar: np.sqrt(shares[bar]) * each * (each > max(notable, FAR * variances[bar] ** 0.5))
        for bar, each in effects.items()
    }
    far = {bar: each / each.sum() for bar, each in far.items() if each.any()}
    favor = min(MOST_FAVOR, 1 / max(1, len(far)))
    return [
        (1 - favor) * own + favor * far[bar] if bar in far else own
        for bar, own in enumerate(shares)
    ]
