"""The strip under a chart, which shows where the rows lie."""

from typing import Any

import altair as alt
import numpy as np

from shandy.core.arrays import Floats
from shandy.data.table.spread import lattice_step
from shandy.render.altair.features import Ruler
from shandy.render.altair.style import STRIP_HEIGHT, data, number_axis, panel
from shandy.render.strips import BARS, bar_edges
from shandy.render.theme import EDGE, LINE, MUTED

NARROWEST_BAR = 2.5
HEAP = 4
"""A bar that is this many times as high as the next is cut short, and labelled."""
LOWEST = 0.06
"""Of the strip's height. Any rows at all must show above the axis's line."""


def histogram_panel(ruler: Ruler) -> Any:
    """The whole column on a continuous axis. One with few values has a bar for each."""
    low, high = ruler.axis.positions[[0, -1]]
    starts, ends, weights = ruler.axis.runs
    total, is_plotted = weights.sum(), (ends >= low) & (starts <= high)
    if (starts == ends).all() and is_plotted.sum() <= BARS:
        positions, weights = starts[is_plotted], weights[is_plotted]
        middles = ruler.shares(ruler.convert(positions))
        reach = np.clip(0.4 * np.diff(middles).min(initial=0.1), 1.5 / ruler.length, None)
        left, right = ruler.at(middles - reach), ruler.at(middles + reach)
        return _density_panel(ruler, left, right, weights, weights / total)
    edges = bar_edges(low, high, ruler.warp, lattice_step(np.union1d(starts, ends)))
    # Each run's rows are spread evenly over it. The first bar is closed on the left.
    totals = np.cumsum(weights)
    places, passed = np.ravel([starts, ends], "F"), np.ravel([totals - weights, totals], "F")
    cuts = np.append(np.nextafter(edges[0], -np.inf), edges[1:])
    counts = np.diff(np.interp(cuts, places, passed))
    inside = edges.clip(low, high)
    kept = np.flatnonzero(np.diff(inside) > 0)
    left, right = ruler.convert(inside[kept]), ruler.convert(inside[kept + 1])
    # An outer bar that the axis cuts off is as high as if it were whole.
    wholes = np.diff(edges)[kept] / np.diff(inside)[kept]
    widths = (ruler.shares(right) - ruler.shares(left)) * wholes
    return _density_panel(ruler, left, right, counts[kept] / widths, counts[kept] / total)


def rows_panel(ruler: Ruler, counts: Any, inset: float, title: str) -> Any:
    """A bar for each level or bin of the axis. For bins, their areas count the rows."""
    edges = ruler.cell_edges(len(counts))
    left, right = edges[:-1] + inset, edges[1:] - inset
    if not ruler.has_slots:
        widths = np.maximum(NARROWEST_BAR, np.diff(ruler.shares(edges)) * ruler.length)
        return _density_panel(ruler, left, right, counts / widths, counts / counts.sum())
    axis = number_axis(title, counts, tickCount=2, grid=False)
    bars = _bars(ruler, axis, x=left, x2=right, y=counts)
    return panel([bars], ruler.length, STRIP_HEIGHT)


def _density_panel(
    ruler: Ruler, left: Floats, right: Floats, heights: Floats, shares: Floats
) -> Any:
    labels = []
    first, second, third = np.sort(np.append(heights, [0, 0, 0]))[:-4:-1]
    if third and first > HEAP * second:
        heap, heights = heights.argmax(), np.minimum(heights, 1.5 * second)
        side = 1 if ruler.shares(left)[heap] < 0.8 else -1
        share = data(
            x=[(right if side > 0 else left)[heap]], text=[f"{shares[heap]:.0%}, cut short"]
        )
        text = share.mark_text(
            align="left" if side > 0 else "right",
            baseline="top",
            dx=3 * side,
            color=MUTED,
            fontSize=10,
        )
        labels = [text.encode(ruler.x(), y=alt.value(0), text="text:N")]
    is_held = heights > 0
    heights = np.maximum(heights[is_held], LOWEST * heights.max(initial=0))
    axis = number_axis("Density", heights, grid=False, labels=False, ticks=False)
    bars = _bars(ruler, axis, x=left[is_held], x2=right[is_held], y=heights)
    return panel([*ruler.tails(ruler.x()), bars, *labels], ruler.length, STRIP_HEIGHT)


def _bars(ruler: Ruler, axis: alt.Axis, **columns: Any) -> Any:
    y = alt.Y("y:Q", axis=axis, scale=alt.Scale(nice=ruler.has_slots))
    bars = data(**columns).mark_rect(fill=EDGE, stroke=LINE, strokeWidth=0.4)
    return bars.encode(ruler.x(), y, x2="x2:Q", y2=alt.datum(0))
