"""One feature's dots in the beeswarm, and as groups of rows where a file does not hold them."""

from dataclasses import replace
from typing import TypedDict

import numpy as np

from shandy.core.arrays import Floats
from shandy.data.table.spread import percentiles_of
from shandy.render.summaries import CELLS, FEWEST, in_fives
from shandy.render.swarm import offsets, shades
from shandy.widgets.panels.axis import Axis
from shandy.widgets.panels.rows.points import Points, shared_points
from shandy.widgets.panels.spacing import warps_of
from shandy.widgets.runtime.wire import U8, U16
from shandy.widgets.terms import Terms

SPACED_BY = 2000


class Swarm(TypedDict):
    """``values`` and ``weights`` travel as a `Scatter`'s do, on ``axes``; the second has the name.

    ``size`` is the mean absolute weight. Only a file's crowd has ``means``, those of the selected
    rows and of the rest, and ``n_selected`` dots at its end that are selected.
    """

    feature: int
    axes: list[Axis]
    values: U16
    weights: U16
    offsets: U8
    shades: U8
    size: float
    means: list[float] | None
    n_selected: int


def swarm(points: Points, span: float, size: float) -> Swarm:
    """``span`` is the length of the axis that all features' weights share."""
    points, (values, weights) = points.spanning(points.places), points.places.T
    across, up = points.units(points.places).T
    # The values travel on a linear scale, and a few of them tell how to space their axis.
    (axis, heights), some = points.axes, values[:: 1 + len(values) // SPACED_BY]
    return {
        "feature": points.keys[0],
        "axes": [{**axis, "warps": warps_of(percentiles_of(some), axis["scale"])}, heights],
        "values": across,
        "weights": up,
        "offsets": np.rint(127 * (1 + offsets(weights, span))).astype(np.uint8),
        "shades": shades(values, are_levels=points.axes[0]["scale"] == "category"),
        "size": float(size),
        "means": None,
        "n_selected": 0,
    }


def shared_swarm(
    crowd: Points, own: Floats, span: float, size: float, terms: Terms, amounts: Floats | None
) -> Swarm:
    """The counted rows' ``own`` places, and then each other row at the centre of its group."""
    shared, own, groups = shared_points(crowd, own, terms)
    low, high = np.array(
        [axis["positions"][[0, -1]] if len(groups) else [0, 0] for axis in shared.axes]
    ).T
    values, weights = crowd.places.T
    dots, n_selected = [own], 0
    if np.isnan(values).sum() >= FEWEST:
        means = np.repeat(*in_fives(weights[np.isnan(values)]))
        dots.append(np.column_stack([np.full(len(means), np.nan), means]))
    for group in groups:  # the selected come last
        shares = np.column_stack([group["x"], group["y"]]) / (CELLS - 1)
        centers = low + shares * (high - low)
        if shared.axes[0]["scale"] == "category":
            centers[:, 0] = np.rint(centers[:, 0])
        dots.append(np.repeat(centers, group["counts"], axis=0))
        n_selected = len(dots[-1]) * group["is_selected"]
    found = swarm(replace(shared, places=np.vstack(dots)), span, size)
    if (is_selected := terms.selected_among(crowd.rows)).any() and not is_selected.all():
        counts = np.ones(len(weights)) if amounts is None else amounts
        sides = (is_selected, ~is_selected)
        found["means"] = [np.average(weights, weights=counts * side) for side in sides]
    return {**found, "n_selected": n_selected}
