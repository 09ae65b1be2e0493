"""The ICE lines' colours: by another feature, or by a split into groups."""

from typing import TypedDict

import numpy as np

from shandy.core.errors import shorten
from shandy.data.table.grids import tally
from shandy.methods import ice
from shandy.methods.ice import IceResult
from shandy.render.summaries import FEWEST
from shandy.widgets.panels.axis import SharedAxis, places
from shandy.widgets.runtime.wire import U8
from shandy.widgets.terms import Terms

OTHER_SHADE = 255
RAMP_STEP = 254 / 5


class Coloring(TypedDict):
    """``shades`` are places in ``labels`` for levels, else 0 to 254; 255 is any other value."""

    title: str
    is_categorical: bool
    labels: list[str]
    shades: U8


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
    axis, places = colors.axis, colors.positions
    labels = list(axis.labels)
    is_categorical = axis.scale == "category" or len(axis) < 2
    if axis.scale != "category" and len(axis):
        low, high = axis.positions[[0, -1]]
        places = 254 * (places - low) / (high - low or 1)
    return {
        "title": axis.title,
        "is_categorical": is_categorical,
        "labels": labels,
        "shades": np.nan_to_num(np.rint(places), nan=OTHER_SHADE).astype(np.uint8),
    }


def shared_split(live: Split | None, result: IceResult, terms: Terms) -> Split | None:
    """None if a group is small, or if its rule names a rare level or a hidden column."""
    split, is_summarised = result.split, ~terms.is_traced(result.rows)
    if not (live and split and split.groups):
        return None
    for group in split.groups:
        if is_summarised[group.members].sum() < FEWEST:
            return None
        for feature in map(terms.table.feature, group.features):
            levels, counts = feature.distinct()
            rare = feature.labels(levels[counts < FEWEST]) if feature.is_categorical else []
            is_hidden = feature.position not in terms.columns
            if is_hidden or any(shorten(label, 30) in group.rule for label in rare):
                return None
    return live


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
        return {**live, "labels": labels, "shades": shades[live["shades"]]}
    ramp = SharedAxis.of(feature, colors.axis)
    if len(ramp) < 2:
        return None
    values = places(feature, colors.axis, feature.coordinates(result.rows))
    steps = np.rint(np.interp(values, ramp.points[[0, -1]], [0, 254]) / RAMP_STEP)
    shades = np.nan_to_num(np.rint(steps * RAMP_STEP), nan=OTHER_SHADE).astype(np.uint8)
    return {**live, "labels": ramp.view["labels"][:: len(ramp) - 1], "shades": shades}
