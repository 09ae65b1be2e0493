"""A text with its words highlighted."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

import altair as alt
import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.render.altair.style import data, panel
from shandy.render.theme import INK, LOWERS, RAISES

LINE_COLUMNS, MOST_LINES = 76, 12
COLUMN_PIXELS, LINE_PIXELS = 7.3, 20


def passage(text: str, spans: Ints, strengths: Floats) -> tuple[Any, str]:
    """The panel, and a note if the text does not fit. ``strengths`` are weights from -1 to 1."""
    strengths = np.append(strengths, 0)
    placed = list(_wrap(text, spans))
    is_cut = placed[-1][0] == MOST_LINES
    lines, starts, ends, texts, words = map(
        np.array, zip(*placed[: -1 if is_cut else None], strict=True)
    )
    if _reads_leftward(text):
        starts, ends = LINE_COLUMNS - ends, LINE_COLUMNS - starts
    pieces = data(
        text=texts,
        left=starts * COLUMN_PIXELS - 1,
        x=(starts + ends) / 2 * COLUMN_PIXELS,
        right=ends * COLUMN_PIXELS + 1,
        y=(lines + 0.5) * LINE_PIXELS,
        color=np.where(strengths[words] > 0, RAISES, LOWERS),
        opacity=0.7 * np.abs(strengths[words]),
    )
    y = alt.Y("y:Q", scale=None)
    layers = [
        pieces.mark_rect(height=LINE_PIXELS - 3, cornerRadius=2).encode(
            y,
            alt.X("left:Q", scale=None),
            alt.X2("right:Q"),
            alt.Color("color:N", scale=None),
            alt.Opacity("opacity:Q", scale=None),
        ),
        pieces.mark_text(font="monospace", fontSize=12, color=INK).encode(
            y, alt.X("x:Q", scale=None), text="text:N"
        ),
    ]
    page = panel(layers, LINE_COLUMNS * COLUMN_PIXELS, (int(lines[-1]) + 1) * LINE_PIXELS)
    return page, "Only the start of the text is drawn." if is_cut else ""


def _pieces(text: str, spans: Ints) -> Iterator[tuple[str, int]]:
    """The words with their positions among the strengths, and what is between them with -1."""
    done = 0
    for start, end, word in [*spans.tolist(), (len(text), len(text), -1)]:
        for between in re.findall(r"\s+|\S+", text[done:start]):
            yield between, -1
        yield text[start:end], word
        done = end


def _wrap(whole: str, spans: Ints) -> Iterator[tuple[int, int, int, str, int]]:
    """Each piece's line, first and last column, text and word; up to the first that is cut off."""
    line = column = 0
    for text, word in _pieces(whole, spans):
        if not text.strip():
            is_break = "\n" in text and column > 0
            line, column = (line + 1, 0) if is_break else (line, column + bool(text and column))
            continue
        shown = text[: LINE_COLUMNS // 2]
        size = sum(map(_columns, shown))
        if column + size > LINE_COLUMNS + (word < 0):  # a comma may hang over
            line, column = line + 1, 0
        yield line, column, column + size, shown, word
        if line == MOST_LINES:
            return
        column += size


def _columns(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def _reads_leftward(text: str) -> bool:
    directions = (unicodedata.bidirectional(character) for character in text)
    return next((each for each in directions if each in ("L", "R", "AL")), "L") != "L"
