"""A model of images or of texts."""

from collections.abc import Hashable, Mapping
from typing import Any, ClassVar, Literal, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from shandy.core.arrays import Floats, Ints
from shandy.core.steps import Steps, part
from shandy.data.media.images import Image, Images
from shandy.data.media.texts import Span, Texts
from shandy.models.adapters.media import adapt_media_model, is_pipeline, stated_reach
from shandy.models.execution.predictor import Batch, Predictor
from shandy.models.masked_answers import MaskedAnswers, Parts, batch_of
from shandy.models.model import Data, Model
from shandy.models.parameters import ModelParameters, OutputOptions, split_keywords

P = TypeVar("P", bound=ModelParameters)


class MediaModel(Model[Data]):
    """It is probed with the first instance that is explained, so that no other is opened."""

    collection: ClassVar[type[Any]]
    medium: ClassVar[Literal["Image", "Text"]]
    largest_probe = 2

    def __init__(
        self, estimator: Any, data: Data, options: OutputOptions, parameters: ModelParameters
    ) -> None:
        super().__init__(estimator, data, options, parameters)
        self._probed: list[Any] = []
        """The instance, once there is one. Copies of the model share it."""

    @classmethod
    def open(
        cls, estimator: Any, instances: Any, keywords: Mapping[str, Any], kind: type[P]
    ) -> tuple[Self, P]:
        """The model and the checked parameters of a call to a public function."""
        options, parameters = split_keywords(keywords, OutputOptions, kind)
        return cls(estimator, cls.collection(instances), options, parameters), parameters

    def predict_whole(self, instance: Image | str) -> Steps[Floats]:
        """All outputs for the instance as it is."""
        if not self._probed:
            self._probed.append(instance)
        if _identity(instance) == _identity(self._probed[0]):
            return np.asarray(self._runner.predictor.probe_answers[0])
        steps = self._runner.run(
            1, lambda _: self._copies(instance, 1), 1, name=_identity(instance)
        )
        return np.asarray((yield from part(steps, 0, 0))[0])

    def decide_whole(self, parts: Parts, whole: Floats) -> Steps[Floats]:
        """The standings of an instance with no part hidden, given its outputs."""

        def build(_: Ints) -> Batch:
            return batch_of(parts, parts.variants(np.ones((1, parts.count), dtype=bool)), slice(1))

        return np.asarray((yield from self._decide(whole[None], parts.key, build, 1))[0])

    def masked(self, parts: Parts, whole: Floats, kept: slice | None = None) -> MaskedAnswers:
        """For asking about an instance with parts hidden, given its ``whole`` outputs."""
        return MaskedAnswers(self._runner, self.cache, parts, whole, kept)

    def _open(self) -> Predictor:
        return Predictor(
            adapt_media_model(self.estimator, self.medium),
            self._parameters.response_method,
            lambda: self._copies(self._probed[0], self.largest_probe),
            self.meter,
            self._output_names,
        )

    def _copies(self, instance: Any, count: int) -> Batch:
        raise NotImplementedError


class ImageModel(MediaModel[Images]):
    collection = Images
    medium = "Image"

    def input_form(self, image: Image) -> str:
        """How the model takes images like this one; see `model_input`."""
        if is_pipeline(self.estimator):
            return "pictures"
        fitted = getattr(self.estimator, "__self__", self.estimator)
        has_column_per_pixel = getattr(fitted, "n_features_in_", None) == image.pixels.size
        return "rows" if has_column_per_pixel else "as given"

    def _copies(self, instance: Image, count: int) -> Batch:
        stack = np.stack([instance.pixels] * count)
        data = model_input(instance, stack, self.input_form(instance))
        return Batch(data, count, lambda _: "the image")


class TextModel(MediaModel[Texts]):
    collection = Texts
    medium = "Text"

    def known_reach(self, text: str, spans: list[Span]) -> Span | None:
        """The stretch of a text that the model reads, or None if that has to be measured."""
        if is_pipeline(self.estimator):
            return stated_reach(self.estimator, text, spans)
        # Labels change too seldom to show where the reading stops.
        return (0, len(text)) if self.outputs.response == "label" else None

    def _copies(self, instance: str, count: int) -> Batch:
        return Batch([instance] * count, count, lambda _: "the text")


def model_input(image: Image, stack: NDArray[Any], form: str) -> Any:
    """A stack of arrays like ``image``, as the model takes it."""
    if form == "pictures":
        import PIL.Image

        return [PIL.Image.fromarray(image.rgb(pixels)) for pixels in stack]
    return stack.reshape(len(stack), -1) if form == "rows" else image.as_given(stack)


def _identity(instance: Image | str) -> Hashable:
    return instance if isinstance(instance, str) else instance.key
