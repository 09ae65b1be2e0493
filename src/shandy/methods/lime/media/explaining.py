"""LIME for an instance whose parts can be hidden: what images and texts share."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd

from shandy.core.arrays import Bools, Floats, Ints
from shandy.core.errors import ShandyError, shorten
from shandy.core.parameters import parameter
from shandy.core.rules import Number, Whole
from shandy.core.steps import Progress, Steps, part
from shandy.methods.lime.fit.design import Label, Samples
from shandy.methods.lime.fit.steadiness import are_small
from shandy.methods.lime.fit.surrogate import Surrogate
from shandy.methods.lime.media.masks import DEFAULT_WIDTH, Masks, draw_masks
from shandy.methods.lime.media.saturation import saturation_noise
from shandy.methods.lime.parameters import SurrogateParameters
from shandy.methods.lime.results import LimeResult
from shandy.models.masked_answers import MaskedAnswers, Parts
from shandy.models.media_models import MediaModel

MAX_SAMPLES = 65_536
MAX_CELLS = 2**28
MOST_BY_DEFAULT = 4096
SAMPLES_PER_PART = 4
PAIRED_SAMPLES_PER_PART = 1.5
FEWEST_JUDGED = 128
JUDGED_SAMPLES_PER_PART = 10
"""That makes four Hadamard blocks or more, whose differences give the errors."""
FEWEST_IN_DRAFT = 32
MOST_IN_OVERLAY = 256


@dataclass(frozen=True, kw_only=True, eq=False)
class MediaParameters(SurrogateParameters):
    index: int = parameter(0, Whole(0, 10**12), "Index", "Which of a collection to explain.")
    n_samples: int | None = parameter(
        None,
        Whole(16, MAX_SAMPLES, slider=(64, 8192), none="auto"),
        "Samples",
        "How many samples the model is asked about. By default 480 for an image and 2,048 for a "
        "text, or 4 per segment or word if that is more, up to 4,096. A text stops sooner if its "
        "weights are steady.",
    )
    kernel_width: float | None = parameter(
        None,
        Number(1e-9, 1e9, slider=(0.05, 2), none="auto"),
        "Kernel width",
        f"A sample at cosine distance d weighs exp(-d²/2w²); w defaults to {DEFAULT_WIDTH}.",
    )


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class MediaResult(LimeResult):
    """A `LimeResult` for an image or a text.

    Attributes
    ----------
    all_weights : Series
        Every segment's or word's weight in a linear fit of them all, in their own order. Of more
        than 256, only the strongest 256 (or ``n_features``) are fitted, and the rest are 0.
    predictions : Series
        All of the model's outputs for the instance, by label.
    """

    all_weights: "pd.Series[float]"
    predictions: "pd.Series[float]"


R = TypeVar("R", bound=MediaResult)


@dataclass(frozen=True, kw_only=True, eq=False)
class Instance(Generic[R]):
    """One instance with its model. Masks have a column for each of the ``names`` that varies."""

    model: MediaModel[Any]
    parts: Parts
    predictions: Floats
    names: "pd.Index[Any]"
    varies: Bools
    describe: Callable[[Any], str]
    """From a name to the words on its bar."""
    usual_samples: int
    stops_when_steady: bool
    """Whether fewer than the usual samples may do."""
    cutting_cost: int
    """The most inputs that it took to find the parts."""
    kind: type[R]
    fields: Mapping[str, Any]
    """What ``kind`` takes besides the fit."""

    def explain(self, parameters: MediaParameters) -> Steps[R]:
        outputs, count = self.model.outputs, self.parts.count
        # Several outputs for an image or a text are classes, even if they are logits.
        as_classes = replace(outputs, are_classes=len(outputs) > 1)
        standings = self.predictions
        if parameters.output is None and outputs.follows_prediction:
            standings = yield from part(self.model.decide_whole(self.parts, standings), 0, 0)
        output = as_classes.find(parameters.output, standings)
        wanted = min(self._sample_count(parameters), 2**count)
        allowed = min(wanted, (self.model.budget.allowance - self.cutting_cost) // 2 * 2)
        # A mask and its complement tell no more weights than one of them does.
        are_paired = allowed == wanted or allowed >= PAIRED_SAMPLES_PER_PART * count
        masks = draw_masks(count, allowed, parameters.random_state, are_paired)
        kept = self.model.kept_outputs(len(masks.kept), output)
        masked = self.model.masked(self.parts, self.predictions, kept)
        samples = lru_cache(1)(
            partial(self._samples, masked, masks, output, parameters.random_state)
        )

        def fit(count: int) -> R:
            return self._fit(parameters, samples(count), output)

        drafted = max(FEWEST_IN_DRAFT, min(2 * count, MOST_IN_OVERLAY)) - 1
        for size in self._sizes(allowed) if parameters.n_samples is None else [allowed]:
            for progress in masked.learn(masks.kept[:size]):
                in_pairs = (progress.draft or 0) // 2 * 2
                draft = partial(fit, in_pairs) if in_pairs > drafted else None
                yield Progress(progress.share * size / allowed, draft)
                drafted = max(drafted, in_pairs)
            if size < allowed and _is_steady(samples(size)):
                break
        return fit(size)

    def predict_without(self, hidden: Iterable[Hashable]) -> "Steps[pd.Series[float]]":
        hidden = list(hidden)
        for name in hidden:
            if name not in self.names:
                raise ShandyError(
                    f"There is no {shorten(repr(name))} to hide; choose from the index of the "
                    "result's all_weights."
                )
        mask = ~self.names.isin(hidden)[self.varies]
        masked = self.model.masked(self.parts, self.predictions)
        return self._by_label((yield from masked.predict(mask)))

    def _sizes(self, most: int) -> list[int]:
        """The numbers of samples at which the weights may be found steady, and then the most."""
        fewest = max(FEWEST_JUDGED, JUDGED_SAMPLES_PER_PART * self.parts.count)
        halvings = [most >> times & ~1 for times in range(most.bit_length(), 0, -1)]
        return [size for size in halvings if size >= fewest and self.stops_when_steady] + [most]

    def _sample_count(self, parameters: MediaParameters) -> int:
        count = self.parts.count
        usual = max(self.usual_samples, min(SAMPLES_PER_PART * count, MOST_BY_DEFAULT))
        n_samples = parameters.n_samples or usual
        if n_samples * count > MAX_CELLS:
            raise ShandyError(
                f"{n_samples:,} samples of {count:,} features are past the limit of {MAX_CELLS:,} "
                f"cells; lower n_samples to {MAX_CELLS // count:,}."
            )
        return n_samples

    @property
    def _order(self) -> Ints:
        """The parts that vary come first."""
        return np.argsort(~self.varies, kind="stable")

    def _samples(
        self, masked: MaskedAnswers, masks: Masks, output: int, seed: int, count: int
    ) -> Samples:
        names = self.names[self._order].tolist()
        design, answers = masks.design(count), masked.recall(masks.kept[:count], output)
        return Samples(
            design=design,
            outputs=answers,
            noise=cache(partial(saturation_noise, design, answers, seed=seed)),
            noise_left=(self.parts.count / len(answers)) ** 0.5,
            prediction=float(self.predictions[output]),
            names=names,
            label=lambda at: Label(self.describe(names[at])),
        )

    def _fit(self, parameters: MediaParameters, samples: Samples, output: int) -> R:
        surrogate = Surrogate(samples, parameters)
        shown, weights = _overlay(samples, parameters, surrogate)
        all_weights = np.zeros(len(self.names))
        all_weights[self._order[shown]] = weights
        return surrogate.result(
            self.kind,
            output=self.model.outputs.labels[output],
            output_title=self.model.outputs.title(output),
            all_weights=pd.Series(all_weights, self.names),
            predictions=self._by_label(self.predictions),
            **self.fields,
        )

    def _by_label(self, answers: Floats) -> "pd.Series[float]":
        labels: Sequence[Any] = self.model.outputs.labels
        return pd.Series(answers, pd.Index(labels, tupleize_cols=False), copy=True)


def afford_cutting(model: MediaModel[Any], cost: int, most_parts: int, fewest_samples: int) -> None:
    """Refuse a budget that cannot pay for finding the parts, and then for so many samples."""
    model.budget.afford(cost + min(fewest_samples, 2 ** min(most_parts, fewest_samples)))


def _is_steady(samples: Samples) -> bool:
    """It is judged on the fit of all parts, so that the other keywords never call the model."""
    plain = Surrogate(samples, SurrogateParameters(n_features=None))
    # If no mask has moved the output yet, a later one still may.
    return bool(plain.weights.any() and are_small(plain.assess()[1], plain.weights))


def _overlay(
    samples: Samples, parameters: MediaParameters, chosen: Surrogate
) -> tuple[Any, Floats]:
    """The positions and weights of as many features as a view can paint."""
    count = max(min(len(samples.names), MOST_IN_OVERLAY), len(chosen.shown))
    is_plain = parameters.surrogate == "lasso" and parameters.penalty is None
    if count > len(chosen.shown) or not is_plain:
        plain = SurrogateParameters(n_features=count, kernel_width=parameters.kernel_width)
        chosen = Surrogate(samples, plain)
    return chosen.shown, chosen.weights
