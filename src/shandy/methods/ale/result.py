"""The accumulated local effect of one feature or of a pair."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import Bools, Floats, Ints
from shandy.core.cache import Later
from shandy.core.errors import ShandyError
from shandy.data.table.weights import TIE, Counts
from shandy.methods.ale.curve import Curve, LocalEffects
from shandy.methods.effects import EffectResult

SPARSE_ROWS = 10


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class AleResult(EffectResult):
    """How the output changes along a feature, among rows that really have such values.

    Attributes
    ----------
    grid : ndarray of shape (points,), or a tuple of two
        Where the effect is measured, in the column's own type: the levels, or the bins' edges
        and some of the column's values inside wide bins.
    edge_places : tuple of ndarray
        For each feature, the places of `edges` in its grid.
    bins : int
        The most bins that a feature was allowed. Ties may leave it fewer.
    values : ndarray of shape (points,), or (points, points) for a pair
        The effect at each point of the grid, with a mean of 0 over the table's rows. For a
        pair, ``values[i, j]`` belongs to ``grid[0][i]`` and ``grid[1][j]``.
    multipliers : ndarray of shape (points,), or None
        If asked for, the effect as multipliers against ``base``. ``values``, the band, ``missing``
        and ``pdp`` stay on the log scale, and are 0 at the base.
    lower, upper : ndarray of shape (points,), or None
        A pointwise 95% band for the curve's sampling error; it is not the model's uncertainty.
        None for a pair.
    counts : ndarray of shape (bins,) or (levels,), with two such axes for a pair
        The rows used in each bin or level; for a pair, in each cell. Rows count by their weights.
    effective_counts, records : ndarray of the shape of ``counts``
        How many rows of equal weight would be as precise; and the rows, each counted once.
    spread : ndarray of shape (bins,) or (levels - 1,), or None
        The standard deviation of the rows' local effects, across each bin, or from each level to
        the next. None for a pair.
    missing : float or None
        The effect of a gap, on the scale of ``values``. None if the column has no gaps.
    n_missing, missing_records : number
        The rows that ``missing`` comes from, counted as in ``counts`` and as in ``records``.
    importance : float
        The standard deviation of the effect over the rows, in the output's units.
    heterogeneity : float
        How far rows depart from the curve, in the same units; 0 without interactions. NaN for a
        pair.
    pdp : ndarray of shape (points,), or None
        The partial dependence on the grid, centred like ``values``, if asked for.
    related : Series or None
        Up to five features that are strongly related to this one, from 0.5 to 1, if asked for.
    has_main_effects : bool
        Whether a pair's ``values`` include each feature's own effect.
    local : LocalEffects or None
        Each row's local effect. None for a pair, for a column with no values, and in `ale_all`.

    Examples
    --------
    >>> import numpy as np, shandy
    >>> X = np.array([[0.0, 5], [1, 3], [2, 4]])
    >>> result = shandy.ale(lambda rows: 2 * rows[:, 0], X, 0)
    >>> result.counts.tolist(), round(result.importance, 2)
    ([2, 1], 1.63)
    """

    edge_places: tuple[Ints, ...]
    bins: int
    counts: Counts
    effective_counts: Counts
    records: Ints
    importance: float
    heterogeneity: float = np.nan
    margin: Later[Floats] | None = None
    """Gives half the width of the band."""
    spread: Floats | None = None
    missing: float | None = None
    n_missing: float = 0
    missing_records: int = 0
    pdp: Floats | None = None
    related: "pd.Series[float] | None" = None
    has_main_effects: bool = False
    local: LocalEffects | None = None

    @property
    def lower(self) -> Floats | None:
        return self._band_end(-1)

    @property
    def upper(self) -> Floats | None:
        return self._band_end(1)

    def _band_end(self, side: int) -> Floats | None:
        if self.margin is None:
            return None
        end = self.values + side * self.margin()
        end.flags.writeable = False
        return end

    @property
    def edges(self) -> Any:
        """The points of ``grid`` that bound the bins, or all levels; for a pair, a tuple of two."""
        edges = [axis.values[at] for axis, at in zip(self.axes, self.edge_places, strict=True)]
        return tuple(edges) if self.is_pair else edges[0]

    @property
    def sparse(self) -> Bools:
        """Which of ``effective_counts`` are under 10."""
        return self.effective_counts < SPARSE_ROWS - TIE

    @property
    def empty(self) -> Bools:
        """Which of ``counts`` are 0. The effect there is borrowed from neighbours."""
        return self.records < 1

    def tiles(self) -> tuple[Floats, Bools]:
        """The effect between neighbouring points of the grid, and whether its cell has no rows."""
        values, empty = self.values, self.empty
        for along, places in enumerate(self.edge_places):
            if len(places) > self.counts.shape[along]:  # bins, and not levels
                values = (np.delete(values, 0, along) + np.delete(values, -1, along)) / 2
                empty = empty.repeat(np.diff(places), along)
        return values, empty

    def compare(self, rows: Any, among: Any = None) -> tuple[Curve, Curve]:
        """The curves of the rows at these positions and of the rest, with no call to the model.

        Each is centred on its own rows. Where one has no rows, it runs parallel to ``values``.
        ``among`` limits the rest to some positions.
        """
        if not len(self.values):
            nothing = Curve(self.values, self.counts, self.records)
            return nothing, nothing
        if self.local is None:
            raise ShandyError(
                "Rows can be compared along one feature only; call ale with one name."
            )
        chosen = np.isin(self.local.rows, rows)
        rest = ~chosen if among is None else ~chosen & np.isin(self.local.rows, among)
        return self.local.subset(chosen), self.local.subset(rest)

    def to_frame(self) -> pd.DataFrame:
        """A row per grid point. ``count`` and ``spread`` belong to the bin that ends there."""
        counts = np.zeros(self.values.shape, self.counts.dtype)
        shape = self.counts.shape
        ends = [at[len(at) - size :] for at, size in zip(self.edge_places, shape, strict=True)]
        counts[np.ix_(*ends)] = self.counts
        spread = None
        if self.spread is not None:
            spread = np.zeros(len(self.values))
            spread[self.edge_places[0][1:]] = self.spread
        columns = {
            "effect": self.values,
            "lower": self.lower,
            "upper": self.upper,
            "count": counts,
            "spread": spread,
            "pdp": self.pdp,
        }
        if self.ratio:
            columns["multiplier"] = self.multipliers
            columns["multiplier_lower"] = self.ratio(self.lower)
            columns["multiplier_upper"] = self.ratio(self.upper)
        return self._frame({name: each for name, each in columns.items() if each is not None})

    def __repr__(self) -> str:
        return self._describe("ALE", self.values, [f"{self.records.sum():,} rows"])
