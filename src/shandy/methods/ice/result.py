"""ICE curves and their mean."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from shandy.core.arrays import Floats, Ints
from shandy.data.table.weights import Sample
from shandy.methods.effects import Axis, EffectResult
from shandy.methods.ice.shapes import Shape
from shandy.methods.ice.split import Split

BAND_LEVELS = (0.05, 0.25, 0.5, 0.75, 0.95)


@dataclass(frozen=True)
class Coloring:
    """The feature that colours the curves.

    ``axis`` holds its most frequent levels, or the two ends of its range. ``positions`` places
    each curve on that axis, with NaN for a gap or a rarer level.
    """

    axis: Axis
    positions: Floats


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class IceResult(EffectResult):
    """How each row's output changes along a feature, or over a pair of features.

    Attributes
    ----------
    grid : ndarray of shape (points,), or a tuple of two
        The values that were tried, in the column's own type.
    rows : ndarray of shape (rows,)
        The positions of the sampled rows, ascending.
    weights : ndarray of shape (rows,), or None
        How many rows each curve counts as, if the table has weights.
    curves : ndarray of shape (rows, points)
        Rows by grid, of the chosen kind. For a pair, rows by ``grid[0]`` by ``grid[1]``, and raw.
    average : ndarray of shape (points,)
        The weighted mean of the curves: the partial dependence. ``values`` is another name for it.
    multipliers : ndarray of shape (points,), or None
        If asked for, the curves' geometric mean as multipliers against ``base``. The other arrays
        stay on the log scale, centred at the base.
    raw_curves : ndarray of shape (rows, points)
        The curves before centring or differentiating.
    missing, raw_missing : ndarray of shape (rows,), or None
        Each row's output with the feature missing, on the scale of ``curves`` and raw. None if
        the column has no gaps; ``missing`` is None for slopes too.
    bands : ndarray of shape (5, points), or None
        The 5, 25, 50, 75 and 95% quantiles of the curves, by grid, if asked for.
    colors : Coloring or None
        The values of ``color_by``.
    split : Split or None
        Groups of rows whose curves differ in shape, if asked for.
    shape : Shape
        Turns any raw curve on this grid into the chosen kind.

    Examples
    --------
    >>> import numpy as np, shandy
    >>> X = np.array([[0.0, 5], [1, 3], [2, 4]])
    >>> result = shandy.ice(lambda rows: rows[:, 0] * rows[:, 1], X, 0)
    >>> result.grid.tolist(), result.average.tolist()
    ([0.0, 1.0, 2.0], [0.0, 4.0, 8.0])
    """

    sample: Sample
    curves: Floats
    raw_curves: Floats
    shape: Shape
    missing: Floats | None = None
    raw_missing: Floats | None = None
    bands: Floats | None = None
    colors: Coloring | None = None
    split: Split | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for array in (self.rows, self.weights):
            if array is not None:
                array.flags.writeable = False

    @property
    def rows(self) -> Ints:
        return self.sample.rows

    @property
    def weights(self) -> Floats | None:
        return self.sample.weights

    @property
    def average(self) -> Floats:
        return self.values

    @property
    def kind(self) -> str:
        return self.shape.kind

    @property
    def value_title(self) -> str:
        """What ``curves`` measure, in words."""
        return self.ratio.title if self.ratio else self.shape.title(self.output_title)

    def to_frame(self) -> pd.DataFrame:
        """A row per curve and grid point; for a pair, the average at each point of the grid."""
        if self.is_pair:
            return self._frame({"average": self.average})
        columns = {
            "row": np.repeat(self.rows, len(self.average)),
            "value": self.curves,
            "average": np.tile(self.average, len(self.rows)),
        }
        if self.ratio:
            columns["multiplier"] = self.ratio(self.curves)
            columns["average_multiplier"] = self.ratio(columns["average"])
        if self.weights is not None:
            columns["weight"] = np.repeat(self.weights, len(self.average))
        return self._frame(columns, repeats=len(self.rows))

    def __repr__(self) -> str:
        method = "Partial dependence" if self.is_pair else "ICE"
        facts = [f"{len(self.rows):,} {self.kind} curves"]
        if self.split is not None:
            facts.append(f"{len(self.split.groups) or 'no'} groups")
        return self._describe(method, self.average, facts)
