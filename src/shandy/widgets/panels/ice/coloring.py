"""The ICE lines' colours: by another feature, or by a split into groups."""

from typing import TypedDict

import numpy as np

from shandy.core.arrays import Floats
from shandy.data.table.grids import tally
from shandy.methods import ice
from shandy.methods.ice import IceResult
from shandy.render.keys import other_label
from shandy.render.summaries import FEWEST
from shandy.render.warps import choose_warp
from shandy.widgets.panels.axis import SharedAxis, places
from shandy.widgets.runtime.wire import U8
from shandy.widgets.terms import Terms

OTHER_SHADE = 255
RAMP_STEP = 254 / 5


class Coloring(TypedDict):
    """``shades`` are places in ``labels`` for levels, else 0 to 254; 255 is any other value.

    ``other`` says what those others are, and ``note`` how the ramp is spaced.
    """

    title: str
    is_categorical: bool
    labels: list[str]
    shades: U8
    other: str
    note: str


class Group(TypedDict):
    rule: str
    size: int


class Split(TypedDict):
    groups: list[Group]
    membership: U8


def split_view(split: ice.Split, n_lines: int) -> Split:
    membership = np.full(n_lines, OTHER_SHADE, dtype=np.uint8)
    for place, group in enumerate(split.groups):
        membership[group.members] = place
    groups: list[Group] = [{"rule": each.rule, "size": each.size} for each in split.groups]
    return {"groups": groups, "membership": membership}


def coloring_view(colors: ice.Coloring) -> Coloring:
    axis, places, note = colors.axis, colors.positions, ""
    if axis.scale != "category" and len(axis):
        places, note = _on_ramp(places, axis.positions, axis.percentiles, axis.scale)
    return {
        "title": axis.title,
        "is_categorical": axis.scale == "category" or len(axis) < 2,
        "labels": list(axis.labels),
        "shades": np.nan_to_num(np.rint(places), nan=OTHER_SHADE).astype(np.uint8),
        "other": other_label(axis),
        "note": note,
    }


def _on_ramp(values: Floats, points: Floats, percentiles: Floats, scale: str) -> tuple[Floats, str]:
    """From 0 to 254, spaced as an axis would be; and a note that says how."""
    low, high = points[[0, -1]]
    if high > low and (warp := choose_warp(percentiles, scale)):
        return 254 * warp.over(low, high).share(values), warp.note
    return 254 * np.clip((values - low) / (high - low or 1), 0, 1), ""


def shared_split(live: Split | None, result: IceResult, terms: Terms) -> Split | None:
    """None if a group is small, or if its rule names a rare level or a hidden column."""
    split, is_summarised = result.split, ~terms.is_traced(result.rows)
    if not (live and split and split.groups):
        return None
    for group in split.groups:
        is_small = is_summarised[group.members].sum() < FEWEST
        if is_small or not terms.allows_rule(group.rule, group.features):
            return None
    groups: list[Group] = [
        {"rule": terms.rounded_rule(each.rule, each.features), "size": each.size}
        for each in split.groups
    ]
    return {**live, "groups": groups}


def shared_coloring(live: Coloring | None, result: IceResult, terms: Terms) -> Coloring | None:
    colors = result.colors
    if not (live and colors):
        return None
    feature = terms.table.column(colors.axis.name)
    if feature.position not in terms.columns:
        return None
    if live["is_categorical"]:
        is_common = tally(live["shades"].astype(np.intp), len(live["labels"])) >= FEWEST
        shades = np.full(OTHER_SHADE + 1, OTHER_SHADE, np.uint8)
        shades[np.flatnonzero(is_common)] = np.arange(is_common.sum())
        labels = [live["labels"][at] for at in np.flatnonzero(is_common)]
        return {**live, "labels": labels, "shades": shades[live["shades"]], "other": "other"}
    ramp = SharedAxis.of(feature, colors.axis)
    if len(ramp) < 2:
        return None
    values = places(feature, colors.axis, feature.coordinates(result.rows))
    along, note = _on_ramp(values, ramp.points, ramp.percentiles, colors.axis.scale)
    steps = np.rint(along / RAMP_STEP)
    shades = np.nan_to_num(np.rint(steps * RAMP_STEP), nan=OTHER_SHADE).astype(np.uint8)
    return {
        **live,
        "labels": ramp.view["labels"][:: len(ramp) - 1],
        "shades": shades,
        "note": note,
        "other": "other",
    }
