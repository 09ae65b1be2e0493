"""A plain picture of results, for hosts that show no widgets.

It is written as SVG here, because starting Altair and Vega would delay the first display.
"""

import base64
from collections.abc import Sequence
from functools import partial
from html import escape
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.errors import shorten
from shandy.data.labels import number_text
from shandy.methods.effects import Axis, EffectResult
from shandy.methods.ice import IceResult
from shandy.methods.lime import LimeAllResult, LimeResult
from shandy.methods.lime.media.image.compute import LimeImageResult
from shandy.methods.lime.results import SequenceWeights
from shandy.methods.result import Result
from shandy.render.captions import (
    bar_labels,
    effect_question,
    effect_title,
    fit_figures,
    printable,
    weight_title,
)
from shandy.render.heights import heights_of, ratio_ticks
from shandy.render.level_names import shorten_apart
from shandy.render.rounding import tick_text
from shandy.render.spacing import Spacing
from shandy.render.swarm import beeswarm
from shandy.render.theme import GROUPS, INK, LINE, LOWERS, MUTED, PAPER, RAISES
from shandy.render.warps import Warp, feature_warp

WIDTH, HEIGHT = 330, 260
LEFT, RIGHT, TOP, BOTTOM = 52, 316, 46, 222
MOST_BARS = 10
MOST_LINES = 120
MOST_DOTS = 300
MOST_NAMED = 16


def preview(results: Sequence[Result], spacing: Spacing, note: str = "") -> dict[str, str]:
    """A MIME bundle with the results side by side, and any note below them."""
    panels = [panel for result in results for panel in _panels(result, spacing)]
    body = "".join(
        f'<g transform="translate({WIDTH * at})">{each}</g>' for at, each in enumerate(panels)
    )
    height = HEIGHT + 18 * bool(note)
    body += _text(10, height - 7, note) * bool(note)
    markup = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH * len(panels)}" height="{height}" '
        f'font-family="Liberation Sans, Arial, sans-serif" font-size="11">'
        f'<rect width="100%" height="100%" fill="{PAPER}"/>{body}</svg>'
    )
    try:
        import vl_convert
    except ImportError:  # it has no build for some platforms; more hosts show a PNG than an SVG
        return {"image/svg+xml": markup}
    return {"image/png": base64.b64encode(vl_convert.svg_to_png(markup)).decode()}


def _panels(result: Result, spacing: Spacing) -> list[str]:
    if isinstance(result, EffectResult):
        return [_effect(result, spacing)]
    if isinstance(result, LimeAllResult):
        return [_beeswarm(result)]
    assert isinstance(result, LimeResult)
    if result.sequence:
        return [_bars(result), _heat_map(result.sequence)]
    return [*([_picture(result)] if isinstance(result, LimeImageResult) else []), _bars(result)]


def _text(x: float, y: float, text: str, anchor: str = "start", color: str = MUTED) -> str:
    shown = escape(printable(text))
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{color}">{shown}</text>'


def _heading(title: str, subtitle: str) -> str:
    first, second = _text(10, 18, shorten(title, 50), color=INK), shorten(subtitle, 56)
    return f'<g font-weight="bold" font-size="12">{first}</g>{_text(10, 33, second)}'


def _box(x: float, y: float, width: float, height: float, color: str, opacity: float = 1) -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}"'
    return f'<rect {place} fill="{color}" fill-opacity="{opacity:.2f}"/>'


def _spread(values: Any, over: Floats, start: float, end: float) -> Any:
    low, high = over.min(), over.max()
    shares = (values - low) / (high - low) if high > low else np.full(np.shape(values), 0.5)
    return start + shares * (end - start)


def _bars(result: LimeResult) -> str:
    """Shapley values are a waterfall, whose last bar holds all that the others leave."""
    labels, weights = bar_labels(result, MOST_BARS, 32), result.weights.to_numpy()[:MOST_BARS]
    colors, ends = [RAISES if weight > 0 else LOWERS for weight in weights], weights
    if result.background is not None:
        if n_others := result.n_others + len(result.weights) - len(weights):
            rest = result.prediction - result.intercept - weights.sum()
            labels, colors = [*labels, f"{n_others:,} more"], [*colors, LINE]
            weights = np.append(weights, rest)
        ends = result.intercept + np.cumsum(weights)
    sides = np.sort([ends - weights, ends], axis=0)
    lefts, rights = _spread(sides, sides, 182, RIGHT - 48)
    parts = [_heading(weight_title(result.output_title), f"LIME: {fit_figures(result, 3)}")]
    for at, label in enumerate(labels):
        y = TOP + 19 * at
        parts += [
            _text(176, y + 11, label, "end", INK),
            _box(lefts[at], y, rights[at] - lefts[at], 14, colors[at]),
            _text(RIGHT, y + 11, number_text(weights[at], 3), "end"),
        ]
    return "".join(parts)


def _heat_map(sequence: SequenceWeights) -> str:
    """The variables that weigh most, in their own order, each with the row's series."""
    weights, values = sequence.weights.fillna(0).to_numpy(), sequence.values.to_numpy()
    sizes, n_steps = np.abs(weights).max(axis=1), weights.shape[1]
    lanes = np.sort(np.argsort(-sizes, kind="stable")[:MOST_BARS])
    edges, tall = np.linspace(90, RIGHT, n_steps + 1), (BOTTOM - TOP) / len(lanes)
    parts = [_heading("Series and weights", "Orange raises the output, and blue lowers it")]
    for top, at in zip(TOP + tall * np.arange(len(lanes)), lanes, strict=True):
        parts.append(_text(84, top + tall / 2 + 3, shorten(sequence.titles[at], 13), "end", INK))
        starts = np.flatnonzero(np.diff(weights[at], prepend=np.nan))
        for start, stop in pairwise([*starts, n_steps]):
            share = weights[at, start] / (sizes.max() or 1)
            place = edges[start], top, edges[stop] - edges[start], tall - 3
            parts.append(_box(*place, RAISES if share > 0 else LOWERS, abs(share)))
        if len(steps := np.flatnonzero(np.isfinite(values[at]))):
            ys = _spread(values[at, steps], values[at, steps], top + tall - 5, top + 2)
            points = " ".join(map("{:.1f},{:.1f}".format, (edges[:-1] + edges[1:])[steps] / 2, ys))
            parts.append(f'<polyline points="{points}" fill="none" stroke="{INK}"/>')
    ends = _text(90, BOTTOM + 14, "step 0"), _text(RIGHT, BOTTOM + 14, str(n_steps - 1), "end")
    return "".join([*parts, *ends])


def _beeswarm(result: LimeAllResult) -> str:
    names, weights, heights, colors = beeswarm(result, MOST_BARS, MOST_DOTS)
    names, over = shorten_apart(names, 17), np.append(0, weights)
    basis = f"LIME: {weights.shape[1]:,} rows; yellow is a high value"
    parts = [_heading(weight_title(result.output_title), basis)]
    parts.append(_box(_spread(0, over, 116, RIGHT), TOP, 0.7, 19 * len(names), MUTED))
    for at, (name, xs) in enumerate(zip(names, _spread(weights, over, 116, RIGHT), strict=True)):
        middle = TOP + 19 * at + 9
        parts.append(_text(108, middle + 4, name, "end", INK))
        dot = '<circle cx="{:.1f}" cy="{:.1f}" r="1.5" fill="{}"/>'
        parts += map(dot.format, xs, middle + 7 * heights[at], colors[at])
    low, high = number_text(over.min(), 3), number_text(over.max(), 3)
    floor = TOP + 19 * len(names) + 14
    return "".join([*parts, _text(116, floor, low), _text(RIGHT, floor, high, "end")])


class _Side(NamedTuple):
    """An axis from 0 to 1, with the shares of its labelled ticks and of its compressed tails."""

    warp: Warp
    ticks: list[tuple[float, str]]
    is_levels: bool = False

    @classmethod
    def of_values(cls, values: Floats, warp: Warp | None, scale: str, label: Any) -> "_Side":
        low, high = values.min(), values.max()
        if low == high:
            return cls(
                Warp(np.array([low - 1, low + 1]), np.arange(2.0), scale, ""), [(0.5, label(low))]
            )
        ends = np.array([low, high])
        warp = (warp or Warp(ends, np.arange(2.0), scale, "", (low, high))).over(low, high)
        return cls(warp, [(float(warp.share(each)), label(each)) for each in warp.ticks_apart(0.2)])

    @classmethod
    def of(cls, axis: Axis, spacing: str) -> "_Side":
        if axis.scale != "category" and len(axis) > 1:
            label = partial(tick_text, scale=axis.scale)
            return cls.of_values(axis.positions, feature_warp(axis, spacing), axis.scale, label)
        warp = Warp(axis.positions[[0, -1]] + [-0.5, 0.5], np.arange(2.0), axis.scale, "")
        ticks = list(zip(warp.share(axis.positions), shorten_apart(axis.labels, 18), strict=True))
        return cls(warp, ticks[:: -(-len(ticks) // MOST_NAMED)], is_levels=True)

    @property
    def width(self) -> int:
        return 12 + 6 * max((len(label) for _, label in self.ticks), default=0)


def _effect(result: Any, spacing: Spacing) -> str:
    """Levels whose names do not fit side by side run down the picture."""
    question, method = effect_question(result, 56)
    title = (
        result.value_title if isinstance(result, IceResult) else effect_title(result.output_title)
    )
    heading = _heading(question, result.ratio.title if result.ratio else title)
    if not result.values.size:
        return heading
    sides = [_Side.of(axis, spacing.feature_axis) for axis in result.axes]
    sides += [] if result.is_pair else [_heights(result, spacing.output_axis)]
    is_turned = sides[0].is_levels and sides[0].width * len(sides[0].ticks) > RIGHT - LEFT
    flat, tall = sides[::-1] if is_turned else sides
    left = max(LEFT, tall.width)
    across = partial(np.interp, xp=[0, 1], fp=[left, RIGHT])
    up = partial(np.interp, xp=[0, 1], fp=[TOP, BOTTOM] if is_turned else [BOTTOM, TOP])

    def place(first: Any, second: Any) -> tuple[Any, Any]:
        return (across(second), up(first)) if is_turned else (across(first), up(second))

    def patch(first: Any, second: Any, color: str, opacity: float) -> str:
        xs, ys = place(first, second)
        return _box(min(xs), min(ys), np.ptp(xs), np.ptp(ys), color, opacity)

    names = " × ".join(shorten_apart([axis.title for axis in result.axes], 40 // len(result.axes)))
    notes = ", ".join(dict.fromkeys(side.warp.remark for side in sides if side.warp.remark))
    stride = (
        -(-flat.width * len(flat.ticks) // (RIGHT - left + flat.width)) if flat.is_levels else 1
    )
    parts = [
        heading,
        _text(
            WIDTH / 2,
            BOTTOM + 30,
            f"{method}: {names}" + f" ({notes})" * bool(notes),
            "middle",
            INK,
        ),
        *(
            _text(min(across(at), WIDTH - 3 * len(text)), BOTTOM + 16, text, "middle")
            for at, text in flat.ticks[::stride]
        ),
        *(_text(left - 5, up(at) + 4, text, "end") for at, text in tall.ticks),
    ]
    shares = [
        side.warp.share(axis.positions) for side, axis in zip(sides, result.axes, strict=False)
    ]
    if result.is_pair:
        kept = [slice(None, None, -(-len(each) // 40)) for each in shares]
        xs, ys = (
            np.concatenate([[0], (each[at][1:] + each[at][:-1]) / 2, [1]])
            for each, at in zip(shares, kept, strict=True)
        )
        for (i, j), share in np.ndenumerate(_spread(result.values[*kept], result.values, -1, 1)):
            parts.append(
                patch(xs[i : i + 2], ys[j : j + 2], RAISES if share > 0 else LOWERS, abs(share))
            )
    else:
        for curve, style in _curves(result):
            points = " ".join(
                map("{:.1f},{:.1f}".format, *place(shares[0], sides[1].warp.share(curve)))
            )
            parts.append(f'<polyline points="{points}" fill="none" {style}/>')
    parts += [patch(sides[0].warp.share(tail), [0, 1], LINE, 0.12) for tail in sides[0].warp.tails]
    parts += [patch([0, 1], sides[1].warp.share(tail), LINE, 0.12) for tail in sides[1].warp.tails]
    return "".join(parts)


def _heights(result: Any, spacing: str) -> _Side:
    drawn = [curve for curve, _ in _curves(result)]
    if ratio := result.ratio:
        side = _Side.of_values(np.concatenate(drawn), None, "number", str)
        ticks = ratio_ticks(side.warp.knots, ratio, 0.2)
        return side._replace(
            ticks=[
                (float(side.warp.share(each)), f"×{number_text(float(ratio(each)))}")
                for each in ticks
            ]
        )
    warp = heights_of(result, *drawn).warp(spacing)
    return _Side.of_values(np.concatenate(drawn), warp, "number", number_text)


def _curves(result: Any) -> list[tuple[Floats, str]]:
    """Each with its style, from the back to the front."""
    if isinstance(result, IceResult):
        faint = list(result.curves[:: -(-len(result.curves) // MOST_LINES)])
        colored = [group.average for group in result.split.groups] if result.split else []
    else:
        faint, colored = [result.lower, result.upper], [] if result.pdp is None else [result.pdp]
    return [
        *((curve, f'stroke="{LINE}" stroke-opacity="0.25"') for curve in faint),
        *(
            (curve, f'stroke="{color}" stroke-width="2" stroke-dasharray="5 3"')
            for curve, color in zip(colored, GROUPS, strict=False)
        ),
        (result.values, f'stroke="{INK}" stroke-width="2"'),
    ]


def _picture(result: LimeImageResult) -> str:
    from shandy.render.overlay import overlay_url  # tables need not wait for Pillow

    source = overlay_url(result, WIDTH)
    return f'<image x="10" y="10" width="{WIDTH - 20}" height="{HEIGHT - 20}" href="{source}"/>'
