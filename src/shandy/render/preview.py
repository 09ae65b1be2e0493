"""A plain picture of results, for hosts that show no widgets.

It is written as SVG here, because starting Altair and Vega would delay the first display.
"""

import base64
import math
from collections.abc import Callable, Sequence
from functools import partial
from html import escape
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from shandy.core.arrays import Floats
from shandy.data.labels import number_text
from shandy.methods.effects import Axis, EffectResult
from shandy.methods.ice import IceResult
from shandy.methods.lime import LimeAllResult, LimeResult
from shandy.methods.lime.media.image.compute import LimeImageResult
from shandy.methods.lime.results import SequenceWeights
from shandy.methods.result import Result
from shandy.render.captions import (
    bar_labels,
    caption,
    effect_question,
    effect_title,
    fit_figures,
    printable,
    weight_title,
)
from shandy.render.heights import heights_of, ratio_ticks
from shandy.render.lettering import BOLD, Room, text_width
from shandy.render.level_names import shorten_apart
from shandy.render.rounding import tick_text
from shandy.render.spacing import Spacing
from shandy.render.swarm import beeswarm
from shandy.render.theme import GROUPS, INK, LINE, LOWERS, MUTED, PAPER, RAISES
from shandy.render.warps import Warp, feature_warp

WIDTH, HEIGHT = 330, 320
MARGIN, LEFT, RIGHT = 10, 52, 316
SIZE, SMALL, LEADING = 11, 10, 14
MOST_BARS = 10
MOST_LINES = 120
MOST_DOTS = 300
MOST_NAMED = 16
SHORTEST_NAME, WIDEST_NAME, WIDEST_BAR_NAME = 36, 130, 178


class Lead(NamedTuple):
    """What LIME explains, such as "row 3"; and the labels and values that head its bars."""

    subject: str
    figures: Sequence[tuple[str, str]]


def preview(
    results: Sequence[Result], spacing: Spacing, note: str = "", lead: Lead | None = None
) -> dict[str, str]:
    """A MIME bundle with the results side by side, and any note below them."""
    panels = [panel for result in results for panel in _panels(result, spacing, lead)]
    body = "".join(
        f'<g transform="translate({WIDTH * at})">{each}</g>' for at, each in enumerate(panels)
    )
    height = HEIGHT + 18 * bool(note)
    body += _text(MARGIN, height - 7, note) * bool(note)
    markup = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH * len(panels)}" height="{height}" '
        f'font-family="Liberation Sans, Arial, sans-serif" font-size="{SIZE}">'
        f'<rect width="100%" height="100%" fill="{PAPER}"/>{body}</svg>'
    )
    try:
        import vl_convert
    except ImportError:  # it has no build for some platforms; more hosts show a PNG than an SVG
        return {"image/svg+xml": markup}
    return {"image/png": base64.b64encode(vl_convert.svg_to_png(markup)).decode()}


def _panels(result: Result, spacing: Spacing, lead: Lead | None = None) -> list[str]:
    if isinstance(result, EffectResult):
        return [_effect(result, spacing)]
    if isinstance(result, LimeAllResult):
        return [_beeswarm(result)]
    assert isinstance(result, LimeResult)
    bars = _bars(result, lead or Lead("", []))
    if result.sequence:
        return [bars, _heat_map(result.sequence)]
    return [_picture(result), bars] if isinstance(result, LimeImageResult) else [bars]


def _text(x: float, y: float, text: str, anchor: str = "start", color: str = MUTED) -> str:
    shown = escape(printable(text))
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{color}">{shown}</text>'


def _lines(x: float, y: float, lines: Sequence[str], anchor: str, color: str) -> str:
    """From the baseline ``y`` down."""
    return "".join(_text(x, y + LEADING * at, line, anchor, color) for at, line in enumerate(lines))


def _label(
    x: float, middle: float, lines: Sequence[str], color: str = INK, anchor: str = "end"
) -> str:
    """A name in small type, with its lines around the height ``middle``."""
    top = middle + 3.5 - SMALL * (len(lines) - 1) / 2
    texts = (_text(x, top + SMALL * at, line, anchor, color) for at, line in enumerate(lines))
    return f'<g font-size="{SMALL}">{"".join(texts)}</g>'


def _widest(labels: Sequence[Sequence[str]]) -> float:
    return max((text_width(line, SMALL) for lines in labels for line in lines), default=0)


def _label_room(width: float, pitch: float) -> Room:
    """For `_label`s that stand ``pitch`` pixels apart."""
    return Room(width, SMALL, 2 if pitch > 2 * SMALL else 1)


class _Frame(NamedTuple):
    """A panel's heading and footer, and the heights between which they leave room."""

    markup: str
    top: float
    bottom: float


def _whole(text: str) -> Callable[[int], str]:
    return lambda limit: shorten_apart([text], limit)[0]


def _frame(
    title: Callable[[int], str],
    subtitle: str,
    footer: Callable[[int], str],
    figures: Callable[[int], str] | None = None,
) -> _Frame:
    """Each function writes its text with names of at most so many letters."""

    def fit(write: Callable[[int], str], size: float = SIZE, n_lines: int = 2) -> list[str]:
        return Room(WIDTH - 2 * MARGIN, size, n_lines).fit(lambda limit: [write(limit)])[0]

    first, last = fit(title, 12 * BOLD), fit(footer)
    parts = [f'<g font-weight="bold" font-size="12">{_lines(MARGIN, 18, first, "start", INK)}</g>']
    y = 19 + LEADING * len(first)
    for write, color in ((figures, INK), (_whole(subtitle), MUTED)):
        if write:
            lines = fit(write)
            parts.append(_lines(MARGIN, y, lines, "start", color))
            y += LEADING * len(lines)
    floor = HEIGHT - 8 - LEADING * (len(last) - 1)
    parts.append(_lines(WIDTH / 2, floor, last, "middle", MUTED if figures else INK))
    return _Frame("".join(parts), y - 3, floor - LEADING)


def _box(x: float, y: float, width: float, height: float, color: str, opacity: float = 1) -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}"'
    return f'<rect {place} fill="{color}" fill-opacity="{opacity:.2f}"/>'


def _spread(values: Any, over: Floats, start: float, end: float) -> Any:
    low, high = over.min(), over.max()
    shares = (values - low) / (high - low) if high > low else np.full(np.shape(values), 0.5)
    return start + shares * (end - start)


def _bars(result: LimeResult, lead: Lead) -> str:
    """Shapley values are a waterfall, whose last bar holds all that the others leave."""

    def question(limit: int) -> str:
        return caption("LIME", _whole(lead.subject or "this prediction")(limit))

    def figures(limit: int) -> str:
        texts = shorten_apart([text for pair in lead.figures for text in pair], limit)
        return " · ".join(map("{}: {}".format, texts[::2], texts[1::2]))

    basis = _whole(f"LIME: {fit_figures(result, 3)}")
    frame = _frame(question, weight_title(result.output_title), basis, figures)
    weights, others = result.weights.to_numpy()[:MOST_BARS], []
    colors, ends = [RAISES if weight > 0 else LOWERS for weight in weights], weights
    if result.background is not None:
        if n_others := result.n_others + len(result.weights) - len(weights):
            rest = result.prediction - result.intercept - weights.sum()
            others, colors = [f"{n_others:,} more"], [*colors, LINE]
            weights = np.append(weights, rest)
        ends = result.intercept + np.cumsum(weights)
    sides = np.sort([ends - weights, ends], axis=0)
    texts = [number_text(weight, 3) for weight in weights]
    end = RIGHT - 6 - max((text_width(text, SIZE) for text in texts), default=0)
    pitch = min(24, (frame.bottom - frame.top) / max(1, len(weights)))
    labels = _label_room(WIDEST_BAR_NAME, pitch).fit(
        lambda limit: [*bar_labels(result, MOST_BARS, limit), *others]
    )
    edge = MARGIN + _widest(labels)
    lefts, rights = _spread(sides, sides, edge + 6, end)
    parts = [frame.markup]
    for at, label in enumerate(labels):
        middle = frame.top + pitch * (at + 0.5)
        parts += [
            _label(edge, middle, label),
            _box(lefts[at], middle - 7, rights[at] - lefts[at], 14, colors[at]),
            _text(RIGHT, middle + 4, texts[at], "end"),
        ]
    return "".join(parts)


def _heat_map(sequence: SequenceWeights) -> str:
    """The variables that weigh most, in their own order, each with the row's series."""
    weights, values = sequence.weights.fillna(0).to_numpy(), sequence.values.to_numpy()
    sizes, n_steps = np.abs(weights).max(axis=1), weights.shape[1]
    lanes = np.sort(np.argsort(-sizes, kind="stable")[:MOST_BARS])
    frame = _frame(_whole("Series and weights"), caption("signs"), _whole("Step"))
    bottom = frame.bottom - LEADING
    edges, tall = np.linspace(100, RIGHT, n_steps + 1), (bottom - frame.top) / len(lanes)
    names = _label_room(94 - MARGIN, tall).names([sequence.titles[at] for at in lanes])
    parts = [frame.markup]
    for top, at, name in zip(frame.top + tall * np.arange(len(lanes)), lanes, names, strict=True):
        parts.append(_label(94, top + tall / 2, name))
        starts = np.flatnonzero(np.diff(weights[at], prepend=np.nan))
        for start, stop in pairwise([*starts, n_steps]):
            share = weights[at, start] / (sizes.max() or 1)
            place = edges[start], top, edges[stop] - edges[start], tall - 3
            parts.append(_box(*place, RAISES if share > 0 else LOWERS, abs(share)))
        if len(steps := np.flatnonzero(np.isfinite(values[at]))):
            ys = _spread(values[at, steps], values[at, steps], top + tall - 5, top + 2)
            points = " ".join(map("{:.1f},{:.1f}".format, (edges[:-1] + edges[1:])[steps] / 2, ys))
            parts.append(f'<polyline points="{points}" fill="none" stroke="{INK}"/>')
    ends = _text(100, frame.bottom, "0"), _text(RIGHT, frame.bottom, str(n_steps - 1), "end")
    return "".join([*parts, *ends])


def _beeswarm(result: LimeAllResult) -> str:
    names, weights, heights, colors = beeswarm(result, MOST_BARS, MOST_DOTS)
    basis = f"LIME: {weights.shape[1]:,} rows; yellow is a high value"
    frame = _frame(_whole(caption("ranking")), weight_title(result.output_title), _whole(basis))
    over, pitch = np.append(0, weights), min(24, (frame.bottom - LEADING - frame.top) / len(names))
    labels = _label_room(138 - MARGIN, pitch).names(names)
    zero = _box(_spread(0, over, 146, RIGHT), frame.top, 0.7, pitch * len(names), MUTED)
    parts = [frame.markup, zero]
    for at, (label, xs) in enumerate(zip(labels, _spread(weights, over, 146, RIGHT), strict=True)):
        middle = frame.top + pitch * (at + 0.5)
        parts.append(_label(138, middle, label))
        dot = '<circle cx="{:.1f}" cy="{:.1f}" r="1.5" fill="{}"/>'
        parts += map(dot.format, xs, middle + 7 * heights[at], colors[at])
    low, high = number_text(over.min(), 3), number_text(over.max(), 3)
    floor = frame.top + pitch * len(names) + 12
    return "".join([*parts, _text(146, floor, low), _text(RIGHT, floor, high, "end")])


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
        ticks = list(zip(warp.share(axis.positions), axis.labels, strict=True))
        return cls(warp, ticks[:: -(-len(ticks) // MOST_NAMED)], is_levels=True)

    @property
    def width(self) -> float:
        """Of its widest label, with the space beside it."""
        return 12 + _widest([[label] for _, label in self.ticks])

    def upright(self, height: float) -> tuple[list[list[str]], float]:
        """The lines of its labels at the left of a plot, and where they end."""
        room = _label_room(WIDEST_NAME, height / max(1, len(self.ticks)))
        labels = room.names([label for _, label in self.ticks])
        return labels, max(LEFT - 5, MARGIN + _widest(labels))

    def flat(self, left: float, floor: float) -> tuple[str, float]:
        """Its labels under a plot, and where they begin. None may touch the one before it."""
        ticks, labels = self.ticks, [[label] for _, label in self.ticks]
        if self.is_levels:
            slot = (RIGHT - left) / len(ticks)
            stride = math.ceil(SHORTEST_NAME / slot)
            ticks = ticks[::stride]
            labels = Room(slot * stride - 5, SMALL, 3).names([label for _, label in ticks])
        y = floor - SMALL * (max(map(len, labels), default=1) - 1)
        parts, taken = [], 0.0
        for (share, _), lines in zip(ticks, labels, strict=True):
            half = _widest([lines]) / 2
            x = min(left + share * (RIGHT - left), WIDTH - 2 - half)
            if x - half >= taken:
                parts.append(_label(x, y + SMALL * (len(lines) - 2) / 2, lines, MUTED, "middle"))
                taken = x + half + 4
        return "".join(parts), y - 16


def _effect(result: Any, spacing: Spacing) -> str:
    """Levels whose names do not fit side by side run down the picture."""
    sides = []
    if result.values.size:
        sides = [_Side.of(axis, spacing.feature_axis) for axis in result.axes]
        sides += [] if result.is_pair else [_heights(result, spacing.output_axis)]
    frame = _effect_frame(result, [side.warp.remark for side in sides])
    if not sides:
        return frame.markup
    is_turned = sides[0].is_levels and sides[0].width * len(sides[0].ticks) > RIGHT - LEFT
    flat, tall = sides[::-1] if is_turned else sides
    top = frame.top + 2
    labels, edge = tall.upright(frame.bottom - 16 - 2 * SMALL * flat.is_levels - top)
    below, bottom = flat.flat(edge + 5, frame.bottom)
    across = partial(np.interp, xp=[0, 1], fp=[edge + 5, RIGHT])
    up = partial(np.interp, xp=[0, 1], fp=[top, bottom] if is_turned else [bottom, top])

    def place(first: Any, second: Any) -> tuple[Any, Any]:
        return (across(second), up(first)) if is_turned else (across(first), up(second))

    def patch(first: Any, second: Any, color: str, opacity: float) -> str:
        xs, ys = place(first, second)
        return _box(min(xs), min(ys), np.ptp(xs), np.ptp(ys), color, opacity)

    parts = [frame.markup, below]
    for (share, _), label in zip(tall.ticks, labels, strict=True):
        parts.append(_label(edge, up(share), label, MUTED))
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


def _effect_frame(result: Any, remarks: list[str]) -> _Frame:
    notes = ", ".join(dict.fromkeys(filter(None, remarks)))

    def question(limit: int) -> str:
        return effect_question(result, limit * len(result.axes))[0]

    def footer(limit: int) -> str:
        names = " × ".join(shorten_apart([axis.title for axis in result.axes], limit))
        return f"{effect_question(result, limit)[1]}: {names}" + f" ({notes})" * bool(notes)

    is_ice = isinstance(result, IceResult)
    title = result.value_title if is_ice else effect_title(result.output_title)
    return _frame(question, result.ratio.title if result.ratio else title, footer)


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
