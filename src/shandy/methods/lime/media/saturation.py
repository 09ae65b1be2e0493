"""A control variate for hidden parts: steadier weights at no cost in model calls.

Much of a classifier's departure from a linear fit is only its squashing of a score into 0 to 1.
That curve can be fitted, and then evaluated on far more masks than the model is asked about.
"""

import numpy as np

from shandy.core.arrays import Floats
from shandy.methods.lime.fit.design import Design, seeded
from shandy.methods.lime.fit.regression import Weighted, invert
from shandy.methods.lime.fit.surrogate import WIDE, unit_outputs
from shandy.methods.lime.media.masks import draw_masks

FREE_MASKS = 16_384
SAMPLES_PER_PART = 6
EDGE = 1e-6


def saturation_noise(design: Design, outputs: Floats, width: float, seed: int) -> Floats | None:
    """The part of ``outputs`` that has no linear trend over all masks, but has one in this sample.

    None where the sample is too small to fit the curve, or too large to gain from it.
    """
    n_samples, n_parts = design.matrix.shape
    is_useful = SAMPLES_PER_PART * n_parts <= n_samples <= FREE_MASKS // 4 and n_samples % 2 == 0
    if design.is_exhaustive or n_parts > WIDE or not is_useful:
        return None
    sampled = Weighted(design, width)
    if 1 / (sampled.weights**2).sum() < n_samples / 2:  # a narrow kernel parts the pairs
        return None
    scores = outputs
    if outputs.min() >= 0 and outputs.max() <= 1:
        chances = outputs.clip(EDGE, 1 - EDGE)
        scores = np.log(chances / (1 - chances))
    direction = _trend(sampled, unit_outputs(scores)[0])
    size = (design.matrix @ direction).std()
    if size == 0:
        return None

    def curves(masks: Floats) -> Floats:
        squashed = np.tanh((masks @ direction - direction.sum() / 2) / (2 * size))
        return np.array([squashed, squashed**3, squashed**2])

    free = Weighted(_free_design(n_parts, seed), width)
    known, found = curves(free.matrix()), curves(design.matrix)
    bends = (
        found
        - _trend(free, known) @ (design.matrix - free.mean).T
        - (known @ free.weights)[:, None]
    )
    # The odd curves show in the differences within pairs, and the even one in their sums.
    regressors = np.column_stack([found[:2].T, design.matrix])
    odd = np.linalg.lstsq(
        regressors[::2] - regressors[1::2], outputs[::2] - outputs[1::2], rcond=None
    )[0]
    sums, squares = outputs[::2] + outputs[1::2], 2 * found[2, ::2, None]
    even = np.linalg.lstsq(squares - squares.mean(), sums - sums.mean(), rcond=None)[0]
    return np.asarray(np.append(odd[:2], even) @ bends)


def _trend(weighted: Weighted, values: Floats) -> Floats:
    return np.asarray(weighted.covariances(values) @ invert(weighted.gram()))


@seeded
def _free_design(n_parts: int, seed: int) -> Design:
    masks = draw_masks(n_parts, FREE_MASKS, seed + 2**32)
    return masks.design(len(masks.kept))
