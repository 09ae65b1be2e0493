"""An ALE result as a view."""

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.errors import shorten
from shandy.data.labels import in_sentence
from shandy.data.table.table import Table
from shandy.methods.ale import AleResult
from shandy.widgets import wire
from shandy.widgets.payloads.axes import axis_view
from shandy.widgets.payloads.effects import axis_notes, surface_view


def ale_view(result: AleResult, table: Table) -> wire.AleView:
    notes = axis_notes(result.axes)
    if result.is_pair:
        what = "their whole effect" if result.has_main_effects else "their interaction alone"
        notes.insert(0, f"Colour: {what}, on {in_sentence(result.output_title)}.")
        if np.ptp(result.values) == 0:
            notes[0] = "These two features do not interact: the effect is 0 everywhere."
        notes += ["Hatched cells have no rows."] * bool(result.empty.any())
        title = f"Effect on {in_sentence(result.output_title)}"
        surface = surface_view(result.axes, title, result.values, result.tiles()[1], is_signed=True)
        return {"curve": None, "surface": surface, "bins": result.bins, "notes": notes}
    if result.related is not None and len(result.related):
        leaders = result.related.head(2).items()
        names = ", ".join(
            f"{shorten(table.feature(name).title, 24)} ({size:.2f})" for name, size in leaders
        )
        notes.append(f"Related to {names}, so ICE and PDP may mislead.")
    (axis,) = result.axes
    n_used = int(result.counts.sum()) + result.n_missing
    if 0 < n_used < table.n_rows and not axis.is_constant:
        notes.append(f"From {n_used:,} of the {table.n_rows:,} rows.")

    def per_point(values: Floats | None) -> Floats:
        return values if values is not None and len(values) else np.zeros(1)

    curve: wire.Curve = {
        "feature": table.feature(axis.name).position,
        "axis": axis_view(axis),
        "edges": result.edge_places[0].tolist() or [0],
        "title": f"Effect on {in_sentence(result.output_title)}",
        "values": per_point(result.values),
        "lower": per_point(result.lower),
        "upper": per_point(result.upper),
        "counts": result.counts.astype(np.float64)
        if len(axis)
        else np.array([float(table.n_rows)]),
        "spread": np.zeros(0) if result.spread is None else result.spread,
        "sparse": result.sparse.astype(np.uint8),
        "pdp": result.pdp if len(axis) else None,
        "missing": result.missing if len(axis) else None,
        "n_missing": result.n_missing,
    }
    return {"curve": curve, "surface": None, "bins": result.bins, "notes": notes}
