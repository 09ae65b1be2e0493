"""The keywords of ICE and of the ranking of interaction partners."""

from dataclasses import dataclass
from typing import Any

from shandy.core.parameters import parameter
from shandy.core.rules import Choice, FeatureName, Flag, Rule, Whole
from shandy.data.table.grids import MAX_GRID
from shandy.methods.effects.ratios import RatioParameters
from shandy.models.parameters import TableParameters

KINDS = {"raw": "Raw", "centered": "Centred", "derivative": "Slope"}


@dataclass(frozen=True, kw_only=True, eq=False)
class IceParameters(RatioParameters):
    feature: Any = parameter(
        None,
        FeatureName(none="most important"),
        "Feature",
        "A feature's name, or a tuple of two for their joint partial dependence.",
    )
    grid_size: int = parameter(
        100,
        Whole(2, MAX_GRID, slider=(5, 200)),
        "Grid points",
        "The most points on a curve. A pair of features gets about 20 each at the default size.",
    )
    grid: Any = parameter(
        None,
        Rule(none="auto"),
        "Grid",
        "The values to try, in place of grid_size; for two features, a pair of such lists.",
    )
    sample_size: int | None = parameter(
        2000,
        Whole(1, 10**7, slider=(50, 20_000), none="all"),
        "Rows",
        "The most rows that get a curve, drawn at random; None for all.",
    )
    kind: str = parameter(
        "raw",
        Choice(KINDS),
        "Curves",
        "'raw' is the output itself, 'centered' its change from `center`, 'derivative' its slope.",
    )
    center: Any = parameter(
        None,
        Rule(none="first point"),
        "Centre at",
        "Where centred curves are 0: at the grid point nearest to this value, at the first for "
        "None, or on average over the grid for 'mean'.",
    )
    bands: bool = parameter(
        False, Flag(), "Quantile bands", "Add the curves' 5, 25, 50, 75 and 95% quantiles."
    )
    color_by: Any = parameter(
        None, FeatureName(none="nothing"), "Colour by", "A feature whose values colour the curves."
    )
    split: bool = parameter(
        False,
        Flag(),
        "Split",
        "Find the conditions on other features that best separate the curves' shapes.",
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class InteractionParameters(TableParameters):
    feature: Any = parameter(
        None, FeatureName(none="all pairs"), "Feature", "The feature whose partners to rank."
    )
    n_rows: int = parameter(
        80,
        Whole(2, 2000, slider=(20, 300)),
        "Rows",
        "The most rows to use. A pair costs up to twice the square of this in predictions.",
    )
    n_partners: int = parameter(
        20,
        Whole(1, 10_000, slider=(5, 50)),
        "Partners",
        "The most partners to measure, or the most features to pair with each other. Where there "
        "are more, a quick screen picks them.",
    )
