"""An ICE result as a view."""

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.data.labels import in_sentence
from shandy.data.table.table import Table
from shandy.methods.ice import Coloring, IceResult, Split
from shandy.widgets import wire
from shandy.widgets.payloads.axes import axis_view
from shandy.widgets.payloads.distribution import bar_limits, bar_of, histogram_view
from shandy.widgets.payloads.effects import axis_notes, surface_view

N_COLORS = 6
OTHER_SHADE = 255


def rows_view(table: Table, rows: Ints) -> wire.Rows:
    """An index that could identify someone stays in Python until a label is asked for."""
    index, numbers = table.source.index, None
    if isinstance(index.dtype, np.dtype) and index.dtype.kind in "iu":
        labels = index.take(rows).to_numpy()
        if labels.min(initial=0) >= 0 and int(labels.max(initial=0)) < min(
            10 * table.n_rows, 2**32
        ):
            numbers = labels.astype(np.uint32)
    return {"positions": rows.astype(np.uint32), "numbers": numbers}


def plotted_curves(result: IceResult, raw: Floats, raw_missing: Floats | None) -> Floats:
    """Curves as they travel: not centred, since the browser does that, and with the gap last."""
    if result.kind == "derivative" and raw.shape[-1]:
        return result.shape.curves(raw)
    return raw if raw_missing is None else np.column_stack([raw, raw_missing])


def packed_curves(curves: Floats) -> tuple[Floats, wire.I16, float]:
    """Each curve's mean, its shape in 16-bit steps around that, and the step."""
    offsets = curves.mean(axis=1)
    shapes = curves - offsets[:, None]
    step = float(np.abs(shapes).max(initial=0)) / (2**15 - 1) or 1.0
    return offsets, np.rint(shapes / step).astype(np.int16), step


def ice_view(result: IceResult, table: Table) -> wire.IceView:
    notes = axis_notes(result.axes)
    if len(result.rows) < table.n_rows:
        notes.append(f"A sample of {len(result.rows):,} of the {table.n_rows:,} rows.")
    if result.is_pair:
        surface = surface_view(
            result.axes, result.output_title, result.values, None, is_signed=False
        )
        return {
            "lines": None,
            "surface": surface,
            "notes": [f"Colour: mean {in_sentence(result.output_title)}.", *notes],
        }
    if result.split:
        notes.insert(0, split_note(result.split))
    (axis,) = result.axes
    feature = table.feature(axis.name)
    curves = plotted_curves(result, result.raw_curves, result.raw_missing)
    offsets, shapes, step = packed_curves(curves)
    has_missing = curves.shape[1] > len(axis) > 0
    is_derivative = result.kind == "derivative"
    lines: wire.Lines = {
        "feature": feature.position,
        "axis": axis_view(axis),
        "coordinates": axis.coordinates,
        "title": result.value_title if is_derivative else result.output_title,
        "rows": rows_view(table, result.rows),
        "offsets": offsets,
        "shapes": shapes,
        "step": step,
        "average": curves.mean(axis=0),
        "has_missing": has_missing,
        "is_derivative": is_derivative,
        "histogram": histogram_view(feature, axis, with_missing=has_missing),
        "bars": bar_of(feature, axis, feature.coordinates(result.rows)).astype(np.uint16),
        "limits": bar_limits(feature, axis),
        "coloring": _coloring(result.colors) if result.colors else None,
        "split": _split(result.split, len(result.rows)) if result.split else None,
        "crowd": None,
    }
    return {"lines": lines, "surface": None, "notes": notes}


def split_note(split: Split) -> str:
    if not split.groups:
        return "No split: no other feature separates the lines’ shapes."
    return f"The groups explain {split.explained:.0%} of the spread in the lines’ shapes."


def _split(split: Split, n_lines: int) -> wire.Split:
    membership = np.full(n_lines, OTHER_SHADE, dtype=np.uint8)
    for place, group in enumerate(split.groups):
        membership[group.members] = place
    groups: list[wire.Group] = [{"rule": each.rule, "size": each.size} for each in split.groups]
    return {"groups": groups, "membership": membership}


def _coloring(colors: Coloring) -> wire.Coloring:
    axis, places = colors.axis, colors.positions
    labels = list(axis.labels)
    is_categorical = axis.scale == "category" or len(axis) < 2
    if axis.scale != "category" and len(axis):
        low, high = axis.positions[[0, -1]]
        places = 254 * (places - low) / (high - low or 1)
    elif len(axis) > N_COLORS:
        labels, places = labels[:N_COLORS], np.where(places < N_COLORS, places, np.nan)
    return {
        "title": axis.title,
        "is_categorical": is_categorical,
        "labels": labels,
        "shades": np.nan_to_num(np.rint(places), nan=OTHER_SHADE).astype(np.uint8),
    }
