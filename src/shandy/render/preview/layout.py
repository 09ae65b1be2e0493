"""The size of a picture's panel, and the texts and boxes that all panels are made of."""

from collections.abc import Callable, Sequence
from html import escape
from typing import Any, NamedTuple

import numpy as np

from shandy.core.arrays import Floats
from shandy.render.captions import (
    printable,
)
from shandy.render.level_names import shorten_apart
from shandy.render.preview.lettering import BOLD, Room, text_width
from shandy.render.theme import INK, MUTED

WIDTH, HEIGHT = 330, 320
MARGIN, LEFT, RIGHT = 10, 52, 316
SIZE, SMALL, LEADING = 11, 10, 14


def text_at(x: float, y: float, text: str, anchor: str = "start", color: str = MUTED) -> str:
    shown = escape(printable(text))
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{color}">{shown}</text>'


def _lines(x: float, y: float, lines: Sequence[str], anchor: str, color: str) -> str:
    """From the baseline ``y`` down."""
    return "".join(
        text_at(x, y + LEADING * at, line, anchor, color) for at, line in enumerate(lines)
    )


def label_at(
    x: float, middle: float, lines: Sequence[str], color: str = INK, anchor: str = "end"
) -> str:
    """A name in small type, with its lines around the height ``middle``."""
    top = middle + 3.5 - SMALL * (len(lines) - 1) / 2
    texts = (text_at(x, top + SMALL * at, line, anchor, color) for at, line in enumerate(lines))
    return f'<g font-size="{SMALL}">{"".join(texts)}</g>'


def widest(labels: Sequence[Sequence[str]]) -> float:
    return max((text_width(line, SMALL) for lines in labels for line in lines), default=0)


def label_room(width: float, pitch: float) -> Room:
    """For labels that stand ``pitch`` pixels apart."""
    return Room(width, SMALL, 2 if pitch > 2 * SMALL else 1)


class Frame(NamedTuple):
    """A panel's heading and footer, and the heights between which they leave room."""

    markup: str
    top: float
    bottom: float


def shortening(text: str) -> Callable[[int], str]:
    return lambda limit: shorten_apart([text], limit)[0]


def framed(
    title: Callable[[int], str],
    subtitle: str,
    footer: Callable[[int], str],
    figures: Callable[[int], str] | None = None,
) -> Frame:
    """Each function writes its text with names of at most so many letters."""

    def fit(write: Callable[[int], str], size: float = SIZE, n_lines: int = 2) -> list[str]:
        return Room(WIDTH - 2 * MARGIN, size, n_lines).fit(lambda limit: [write(limit)])[0]

    first, last = fit(title, 12 * BOLD), fit(footer)
    parts = [f'<g font-weight="bold" font-size="12">{_lines(MARGIN, 18, first, "start", INK)}</g>']
    y = 19 + LEADING * len(first)
    for write, color in ((figures, INK), (shortening(subtitle), MUTED)):
        if write:
            lines = fit(write)
            parts.append(_lines(MARGIN, y, lines, "start", color))
            y += LEADING * len(lines)
    floor = HEIGHT - 8 - LEADING * (len(last) - 1)
    parts.append(_lines(WIDTH / 2, floor, last, "middle", MUTED if figures else INK))
    return Frame("".join(parts), y - 3, floor - LEADING)


def box_at(x: float, y: float, width: float, height: float, color: str, opacity: float = 1) -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}"'
    return f'<rect {place} fill="{color}" fill-opacity="{opacity:.2f}"/>'


def spread_over(values: Any, over: Floats, start: float, end: float) -> Any:
    low, high = over.min(), over.max()
    shares = (values - low) / (high - low) if high > low else np.full(np.shape(values), 0.5)
    return start + shares * (end - start)
