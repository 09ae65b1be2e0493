"""Zooming and panning, for ``chart.interactive()``.

Vega-Lite zooms only the two ends of a scale, which does not suit a piecewise one. So such an axis
gets a linear twin that runs from 0 to 1. The twin takes the gestures and draws the ticks, and the
piecewise scale's pixels follow it.
"""

import json
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

import altair as alt
import numpy as np

from shandy.render.altair.style import STRIP_HEIGHT, data, names_levels, set_on_mark
from shandy.render.altair.warped import Piecewise, is_described, layers_of, size_of, tick_labels
from shandy.render.warps import Warp

DOUBLINGS = 6
"""How often the ticks get finer. Closer than that, a curve has no more points to show."""
TICK_ROOM = {"x": 50, "y": 20}
SHARE = "share"
HANDLE = "zoom"
_serials = count(1)  # the names of parameters must differ among all charts that a user combines


def zoomable(chart: Any, prefix: str | None, channels: Sequence[str]) -> Any:
    """A copy in which the ``channels`` zoom. Panels with the same scale zoom together."""
    zoom = _Zoom(prefix or f"zoom{next(_serials)}", channels)
    whole = zoom.apply(chart.copy(deep=True, ignore=["data"]))
    whole.params = [*([] if whole.params is alt.Undefined else whole.params), *zoom.params]
    return whole


def is_zoomable(chart: Any) -> bool:
    return any(is_described(each, HANDLE) for each in layers_of(chart))


class _Zoom:
    def __init__(self, prefix: str, channels: Sequence[str]) -> None:
        self.prefix, self.channels = prefix, channels
        self._selections: dict[str, Any] = {}
        self._ticks: list[Any] = []
        self._views = count()

    @property
    def params(self) -> list[Any]:
        return [*self._selections.values(), *self._ticks]

    def apply(self, chart: Any) -> Any:
        if isinstance(chart, alt.LayerChart):
            self._bind(chart)
        for kind in ("vconcat", "hconcat", "concat"):
            for each in getattr(chart, kind, []):
                self.apply(each)
        return chart

    def _bind(self, panel: Any) -> None:
        placed = {name: own for name in self.channels if (own := _continuous(panel, name))}
        if not placed or is_zoomable(panel):
            return
        view, apart = f"{self.prefix}_view{next(self._views)}", {}
        for name, channel in placed.items():
            selection = self._selection(name, channel, view)
            if piecewise := Piecewise.of(channel["scale"]):
                apart[name] = "independent"
                placed[name] = self._twin(panel, name, channel, piecewise, selection)
        for layer in layers_of(panel):
            _clip(layer, panel)
        # An empty layer takes the gestures. It is first, so that its grid lies under the marks,
        # and it is named through a wrapper, since Altair renames the charts that it combines.
        handle = data().mark_point(description=HANDLE, aria=False).encode(**placed)
        wrapper = alt.LayerChart(layer=[handle], name=view, resolve=alt.Resolve(scale=apart))
        marks = alt.LayerChart(layer=panel.layer, resolve=panel.resolve)
        panel.layer, panel.resolve = [wrapper, marks], alt.Resolve(axis=apart)

    def _selection(self, name: Any, channel: Any, view: str) -> str:
        scale = channel.to_dict().get("scale", {})
        key = name + (json.dumps(scale) if "domain" in scale else view)
        if key not in self._selections:
            self._selections[key] = alt.TopLevelSelectionParameter(
                name=f"{self.prefix}_{name}{len(self._selections)}",
                select=alt.IntervalSelectionConfig(type="interval", encodings=[name]),
                bind="scales",
                views=[],
            )
        self._selections[key].views.append(view)
        return str(self._selections[key].name)

    def _twin(
        self, panel: Any, name: str, channel: Any, piecewise: Piecewise, selection: str
    ) -> Any:
        """Moves the axis to a twin, and makes the marks follow it."""
        length, pixels = size_of(panel, name)
        part = f"({selection}.{SHARE} || [0, 1])"
        start, span = f"{part}[0]", f"span({part})"
        places = [f"({share} - {start}) / {span}" for share in piecewise.warp.shares]
        follower = piecewise.scale(
            [alt.ExprRef(f"({'1 - ' * (name == 'y')}{each}) * {pixels}") for each in places]
        )
        axis = channel["axis"]
        for layer in layers_of(panel):
            if own := _channel(layer, name):
                layer.encoding[name] = own.copy(deep=False).scale(follower).axis(None)
        if axis is not None:
            shares, labels = _finer_ticks(piecewise.warp, TICK_ROOM[name] / length)
            ticks = f"{self.prefix}_ticks{len(self._ticks)}"
            depth = f"clamp(floor(-log({span}) / LN2 + 0.01), 0, {DOUBLINGS})"
            levels = [{"at": at, "labels": text} for at, text in zip(shares, labels, strict=True)]
            self._ticks.append(
                alt.VariableParameter(name=ticks, expr=f"{json.dumps(levels)}[{depth}]")
            )
            axis = axis.copy()
            axis["tickMinStep"] = alt.Undefined
            axis["values"] = alt.ExprRef(f"{ticks}.at")
            axis["tickCount"] = max(map(len, shares)) + 1  # or Vega would thin them
            axis["labelExpr"] = f"{ticks}.labels[indexof({ticks}.at, datum.value)]"
        kind = alt.X if name == "x" else alt.Y
        return kind(f"{SHARE}:Q", scale=alt.Scale(domain=[0, 1], nice=False), axis=axis)


def _finer_ticks(warp: Warp, least: float) -> tuple[list[list[float]], list[list[str]]]:
    """For each doubling, the ticks along the whole axis: their shares, and their labels."""
    levels = [warp.ticks_apart(least, 2**doubling) for doubling in range(DOUBLINGS + 1)]
    shares = [np.round(warp.share(each), 6).tolist() for each in levels]
    return shares, [tick_labels(each, warp.scale) for each in levels]


def _channel(layer: Any, name: str) -> Any:
    """A layer's x or y, if it is on a scale and not at a fixed pixel."""
    channel = layer.encoding[name] if layer.encoding is not alt.Undefined else None
    return channel if isinstance(channel, alt.X | alt.Y | alt.XDatum | alt.YDatum) else None


def _continuous(panel: Any, name: str) -> Any:
    """The channel that has the panel's axis, unless that names levels or is a strip's height."""
    if name == "y" and panel.height == STRIP_HEIGHT:
        return None
    channels: Iterator[Any] = (_channel(layer, name) for layer in layers_of(panel))
    first: Any = next(
        (each for each in channels if each and each["axis"] is not alt.Undefined), None
    )
    is_continuous = first and first.to_dict()["type"] in ("quantitative", "temporal")
    return first if is_continuous and not names_levels(first["axis"]) else None


def _clip(layer: Any, panel: Any) -> None:
    """Marks stay in the panel, but those for a gap stand beside it, and keep only to its height."""
    clip: Any = bool(_channel(layer, "x"))
    if _channel(layer, "y") and not clip:
        clip = alt.ExprRef(f"pathShape('M0,0H9999V' + {size_of(panel, 'y')[1]} + 'H0Z')")
    set_on_mark(layer, "clip", clip)
