"""Colours, data and axes that all the charts share.

Users' text is only ever data, a title or a quoted string: never a field name. Marks set
``aria=False``, because Vega-Lite pastes titles into their descriptions without full quoting.
"""

import json
import math
from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.errors import shorten

RAISES = "#d95f02"
LOWERS = "#2b7bba"
LINE = "#64748b"
INK = "#1f2937"
SELECTED = "#7c3aed"
PALE = "#cbd5e1"
FAINT = "#eef1f5"
GROUPS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442")

PLAIN_ZERO = "datum.value ? datum.label : '0'"
WIDTH, HEIGHT = 480, 260
QUIET: dict[str, Any] = {
    "domainColor": PALE,
    "tickColor": PALE,
    "gridColor": FAINT,
    "labelColor": LINE,
    "titleColor": INK,
    "titleFontWeight": "normal",
}
OWN_COLORS = alt.Resolve(scale={"color": "independent", "fill": "independent"})
UNFRAMED = alt.ViewBackground(stroke=None)


def data(**columns: Any) -> alt.Chart:
    """A chart of these columns. Inline values pass by Altair's transformers and its row limit."""
    lists = [np.asarray(each).tolist() if _is_array(each) else each for each in columns.values()]
    records = [
        dict(zip(columns, map(_plain, row), strict=True)) for row in zip(*lists, strict=True)
    ]
    return alt.Chart({"values": records})


def _is_array(column: Any) -> bool:
    return hasattr(column, "dtype")


def _plain(value: Any) -> Any:
    if isinstance(value, str):
        return plain_text(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value


def plain_text(text: str) -> str:
    """Without control characters and lone surrogates, which SVG cannot hold."""
    return "".join(" " if each < " " or "\ud800" <= each <= "\udfff" else each for each in text)


def brief(text: str, limit: int = 60) -> str:
    return plain_text(shorten(text, limit))


def lookup(labels: Sequence[str]) -> str:
    """An expression for an axis or a legend that shows label k at the value k."""
    # Vega takes a bare "constructor" or "toString" for one of its own names.
    marked = json.dumps(["_" + plain_text(label) for label in labels])
    return f"slice({marked}[datum.value], 1)"


def number_format(values: Any, digits: int | None = None) -> str:
    """A d3 format. Without ``digits``, an axis shows as many as its ticks need."""
    size = np.nanmax(np.abs(np.asarray(values)), initial=0)
    kind = "e" if size and not 1e-4 <= size < 1e10 else "r" if digits else "f"
    return f"{',' if size >= 10_000 else ''}{f'.{digits}' if digits else ''}~{kind}"


def number_axis(title: str | None, values: Any, **options: Any) -> alt.Axis:
    """``values`` decide how the numbers are written."""
    settings: dict[str, Any] = {
        "format": number_format(values),
        "tickCount": 6,
        "domain": False,
    } | options
    return alt.Axis(title=title and brief(title, 70), labelExpr=PLAIN_ZERO, **QUIET, **settings)


def legend(title: str | None, **options: Any) -> alt.Legend:
    return alt.Legend(
        title=title and brief(title, 30),
        labelColor=INK,
        titleColor=INK,
        titleFontWeight="normal",
        **options,
    )


def group_color(labels: Sequence[str], title: str | None, **options: Any) -> alt.Color:
    """Colours by the field "group", which indexes ``labels``."""
    return alt.Color(
        "group:N",
        scale=alt.Scale(domain=list(range(len(labels))), range=list(GROUPS)),
        legend=legend(title, labelExpr=lookup(labels), symbolOpacity=1, **options),
    )


def diverging(values: Floats, middle: float) -> alt.Scale:
    """White at ``middle``, and full colour at the farthest value on each side of it."""
    below, above = float(middle - values.min()), float(values.max() - middle)
    least = max(below, above) / 100 or 1
    return alt.Scale(
        domain=[middle - max(below, least), middle, middle + max(above, least)],
        range=[LOWERS, "#ffffff", RAISES],
        interpolate="rgb",
    )


def zero_line(channel: str) -> alt.Chart:
    rule: alt.Chart = data(zero=[0]).mark_rule(color=LINE, strokeWidth=0.7, aria=False)
    return rule.encode(**{channel: "zero:Q"})


def panel(layers: Sequence[Any], width: float, height: float = HEIGHT, **more: Any) -> Any:
    return alt.LayerChart(layer=layers, width=width, height=height, view=UNFRAMED, **more)


def side_by_side(*panels: Any) -> Any:
    return alt.HConcatChart(hconcat=panels, spacing=24, resolve=OWN_COLORS)


def evenly(size: int, most: int) -> Ints:
    """At most ``most`` indices, spread from the first to the last."""
    return np.linspace(0, size - 1, min(size, most)).round().astype(np.intp)
