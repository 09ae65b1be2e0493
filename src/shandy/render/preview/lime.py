"""The panels of LIME in a plain picture."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from shandy.data.labels import number_text
from shandy.methods.lime import LimeAllResult, LimeResult
from shandy.methods.lime.media.image.compute import LimeImageResult
from shandy.methods.lime.results import SequenceWeights
from shandy.render.captions import (
    bar_labels,
    caption,
    fit_figures,
    weight_title,
)
from shandy.render.level_names import shorten_apart
from shandy.render.preview.layout import (
    HEIGHT,
    LEADING,
    MARGIN,
    RIGHT,
    SIZE,
    WIDTH,
    box_at,
    framed,
    label_at,
    label_room,
    shortening,
    spread_over,
    text_at,
    widest,
)
from shandy.render.preview.lettering import text_width
from shandy.render.swarm import beeswarm
from shandy.render.theme import INK, LINE, LOWERS, MUTED, RAISES

MOST_BARS = 10
MOST_DOTS = 300
WIDEST_BAR_NAME = 178


class Lead(NamedTuple):
    """What LIME explains, such as "row 3"; and the labels and values that head its bars."""

    subject: str
    figures: Sequence[tuple[str, str]]


def bars_panel(result: LimeResult, lead: Lead) -> str:
    """Shapley values are a waterfall, whose last bar holds all that the others leave."""

    def question(limit: int) -> str:
        return caption("LIME", shortening(lead.subject or "this prediction")(limit))

    def figures(limit: int) -> str:
        texts = shorten_apart([text for pair in lead.figures for text in pair], limit)
        return " · ".join(map("{}: {}".format, texts[::2], texts[1::2]))

    basis = shortening(f"LIME: {fit_figures(result, 3)}")
    frame = framed(question, weight_title(result.output_title), basis, figures)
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
    labels = label_room(WIDEST_BAR_NAME, pitch).fit(
        lambda limit: [*bar_labels(result, MOST_BARS, limit), *others]
    )
    edge = MARGIN + widest(labels)
    lefts, rights = spread_over(sides, sides, edge + 6, end)
    parts = [frame.markup]
    for at, label in enumerate(labels):
        middle = frame.top + pitch * (at + 0.5)
        parts += [
            label_at(edge, middle, label),
            box_at(lefts[at], middle - 7, rights[at] - lefts[at], 14, colors[at]),
            text_at(RIGHT, middle + 4, texts[at], "end"),
        ]
    return "".join(parts)


def heat_map_panel(sequence: SequenceWeights) -> str:
    """The variables that weigh most, in their own order, each with the row's series."""
    weights, values = sequence.weights.fillna(0).to_numpy(), sequence.values.to_numpy()
    sizes, n_steps = np.abs(weights).max(axis=1), weights.shape[1]
    lanes = np.sort(np.argsort(-sizes, kind="stable")[:MOST_BARS])
    frame = framed(shortening("Series and weights"), caption("signs"), shortening("Step"))
    bottom = frame.bottom - LEADING
    edges, tall = np.linspace(100, RIGHT, n_steps + 1), (bottom - frame.top) / len(lanes)
    names = label_room(94 - MARGIN, tall).names([sequence.titles[at] for at in lanes])
    parts = [frame.markup]
    for top, at, name in zip(frame.top + tall * np.arange(len(lanes)), lanes, names, strict=True):
        parts.append(label_at(94, top + tall / 2, name))
        starts = np.flatnonzero(np.diff(weights[at], prepend=np.nan))
        for start, stop in pairwise([*starts, n_steps]):
            share = weights[at, start] / (sizes.max() or 1)
            place = edges[start], top, edges[stop] - edges[start], tall - 3
            parts.append(box_at(*place, RAISES if share > 0 else LOWERS, abs(share)))
        if len(steps := np.flatnonzero(np.isfinite(values[at]))):
            ys = spread_over(values[at, steps], values[at, steps], top + tall - 5, top + 2)
            points = " ".join(map("{:.1f},{:.1f}".format, (edges[:-1] + edges[1:])[steps] / 2, ys))
            parts.append(f'<polyline points="{points}" fill="none" stroke="{INK}"/>')
    ends = text_at(100, frame.bottom, "0"), text_at(RIGHT, frame.bottom, str(n_steps - 1), "end")
    return "".join([*parts, *ends])


def beeswarm_panel(result: LimeAllResult) -> str:
    names, weights, heights, colors = beeswarm(result, MOST_BARS, MOST_DOTS)
    basis = f"LIME: {weights.shape[1]:,} rows; yellow is a high value"
    frame = framed(
        shortening(caption("ranking")), weight_title(result.output_title), shortening(basis)
    )
    over, pitch = np.append(0, weights), min(24, (frame.bottom - LEADING - frame.top) / len(names))
    labels = label_room(138 - MARGIN, pitch).names(names)
    zero = box_at(spread_over(0, over, 146, RIGHT), frame.top, 0.7, pitch * len(names), MUTED)
    parts = [frame.markup, zero]
    for at, (label, xs) in enumerate(
        zip(labels, spread_over(weights, over, 146, RIGHT), strict=True)
    ):
        middle = frame.top + pitch * (at + 0.5)
        parts.append(label_at(138, middle, label))
        dot = '<circle cx="{:.1f}" cy="{:.1f}" r="1.5" fill="{}"/>'
        parts += map(dot.format, xs, middle + 7 * heights[at], colors[at])
    low, high = number_text(over.min(), 3), number_text(over.max(), 3)
    floor = frame.top + pitch * len(names) + 12
    return "".join([*parts, text_at(146, floor, low), text_at(RIGHT, floor, high, "end")])


def image_panel(result: LimeImageResult) -> str:
    from shandy.render.overlay import overlay_url  # tables need not wait for Pillow

    source = overlay_url(result, WIDTH)
    return f'<image x="10" y="10" width="{WIDTH - 20}" height="{HEIGHT - 20}" href="{source}"/>'
