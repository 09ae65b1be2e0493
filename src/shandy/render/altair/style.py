"""Colours, data and axes that all the charts share.

Users' text is only ever data, a title or a quoted string: never a field name.
"""

import json
import math
import re
from collections.abc import Sequence
from typing import Any, cast

import altair as alt
import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.errors import shorten
from shandy.render.captions import printable
from shandy.render.level_names import break_name, shorten_apart
from shandy.render.theme import EDGE, GROUPS, INK, LOWERS, MUTED, RAISES, RULE, WASH

PLAIN_ZERO = "datum.value ? datum.label : '0'"
WIDTH, HEIGHT = 480, 260
STRIP_HEIGHT = 36
LONGEST_LINE = 56
"""The letters of a name beside a chart."""
QUIET: dict[str, Any] = {
    "domainColor": EDGE,
    "tickColor": EDGE,
    "gridColor": RULE,
    "labelColor": MUTED,
    "titleColor": INK,
    "titleFontWeight": "normal",
}
OWN_COLORS = alt.Resolve(scale={"color": "independent", "fill": "independent"})
RESERVED = re.compile(
    r"if|constructor|valueOf|to(Locale)?String|hasOwnProperty|isPrototypeOf|propertyIsEnumerable"
    r"|__\w+__"
)
"""Vega draws nothing if a whole string in a chart's text is one of these words of JavaScript."""
UNFRAMED = alt.ViewBackground(stroke=None)


def data(**columns: Any) -> alt.Chart:
    """A chart of these columns. Inline values pass by Altair's transformers and its row limit."""
    lists = [np.asarray(x).tolist() if hasattr(x, "dtype") else x for x in columns.values()]
    records = [
        dict(zip(columns, map(_plain, row), strict=True)) for row in zip(*lists, strict=True)
    ]
    return alt.Chart({"values": records})


def _plain(value: Any) -> Any:
    if isinstance(value, str):
        return printable(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value


def brief(text: str, limit: int = 200) -> str:
    """A user's text, cut short and fit to be a title or a label."""
    short = printable(shorten(text, limit))
    return short + " " if RESERVED.fullmatch(short) else short


def lines_of(text: str, width: int) -> str | list[str]:
    """A user's text as a title, on as many lines as it needs."""
    lines = [brief(line.strip(), 2 * width) for line in break_name(shorten(text, 600), width)]
    return lines if len(lines) > 1 else lines[0]


def named_lines(names: Sequence[str], **axis: Any) -> alt.Y:
    """Places the field "y", which counts ``names`` from the top down."""
    labelled = alt.Axis(
        title=None,
        values=list(range(len(names))),
        labelExpr=lookup(shorten_apart(names, LONGEST_LINE)),
        labelLimit=0,
        labelColor=INK,
        labelFontSize=11,
        labelPadding=8,
        domain=False,
        ticks=False,
        **axis,
    )
    return alt.Y("y:Q", scale=alt.Scale(domain=[len(names) - 0.5, -0.5], nice=False), axis=labelled)


def lookup(labels: Sequence[str | list[str]]) -> str:
    """An expression for an axis or a legend that shows label k, or its `lines_of`, at k."""
    texts = [brief(label) if isinstance(label, str) else label for label in labels]
    return f"{json.dumps(texts)}[datum.value]"


def names_levels(axis: Any) -> bool:
    """Whether an axis has the labels of a `lookup`."""
    return isinstance(axis, alt.Axis) and str(axis["labelExpr"]).endswith("[datum.value]")


def number_format(values: Any, digits: int | None = None) -> str:
    """A d3 format. Without ``digits``, an axis shows as many as its ticks need."""
    size = np.nanmax(np.abs(np.asarray(values)), initial=0)
    kind = "e" if size and not 1e-4 <= size < 1e10 else "r" if digits else "f"
    return f"{',' if size >= 10_000 else ''}{f'.{digits}' if digits else ''}~{kind}"


def number_axis(title: str | None, values: Any, /, **options: Any) -> alt.Axis:
    """``values`` decide how the numbers are written."""
    options = {"format": number_format(values), "tickCount": 6, "domain": False, **options}
    options.setdefault("labelExpr", PLAIN_ZERO)
    return alt.Axis(title=title and lines_of(title, 56), **QUIET, **options)


def legend(title: str | None, **options: Any) -> alt.Legend:
    plain: dict[str, Any] = {"labelColor": INK, "titleColor": INK, "titleFontWeight": "normal"}
    options = {"titleLimit": 0, "labelLimit": 0, **options}
    return alt.Legend(title=title and lines_of(title, 26), **plain, **options)


def group_color(labels: Sequence[str | list[str]], title: str | None, **options: Any) -> alt.Color:
    """Colours by the field "group", which indexes ``labels``."""
    return alt.Color(
        "group:N",
        scale=alt.Scale(domain=list(range(len(labels))), range=list(GROUPS)),
        legend=legend(title, labelExpr=lookup(labels), symbolOpacity=1, **options),
    )


def diverging(values: Floats, middle: float) -> alt.Scale:
    """Palest at ``middle``, and full colour at the farthest value on each side of it."""
    below, above = float(middle - values.min()), float(values.max() - middle)
    least = max(below, above) / 100 or 1
    return alt.Scale(
        domain=[middle - max(below, least), middle, middle + max(above, least)],
        range=[LOWERS, WASH, RAISES],
        interpolate="rgb",
    )


def zero_line(channel: str) -> alt.Chart:
    rule: alt.Chart = data(zero=[0]).mark_rule(strokeWidth=0.7)
    # As an encoding, its colour stays when a user gives one to the whole chart.
    return rule.encode(color=alt.value(MUTED), **{channel: "zero:Q"})


def set_on_mark(layer: Any, name: str, value: Any) -> None:
    mark = layer.mark
    layer.mark = alt.MarkDef(cast(Any, mark)) if isinstance(mark, str) else mark
    layer.mark[name] = value


def panel(layers: Sequence[Any], width: float, height: float = HEIGHT, **more: Any) -> Any:
    for layer in layers:
        if isinstance(layer, alt.Chart):
            # Vega-Lite would paste titles into a mark's description without full quoting.
            set_on_mark(layer, "aria", value=False)
    return alt.LayerChart(layer=layers, width=width, height=height, view=UNFRAMED, **more)


def side_by_side(*panels: Any) -> Any:
    return alt.HConcatChart(hconcat=panels, spacing=24, resolve=OWN_COLORS)


def evenly(size: int, most: int) -> Ints:
    """At most ``most`` indices, spread from the first to the last."""
    return np.linspace(0, size - 1, min(size, most)).round().astype(np.intp)
