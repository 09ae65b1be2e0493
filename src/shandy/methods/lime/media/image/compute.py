"""LIME for one image."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from shandy.core.arrays import Bools
from shandy.core.cache import cached
from shandy.core.parameters import takes
from shandy.core.steps import Steps, part, run
from shandy.data.media.images import Images, Picture
from shandy.methods.lime.media.explaining import Instance, MediaResult, afford_cutting
from shandy.methods.lime.media.image.hiding import HiddenImages
from shandy.methods.lime.media.image.parameters import ImageParameters
from shandy.methods.lime.media.image.segments import Segments, segment
from shandy.methods.lime.parameters import FEWEST_SAMPLES
from shandy.models.media_models import ImageModel
from shandy.models.parameters import OutputOptions

USUAL_SAMPLES = 480
FILL_TRIALS = 3
ENOUGH_HIDDEN = 0.5
"""The mean colour must move the outputs by this share of what grey does."""
MOST_MISSED = 0.25
"""Flat segments, in grey, may move the outputs by this share of what the mean colour does."""
NOTHING_HIDDEN = "This fill leaves the image as it is, so nothing is hidden. Choose another fill."


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class LimeImageResult(MediaResult):
    """Why the model gave its prediction for an image. Weights are indexed by segment number.

    It also has the attributes of `LimeResult` and `MediaResult`.

    Attributes
    ----------
    segments : ndarray of shape (height, width)
        Each pixel's segment number.
    fill : str
        What hid the segments: "mean", "grey", "blur" or "#rrggbb".
    picture, hidden_picture : ndarray
        The image, and the image with all segments hidden, as 8-bit RGB of at most 640 pixels on
        the long side.
    picture_segments : ndarray
        For each pixel of ``picture``, its segment's position in ``all_weights``.

    Examples
    --------
    >>> import numpy as np, shandy
    >>> image, halves = np.ones((8, 8)), np.tile(np.arange(8) // 4, (8, 1))
    >>> def model(batch):
    ...     return batch[:, 0, 7]
    >>> result = shandy.lime_image(model, image, segments=halves, fill="#000000")
    >>> result.all_weights.to_numpy()[result.segments].shape  # a heat map
    (8, 8)
    """

    segments: NDArray[np.integer[Any]]
    fill: str
    picture: Picture
    hidden_picture: Picture
    picture_segments: NDArray[np.uint16]


@takes(ImageParameters, OutputOptions)
def lime_image(model: Any, image: Any, **keywords: Any) -> LimeImageResult:
    """Explain one prediction by the segments of the image that raise and lower it.

    Parameters
    ----------
    model
        A function from a batch of images to an array, a torch module, or a Hugging Face
        image-classification pipeline.
    image
        An array or tensor (grey, or with channels first or last), a PIL image or a path; or a
        collection of them, from which ``index`` chooses.

    Returns
    -------
    LimeImageResult

    Examples
    --------
    >>> import numpy as np, shandy
    >>> image, halves = np.ones((8, 8)), np.tile(np.arange(8) // 4, (8, 1))
    >>> def model(batch):
    ...     return batch[:, 0, 7]
    >>> result = shandy.lime_image(model, image, segments=halves, fill="#000000")
    >>> result.weights.head(1).round(2).to_dict()
    {1: 1.0}
    """
    opened, parameters = ImageModel.open(model, image, keywords, ImageParameters)
    return run(compute_lime_image(opened, parameters), "LIME")


def compute_lime_image(model: ImageModel, parameters: ImageParameters) -> Steps[LimeImageResult]:
    instance = yield from cut_image(model, parameters, FEWEST_SAMPLES)
    return (yield from instance.explain(parameters))


@cached
def _hiding(images: Images, index: int, segments: Segments, fill: str, form: str) -> HiddenImages:
    return HiddenImages(images[index], segments, fill, form)


@cached
def _picture(images: Images, index: int) -> Picture:
    return images[index].picture()


def cut_image(
    model: ImageModel, parameters: ImageParameters, fewest_samples: int = 0
) -> Steps[Instance[LimeImageResult]]:
    """The image, cut into segments, with the fill that hides them."""
    image = model.data[parameters.index]
    segments = segment(model.data, parameters)
    cost = FILL_TRIALS * (parameters.fill == "auto")
    afford_cutting(model, cost, len(segments.numbers), fewest_samples)
    predictions = yield from model.predict_whole(image)

    def hiding(fill: str) -> HiddenImages:
        return _hiding(model.data, parameters.index, segments, fill, model.input_form(image))

    def effect(fill: str, kept: Bools | bool = False) -> Steps[float]:
        parts = hiding(fill)
        mask = np.broadcast_to(kept, parts.varies.shape)[parts.varies]
        steps = model.masked(parts, predictions).predict(mask)
        return float(np.abs((yield from part(steps, 0, 0)) - predictions).max())

    fill = parameters.fill
    if fill == "auto":
        # A segment's mean colour hides nothing from a model that reads colour or brightness.
        by_mean = yield from effect("mean")
        is_enough = by_mean >= ENOUGH_HIDDEN * (yield from effect("grey"))
        if is_enough:  # nor does it hide a flat segment from any model
            is_enough = (yield from effect("grey", hiding("mean").varies)) <= MOST_MISSED * by_mean
        fill = "mean" if is_enough else "grey"
    parts = hiding(fill)
    return Instance(
        model=model,
        parts=parts,
        predictions=predictions,
        names=pd.Index(segments.numbers),
        varies=parts.varies,
        describe="Segment {}".format,
        usual_samples=USUAL_SAMPLES,
        stops_when_steady=False,
        cutting_cost=cost,
        kind=LimeImageResult,
        fields={
            "row": parameters.index,
            "notes": () if parts.count else (NOTHING_HIDDEN,),
            "segments": segments.labels,
            "fill": fill,
            "picture": _picture(model.data, parameters.index),
            "hidden_picture": parts.picture,
            "picture_segments": segments.shown,
        },
    )
