"""A LIME result as it travels, for a row, an image or a text."""

from collections.abc import Callable, Hashable
from typing import Any, TypedDict

import numpy as np

from shandy.data.table.spread import percentiles_of
from shandy.methods.lime.results import LimeResult, NeighborhoodView, ViewAxis
from shandy.render.samples import boundary, color_stops, samples_note
from shandy.widgets.panels.axis import Axis
from shandy.widgets.panels.lime.series import Series, series_view
from shandy.widgets.panels.lime.words import RowText
from shandy.widgets.panels.spacing import warps_of
from shandy.widgets.runtime.wire import F32, F64

MOST_BARS = 200


class Bar(TypedDict):
    feature: int
    prefix: str
    name: str
    value: str
    weight: float
    margin: float
    is_unsure: bool
    is_constant: bool
    is_slope: bool


class Rule(TypedDict):
    text: str
    mean: float
    share: float


class WidthPath(TypedDict):
    widths: F64
    weights: F64
    labels: list[str]


class Neighborhood(TypedDict):
    """See `shandy.render.samples` for the last three."""

    axes: list[Axis]
    x: F64
    y: F64
    weights: F32
    predictions: F64
    row: F64
    boundary: F64
    stops: list[float]
    note: str


class Outcome(TypedDict):
    """``predicted`` is a class, or an amount if the bars are on another scale than y.

    Among more than two classes, ``leader`` is the predicted one's position.
    """

    leader: int | None
    predicted: str | None
    actual: str | None
    is_wrong: bool


class LimeView(TypedDict):
    """Only Shapley values have background rows."""

    title: str
    output: int
    instance: str
    bars: list[Bar]
    others: float
    n_others: int
    prediction: float
    local_prediction: float
    intercept: float
    r2: float
    n_samples: int
    is_exact: bool
    n_background: int
    kernel_width: float
    outcome: Outcome | None
    is_edited: bool
    notes: list[str]
    rules: list[Rule] | None
    path: WidthPath | None
    neighborhood: Neighborhood | None
    series: Series | None
    texts: list[RowText]
    offered_texts: list[int]


def lime_view(
    result: LimeResult,
    position: Callable[[Hashable], int],
    *,
    output: int,
    instance: str,
    is_tree: bool,
    is_edited: bool = False,
    outcome: Outcome | None = None,
) -> LimeView:
    """``position`` gives the number by which the browser knows a feature."""
    columns = (
        result.weights.index,
        result.label_prefixes,
        result.label_names,
        result.label_values,
        result.weights,
        result.half_widths,
        result.is_unclear,
        result.is_constant,
        result.is_slope,
    )
    bars: list[Bar] = [
        {
            "feature": position(feature),
            "prefix": prefix,
            "name": name,
            "value": value,
            "weight": weight,
            "margin": margin,
            "is_unsure": is_unclear,
            "is_constant": is_constant,
            "is_slope": is_slope,
        }
        for feature, prefix, name, value, weight, margin, is_unclear, is_constant, is_slope in zip(
            *(column.to_numpy()[:MOST_BARS] for column in columns), strict=True
        )
    ]
    beyond = np.where(result.is_slope, 0, result.weights)[MOST_BARS:]
    path = result.width_path
    rules: list[Rule] = [
        {"text": rule.text, "mean": rule.mean, "share": rule.share} for rule in result.rules
    ]
    return {
        "title": result.output_title,
        "output": output,
        "instance": instance,
        "bars": bars,
        "others": result.others + beyond.sum(),
        "n_others": result.n_others + len(beyond),
        "prediction": result.prediction,
        "local_prediction": result.local_prediction,
        "intercept": result.intercept,
        "r2": result.r2,
        "n_samples": result.n_samples,
        "is_exact": result.is_exact,
        "n_background": 0 if result.background is None else len(result.background),
        "kernel_width": result.kernel_width,
        "outcome": outcome,
        "is_edited": is_edited,
        "notes": list(result.notes),
        "rules": rules if is_tree else None,
        "path": None
        if path is None
        else {
            "widths": path.index.to_numpy(dtype=np.float64),
            "weights": path.to_numpy(dtype=np.float64)[:, :MOST_BARS],
            "labels": list(result.label_names)[:MOST_BARS],
        },
        "neighborhood": _neighborhood(result.view, result.output_title) if result.view else None,
        "series": series_view(result.sequence, position) if result.sequence else None,
        "texts": [],
        "offered_texts": [],
    }


def _neighborhood(view: NeighborhoodView, output_title: str) -> Neighborhood:
    def axis(each: ViewAxis) -> Axis:
        scale: Any = each.scale
        return {
            "title": each.title,
            "scale": scale,
            "positions": each.grid,
            "labels": list(each.levels),
            # Most samples keep the row's value, which must not decide the spacing.
            "warps": warps_of(percentiles_of(np.unique(each.samples)), scale),
        }

    return {
        "axes": [axis(view.x), axis(view.y)],
        "x": view.x.samples,
        "y": view.y.samples,
        "weights": view.weights.astype(np.float32),
        "predictions": view.predictions,
        "row": np.array([view.x.row, view.y.row]),
        "boundary": boundary(view),
        "stops": color_stops(view),
        "note": samples_note(view, output_title),
    }
