"""A plotted feature as an axis of a chart."""

import json
import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import altair as alt
import numpy as np

from shandy.core.arrays import Floats
from shandy.data.labels import MISSING
from shandy.methods.effects import Axis
from shandy.render.altair.style import (
    PLAIN_ZERO,
    QUIET,
    WIDTH,
    brief,
    data,
    legend,
    lines_of,
    number_format,
)
from shandy.render.altair.warped import guide, noted, piecewise, tail_marks
from shandy.render.level_names import GAP, left_out, shorten_apart, wrap_whole
from shandy.render.theme import MUTED, RAMP
from shandy.render.warps import Warp, feature_warp

DURATION_UNITS = {"days": 86_400_000, "hours": 3_600_000, "minutes": 60_000, "seconds": 1000}
LABEL_PIXELS = 12
CHARACTER_PIXELS = 6
LONGEST_NAME = 36
SLANT, SLANTED_LINE_PIXELS = -50, 17
GAP_OFFSET = 36
"""How far to the right of a panel the mark for "missing" stands."""


class _Levels(NamedTuple):
    """Each level's name in lines. ``omitted`` is what the gaps in all of them stand for."""

    lines: list[list[str]]
    angle: int
    omitted: list[str]


@dataclass(frozen=True)
class Ruler:
    """Places an `Axis` along ``length`` pixels. Levels, and a lone value, get a slot each."""

    axis: Axis
    length: int
    spacing: str = "linear"

    @classmethod
    def wide(cls, axis: Axis, spacing: str = "linear") -> "Ruler":
        """The width of a whole chart, or more, so that up to 100 levels all have a label."""
        n_levels = min(len(axis), 100) if axis.scale == "category" else 0
        return cls(axis, max(WIDTH, LABEL_PIXELS * n_levels), spacing)

    @property
    def has_slots(self) -> bool:
        return self.axis.scale == "category" or len(self.axis) < 2

    @property
    def positions(self) -> Floats:
        if self.has_slots:
            return np.arange(len(self.axis), dtype=np.float64)
        return self.convert(self.axis.positions)

    @cached_property
    def warp(self) -> Warp | None:
        warp = feature_warp(self.axis, self.spacing)
        return warp and warp.over(*self.axis.positions[[0, -1]])

    def tails(self, channel: Any) -> list[Any]:
        """The layers that show where `x` or `y` is compressed."""
        return tail_marks(self.warp, channel, self._unit[1])

    def shares(self, positions: Floats) -> Floats:
        """How far along the axis some of the chart's positions are."""
        if self.warp:
            return self.warp.share(positions * self._unit[1])
        low, high = self._ends
        return np.asarray((positions - low) / (high - low or 1))

    def at(self, shares: Floats) -> Floats:
        """The reverse of `shares`, within the axis."""
        if self.warp:
            return self.convert(self.warp.value(shares))
        return np.asarray(np.interp(shares, [0, 1], self._ends))

    @property
    def title(self) -> str:
        unit = "" if self.warp else self._unit[0]  # its ticks name their units
        (name,) = shorten_apart([self.axis.title], self.length // 3)
        return noted(brief(name) + (f" ({unit})" if unit else ""), self.warp)

    @property
    def points(self) -> Any:
        """For `along`. Levels go by name, so layers agree even if they order them differently."""
        if not self.has_slots:
            return self.positions
        names: dict[str, None] = {}
        for name in (brief(label) for label in self.axis.labels):
            while name in names:  # such as 1 and "1"
                name += " "
            names[name] = None
        return np.array(list(names), dtype=object)

    def convert(self, positions: Floats) -> Floats:
        """From an axis's positions to the chart's, which give durations in a fitting unit."""
        return np.asarray(positions / self._unit[1], np.float64)

    def cell_edges(self, n_cells: int) -> Floats:
        """The borders of the bins between the points, or of a cell around each point."""
        positions = self.positions
        if self.has_slots:
            return np.linspace(-0.5, n_cells - 0.5, n_cells + 1)
        if n_cells < len(positions):
            return positions
        return np.concatenate([positions[:1], (positions[1:] + positions[:-1]) / 2, positions[-1:]])

    def along(self, *, labelled: bool = True, **options: Any) -> alt.X:
        """Places the field "x", which holds `points`."""
        if not self.has_slots:
            return self.x(labelled=labelled, **options)
        scale = alt.Scale(type="band", domain=self.points.tolist(), padding=0)
        some = self.points[:: self._stride].tolist() if self._stride > 1 else alt.Undefined
        # A layered chart may bring other levels, which keep their names.
        place = f"indexof({json.dumps(self.points.tolist())}, datum.value)"
        shown = f"{place} < 0 ? datum.label : {json.dumps(self._levels().lines)}[{place}]"
        options |= {"values": some, "labelExpr": shown}
        return alt.X("x:N", scale=scale, axis=self._guide(**options) if labelled else None)

    def x(self, *, labelled: bool = True, **options: Any) -> alt.X:
        """Places the field "x", which holds `positions` or anything between them."""
        axis = self._guide(**options) if labelled else None
        return alt.X(field="x", type=self._type, scale=self._scale(is_upright=False), axis=axis)

    def y(self) -> alt.Y:
        axis = self._guide(20, is_upright=True, labelAngle=0)
        return alt.Y(field="y", type=self._type, scale=self._scale(is_upright=True), axis=axis)

    def color(self, **options: Any) -> alt.Color:
        """Colours by the field "shade", which holds positions on a continuous axis."""
        is_date = self._type == "temporal"
        form = "%Y-%m-%d" if is_date else number_format(self.positions, 4)
        stops = self.at(np.linspace(0, 1, len(RAMP))).tolist()
        scale = alt.Scale(type="utc" if is_date else "linear", domain=stops, range=list(RAMP))
        key = legend(
            replace(self, spacing="linear").title,
            format=form,
            gradientLength=140,
            gradientOpacity=1,
            **options,
        )
        return alt.Color(field="shade", type=self._type, scale=scale, legend=key)

    @property
    def _stride(self) -> int:
        return max(1, math.ceil(LABEL_PIXELS * len(self.axis) / self.length))

    @property
    def _unit(self) -> tuple[str, int]:
        if self.axis.scale != "duration" or self.has_slots:
            return "", 1
        reach = np.abs(self.axis.positions).max()
        return next((each for each in DURATION_UNITS.items() if reach >= 3 * each[1]), ("ms", 1))

    @property
    def _type(self) -> Any:
        return "temporal" if self.axis.scale == "date" and not self.has_slots else "quantitative"

    @property
    def _ends(self) -> list[float]:
        return list(map(float, self.cell_edges(max(1, len(self.axis)))[[0, -1]]))

    def _levels(self, *, is_upright: bool = False) -> _Levels:
        """Whole and side by side if they fit. Else without the words that all share, or wrapped."""
        names, slot = self.axis.labels, self.length // max(1, len(self.axis))
        lines = None if is_upright else wrap_whole(names, slot // CHARACTER_PIXELS - 1)
        angle, omitted = 0 if lines else SLANT, []
        if not lines:
            limit = min(LONGEST_NAME, self.length // 8)
            short = shorten_apart(names, limit)
            omitted = left_out(names, short)
            wrapped = wrap_whole(names, limit, min(3, slot // SLANTED_LINE_PIXELS))
            lines = wrapped if wrapped and not omitted else [[name] for name in short]
        return _Levels([[brief(line) for line in each] for each in lines], angle, omitted)

    def _scale(self, *, is_upright: bool) -> alt.Scale:
        if self.warp:
            return piecewise(self.warp, self.length, is_upright=is_upright, unit=self._unit[1])
        if self._type == "temporal":  # positions are already on the column's own clock
            return alt.Scale(type="utc", domain=self._ends)
        return alt.Scale(domain=self._ends, nice=False, zero=False)

    def _guide(self, room: int = 50, *, is_upright: bool = False, **options: Any) -> alt.Axis:
        """Ticks that are not evenly spaced get ``room`` pixels each."""
        title = self.title
        settings: dict[str, Any] = {"grid": False}
        if self.has_slots:
            lines, angle, omitted = self._levels(is_upright=is_upright)
            if omitted:
                title += f" ({GAP} stands for {', then '.join(f'“{each}”' for each in omitted)})"
            settings |= {
                "values": list(range(0, len(lines), self._stride)),
                "labelExpr": f"{json.dumps(lines)}[datum.value]",
                "labelAngle": angle,
                "labelLimit": 0,
                "labelOverlap": False,
                "labelFlush": False,
            }
        else:
            settings["tickCount"] = max(3, self.length // 70)
            if self._type == "quantitative":
                settings |= {"format": number_format(self.positions), "labelExpr": PLAIN_ZERO}
                if np.array_equal(self.positions, np.rint(self.positions)):
                    settings["tickMinStep"] = 1
            if self.warp:
                settings |= guide(self.warp, self.length, room, self._unit[1])
        settings["title"] = lines_of(title, self.length // 5)
        return alt.Axis(**QUIET, **(settings | options))


def gap_label(width: int, height: int) -> Any:
    """The word under the marks that stand beside a panel for the effect of a gap."""
    mark = data(text=[MISSING]).mark_text(fontSize=10, baseline="top")
    return mark.encode(
        x=alt.value(width + GAP_OFFSET),
        y=alt.value(height + 7),
        color=alt.value(MUTED),
        text="text:N",
    )
