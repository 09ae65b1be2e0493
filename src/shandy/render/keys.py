"""What the keys of ICE and ALE charts list, and words for what they leave out."""

from dataclasses import replace

import numpy as np

from shandy.core.arrays import Ints
from shandy.data.labels import MISSING, whole_name
from shandy.data.table.grids import heaviest_first
from shandy.methods.effects import Axis
from shandy.render.captions import axis_notes

N_SLICES = 6


def other_label(axis: Axis) -> str:
    """For the lines that get no colour by a feature."""
    hidden = axis.n_hidden_levels
    return f"other ({hidden:,} more)" if hidden else MISSING


def slice_notes(first: Axis, second: Axis) -> list[str]:
    """For a pair's effect as lines."""
    name, shown = whole_name(second.title), len(slices_of(second))
    total = len(second) + second.n_hidden_levels
    note = f"A line for each value of {name}."
    if shown < total and second.scale == "category":
        note = f"Lines for the {shown} commonest levels of {name}; {total - shown:,} are left out."
    elif shown < total:
        note = f"Lines for {shown} values of {name}, from low to high."
    return [note, *axis_notes([first, replace(second, n_hidden_levels=0)])]


def slices_of(axis: Axis) -> Ints:
    """The points at which a pair's effect is drawn as lines: those where most rows are."""
    if len(axis) <= N_SLICES:
        return np.arange(len(axis))
    if axis.scale == "category":
        return heaviest_first(axis.counts)[:N_SLICES]
    wanted = axis.percentiles[np.linspace(0, len(axis.percentiles) - 1, N_SLICES).astype(np.intp)]
    found = np.unique(np.abs(axis.positions - wanted[:, None]).argmin(axis=1))
    is_enough = len(found) > N_SLICES // 2  # a user's grid may lie away from the rows
    return found if is_enough else np.linspace(0, len(axis) - 1, N_SLICES).astype(np.intp)
