"""An effect on a log scale, read as multipliers against a base value of the feature."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.errors import ShandyError, shorten, suggestion
from shandy.core.parameters import parameter
from shandy.core.rules import Flag, Rule
from shandy.data.labels import whole_name
from shandy.data.table.feature import Feature
from shandy.data.table.grids import bin_index, heaviest_first, level_index, tally
from shandy.data.table.table import Table
from shandy.data.table.weights import TIE
from shandy.models.outputs import Outputs, scale_name
from shandy.models.parameters import TableParameters

LOG_UNITS = {"log": 1.0, "log1p": 1.0, "log-odds": 1.0, "log10": math.log(10)}
"""The scales whose differences are ratios, with the natural log of the ratio that 1 means."""
FEW_VALUES, BINS = 100, 20
"""Of a numeric feature with more values, the base lies in the heaviest of these equal bins."""
COMMON_SHARE = 0.1
"""A value with this share of the weight is the base in any case."""


@dataclass(frozen=True, kw_only=True, eq=False)
class RatioParameters(TableParameters):
    multipliers: bool = parameter(
        False,
        Flag(),
        "Multipliers",
        "On a log scale, read the effect as multipliers against `base`; on log-odds, as odds "
        "ratios. Choose such a scale with response_method='decision_function'.",
    )
    base: Any = parameter(
        None,
        Rule(none="heaviest"),
        "Base",
        "The feature's value at which the multiplier is 1, or a dict of such values by feature. "
        "The default is in the level or bin that has the most weight.",
    )


@dataclass(frozen=True)
class Ratio:
    """How to read an effect that is 0 at the ``base`` value, which lies at ``coordinate``."""

    title: str
    unit: float
    base: Any
    label: str
    coordinate: float

    @classmethod
    def of(cls, outputs: Outputs, output: int, feature: Feature, coordinate: float) -> "Ratio":
        kind = "Odds ratio" if outputs.response == "log-odds" else "Multiplier"
        subject = "".join(outputs.title(output).partition(" of ")[1:])
        label = feature.label(coordinate)
        return cls(
            f"{kind}{subject}, against {whole_name(label)}",
            LOG_UNITS[outputs.response],
            feature.public_values(np.array([coordinate]))[0],
            label,
            coordinate,
        )

    def __call__(self, effects: Any) -> Floats:
        """The multipliers that these effects mean."""
        with np.errstate(over="ignore"):
            return np.asarray(np.exp(np.multiply(effects, self.unit)))


def require_log_scale(outputs: Outputs) -> None:
    if outputs.response not in LOG_UNITS:
        cure = "this model has none, so leave multipliers out"
        if outputs.link in LOG_UNITS:
            cure = "pass response_method='decision_function'"
        scale = scale_name(outputs.response).lower()
        raise ShandyError(f"Multipliers need a log or log-odds scale, not the {scale}; {cure}.")


def refuse_idle(table: Table, parameters: RatioParameters, feature: Any = None) -> None:
    """For a function's call. A widget keeps these settings until they apply again."""
    if parameters.base is not None and not parameters.multipliers:
        raise ShandyError("base is where multipliers are 1; pass multipliers=True too.")
    if parameters.multipliers and feature is not None and len(table.pick(feature)) > 1:
        raise ShandyError("Multipliers belong to one feature; give one name, not a pair.")


def base_by_feature(table: Table, base: Any, feature: Feature) -> dict[Any, Any]:
    """The user's ``base`` by the features' own names. A plain value is that of ``feature``."""
    if isinstance(base, Mapping):
        return {table.feature(name).name: value for name, value in base.items()}
    return {} if base is None else {feature.name: base}


def find_base(table: Table, feature: Feature, points: Floats, base: Any) -> float:
    """The coordinate of the user's ``base``, or of the default, on a curve with these points."""
    value = base_by_feature(table, base, feature).get(feature.name)
    if value is None:
        return default_base(feature, points)
    named = f"base {shorten(repr(value))}"
    if np.ndim(value):
        raise ShandyError(f"{named} is not one value; give one, or a dict of them by feature.")
    if feature.is_categorical:
        labels = feature.labels(points)
        for names in (list(feature.public_values(points)), labels):
            if value in names:
                return float(points[names.index(value)])
        raise ShandyError(
            f"{named} is not a plotted level of {feature.title}: {suggestion(value, labels)}"
        )
    if isinstance(value, Real) and feature.scale == "number" and not math.isfinite(value):
        raise ShandyError(f"{named} is not a finite value of {feature.title}; give one.")
    (coordinate,) = feature.encode([value])
    if not points.min() <= coordinate <= points.max():
        low, high = feature.labels(np.array([points.min(), points.max()]))
        raise ShandyError(
            f"{named} is outside the curve of {feature.title}; give one from {low} to {high}."
        )
    return float(coordinate)


def default_base(feature: Feature, points: Floats) -> float:
    values, counts = feature.distinct()
    is_plotted = (values >= points.min()) & (values <= points.max())
    if feature.is_categorical:
        is_plotted = level_index(points, values) >= 0
    values, counts = values[is_plotted], counts[is_plotted]
    if not len(values):
        return float(points[0])
    heaviest = heaviest_first(counts)[0]
    is_few = len(values) <= min(FEW_VALUES, counts.sum() / 2)
    if feature.is_categorical or is_few or counts[heaviest] > COMMON_SHARE * counts.sum():
        return float(values[heaviest])
    edges = np.linspace(values[0], values[-1], BINS + 1)
    bins = bin_index(edges, values)
    at = heaviest_first(tally(bins, BINS, counts))[0]
    below = counts[bins == at].cumsum()
    median = values[bins == at][below.searchsorted(below[-1] / 2 - TIE)]
    # A round number reads better, and is no row's own value.
    is_plain = feature.scale == "number" and feature.axis(median[None])[0] == median
    for digits in range(2, 16) if is_plain else ():
        (rounded,) = feature.snap(np.array([float(f"{median:.{digits}g}")]))
        if edges[at] <= rounded <= edges[at + 1]:
            return float(rounded)
    return float(median)
