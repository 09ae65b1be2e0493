"""A plain picture of results, for hosts that show no widgets.

It is written as SVG here, because starting Altair and Vega would delay the first display.
"""

import base64
from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.errors import shorten
from shandy.data.labels import number_text
from shandy.methods.effects import EffectResult
from shandy.methods.ice import IceResult
from shandy.methods.lime import LimeAllResult, LimeResult
from shandy.methods.lime.media.image.compute import LimeImageResult
from shandy.methods.result import Result
from shandy.render.captions import caption, effect_question, effect_title, fit_figures, printable
from shandy.render.names import without_middle
from shandy.render.swarm import beeswarm
from shandy.render.theme import GROUPS, INK, LINE, LOWERS, MUTED, PAPER, RAISES

WIDTH, HEIGHT = 330, 260
LEFT, RIGHT, TOP, BOTTOM = 52, 316, 46, 222
MOST_BARS = 10
MOST_LINES = 120
MOST_DOTS = 300


def preview(results: Sequence[Result]) -> dict[str, str]:
    """A MIME bundle with the results side by side."""
    panels = [panel for result in results for panel in _panels(result)]
    body = "".join(
        f'<g transform="translate({WIDTH * at})">{each}</g>' for at, each in enumerate(panels)
    )
    markup = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH * len(panels)}" height="{HEIGHT}" '
        f'font-family="Liberation Sans, Arial, sans-serif" font-size="11">'
        f'<rect width="100%" height="100%" fill="{PAPER}"/>{body}</svg>'
    )
    try:
        import vl_convert
    except ImportError:  # it has no build for some platforms; more hosts show a PNG than an SVG
        return {"image/svg+xml": markup}
    return {"image/png": base64.b64encode(vl_convert.svg_to_png(markup)).decode()}


def _panels(result: Result) -> list[str]:
    if isinstance(result, EffectResult):
        return [_effect(result)]
    if isinstance(result, LimeAllResult):
        return [_beeswarm(result)]
    assert isinstance(result, LimeResult)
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
    labels, weights = list(result.labels[:MOST_BARS]), result.weights.to_numpy()[:MOST_BARS]
    colors, ends = [RAISES if weight > 0 else LOWERS for weight in weights], weights
    if result.background is not None:
        if n_others := result.n_others + len(result.weights) - len(weights):
            rest = result.prediction - result.intercept - weights.sum()
            labels, colors = [*labels, f"{n_others:,} more"], [*colors, LINE]
            weights = np.append(weights, rest)
        ends = result.intercept + np.cumsum(weights)
    sides = np.sort([ends - weights, ends], axis=0)
    lefts, rights = _spread(sides, sides, 150, RIGHT - 48)
    parts = [_heading(caption("weight", result.output_title), f"LIME: {fit_figures(result, 3)}")]
    for at, label in enumerate(labels):
        y = TOP + 19 * at
        parts += [
            _text(144, y + 11, without_middle(label, 24), "end", INK),
            _box(lefts[at], y, rights[at] - lefts[at], 14, colors[at]),
            _text(RIGHT, y + 11, number_text(weights[at], 3), "end"),
        ]
    return "".join(parts)


def _beeswarm(result: LimeAllResult) -> str:
    names, weights, heights, colors = beeswarm(result, MOST_BARS, MOST_DOTS)
    over = np.append(0, weights)
    basis = f"LIME: {weights.shape[1]:,} rows; yellow is a high value"
    parts = [_heading(caption("weight", result.output_title), basis)]
    parts.append(_box(_spread(0, over, 116, RIGHT), TOP, 0.7, 19 * len(names), MUTED))
    for at, (name, xs) in enumerate(zip(names, _spread(weights, over, 116, RIGHT), strict=True)):
        middle = TOP + 19 * at + 9
        parts.append(_text(108, middle + 4, without_middle(name, 17), "end", INK))
        dot = '<circle cx="{:.1f}" cy="{:.1f}" r="1.5" fill="{}"/>'
        parts += map(dot.format, xs, middle + 7 * heights[at], colors[at])
    low, high = number_text(over.min(), 3), number_text(over.max(), 3)
    floor = TOP + 19 * len(names) + 14
    return "".join([*parts, _text(116, floor, low), _text(RIGHT, floor, high, "end")])


def _effect(result: Any) -> str:
    question, method = effect_question(result)
    is_ice = isinstance(result, IceResult)
    heading = _heading(
        question, result.value_title if is_ice else effect_title(result.output_title)
    )
    names = shorten(" × ".join(axis.title for axis in result.axes), 40)
    values, across = result.values, result.axes[0]
    if not values.size:
        return heading
    parts = [
        heading,
        _text((LEFT + RIGHT) / 2, BOTTOM + 30, f"{method}: {names}", "middle", INK),
        _text(LEFT, BOTTOM + 16, shorten(across.labels[0], 20)),
        _text(RIGHT, BOTTOM + 16, shorten(across.labels[-1], 20), "end"),
    ]
    if result.is_pair:
        ends = [shorten(result.axes[1].labels[at], 7) for at in (0, -1)]
        shown = values[:: -(-values.shape[0] // 40), :: -(-values.shape[1] // 40)]
        width, height = (RIGHT - LEFT) / shown.shape[0], (BOTTOM - TOP) / shown.shape[1]
        for (i, j), share in np.ndenumerate(_spread(shown, values, -1, 1)):
            x, y = LEFT + i * width, BOTTOM - (j + 1) * height
            parts.append(_box(x, y, width, height, RAISES if share > 0 else LOWERS, abs(share)))
    else:
        curves = _curves(result)
        heights = np.concatenate([curve for curve, _ in curves])
        ends = [number_text(heights.min(), 3), number_text(heights.max(), 3)]
        xs = _spread(across.positions, across.positions, LEFT, RIGHT)
        for curve, style in curves:
            points = " ".join(map("{:.1f},{:.1f}".format, xs, _spread(curve, heights, BOTTOM, TOP)))
            parts.append(f'<polyline points="{points}" fill="none" {style}/>')
    return "".join(
        [*parts, _text(LEFT - 5, BOTTOM, ends[0], "end"), _text(LEFT - 5, TOP + 8, ends[1], "end")]
    )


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
