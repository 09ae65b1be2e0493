"""Where a beeswarm puts each row's dot and how it colours it, in widgets and charts alike."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from shandy.core.arrays import Floats
from shandy.data.labels import feature_title
from shandy.methods.lime import LimeAllResult
from shandy.render.theme import EDGE, GROUPS, RAMP

HIGHEST_SHADE = 200
"""Shades up to this one lie along the ramp. The next few are the colours of groups."""
NO_SHADE = 255
BINS = 100
GOLDEN_RATIO = (5**0.5 - 1) / 2


def offsets(weights: Floats, span: float) -> Floats:
    """Each dot's distance from its line, from -1 to 1: the more have its weight, the wider.

    ``span`` is the length of the axis. A dot keeps its side when more are added after it.
    """
    bins = np.rint((weights - weights.min(initial=0)) / (span or 1) * BINS).astype(np.intp)
    neighbors = np.bincount(bins)[bins] - 1
    sides = np.arange(len(weights)) * GOLDEN_RATIO % 1 * 2 - 1
    return np.asarray(sides * np.sqrt(neighbors / neighbors.max(initial=8)))


def shades(values: Floats, *, are_levels: bool) -> NDArray[np.uint8]:
    """Numbers run along the ramp, and the commonest levels get a colour each.

    Levels are numbered from 0, and just two get the ramp's ends.
    NaN is a gap.
    """
    found, is_known = np.full(len(values), NO_SHADE, np.uint8), np.isfinite(values)
    known = values[is_known]
    if are_levels and known.max(initial=0) > 1:
        levels = known.astype(np.intp)
        ranks = np.argsort(np.argsort(-np.bincount(levels), kind="stable"))[levels]
        found[is_known] = np.where(ranks < len(GROUPS), HIGHEST_SHADE + 1 + ranks, NO_SHADE)
    elif len(known):
        low, high = np.percentile(known, [5, 95])  # or a few extremes would use up the ramp
        if low == high:
            low, high = known.min(), known.max()
        found[is_known] = np.rint(np.clip((known - low) / (high - low or 1), 0, 1) * HIGHEST_SHADE)
    return found


class Beeswarm(NamedTuple):
    """The arrays are features by rows."""

    names: list[str]
    weights: Floats
    offsets: Floats
    colors: list[list[str]]


def beeswarm(result: LimeAllResult, most_features: int, most_rows: int) -> Beeswarm:
    """The leading features in a sample of the rows. A group has its first member's colours."""
    names = result.importance.index[:most_features]
    rows = np.random.default_rng(0).permutation(len(result.rows))[:most_rows]
    bars = result.weights.columns.get_indexer(names)
    weights = result.weights.to_numpy()[np.ix_(rows, bars)].T
    span = float(np.ptp(np.append(weights, 0)))
    values = (result.values[result.groups.get(name, (name,))[0]].iloc[rows] for name in names)
    return Beeswarm(
        [feature_title(name) for name in names],
        weights,
        np.array([offsets(line, span) for line in weights]),
        [_colors(column) for column in values],
    )


def _colors(column: "pd.Series[Any]") -> list[str]:
    column = column.infer_objects()
    are_levels = column.dtype.kind not in "iufmM"
    named = column.astype(str) if column.dtype == object else column  # so that they can be sorted
    numbers = pd.factorize(named, sort=True)[0] if are_levels else pd.to_numeric(column)
    values = np.where(column.isna(), np.nan, pd.Series(numbers).to_numpy(float, na_value=np.nan))
    stops = np.array([list(bytes.fromhex(color[1:])) for color in RAMP])
    places = np.linspace(0, len(RAMP) - 1, HIGHEST_SHADE + 1)
    ramp = np.column_stack([np.interp(places, range(len(RAMP)), each) for each in stops.T])
    palette = [*(f"#{each.tobytes().hex()}" for each in ramp.round().astype(np.uint8)), *GROUPS]
    found = shades(values, are_levels=are_levels)
    return [EDGE if shade == NO_SHADE else palette[shade] for shade in found]
