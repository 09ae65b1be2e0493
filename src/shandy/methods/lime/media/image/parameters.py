"""The keywords of LIME for images."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from shandy.core.errors import ShandyError, shorten
from shandy.core.parameters import parameter
from shandy.core.rules import Choice, Rule, Whole
from shandy.methods.lime.media.explaining import MediaParameters

MAX_SEGMENTS = 4096
SEGMENTATIONS = {"slic": "SLIC", "quickshift": "Quickshift", "grid": "Grid"}
FILLS = {"auto": "Automatic", "mean": "Mean colour", "grey": "Grey", "blur": "Blur"}


class Fill(Choice):
    """One of the options, or a colour, which becomes "#rrggbb"."""

    def _check(self, name: str, value: Any) -> Any:
        from PIL import ImageColor

        if isinstance(value, str) and value in self.options:
            return value
        try:
            colour = ImageColor.getrgb(value)[:3] if isinstance(value, str) else value
            levels = np.broadcast_to(colour, 3).tolist()
        except ValueError:
            levels = [None]
        if not all(isinstance(level, Integral) and 0 <= int(level) <= 255 for level in levels):
            raise ShandyError(
                f"{name} cannot be {shorten(repr(value))}: choose from "
                f"{', '.join(map(repr, self.options))}, or a colour such as 'black', '#ff8800' or "
                "(255, 136, 0)."
            )
        return "#" + bytes(levels).hex()


@dataclass(frozen=True, kw_only=True, eq=False)
class ImageParameters(MediaParameters):
    segmentation: str = parameter(
        "slic",
        Choice(SEGMENTATIONS),
        "Segmentation",
        "How the image is cut: 'slic' (k-means on colour and place), 'quickshift' or 'grid'.",
    )
    segments: Any = parameter(
        None,
        Rule(),
        "Own segments",
        "Integer labels, height by width, or a function from the image to them. Overrides "
        "segmentation and n_segments.",
    )
    n_segments: int = parameter(
        50,
        Whole(1, MAX_SEGMENTS, slider=(4, 200)),
        "Segments",
        "About how many segments to cut. A small image gets at most one per 4 pixels, except on "
        "a grid.",
    )
    fill: str = parameter(
        "auto",
        Fill(FILLS),
        "Hide with",
        "What a hidden segment shows: its 'mean' colour, 'grey', a 'blur', or a colour by name, "
        "as '#rrggbb' or as levels from 0 to 255. 'auto' is the mean, unless that hides too "
        "little from the model; then it is grey.",
    )
