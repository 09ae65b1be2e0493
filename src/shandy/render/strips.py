"""The bars of the strip under a chart, which shows where the rows lie."""

import numpy as np

from shandy.core.arrays import Floats
from shandy.render.warps import Warp

BARS = 60


def bar_edges(low: float, high: float, warp: Warp | None, *, is_whole: bool) -> Floats:
    """Of bars that are about equally wide on the screen. Whole numbers lie between edges."""
    if warp:
        edges = warp.over(low, high).value(np.linspace(0, 1, BARS + 1))
        return between_whole(edges) if is_whole else edges
    if is_whole:  # whole widths, or some bars would hold one value more
        width = np.ceil((high - low + 1) / BARS)
        return np.asarray(low - 0.5 + width * np.arange((high - low) // width + 2))
    return np.linspace(low, high, BARS + 1)


def between_whole(edges: Floats) -> Floats:
    return np.unique(np.append(edges[0] - 0.5, np.floor(edges[1:]) + 0.5))
