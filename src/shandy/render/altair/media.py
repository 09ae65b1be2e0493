"""LIME for an image, as an overlay, and for a text, as highlighted words."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

import altair as alt
import numpy as np

from shandy.methods.lime.media.image.compute import LimeImageResult
from shandy.methods.lime.media.text.compute import LimeTextResult
from shandy.render.altair.figure import Figure, draws, figure
from shandy.render.altair.lime import fit_notes, lime_title, weights
from shandy.render.altair.style import data, panel, side_by_side
from shandy.render.captions import caption
from shandy.render.overlay import fitted_size, overlay_url, strengths_of
from shandy.render.theme import INK, LOWERS, PAPER, RAISES

PICTURE_SIDE = 300
MOST_NUMBERED = 10
LINE_COLUMNS, MOST_LINES = 76, 12
COLUMN_PIXELS, LINE_PIXELS = 7.3, 20


@draws
def image_chart(result: LimeImageResult) -> Figure:
    width, height = fitted_size(result, PICTURE_SIDE)
    zoom = width / result.picture.shape[1]
    url = overlay_url(result, 3 * PICTURE_SIDE)  # sharp in print
    picture = data(url=[url]).mark_image(width=width, height=height, align="left", baseline="top")
    numbered = result.weights.index[:MOST_NUMBERED]
    places = [
        (str(number), *(_middle(pixels) + 0.5) * zoom)
        for number, at in zip(numbered, result.all_weights.index.get_indexer(numbered), strict=True)
        if len(pixels := np.argwhere(result.picture_segments == at))
    ]
    numbers = data(**{name: [each[at] for each in places] for at, name in enumerate("tyx")})
    place = (alt.X("x:Q", scale=None), alt.Y("y:Q", scale=None), alt.Text("t:N"))
    layers = [
        picture.encode(url="url:N", x=alt.value(0), y=alt.value(0)),
        numbers.mark_text(stroke=PAPER, strokeWidth=3, strokeJoin="round").encode(*place),
        numbers.mark_text(color=INK).encode(*place),
    ]
    both = side_by_side(panel(layers, width, height), weights(result, 220))
    return figure(lime_title("this image"), [*fit_notes(result), caption("signs")], [both])


def _middle(pixels: Any) -> Any:
    """The pixel of a segment that is nearest to its centre, which may itself lie outside it."""
    return pixels[np.square(pixels - pixels.mean(axis=0)).sum(axis=1).argmin()]


@draws
def text_chart(result: LimeTextResult) -> Figure:
    strengths = np.append(strengths_of(result), 0)
    placed = list(_wrap(result))
    is_cut = placed[-1][0] == MOST_LINES
    lines, starts, ends, texts, words = map(
        np.array, zip(*placed[: -1 if is_cut else None], strict=True)
    )
    if _reads_leftward(result.text):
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
    notes = [*fit_notes(result), "Only the start of the text is drawn." if is_cut else ""]
    return figure(lime_title("this text"), notes, [page, weights(result)])


def _pieces(result: LimeTextResult) -> Iterator[tuple[str, int]]:
    """The words with their positions in ``all_weights``, and what is between them with -1."""
    done = 0
    for start, end, word in [*result.spans.tolist(), (len(result.text), len(result.text), -1)]:
        for between in re.findall(r"\s+|\S+", result.text[done:start]):
            yield between, -1
        yield result.text[start:end], word
        done = end


def _wrap(result: LimeTextResult) -> Iterator[tuple[int, int, int, str, int]]:
    """Each piece's line, first and last column, text and word; up to the first that is cut off."""
    line = column = 0
    for text, word in _pieces(result):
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
