"""Rows as points on two axes, and as a density where a shared file does not hold them."""

from dataclasses import dataclass, replace
from typing import TypedDict

import numpy as np

from shandy.core.arrays import Bools, Floats, Ints
from shandy.data.table.grids import tally
from shandy.data.table.spread import percentiles_of
from shandy.render.summaries import FEWEST, cell_of, in_fives, neighbors_in_fives, pooled_levels
from shandy.render.warps import choose_warp
from shandy.widgets.panels.axis import Axis, pooled_view
from shandy.widgets.panels.rows.scores import ACTUAL, PREDICTION
from shandy.widgets.panels.spacing import shares_along, warps_of
from shandy.widgets.runtime.wire import U8, U16, U32
from shandy.widgets.terms import Terms

NOT_PLOTTED = 65_535


class PointCrowd(TypedDict):
    """Rows that a shared file does not hold: the centre and size of each group of neighbours."""

    x: U8
    y: U8
    counts: U32
    is_selected: bool


@dataclass(frozen=True, eq=False)
class Points:
    """``places`` has the position of each of ``rows`` on each of ``axes``.

    With ``is_warped`` the axes follow the places, and so do the units in which those travel.
    """

    keys: list[int]
    axes: list[Axis]
    rows: Ints
    places: Floats
    is_warped: bool = False

    @property
    def has_diagonal(self) -> bool:
        are_numbers = all(axis["scale"] == "number" for axis in self.axes)
        return set(self.keys) == {ACTUAL, PREDICTION} and are_numbers

    def spanning(self, places: Floats) -> "Points":
        """With axes that span these places."""
        is_one_axis = self.has_diagonal and _can_share_an_axis(places)
        spans = [places.ravel()] * 2 if is_one_axis else places.T
        axes: list[Axis] = [
            axis if axis["scale"] == "category" else self._spanning(axis, span)
            for axis, span in zip(self.axes, spans, strict=True)
        ]
        return replace(self, axes=axes)

    def _spanning(self, axis: Axis, places: Floats) -> Axis:
        warps = warps_of(percentiles_of(places), axis["scale"]) if self.is_warped else {}
        ends = warps["rank"]["knots"][[0, -1]] if "rank" in warps else _ends(places)
        return {**axis, "positions": ends, "warps": warps}

    def units(self, places: Floats) -> U16:
        """Places as they travel."""
        sides = [
            shares_along(axis.get("warps", {}), side, *axis["positions"][[0, -1]])
            for axis, side in zip(self.axes, places.T, strict=True)
        ]
        shares = np.stack(sides, axis=-1)
        units = np.where(np.isfinite(places), np.rint(shares * (NOT_PLOTTED - 1)), NOT_PLOTTED)
        return units.astype(np.uint16)


def _can_share_an_axis(places: Floats) -> bool:
    """Not if most of one would lie in a tail, as rare claims do beside their predicted rates."""
    warp = choose_warp(percentiles_of(places), "number")
    if not (warp and warp.bulk):
        return True
    sides = [percentiles_of(side) for side in places.T]
    return all(
        np.mean((side >= warp.bulk[0]) & (side <= warp.bulk[1])) > 0.5
        for side in sides
        if len(side)
    )


def _ends(places: Floats) -> Floats:
    """Round numbers just beyond the lowest and the highest."""
    finite = places[np.isfinite(places)]
    low, high = (finite.min(), finite.max()) if len(finite) else (0.0, 0.0)
    step = (high - low) / 1000 or abs(low) / 10 or 1.0
    step = 10 ** np.floor(np.log10(step))
    return np.array([step * (np.ceil(low / step) - 1), step * (np.floor(high / step) + 1)])


def shared_points(
    live: Points, own: Floats, terms: Terms
) -> tuple[Points, Floats, list[PointCrowd]]:
    """The axes with no points on them, the counted rows' ``own`` places, and the other rows."""
    places, axes = np.vstack([live.places, own]), list(live.axes)
    is_levels = np.array([axis["scale"] == "category" for axis in axes])
    for along in np.flatnonzero(is_levels):
        levels = np.nan_to_num(places[:, along], nan=-1).astype(np.intp)
        counts = tally(levels[: len(live.rows)], len(axes[along]["labels"]))
        moved = np.append(pooled_levels(counts), -1)[levels]
        axes[along] = pooled_view(axes[along], counts)
        places[:, along] = np.where(moved < 0, np.nan, moved)
    places, own = np.split(places, [len(live.rows)])
    is_summarised = ~terms.is_traced(live.rows) & np.isfinite(places).all(axis=1)
    places, is_selected = places[is_summarised], terms.selected_among(live.rows[is_summarised])
    parts = {flag: _groups(places[is_selected == flag], is_levels) for flag in (False, True)}
    spanned = np.vstack([own, *(centers for centers, _ in parts.values())])
    shared = replace(live, axes=axes, rows=live.rows[:0], places=places[:0]).spanning(spanned)
    crowd: list[PointCrowd] = []
    for flag, (centers, sizes) in parts.items():
        if len(sizes):
            cells = cell_of(shared.units(centers).astype(np.float64), 0, NOT_PLOTTED - 1)
            cells, which = np.unique(cells, axis=0, return_inverse=True)
            x, y = cells.astype(np.uint8).T
            counts = np.bincount(which.ravel(), sizes).astype(np.uint32)
            crowd.append({"x": x, "y": y, "counts": counts, "is_selected": flag})
    return shared, own, crowd


def _groups(places: Floats, is_levels: Bools) -> tuple[Floats, Floats]:
    """The centres and sizes of groups of neighbours. No group spans two levels."""
    groups: list[Floats] = []
    scale = np.ones(2)
    if len(places) >= FEWEST:
        spans = np.ptp(in_fives(places)[0], axis=0)
        scale = np.where(is_levels | (spans == 0), 1, spans)
        which = np.unique(places * is_levels, axis=0, return_inverse=True)[1].ravel()
        for each in range(which.max() + 1):
            groups += neighbors_in_fives(places[which == each] / scale)
    centers = np.array([group.mean(axis=0) for group in groups]).reshape(-1, 2)
    return centers * scale, np.array([len(group) for group in groups], dtype=np.float64)
