"""What a sampler tells the surrogate: where the samples lie, and what the model said there."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import partial, wraps
from types import SimpleNamespace
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from shandy.core.arrays import Floats, Ints
from shandy.core.cache import MEGABYTE, Cache, Function, cached

Matrix: TypeAlias = NDArray[Any]

SEEDED = Cache(128 * MEGABYTE)
"""Samples and designs that follow from a seed alone, and so serve every call."""
DESIGN_CACHE_BYTES = 2 * MEGABYTE

LOWEST_LOG_WEIGHT = -600.0


def seeded(function: Function) -> Function:
    """Like `cached`, for a function of a seed and sizes, which has no owner to keep its answers."""
    owned = cached(wraps(function)(lambda _, *arguments: function(*arguments)))
    return cast("Function", partial(owned, SimpleNamespace(cache=SEEDED)))


def kernel(squared_distances: Floats, width: float) -> Floats:
    """exp(-d²/2w²) relative to the nearest sample, so that no width makes it vanish."""
    beyond = squared_distances - squared_distances.min(axis=-1, keepdims=True)
    return np.asarray(np.exp(np.maximum(beyond * (-0.5 / width**2), LOWEST_LOG_WEIGHT)))


@dataclass(frozen=True, kw_only=True, eq=False)
class Design:
    """The samples as the surrogate sees them."""

    matrix: Matrix
    """Samples by features, of any numeric dtype; booleans take the least memory."""
    own: Floats
    """The instance itself: 1 for a feature that is kept or not, 0 for one that has a slope."""
    squared_distances: Floats
    blocks: Ints
    """Numbers each sample's block from 0. Blocks are drawn independently; eight is a good count."""
    default_width: float
    base_weights: Floats | None = None
    """Multiply the kernel, as for the patterns of an enumeration that are not equally likely."""
    share_drawn: float = 0.0
    """The samples' share of all that there can be, if none comes twice. It shrinks errors."""
    cache: Cache = field(default_factory=lambda: Cache(DESIGN_CACHE_BYTES), init=False)
    """Sums over the samples, which serve every fit to them."""

    @property
    def is_exhaustive(self) -> bool:
        return self.share_drawn == 1

    def weights(self, width: float) -> Floats:
        """The samples' weights, which add up to 1. An infinite width leaves the kernel out."""
        weights = kernel(self.squared_distances, width)
        if self.base_weights is not None:
            weights *= self.base_weights
        return np.asarray(weights / weights.sum())


@dataclass(frozen=True)
class Label:
    """Reads as ``prefix + name + value``: ``Label("hr", " = 8")``, or ``Label("word")``."""

    name: str
    value: str = ""
    prefix: str = ""
    unit: float = np.nan
    """The step that a slope is given per."""

    @property
    def text(self) -> str:
        return self.prefix + self.name + self.value


@dataclass(frozen=True, kw_only=True, eq=False)
class Samples:
    """A design with the model's answers."""

    design: Design
    outputs: Floats
    prediction: float
    """The model's output for the instance itself."""
    names: Sequence[Hashable]
    """A name for each column of the design, then those of any features that never vary."""
    label: Callable[[int], Label]
    """Describes the feature at a position of ``names``; asked only for those that are shown."""
    condition: Callable[[int, float], str] | None = None
    """Words for the instance's side of a tree's threshold on a column; by default its label."""
    noise: Callable[[float], Floats | None] = lambda width: None
    """By kernel width, a part of the outputs with no trend; a linear fit leaves it out."""
    noise_left: float = 0.0
    """The share of that noise that is still there, if it was estimated from these samples."""
    error_factor: float = 1.0
    redraws_values: bool = False
    """Whether a 0 stands for any of many values, so that even an additive model has a low R²."""
    cure: str = "Its parts act together; surrogate='tree' shows how."
    """What to do about a low R² otherwise."""
