"""A model with the images or the texts that it is explained on."""

from collections.abc import Hashable, Mapping
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from shandy.core.arrays import Floats
from shandy.core.cache import MEGABYTE, Cache
from shandy.core.steps import Steps, part
from shandy.data.media.images import Image, Images
from shandy.data.media.texts import Texts
from shandy.models.adapters.media import adapt_image_model, adapt_text_model, is_pipeline
from shandy.models.execution.batching import Runner
from shandy.models.execution.predictor import Batch
from shandy.models.parameters import ModelParameters, OutputOptions
from shandy.models.subject import Subject, split_keywords

P = TypeVar("P", bound=ModelParameters)


class MediaSubject(Subject):
    """The model is probed with the first instance that is explained, so no other is opened."""

    def __init__(self, model: Any, instances: Any, options: OutputOptions) -> None:
        super().__init__(model, options.output_names)
        self.cache = Cache(1024 * MEGABYTE)
        """For what does not depend on the model's answers, such as segments."""
        self._probed: Any = None

    @classmethod
    def open(
        cls, model: Any, instances: Any, keywords: Mapping[str, Any], kind: type[P]
    ) -> tuple[Self, P]:
        """The subject and the checked parameters of a call to a public function."""
        options, parameters = split_keywords(keywords, OutputOptions, kind)
        return cls(model, instances, options), parameters

    def lighten(self) -> None:
        self.cache.clear()

    def probe(self) -> Batch:
        return self._copies(self._probed, 2)

    def ask(
        self, parameters: ModelParameters, instance: Image | str
    ) -> Steps[tuple[Runner, Floats]]:
        """The runner, and all outputs for the instance as it is."""
        if not self._runners:
            self._probed = instance
        runner = self.runner(parameters)
        if _identity(instance) == _identity(self._probed):
            return runner, runner.predictor.probe_answers[0]
        key = ("instance", _identity(instance))
        answers: Floats | None = runner.cache.find(key)
        if answers is None:
            steps = runner.run(1, lambda _: self._copies(instance, 1), 1)
            answers = runner.cache.keep(key, (yield from part(steps, 0, 0)))
        return runner, answers[0]

    def _copies(self, instance: Any, count: int) -> Batch:
        raise NotImplementedError


class ImageSubject(MediaSubject):
    def __init__(self, model: Any, instances: Any, options: OutputOptions) -> None:
        self.images = Images(instances)
        super().__init__(adapt_image_model(model), instances, options)
        self._wants_pictures = is_pipeline(model)
        self._flat_width = getattr(getattr(model, "__self__", model), "n_features_in_", None)

    def __len__(self) -> int:
        return len(self.images)

    def input_form(self, image: Image) -> str:
        """How the model takes images like this one; see `model_input`."""
        if self._wants_pictures:
            return "pictures"
        if self._flat_width == image.pixels.size:  # an estimator fitted on one column per pixel
            return "rows"
        return "as given"

    def _copies(self, instance: Image, count: int) -> Batch:
        stack = np.stack([instance.pixels] * count)
        data = model_input(instance, stack, self.input_form(instance))
        return Batch(data, count, lambda _: "the image")


class TextSubject(MediaSubject):
    def __init__(self, model: Any, instances: Any, options: OutputOptions) -> None:
        self.texts = Texts(instances)
        super().__init__(adapt_text_model(model), instances, options)
        self.given_model = model

    def __len__(self) -> int:
        return len(self.texts)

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
