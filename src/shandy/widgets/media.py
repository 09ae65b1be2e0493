"""The explainers for images and texts."""

from typing import Any

from shandy.core.parameters import takes
from shandy.data.media.images import Images
from shandy.data.media.texts import Texts
from shandy.models.media_models import ImageModel, TextModel
from shandy.models.parameters import OutputOptions
from shandy.widgets.code import Call
from shandy.widgets.controllers.gallery import GalleryController
from shandy.widgets.controllers.header import HeaderController, HeaderSettings
from shandy.widgets.controllers.media import (
    ImageController,
    ImageSettings,
    TextController,
    TextSettings,
)
from shandy.widgets.explainer import STATIC, Explainer
from shandy.widgets.runtime.keywords import rereadable, sort_keywords
from shandy.widgets.runtime.traits import traits_of


class LimeImageExplainer(traits_of(ImageController, HeaderController, result="lime"), Explainer):  # type: ignore[misc]
    _esm = STATIC / "image.js"
    _controllers = (ImageController, HeaderController, GalleryController)
    _shown = ("lime",)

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
        """
        options, values = sort_keywords(keywords, OutputOptions, self._controllers)
        call = Call.of("LimeImageExplainer", ("model", "images"), options)
        images = rereadable(images)
        self._open(
            lambda parameters: ImageModel(model, Images(images), options, parameters),
            values,
            call,
            keywords.get("layout"),
        )


class LimeTextExplainer(traits_of(TextController, HeaderController, result="lime"), Explainer):  # type: ignore[misc]
    _esm = STATIC / "text.js"
    _controllers = (TextController, HeaderController, GalleryController)
    _shown = ("lime",)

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
        """
        options, values = sort_keywords(keywords, OutputOptions, self._controllers)
        call = Call.of("LimeTextExplainer", ("model", "texts"), options)
        texts = rereadable(texts)
        self._open(
            lambda parameters: TextModel(model, Texts(texts), options, parameters),
            values,
            call,
            keywords.get("layout"),
        )
