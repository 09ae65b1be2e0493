"""Words for the keys of ICE and ALE charts, which say what is left out of them."""

from dataclasses import replace

from shandy.core.errors import shorten
from shandy.data.labels import MISSING
from shandy.methods.effects import Axis
from shandy.render.captions import axis_notes
from shandy.render.warps import slices_of


def other_label(axis: Axis) -> str:
    """For the lines that get no colour by a feature."""
    hidden = axis.n_hidden_levels
    return f"other ({hidden:,} more)" if hidden else MISSING


def slice_notes(first: Axis, second: Axis) -> list[str]:
    """For a pair's effect as lines."""
    name, shown = shorten(second.title, 30), len(slices_of(second))
    total = len(second) + second.n_hidden_levels
    note = f"A line for each value of {name}."
    if shown < total and second.scale == "category":
        note = f"Lines for the {shown} commonest levels of {name}; {total - shown:,} are left out."
    elif shown < total:
        note = f"Lines for {shown} values of {name}, from low to high."
    return [note, *axis_notes([first, replace(second, n_hidden_levels=0)])]
