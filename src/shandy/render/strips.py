"""The bars of the strip under a chart, which shows where the rows lie."""

import numpy as np

from shandy.core.arrays import Floats
from shandy.data.table.spread import even_edges
from shandy.render.warps import Warp

BARS = 60


def bar_edges(low: float, high: float, warp: Warp | None, step: float = 0) -> Floats:
    """Of bars that are about equally wide on the screen. See `lattice_step` for ``step``."""
    if not warp:
        return even_edges(low, high, BARS, step)
    return between_steps(warp.over(low, high).value(np.linspace(0, 1, BARS + 1)), step)


def between_steps(edges: Floats, step: float) -> Floats:
    if not step:
        return edges
    steps = np.floor(edges / step + 1e-3)
    return np.asarray(np.unique(np.append(steps[0] - 0.5, steps[1:] + 0.5)) * step)
