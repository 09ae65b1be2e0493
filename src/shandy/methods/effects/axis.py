"""A plotted feature, described without the table."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import Floats
from shandy.core.cache import Later
from shandy.core.errors import shorten
from shandy.data.labels import number_text
from shandy.data.table.codecs import Scale
from shandy.data.table.feature import Feature, distinct_labels
from shandy.data.table.grids import level_index, tally
from shandy.data.table.spread import Spread, percentiles, runs
from shandy.methods.effects.ratios import Ratio
from shandy.methods.result import Result


@dataclass(frozen=True, kw_only=True, eq=False)
class Axis:
    """The points of one feature at which an effect is known.

    Attributes
    ----------
    name, title
        The feature's name, and that name as text.
    scale : {"number", "date", "duration", "category"}
    values : ndarray
        The points in the column's own type.
    coordinates : ndarray
        The points as the table's float64 coordinates.
    positions : ndarray
        Where to plot them: numbers as they are, times in milliseconds, levels at 0, 1, 2, …
    labels : tuple of str
    percentiles : ndarray
        Where the column's rows lie, in the units of ``positions``; charts space the axis by them.
        Empty for levels.
    runs : ndarray of shape (3, n)
        The lowest position, the highest and the weight of a few hundred stretches of the column,
        from which a histogram is drawn. Empty for levels.
    counts : ndarray
        For levels, the rows that have each.
    n_hidden_levels : int
        How many levels of the column are not among the points.
    n_missing : int
        How many records have a gap.
    is_constant : bool
        Whether all rows have the same value, so that the feature has no effect to show.
    """

    name: Hashable
    title: str
    scale: Scale
    values: Any
    coordinates: Floats
    positions: Floats
    make_labels: Later[tuple[str, ...]] = field(repr=False)
    n_hidden_levels: int
    is_constant: bool
    make_spread: Later[Spread] = field(repr=False, default=Later(Spread))
    n_missing: int = 0
    counts: Floats = field(repr=False, default_factory=lambda: np.empty(0))

    @classmethod
    def of(cls, feature: Feature, coordinates: Floats) -> "Axis":
        coordinates = coordinates.copy()
        coordinates.flags.writeable = False
        shown, n_hidden = feature.column.shown(coordinates), 0
        (values, weights), place = feature.distinct(), feature.column.codec.axis
        if feature.is_categorical:
            positions = np.arange(len(coordinates), dtype=np.float64)
            levels, values = level_index(coordinates, values), values[:0]
            n_hidden, counts = int((levels < 0).sum()), tally(levels, len(coordinates), weights)
        else:
            positions = feature.axis(coordinates)
            counts = np.empty(0)
        return cls(
            name=feature.name,
            title=feature.title,
            scale=feature.scale,
            values=feature.public_values(coordinates),
            coordinates=coordinates,
            positions=positions,
            make_labels=Later(lambda: tuple(distinct_labels(shown, coordinates))),
            n_hidden_levels=n_hidden,
            is_constant=feature.is_constant,
            n_missing=int(feature.summary.n_missing and feature.unweighted.summary.n_missing),
            counts=counts,
            make_spread=Later(
                lambda: Spread(
                    place(percentiles(values, weights)), runs(place(values), weights[: len(values)])
                )
            ),
        )

    @property
    def labels(self) -> tuple[str, ...]:
        return self.make_labels()

    @property
    def percentiles(self) -> Floats:
        return self.make_spread().percentiles

    @property
    def runs(self) -> Floats:
        return self.make_spread().runs

    def __len__(self) -> int:
        return len(self.coordinates)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class EffectResult(Result):
    """The effect of one feature, or of a pair.

    Attributes
    ----------
    axes : tuple of Axis
        One for each explained feature.
    ratio : Ratio or None
        With ``multipliers=True``, it turns any of the effects into multipliers: ``ratio(values)``.
    """

    axes: tuple[Axis, ...]
    values: Floats
    ratio: Ratio | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for axis in self.axes:
            axis.values.flags.writeable = False

    @property
    def is_pair(self) -> bool:
        return len(self.axes) == 2

    @property
    def feature(self) -> Hashable:
        """The explained feature's name, or the two names of a pair."""
        return tuple(axis.name for axis in self.axes) if self.is_pair else self.axes[0].name

    @property
    def grid(self) -> Any:
        """The points in the column's own type; for a pair, a tuple of two such arrays."""
        return tuple(axis.values for axis in self.axes) if self.is_pair else self.axes[0].values

    @property
    def multipliers(self) -> Floats | None:
        """``values`` as multipliers against `base`, or as odds ratios, if they were asked for."""
        return self.ratio(self.values) if self.ratio else None

    @property
    def base(self) -> Any:
        """The feature's value at which `multipliers` are 1."""
        return self.ratio.base if self.ratio else None

    def _frame(self, columns: dict[str, Any], repeats: int = 1) -> pd.DataFrame:
        """A row per grid point, ``repeats`` times over: the features' values, then ``columns``."""
        places = np.indices([len(axis) for axis in self.axes]).reshape(len(self.axes), -1)
        taken = {axis.name for axis in self.axes}
        frame: dict[Hashable, Any] = {
            axis.name: axis.values[np.tile(at, repeats)]
            for axis, at in zip(self.axes, places, strict=True)
        }
        for name, values in columns.items():
            frame[name + "_" if name in taken else name] = np.ravel(values)
        return pd.DataFrame(frame)

    def _describe(self, method: str, values: Floats, facts: Sequence[str]) -> str:
        names = " × ".join(shorten(axis.title) for axis in self.axes)
        parts = [" × ".join(f"{len(axis):,}" for axis in self.axes) + " points", *facts]
        if any(axis.is_constant for axis in self.axes):
            parts.append("no effect: the column is constant")
        elif self.ratio:
            low, high = map(number_text, self.ratio([values.min(), values.max()]))
            parts.append(f"from ×{low} to ×{high}")
        elif values.size:
            parts.append(f"from {number_text(values.min())} to {number_text(values.max())}")
        if hidden := sum(axis.n_hidden_levels for axis in self.axes):
            parts.append(f"{hidden:,} levels left out")
        title = self.ratio.title if self.ratio else self.output_title
        return f"<{method} of {names} on {title}: {', '.join(parts)}>"
