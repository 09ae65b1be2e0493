"""What the widget and the figure both draw of LIME's samples over two features."""

import numpy as np

from shandy.core.arrays import Floats
from shandy.data.labels import in_sentence, number_text
from shandy.methods.lime.results import NeighborhoodView

PEN_UP = (np.nan, np.nan)


def color_stops(view: NeighborhoodView) -> list[float]:
    """The predictions that are blue, grey and orange: the lowest, the threshold and the highest."""
    low, high = float(view.predictions.min()), float(view.predictions.max())
    return [low, min(max(view.threshold, low), high), high]


def samples_note(view: NeighborhoodView, output_title: str) -> str:
    low, middle, high = color_stops(view)
    grey = f" (grey is {number_text(middle, 3)})" if low < middle < high else ""
    return (
        f"A dot is a sample, coloured by the {in_sentence(output_title)}{grey}. "
        "Larger dots count more in the fit."
    )


def boundary(view: NeighborhoodView) -> Floats:
    """Points by x and y of the lines where the surrogate crosses its level; NaN parts the lines.

    Nothing lies between two levels, so they have none. Nor has a number that is only kept or
    redrawn: there the surrogate tells the row's value from all others, and no more.
    """
    from skimage.measure import find_contours

    is_other = [axis.grid != axis.row for axis in (view.x, view.y)]
    xs, ys, heights = (
        view.x.grid[is_other[0]],
        view.y.grid[is_other[1]],
        view.surface[np.ix_(*is_other)],
    )
    points = [np.empty((0, 2))]
    if "category" not in (view.x.scale, view.y.scale) and min(heights.shape) > 1:
        for across, up in map(np.transpose, find_contours(heights, view.level)):
            line = np.interp(across, range(len(xs)), xs), np.interp(up, range(len(ys)), ys)
            points.append(np.vstack([np.column_stack(line), PEN_UP]))
    return np.vstack(points)
