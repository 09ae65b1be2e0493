"""From raw curves to the kind that is shown."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.errors import ShandyError, shorten, suggestion
from shandy.data.labels import whole_name
from shandy.data.table.feature import Feature
from shandy.methods.effects import Axis

TIME_UNITS = {"date": ("day", 86_400_000), "duration": ("hour", 3_600_000)}


@dataclass(frozen=True)
class Shape:
    """Turns raw curves on ``axis`` into the kind that is shown.

    ``center`` is the grid point at which centred curves are 0, or None for each curve's mean.
    """

    axis: Axis
    kind: str = "raw"
    center: int | None = 0

    def curves(self, raw: Floats) -> Floats:
        """The grid is the last axis of ``raw``."""
        if self.kind == "raw" or not len(self.axis):
            return raw
        if self.kind == "centered":
            return raw - self._origin(raw)[..., None]
        if self.axis.scale == "category" or len(self.axis) == 1:
            return np.diff(raw, prepend=raw[..., :1])
        along = self.axis.coordinates
        if self.axis.scale in TIME_UNITS:
            along = (self.axis.positions - self.axis.positions[0]) / TIME_UNITS[self.axis.scale][1]
        # Subtracting the start makes the slope of a flat curve exactly 0.
        return np.asarray(np.gradient(raw - raw[..., :1], along, axis=-1))

    def missing(self, raw: Floats, raw_missing: Floats | None) -> Floats | None:
        """The outputs for a gap, on the scale of the curves. A gap has no slope."""
        if raw_missing is None or self.kind == "derivative":
            return None
        if self.kind == "raw":
            return raw_missing
        return raw_missing - (self._origin(raw) if len(self.axis) else raw_missing)

    def title(self, output_title: str) -> str:
        """What the shown curves measure, for an axis."""
        if self.kind == "raw" or not len(self.axis):
            return output_title
        if self.kind == "centered":
            if self.center is None:
                return f"{output_title}, change from the curve's mean"
            return f"{output_title}, change from {whole_name(self.axis.labels[self.center])}"
        if self.axis.scale == "category":
            return f"{output_title}, change from the previous level"
        unit = TIME_UNITS[self.axis.scale][0] if self.axis.scale in TIME_UNITS else "unit"
        return f"{output_title}, slope per {unit}"

    def _origin(self, raw: Floats) -> Floats:
        return np.asarray(raw.mean(axis=-1) if self.center is None else raw[..., self.center])


def find_center(feature: Feature, axis: Axis, center: Any) -> int | None:
    """The grid point that a user's ``center`` means; None for each curve's mean."""
    if center is None or not len(axis):
        return 0
    if isinstance(center, str) and center == "mean" and center not in axis.labels:
        return None
    if axis.scale == "category":
        for names in (list(axis.values), axis.labels):
            if np.ndim(center) == 0 and center in names:
                return names.index(center)
        raise ShandyError(
            f"center {shorten(repr(center))} is not a plotted level of {feature.title}: "
            + suggestion(center, ["mean", *axis.labels])
        )
    if axis.scale == "number" and isinstance(center, Real):
        distances = np.abs(np.array([_exact(value) - _exact(center) for value in axis.values]))
    else:
        distances = np.abs(axis.coordinates - feature.encode([center])[0])
    if not np.isfinite(distances.astype(np.float64)).all():
        raise ShandyError(f"center must be a value of {feature.title} or 'mean', not {center}.")
    return int(np.argmin(distances))


def rounding(outputs: Floats) -> float:
    """The size of a difference that the model's arithmetic, perhaps in float32, could make."""
    with np.errstate(over="ignore"):
        is_single = np.array_equal(outputs, outputs.astype(np.float32))
    is_whole = np.array_equal(outputs, np.rint(outputs))
    precision = 1e-6 if is_single and not is_whole else 1e-13
    return float(max(2e-6 * outputs.std(), precision * np.abs(outputs).max()))


def _exact(number: Any) -> int | float:
    return int(number) if isinstance(number, int | np.integer) else float(number)
