"""A feature's axis as the browser draws it."""

import numpy as np

from shandy.core.arrays import Floats
from shandy.data.labels import MISSING
from shandy.data.table.feature import Feature
from shandy.methods.effects import Axis
from shandy.widgets import wire


def _is_offset(axis: Axis) -> bool:
    """Whether the values are so close for their size that only their differences can be drawn."""
    if axis.scale != "number" or len(axis) < 2:
        return False
    return bool(np.ptp(axis.positions) < 1e-11 * np.abs(axis.positions).max())


def places(feature: Feature, axis: Axis, coordinates: Floats) -> Floats:
    """Where values of a feature that is not categorical lie on its axis."""
    return coordinates - axis.coordinates[0] if _is_offset(axis) else feature.axis(coordinates)


def axis_view(axis: Axis) -> wire.Axis:
    view: wire.Axis = {
        "title": axis.title,
        "scale": axis.scale,
        "positions": axis.positions,
        "labels": list(axis.labels),
    }
    if not len(axis):  # nothing but gaps
        view |= {"scale": "category", "positions": np.zeros(1), "labels": [MISSING]}
    if _is_offset(axis):
        view |= {
            "title": f"{axis.title} − {axis.labels[0]}",
            "positions": axis.coordinates - axis.coordinates[0],
        }
    return view
