"""The ICE lines of the rows that a shared file does not hold, as a density."""

from collections.abc import Iterable
from typing import Literal, TypeAlias, TypedDict

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.data.table.weights import Sample, mean
from shandy.render.heights import Heights
from shandy.render.summaries import CELLS, FEWEST, cell_of, in_fives
from shandy.widgets.panels.axis import SharedAxis
from shandy.widgets.panels.ice.added import Added
from shandy.widgets.panels.ice.coloring import OTHER_SHADE
from shandy.widgets.panels.spacing import Warps, shares_along, warps_view
from shandy.widgets.runtime.wire import F32, F64, U8, U16, U32
from shandy.widgets.terms import Terms

BAND_LEVELS = (0.05, 0.25, 0.75, 0.95)
FEWEST_PLACES = 24
"""Between few grid points the density is also taken on the way, where lines may cross."""

Center: TypeAlias = int | Literal["mean"] | None
"""The grid point at which the lines are centred."""


class LineDensity(TypedDict):
    """For one centring: ``counts`` by group, by place and by height.

    The heights run from ``low`` to ``high``, evenly on the screen at the default spacing.
    """

    center: Center
    low: float
    high: float
    warps: Warps
    counts: U8 | U16 | U32
    bands: F32


class LineGroup(TypedDict):
    shade: int
    is_selected: bool
    mean: F64


class LineCrowd(TypedDict):
    """Rows that a shared file does not hold. A fractional place lies between two grid points."""

    count: int
    places: F64
    groups: list[LineGroup]
    densities: list[LineDensity]
    selected_counts: F64 | None


def line_crowd(
    terms: Terms,
    sample: Sample,
    added: Added,
    curves: Floats,
    shades: U8,
    axis: SharedAxis,
    centers: Iterable[Center],
    *,
    is_ratio: bool,
) -> LineCrowd:
    """The curves of the sample, which have ``shades``, come before the added ones."""
    n_points = len(axis)
    rows, weights = np.append(sample.rows, added.rows), added.weights
    sampled, is_summarised = curves[: len(shades)], ~terms.is_traced(rows)
    is_selected = np.isin(rows, terms.selection)
    parts = [(OTHER_SHADE, False, ~is_selected), (OTHER_SHADE, True, is_selected)]
    if not terms.selected_among(rows[is_summarised]).any():
        curves, weights, is_summarised = sampled, sample.weights, is_summarised[: len(sampled)]
        is_small = np.bincount(shades[is_summarised], minlength=OTHER_SHADE + 1) < FEWEST
        is_small[OTHER_SHADE] = True
        # A few lines that no group holds would show in the difference from the mean of all.
        if 0 < is_small[shades[is_summarised]].sum() < FEWEST:
            is_small[np.flatnonzero(~is_small)[-1:]] = True
        shades = np.where(is_small[shades], OTHER_SHADE, shades)
        parts = [(int(shade), False, shades == shade) for shade in np.unique(shades)]
    parts = [part for part in parts if (part[2] & is_summarised).sum() >= FEWEST]
    bundles = [curves[members & is_summarised] for *_, members in parts]
    strides = -(-FEWEST_PLACES // max(1, n_points - 1))
    at = np.arange((n_points - 1) * strides + 1) / strides
    at = np.append(at, [n_points] * (curves.shape[1] > n_points))
    return {
        "count": int(is_summarised.sum()),
        "places": at,
        "groups": [
            {
                "shade": shade,
                "is_selected": is_chosen,
                "mean": mean(curves[members], None if weights is None else weights[members]),
            }
            for shade, is_chosen, members in parts
        ],
        "densities": [
            _density(bundles, sample, sampled, at, center, axis, is_ratio) for center in centers
        ],
        "selected_counts": None,
    }


def _density(
    bundles: list[Floats],
    sample: Sample,
    sampled: Floats,
    at: Floats,
    center: Center,
    axis: SharedAxis,
    is_ratio: bool,
) -> LineDensity:
    """Lines are sorted anew at each place, so that none can be followed through the picture."""
    n_points = len(axis)

    def centered(curves: Floats) -> Floats:
        if center is None:
            return curves
        origin = curves[:, :n_points].mean(axis=1) if center == "mean" else curves[:, center]
        return np.asarray(curves - origin[:, None])

    weights = np.maximum(0, 1 - np.abs(at - np.arange(sampled.shape[1])[:, None]))
    fives = [in_fives(centered(curves) @ weights) for curves in bundles]
    heights = centered(sampled)[:, :n_points]
    overall, sizes = in_fives(heights)
    bands = np.quantile(overall, BAND_LEVELS, axis=0)
    if sample.weights is not None:  # each line weighs in at the mean of its five
        ranks = heights.argsort(axis=0).argsort(axis=0)
        bands = sample.quantile(np.take_along_axis(overall.repeat(sizes, 0), ranks, 0), BAND_LEVELS)
    drawn = np.concatenate([means.ravel() for means, _ in fives] or [overall.ravel()])
    low, high = float(drawn.min()), float(drawn.max())
    spaced = Heights.of(overall.clip(low, high), axis.points, axis.percentiles, [drawn])
    warps = {} if is_ratio else warps_view(spaced.warp)
    counts: Ints = np.zeros((len(fives), len(at), CELLS), np.intp)
    for layer, (means, sizes) in zip(counts, fives, strict=True):
        cells = cell_of(shares_along(warps, means, low, high), 0, 1)
        np.add.at(layer, (np.arange(len(at)), cells), sizes[:, None])
    return {
        "center": center,
        "low": low,
        "high": high,
        "warps": warps,
        "counts": counts.astype(np.min_scalar_type(counts.max(initial=0))),
        "bands": bands.astype(np.float32),
    }
