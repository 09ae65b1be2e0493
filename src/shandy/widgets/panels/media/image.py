"""A picture with its segments' weights."""

import base64
import io
from collections.abc import Hashable
from dataclasses import replace
from typing import Any, TypedDict

import numpy as np
from PIL import Image

from shandy.core.cache import cached
from shandy.core.parameters import parameter
from shandy.core.rules import Choice, Number, Whole
from shandy.core.steps import Steps
from shandy.data.media import images
from shandy.methods.lime.media.explaining import Instance, MediaResult
from shandy.methods.lime.media.image.compute import LimeImageResult, compute_lime_image, cut_image
from shandy.methods.lime.media.image.parameters import ImageParameters
from shandy.models.media_models import ImageModel
from shandy.widgets.panels.lime.payload import LimeView
from shandy.widgets.panels.media.parts import (
    MediaSettings,
    Overlay,
    PartProbe,
    PartWeights,
    hiding,
    settle_hidden,
    stop_controls,
)
from shandy.widgets.runtime.controls import Controls
from shandy.widgets.runtime.settings import keyed, keys_of
from shandy.widgets.runtime.wire import U8, U16, U32

EXACT_PIXELS = 128 * 128


@keyed("lime")
class ImageSettings(MediaSettings, ImageParameters):
    overlay: str = parameter(
        "heat",
        Choice({"heat": "Heat map", "outline": "Outlines", "best": "Best segments"}),
        "Overlay",
        "'heat' tints segments, 'outline' draws their borders, and 'best' greys out the rest.",
    )
    sign: str = parameter(
        "both",
        Choice({"both": "For and against", "positive": "For", "negative": "Against"}),
        "Evidence",
        "Which segments to show: 'both', 'positive' or 'negative'.",
    )
    n_shown: int | None = parameter(
        10,
        Whole(1, 10**6, slider=(1, 50), none="all"),
        "Shown",
        "How many segments the overlay shows.",
    )
    opacity: float = parameter(
        0.7, Number(0, 1), "Opacity", "How strongly the overlay covers the picture."
    )


IMAGE = keys_of(ImageSettings)


class Picture(TypedDict):
    """Encoded images, and the segment of each pixel in runs."""

    width: int
    height: int
    image: U8
    fill: U8
    run_segments: U16
    run_lengths: U32


class ImageSlots(TypedDict):
    lime: LimeView
    overlay: Overlay
    picture: Picture


class SegmentWeights(PartWeights[ImageSlots]):
    n_classes = 3

    model: ImageModel
    parameters: ImageParameters

    def explain(self, **changes: Any) -> Steps[MediaResult]:
        return compute_lime_image(self.model, replace(self.parameters, **changes))

    def present(self, result: MediaResult) -> ImageSlots:
        assert isinstance(result, LimeImageResult)
        fill = {"mean": "their mean colour", "blur": "a blur"}.get(result.fill, result.fill)
        summary = f"{len(result.all_weights):,} segments, hidden with {fill}."
        return {
            "lime": self.bars(result),
            "overlay": self.overlay(result, map(_name, result.all_weights.index), summary),
            "picture": _picture(result, self.model.data),
        }


class SegmentProbe(PartProbe):
    model: ImageModel
    parameters: ImageParameters

    def instance(self) -> Steps[Instance[Any]]:
        return cut_image(self.model, self.parameters)


def _name(segment: Hashable) -> str:
    return f"Segment {segment}"


def _named(name: str) -> Hashable:
    label = name.removeprefix("Segment ")
    return int(label) if label.removeprefix("-").isdecimal() else label


IMAGE_CONTROLS = Controls(
    ImageSettings,
    resets={
        **dict.fromkeys((IMAGE.index, IMAGE.segments), (IMAGE.hidden,)),
        **dict.fromkeys((IMAGE.n_segments, IMAGE.segmentation), (IMAGE.hidden, IMAGE.segments)),
    },
    inputs=(IMAGE.index, IMAGE.hidden),
    translations={IMAGE.hidden: hiding(_name, _named)},
    settle=settle_hidden,
)
IMAGE_STOP = stop_controls(SegmentWeights, *IMAGE_CONTROLS.resets, IMAGE.fill)


def _encoded(picture: images.Picture) -> bytes:
    """Small pictures are shown enlarged, where lossy encoding would show."""
    file = io.BytesIO()
    is_small = picture.shape[0] * picture.shape[1] <= EXACT_PIXELS
    Image.fromarray(picture).save(file, "WEBP", lossless=is_small, quality=88, method=1)
    return file.getvalue()


def thumbnail_url(picture: images.Picture) -> str:
    return "data:image/webp;base64," + base64.b64encode(_encoded(picture)).decode()


@cached
def _encoded_once(owner: images.Images, picture: images.Picture) -> U8:
    return np.frombuffer(_encoded(picture), dtype=np.uint8)


def _picture(result: LimeImageResult, owner: images.Images) -> Picture:
    segments = result.picture_segments.ravel()
    starts = np.append(0, np.flatnonzero(segments[1:] != segments[:-1]) + 1)
    height, width = result.picture_segments.shape
    return {
        "width": width,
        "height": height,
        "image": _encoded_once(owner, result.picture),
        "fill": _encoded_once(owner, result.hidden_picture),
        "run_segments": segments[starts].astype(np.uint16),
        "run_lengths": np.diff(starts, append=len(segments)).astype(np.uint32),
    }
