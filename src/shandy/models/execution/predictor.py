"""One call to the model: any answer in, checked numbers on the chosen scale out."""

import copy
import time
import warnings
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.errors import ModelError, shorten
from shandy.core.steps import scheduler
from shandy.data.table.sources import open_source, select_columns
from shandy.models.adapters.adapter import adapt
from shandy.models.adapters.answers import are_shares, as_floats, as_indicators, rounding, unwrap
from shandy.models.adapters.interpretation import interpret
from shandy.models.adapters.libraries import NOT_FITTED
from shandy.models.adapters.thresholds import own_threshold
from shandy.models.adapters.wrappers import LIBRARIES, is_scikit, last_step, library_of
from shandy.models.budget import Meter
from shandy.models.decision import ForPredict

AT_RANDOM = (
    "The model gives different answers for the same input, so its explanations include that "
    "noise; fix its seed, put it in evaluation mode, and fit nothing to the batch inside it."
)
BEFORE_ANSWERS = "check that it can be reached and accepts a batch like the data you passed."
AFTER_ANSWERS = (
    "its answers so far are kept, so wait if this is a rate limit, or else mend the cause, and "
    "go on from here."
)


@dataclass(frozen=True)
class Batch:
    """What the model gets, how many inputs that is, and a way to name one in a message."""

    data: Any
    size: int
    describe: Callable[[int], str]


class ModelChanged(Exception):
    """The model no longer gives the answers that are cached. Work must start again."""


class Predictor:
    """Calls the model on one scale.

    ``probe`` builds a few inputs followed by the same ones in reverse. Their answers tell what the
    outputs are, whether the model answers at random, and later whether it has been refitted.
    ``probe_start`` builds the first few alone, which must get the same answers.
    """

    def __init__(
        self,
        model: Any,
        response_method: str,
        probe: Callable[[], Batch],
        meter: Meter,
        output_names: Sequence[Hashable] | None = None,
        probe_start: Callable[[], Batch] | None = None,
    ) -> None:
        self.adapter = adapt(model, response_method)
        self._probe, self._probe_start, self.meter = probe, probe_start, meter
        self.is_local = library_of(self.adapter.estimator) in LIBRARIES
        """Whether it is known to run on this machine, so that no call is paid for or rationed."""
        self.places: list[int] | None = None
        self._has_answered = False
        before = self._fitted_parts()
        batch, answer = self._ask_probe()
        self._fit = self._still_there(before)  # some models also write while they predict
        self._threshold = own_threshold(self.adapter.estimator)
        self._probed = numbers = self._numbers(answer, batch)
        self._interpretation = interpret(
            self.adapter, answer, numbers, response_method, output_names, self._probe_for_predict
        )
        self.outputs, self.on_scale = self._interpretation.outputs, self._interpretation.on_scale
        self.probe_answers = self.on_scale(numbers)
        self._is_trusted = True
        self._expect_repeat(numbers[::-1])
        self._may_follow_batch = not (self.is_random or is_scikit(self.adapter.estimator))

    def __call__(self, batch: Batch) -> Floats:
        """Inputs by outputs."""
        self.verify()
        if isinstance(batch.data, ForPredict):
            labels = self._ask(self.narrow(batch.data.data), batch.size, self._predict)
            return self.outputs.decision.indicators(labels, batch.size)
        numbers = self._answer(replace(batch, data=self.narrow(batch.data)))
        width = self._probed.shape[1]
        if numbers.shape[1] != width:
            raise ModelError(
                f"The model gave {numbers.shape[1]} outputs per input after giving {width}; "
                "it must always give the same number."
            )
        if self._interpretation.assumes_shares and not are_shares(numbers):
            at = int(np.abs(numbers - 0.5).max(axis=1).argmax())
            raise ModelError(
                f"The model's first answers looked like probabilities, but that for "
                f"{batch.describe(at)} is not within 0 and 1; use response_method='predict'."
            )
        return self.on_scale(numbers)

    def on_columns(self, places: list[int]) -> "Predictor":
        """A copy for wider batches, which passes on only the columns at these places."""
        twin = copy.copy(self)
        twin.places = places
        return twin

    def narrow(self, data: Any) -> Any:
        return data if self.places is None else select_columns(open_source(data), self.places)

    def detached(self) -> "Predictor":
        """A copy for a worker. It cannot probe, so it holds no data, and its caller counts."""
        self.verify()
        twin = copy.copy(self)
        del twin._probe, twin._probe_start, twin._fit
        twin.meter = Meter()
        return twin

    def distrust(self) -> None:
        """The user has had a chance to refit the model: check before its next answer is used."""
        self._is_trusted = self.is_random

    @property
    def is_same_fit(self) -> bool:
        """As far as can be seen without calling the model."""
        has_same_parts = len(self._still_there(self._fit)) == len(self._fit)
        return has_same_parts and own_threshold(self.adapter.estimator) == self._threshold

    def verify(self) -> None:
        if not self._is_trusted:
            self._look_for_refit()
        self.finish_probe()

    def finish_probe(self) -> None:
        """A hand-written model may scale or encode by whatever is in the batch.

        This is a step of its own so that, if its call fails, the first answers are not lost.
        """
        if self._may_follow_batch and self._probe_start:
            self._expect_repeat(self._answer(self._probe_start()))
        self._may_follow_batch = False

    def _expect_repeat(self, numbers: Floats) -> None:
        self.is_random = not self._repeats(numbers)
        if self.is_random:
            warnings.warn(AT_RANDOM, stacklevel=2)

    def _look_for_refit(self) -> None:
        if not self.is_same_fit:
            raise ModelChanged
        if self._probe_start and self.meter.has_budget:  # the probe may date from a larger one
            numbers = self._answer(self._probe_start())
        else:
            batch, answer = self._ask_probe()
            numbers = self._numbers(answer, batch)
        if not self._repeats(numbers):
            raise ModelChanged
        self._is_trusted = True

    def _ask_probe(self) -> tuple[Batch, Any]:
        batch, started = self._probe(), time.perf_counter()
        answer = self._ask(batch.data, batch.size, self.adapter.call)
        self.probe_time = time.perf_counter()
        self.probe_size, self.probe_seconds = batch.size, self.probe_time - started
        scheduler.get().note(self, batch.size, self.probe_seconds)
        return batch, answer

    def _probe_for_predict(self) -> Any:
        batch = self._probe()
        self.meter.admit(batch.size)
        self.meter.add(batch.size)
        return batch.data

    def _fitted_parts(self) -> dict[str, Any]:
        """What fitting replaces. It shows a refit even where the probed rows do not."""
        parts = getattr(last_step(self.adapter.estimator), "__dict__", {})
        return {name: part for name, part in parts.items() if name.endswith(("_", "_Booster"))}

    def _still_there(self, parts: dict[str, Any]) -> dict[str, Any]:
        now = self._fitted_parts()
        return {name: part for name, part in parts.items() if now.get(name) is part}

    def _repeats(self, numbers: Floats) -> bool:
        """Whether these are the first answers to the probe, to rounding."""
        first = self._probed[: len(numbers)]
        return numbers.shape == first.shape and bool(
            (np.abs(numbers - first) <= rounding(self._probed)).all()
        )

    def _answer(self, batch: Batch) -> Floats:
        return self._numbers(self._ask(batch.data, batch.size, self.adapter.call), batch)

    def _predict(self, data: Any) -> Any:
        try:
            return self.adapter.estimator.predict(data)
        except NotImplementedError:  # only a base class has the method
            return None

    def _ask(self, data: Any, size: int, call: Callable[[Any], Any]) -> Any:
        self.meter.admit(size)
        try:
            answer = call(data)
        except Exception as error:
            if type(error).__name__ == "NotFittedError" or "no trained model" in str(error):
                raise ModelError(NOT_FITTED) from error
            cause = shorten(" ".join(str(error).split()), 300).rstrip(".")
            cure = AFTER_ANSWERS if self._has_answered else BEFORE_ANSWERS
            raise ModelError(f"The model raised {type(error).__name__}: {cause}; {cure}") from error
        self.meter.add(size)
        self._has_answered = True
        return answer

    def _numbers(self, answer: Any, batch: Batch) -> Floats:
        numbers = self._read(answer, batch.size)
        if batch.size == 1 and numbers.ndim < 2:  # the model squeezed its answer
            numbers = numbers.reshape(1, -1)
        if numbers.ndim == 0 or len(numbers) != batch.size or not numbers.size:
            count = f"{len(numbers) if numbers.size else 0} answers" if numbers.ndim else "1 answer"
            raise ModelError(
                f"The model gave {count} for {batch.size} inputs; it must give one each."
            )
        numbers = numbers.reshape(batch.size, -1)
        if not np.isfinite(numbers).all():
            at = int(np.flatnonzero(~np.isfinite(numbers).all(axis=1))[0])
            fault = "NaN" if np.isnan(numbers[at]).any() else "an infinite value"
            raise ModelError(
                f"The model gave {fault} for {batch.describe(at)}; it must give a finite number "
                "for every input."
            )
        return numbers

    def _read(self, answer: Any, size: int) -> Floats:
        adapter = self.adapter
        try:
            if answer is None:
                raise TypeError("no answer")
            if adapter.response != "label":
                return as_floats(unwrap(answer, size))
            targets = adapter.targets or [adapter.classes or ()]
            return as_indicators(unwrap(answer, size), targets, size)
        except ModelError:
            raise
        except (TypeError, ValueError) as error:
            raise ModelError(
                f"The model's answer is not numbers ({shorten(' '.join(repr(answer).split()))}); "
                "pass the estimator itself, or a function that gives probabilities or scores."
            ) from error
