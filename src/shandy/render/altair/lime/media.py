"""LIME for an image, as an overlay, and for a text, as highlighted words."""

from typing import Any

import altair as alt
import numpy as np

from shandy.methods.lime.media.image.compute import LimeImageResult
from shandy.methods.lime.media.text.compute import LimeTextResult
from shandy.render.altair.figure import Figure, draws, figure
from shandy.render.altair.lime.passage import passage
from shandy.render.altair.lime.table import fit_notes, lime_title, weights
from shandy.render.altair.style import data, panel, side_by_side
from shandy.render.captions import caption
from shandy.render.overlay import fitted_size, overlay_url, strengths_of
from shandy.render.theme import INK, PAPER

PICTURE_SIDE = 300
MOST_NUMBERED = 10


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
    page, note = passage(result.text, result.spans, strengths_of(result))
    return figure(lime_title("this text"), [*fit_notes(result), note], [page, weights(result)])
