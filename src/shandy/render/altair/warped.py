"""Axes that are not linear, as piecewise scales. The data keep their own units."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import altair as alt
import numpy as np

from shandy.core.arrays import Floats
from shandy.methods.effects.ratios import Ratio
from shandy.render.altair.style import HEIGHT, WIDTH, data, number_axis
from shandy.render.heights import ratio_ticks
from shandy.render.rounding import tick_text
from shandy.render.theme import LINE, MUTED
from shandy.render.warps import Warp

TAIL = "compressed tail"
KNOTS = ".knots"


@dataclass(frozen=True)
class Piecewise:
    """A warp as a scale, for data that count in multiples of ``unit``.

    The scale spells out the whole warp, so a chart that a user has copied or layered can still be
    resized and zoomed.
    """

    warp: Warp
    unit: int = 1

    @classmethod
    def of(cls, scale: Any) -> "Piecewise | None":
        raw = scale["domainRaw"] if isinstance(scale, alt.Scale) else None
        if not (isinstance(raw, alt.ExprRef) and str(raw.expr).endswith(KNOTS)):
            return None
        knots, unit, shares, kind, bulk = json.loads(str(raw.expr).removesuffix(KNOTS)).values()
        warp = Warp(np.array(knots) * unit, np.array(shares), kind, "", bulk and tuple(bulk))
        return cls(warp, unit)

    def scale(self, pixels: list[Any]) -> alt.Scale:
        """``domainRaw`` keeps the knots whole when charts are layered, which joins domains."""
        warp, knots = self.warp, (self.warp.knots / self.unit).tolist()
        whole = {
            "knots": knots,
            "unit": self.unit,
            "shares": warp.shares.tolist(),
            "kind": warp.scale,
            "bulk": warp.bulk,
        }
        return alt.Scale(
            type="utc" if warp.scale == "date" else "linear",
            domain=[knots[0], knots[-1]],
            domainRaw=alt.ExprRef(json.dumps(whole) + KNOTS),
            range=pixels,
            nice=False,
        )

    def shares(self, *, is_upright: bool) -> Floats:
        """From the left, or from the top."""
        return 1 - self.warp.shares if is_upright else self.warp.shares


def piecewise(warp: Warp, length: float, *, is_upright: bool, unit: int = 1) -> alt.Scale:
    pieces = Piecewise(warp, unit)
    return pieces.scale((pieces.shares(is_upright=is_upright) * length).tolist())


def tick_labels(ticks: list[float], scale: str) -> list[str]:
    labels = [tick_text(each, scale) for each in ticks]
    if any("," in each for each in labels):  # 5,000 beside 10,000
        return [re.sub(r"^(-?\d)(\d{3})\b", r"\1,\2", each) for each in labels]
    return labels


def guide(warp: Warp, length: float, room: float, unit: int = 1) -> dict[str, Any]:
    """The options of an axis, with ticks that are ``room`` pixels apart or more."""
    ticks = warp.ticks_apart(room / length)
    values, labels = [each / unit for each in ticks], tick_labels(ticks, warp.scale)
    return {
        "values": values,
        "tickCount": len(values) + 1,  # or Vega would thin them
        "labelExpr": f"{json.dumps(labels)}[indexof({json.dumps(values)}, +datum.value)]",
        "labelOverlap": False,
        "labelFlush": False,
        "grid": True,
    }


def noted(title: str, warp: Warp | None) -> str:
    return f"{title} ({warp.note})" if warp and warp.remark else title


def tail_marks(warp: Warp | None, channel: Any, unit: int = 1) -> list[Any]:
    """A grey band over each compressed stretch. ``channel`` places the field "x" or "y"."""
    if not (warp and warp.tails):
        return []
    name = "x" if isinstance(channel, alt.X) else "y"
    inner, outer = np.array(warp.tails).T / unit
    ends = data(**{name: inner, f"{name}2": outer})
    return [
        ends.mark_rect(description=TAIL, opacity=0.1).encode(
            channel, color=alt.value(LINE), **{f"{name}2": f"{name}2:Q"}
        ),
        ends.mark_rule(description=TAIL, strokeDash=[2, 3], strokeWidth=0.8).encode(
            channel, color=alt.value(MUTED)
        ),
    ]


def heights(
    title: str,
    values: Any,
    warp: Warp | None,
    ratio: Ratio | None = None,
    height: int = HEIGHT,
    **scale: Any,
) -> tuple[alt.Y, list[Any]]:
    """Places the field "y", which holds such ``values``; and the marks of its tails."""
    if ratio or not warp:
        axis = ratio_axis(ratio.title, values, ratio) if ratio else number_axis(title, values)
        return alt.Y("y:Q", scale=alt.Scale(**scale), axis=axis), []
    warp = warp.over(np.nanmin(values), np.nanmax(values))
    axis = number_axis(noted(title, warp), values, **guide(warp, height, 20))
    y = alt.Y("y:Q", scale=piecewise(warp, height, is_upright=True), axis=axis)
    return y, tail_marks(warp, y)


def ratio_axis(title: str | None, effects: Any, ratio: Ratio, length: int = HEIGHT) -> alt.Axis:
    """For effects that are logarithms: it is labelled with round multipliers."""
    axis = number_axis(
        title, effects, values=ratio_ticks(effects, ratio, 24 / length), tickCount=length
    )
    axis["labelExpr"] = f"'×' + format(exp(datum.value * {ratio.unit}), ',.4~g')"
    return axis


def on_one_spacing(first: Any, second: Any) -> list[Any]:
    """Two charts to be layered. The first that has a piecewise axis lends it to the other."""
    charts = [first, second]
    for name in ("x", "y"):
        has_own = [
            any(Piecewise.of(each["scale"]) for each in channels(own, name)) for own in charts
        ]
        if any(has_own) and isinstance(charts[other := int(has_own[0])], alt.LayerChart):
            charts[other] = charts[other].copy(deep=True, ignore=["data"])
            _drop_tails(charts[other], name)
            for each in channels(charts[other], name):
                each["scale"] = each["axis"] = alt.Undefined
    return charts


def _drop_tails(chart: Any, name: str) -> None:
    for each in chart.layer:
        if isinstance(each, alt.LayerChart):
            _drop_tails(each, name)
    chart.layer = [
        each for each in chart.layer if not (is_described(each, TAIL) and channels(each, name))
    ]


def is_described(chart: Any, text: str) -> bool:
    """Marks are told by their description, which lasts through Altair's copies."""
    return getattr(getattr(chart, "mark", None), "description", None) == text


def channels(chart: Any, name: str) -> list[Any]:
    """Each layer's x or y that places a field."""
    found = (getattr(getattr(each, "encoding", None), name, None) for each in layers_of(chart))
    return [each for each in found if isinstance(each, alt.X | alt.Y)]


def layers_of(chart: Any) -> Iterator[Any]:
    """The charts with a mark, however deep they are layered."""
    if not isinstance(chart, alt.LayerChart):
        yield chart
        return
    for each in chart.layer:
        yield from layers_of(each)


def size_of(panel: Any, channel: str) -> tuple[float, str]:
    """The pixels along x or y, as a number and as an expression.

    Vega knows the size of a chart that stands alone, even if it was set later. Beside other
    charts it gives 0.
    """
    name, usual = ("width", WIDTH) if channel == "x" else ("height", HEIGHT)
    length = panel[name] if isinstance(panel[name], int | float) else usual
    return length, f"({name} || {length})"


def fit_size(chart: Any) -> None:
    """Let the piecewise scales of a layered chart follow its width and height."""
    for name in ("x", "y"):
        for channel in channels(chart, name):
            if pieces := Piecewise.of(channel["scale"]):
                shares, size = pieces.shares(is_upright=name == "y"), size_of(chart, name)[1]
                # A place that is an expression already, and may follow a zoom, only gets the size.
                places = [
                    each.expr.rpartition(" * ")[0] if isinstance(each, alt.ExprRef) else share
                    for each, share in zip(channel["scale"]["range"], shares, strict=True)
                ]
                channel["scale"] = pieces.scale([alt.ExprRef(f"{at} * {size}") for at in places])
