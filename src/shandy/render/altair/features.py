"""A plotted feature as an axis of a chart."""

import math
from dataclasses import dataclass
from typing import Any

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
    lookup,
    number_format,
)
from shandy.render.theme import MUTED, RAMP

DURATION_UNITS = {"days": 86_400_000, "hours": 3_600_000, "minutes": 60_000, "seconds": 1000}
LABEL_PIXELS = 12
CHARACTER_PIXELS = 6
GAP_OFFSET = 36
"""How far to the right of a panel the mark for "missing" stands."""


@dataclass(frozen=True)
class Ruler:
    """Places an `Axis` along ``length`` pixels. Levels, and a lone value, get a slot each."""

    axis: Axis
    length: int

    @classmethod
    def wide(cls, axis: Axis) -> "Ruler":
        """The width of a whole chart, or more, so that up to 100 levels all have a label."""
        n_levels = min(len(axis), 100) if axis.scale == "category" else 0
        return cls(axis, max(WIDTH, LABEL_PIXELS * n_levels))

    @property
    def has_slots(self) -> bool:
        return self.axis.scale == "category" or len(self.axis) < 2

    @property
    def positions(self) -> Floats:
        if self.has_slots:
            return np.arange(len(self.axis), dtype=np.float64)
        return self.convert(self.axis.positions)

    @property
    def title(self) -> str:
        unit = self._unit[0]
        return brief(self.axis.title, self.length // 8) + (f" ({unit})" if unit else "")

    @property
    def points(self) -> Any:
        """For `along`. Levels go by name, so layers agree even if they order them differently."""
        if not self.has_slots:
            return self.positions
        names: dict[str, None] = {}
        for name in (brief(label, 200) for label in self.axis.labels):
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
        options |= {"values": some, "labelExpr": "datum.label"}
        return alt.X("x:N", scale=scale, axis=self._guide(**options) if labelled else None)

    def x(self, *, labelled: bool = True, **options: Any) -> alt.X:
        """Places the field "x", which holds `positions` or anything between them."""
        axis = self._guide(**options) if labelled else None
        return alt.X(field="x", type=self._type, scale=self._scale, axis=axis)

    def y(self) -> alt.Y:
        return alt.Y(field="y", type=self._type, scale=self._scale, axis=self._guide(labelAngle=0))

    def color(self, **options: Any) -> alt.Color:
        """Colours by the field "shade", which holds positions on a continuous axis."""
        is_date = self._type == "temporal"
        form = "%Y-%m-%d" if is_date else number_format(self.positions, 4)
        stops = np.linspace(self.positions[0], self.positions[-1], len(RAMP)).tolist()
        scale = alt.Scale(type="utc" if is_date else "linear", domain=stops, range=list(RAMP))
        key = legend(self.title, format=form, gradientLength=140, gradientOpacity=1, **options)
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
    def _scale(self) -> alt.Scale:
        ends = self.cell_edges(max(1, len(self.axis)))[[0, -1]].tolist()
        if self._type == "temporal":  # positions are already on the column's own clock
            return alt.Scale(type="utc", domain=ends)
        return alt.Scale(domain=ends, nice=False, zero=False)

    def _guide(self, **options: Any) -> alt.Axis:
        settings: dict[str, Any] = {"title": self.title, "grid": False}
        if self.has_slots:
            labels = [brief(label, 20) for label in self.axis.labels]
            needed = CHARACTER_PIXELS * (1 + max(map(len, labels), default=0)) * len(labels)
            settings |= {
                "values": list(range(0, len(labels), self._stride)),
                "labelExpr": lookup(labels),
                "labelAngle": -50 if needed > self.length else 0,
                "labelLimit": 120,
                "labelOverlap": False,
                "labelFlush": False,
            }
        else:
            settings["tickCount"] = max(3, self.length // 70)
            if self._type == "quantitative":
                settings |= {"format": number_format(self.positions), "labelExpr": PLAIN_ZERO}
                if np.array_equal(self.positions, np.rint(self.positions)):
                    settings["tickMinStep"] = 1
        return alt.Axis(**QUIET, **(settings | options))


def gap_label(width: int, height: int) -> Any:
    """The word under the marks that stand beside a panel for the effect of a gap."""
    mark = data(text=[MISSING]).mark_text(color=MUTED, fontSize=10, baseline="top")
    return mark.encode(x=alt.value(width + GAP_OFFSET), y=alt.value(height + 7), text="text:N")
