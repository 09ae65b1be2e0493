"""What the ICE and ALE views share."""

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.errors import shorten
from shandy.methods.effects import Axis
from shandy.widgets import wire
from shandy.widgets.payloads.axes import axis_view


def axis_notes(axes: tuple[Axis, ...]) -> list[str]:
    notes = []
    for axis in axes:
        name = shorten(axis.title, 30)
        if axis.is_constant:
            notes.append(f"The column {name} is constant, so its effect is exactly 0.")
        if axis.n_hidden_levels:
            notes.append(f"{axis.n_hidden_levels:,} more levels of {name} are left out.")
    return notes


def surface_view(
    axes: tuple[Axis, ...], title: str, values: Floats, empty: np.ndarray | None, *, is_signed: bool
) -> wire.Surface:
    return {
        "axes": [axis_view(axis) for axis in axes],
        "title": title,
        "values": values,
        "empty": None if empty is None else empty.astype(np.uint8),
        "is_signed": is_signed,
    }
