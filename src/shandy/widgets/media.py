"""The explainers for images and texts."""

from typing import Any

from shandy.core.parameters import takes
from shandy.data.media.images import Images
from shandy.data.media.texts import Texts
from shandy.models.media_models import ImageModel, TextModel
from shandy.models.parameters import OutputOptions
from shandy.widgets.code import Call
from shandy.widgets.explainer import STATIC, Explainer
from shandy.widgets.panels.header import HEADER_CONTROLS, Header, HeaderSettings
from shandy.widgets.panels.media.gallery import GALLERY_CONTROLS, GalleryPage
from shandy.widgets.panels.media.image import (
    IMAGE_CONTROLS,
    IMAGE_STOP,
    ImageSettings,
    SegmentProbe,
    SegmentWeights,
)
from shandy.widgets.panels.media.text import (
    TEXT_CONTROLS,
    TEXT_STOP,
    TextSettings,
    WordProbe,
    WordWeights,
)
from shandy.widgets.runtime.keywords import rereadable, sort_keywords
from shandy.widgets.runtime.traits import traits_of

_FRAME = (HEADER_CONTROLS, Header, GALLERY_CONTROLS, GalleryPage)
_IMAGE = (IMAGE_CONTROLS, IMAGE_STOP, SegmentProbe, SegmentWeights, *_FRAME)
_TEXT = (TEXT_CONTROLS, TEXT_STOP, WordProbe, WordWeights, *_FRAME)


class LimeImageExplainer(traits_of(*_IMAGE, result=SegmentWeights), Explainer):  # type: ignore[misc]
    _esm = STATIC / "image.js"
    _parts = _IMAGE
    _shown = (SegmentWeights,)

    @takes(ImageSettings, HeaderSettings, OutputOptions)
    def __init__(self, model: Any, images: Any, **keywords: Any) -> None:
        """Which segments of a picture speak for each of its leading classes.

        Every keyword that can change is a trait, and ``result`` is the current `LimeImageResult`.

        Parameters
        ----------
        model
            A function from a batch of images to an array, a torch module, or a Hugging Face
            image-classification pipeline.
        images
            An array, a PIL image or a path, or a collection of them.

        Examples
        --------
        >>> import numpy as np, shandy
        >>> image = np.zeros((8, 8, 3), np.uint8)  # height by width by channels
        >>> image[:4] = 255
        >>> halves = np.arange(64).reshape(8, 8) // 32
        >>> brightness = lambda batch: batch.mean(axis=(1, 2, 3))
        >>> widget = shandy.LimeImageExplainer(brightness, image, segments=halves, fill="#000000")
        >>> int(widget.result.weights.idxmax())
        0
        """
        options, values = sort_keywords(keywords, OutputOptions, self._parts)
        call = Call.of("LimeImageExplainer", ("model", "images"), options)
        images = rereadable(images)
        self._open(
            lambda parameters: ImageModel(model, Images(images), options, parameters),
            values,
            call,
            keywords.get("layout"),
        )


class LimeTextExplainer(traits_of(*_TEXT, result=WordWeights), Explainer):  # type: ignore[misc]
    _esm = STATIC / "text.js"
    _parts = _TEXT
    _shown = (WordWeights,)

    @takes(TextSettings, HeaderSettings, OutputOptions)
    def __init__(self, model: Any, texts: Any, **keywords: Any) -> None:
        """Which words of a text raise and lower the model's output.

        Every keyword that can change is a trait, and ``result`` is the current `LimeTextResult`.

        Parameters
        ----------
        model
            A function from a list of texts to an array, a scikit-learn Pipeline that starts with
            a vectorizer, or a Hugging Face text-classification pipeline.
        texts
            A string, or a collection of them.

        Examples
        --------
        >>> import shandy
        >>> is_offer = lambda texts: [float("free" in text) for text in texts]
        >>> widget = shandy.LimeTextExplainer(is_offer, ["see you soon", "win a free trip"])
        >>> widget.index = 1
        >>> widget.result.weights.idxmax()
        'free'
        """
        options, values = sort_keywords(keywords, OutputOptions, self._parts)
        call = Call.of("LimeTextExplainer", ("model", "texts"), options)
        texts = rereadable(texts)
        self._open(
            lambda parameters: TextModel(model, Texts(texts), options, parameters),
            values,
            call,
            keywords.get("layout"),
        )
