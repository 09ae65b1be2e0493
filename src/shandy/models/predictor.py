"""One call to the model: any answer in, checked numbers on the chosen scale out."""

import copy
import time
import warnings
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import Floats
from shandy.core.errors import ModelError, ShandyError, shorten
from shandy.models.adapters import adapt
from shandy.models.outputs import Outputs, Response

LOGIT_CLIP = 0.001
AT_RANDOM = (
    "The model gives different answers for the same input, so its explanations include that "
    "noise; fix its seed, or put it in evaluation mode."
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
    """``probe`` builds a small batch whose first and last inputs are the same.

    Its answers tell what the outputs are, and later whether the model has been refitted.
    """

    def __init__(
        self,
        model: Any,
        response_method: str,
        probe: Callable[[], Batch],
        output_names: Sequence[Hashable] | None = None,
    ) -> None:
        self.adapter = adapt(model, response_method)
        self._probe = probe
        batch = probe()
        started = time.perf_counter()
        answer = self._ask(batch)
        self.probe_seconds = time.perf_counter() - started
        self.probe_size = batch.size
        numbers = self._numbers(answer, batch)
        self._width = numbers.shape[1]
        self._takes_logit = False
        self.outputs = self._identify(answer, numbers, response_method, output_names)
        self.probe_answers = self.on_scale(numbers)
        self.is_random = not self._agree(self.probe_answers[0], self.probe_answers[-1])
        self._is_trusted = True
        if self.is_random:
            warnings.warn(AT_RANDOM, stacklevel=2)
        if self.outputs.response == "label" and response_method == "auto":
            warnings.warn(
                "The model gives only class labels, so shandy explains whether a class is "
                "predicted (1 or 0); probabilities or scores would tell more.",
                stacklevel=2,
            )

    def __call__(self, batch: Batch) -> Floats:
        """Inputs by outputs."""
        self.verify()
        numbers = self._numbers(self._ask(batch), batch)
        if numbers.shape[1] != self._width:
            raise ModelError(
                f"The model gave {numbers.shape[1]} outputs per input after giving {self._width}; "
                "it must always give the same number."
            )
        return self.on_scale(numbers)

    def detached(self) -> "Predictor":
        """A copy for a worker. It cannot probe the model, so it holds none of the data."""
        self.verify()
        twin = copy.copy(self)
        del twin._probe
        return twin

    def distrust(self) -> None:
        """The user has had a chance to refit the model: check before its next answer is used."""
        self._is_trusted = self.is_random

    def verify(self) -> None:
        if self._is_trusted:
            return
        batch = self._probe()
        numbers = self._numbers(self._ask(batch), batch)
        if numbers.shape[1] != self._width or not self._agree(
            self.on_scale(numbers), self.probe_answers
        ):
            raise ModelChanged
        self._is_trusted = True

    def on_scale(self, numbers: Floats) -> Floats:
        """From the model's own columns to one per output, on the scale that is shown."""
        if numbers.shape[-1] == 1 and len(self.outputs) == 2:
            other = -numbers if self.outputs.response == "decision function" else 1 - numbers
            numbers = np.concatenate([other, numbers], axis=-1)
        if self._takes_logit:
            clipped = np.clip(numbers, LOGIT_CLIP, 1 - LOGIT_CLIP)
            return np.log(clipped / (1 - clipped))
        return numbers

    @staticmethod
    def _agree(now: Floats, before: Floats) -> bool:
        # float32 models round differently from one place in a batch to another.
        return bool(np.abs(now - before).max() <= 2e-5 * np.abs(before).max())

    def _ask(self, batch: Batch) -> Any:
        try:
            return self.adapter.call(batch.data)
        except Exception as error:
            if type(error).__name__ == "NotFittedError" or "no trained model" in str(error):
                raise ModelError("The model is not fitted; call its fit method first.") from error
            cause = shorten(" ".join(str(error).split()), 300).rstrip(".")
            raise ModelError(
                f"The model raised {type(error).__name__}: {cause}; check that it accepts a batch "
                "like the data you passed."
            ) from error

    def _numbers(self, answer: Any, batch: Batch) -> Floats:
        numbers = self._indicators(answer) if self.adapter.response == "label" else _floats(answer)
        if numbers.ndim == 0 or len(numbers) != batch.size or not numbers.size:
            count = len(numbers) if numbers.ndim else "a single"
            raise ModelError(
                f"The model gave {count} answers for {batch.size} inputs; it must give one each."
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

    def _indicators(self, answer: Any) -> Floats:
        labels = np.asarray(answer, dtype=object).reshape(len(answer), -1)
        classes = self.adapter.classes or ()
        if labels.shape[1] == len(classes) > 1:  # several labels per input, already 1 or 0
            return _floats(answer)
        pairs = [each if isinstance(each, tuple) else (0, each) for each in classes]
        return np.column_stack([labels[:, at] == label for at, label in pairs]).astype(np.float64)

    def _identify(
        self, answer: Any, numbers: Floats, wanted: str, names: Sequence[Hashable] | None
    ) -> Outputs:
        width, classes = numbers.shape[1], self.adapter.classes
        in_unit = bool(((numbers >= -1e-6) & (numbers <= 1 + 1e-6)).all())
        add_up = width > 1 and in_unit and np.allclose(numbers.sum(axis=1), 1, atol=5e-3)
        response: Response = self.adapter.response or ("probability" if add_up else "prediction")
        if wanted in ("predict_proba", "decision_function") and response == "prediction":
            if not in_unit or hasattr(self.adapter.estimator, "get_params"):
                raise ShandyError(
                    f"response_method={wanted!r} needs a model that gives probabilities or class "
                    "scores, and this one does not; use 'auto'."
                )
            response = "probability"
        if wanted == "decision_function" and response == "probability":
            response, self._takes_logit = "log-odds", True
        labels: Sequence[Hashable] = range(width)
        if classes and (len(classes) == width or (width, len(classes)) == (1, 2)):
            labels = classes
        elif isinstance(answer, pd.DataFrame) or hasattr(answer, "__arrow_c_stream__"):
            labels = list(getattr(answer, "column_names", getattr(answer, "columns", labels)))
        if names is not None:
            if len(names) != len(labels):
                raise ShandyError(
                    f"output_names has {len(names)} names but the model has {len(labels)} "
                    "outputs; give one name each."
                )
            labels = [name.item() if isinstance(name, np.generic) else name for name in names]
        are_classes = response != "prediction" and len(labels) > 1
        return Outputs(tuple(labels), response, are_classes)


def _floats(answer: Any) -> Floats:
    if hasattr(answer, "detach"):  # a torch tensor
        answer = answer.detach().cpu().double()
    if hasattr(answer, "toarray"):
        answer = answer.toarray()
    if isinstance(answer, list) and answer and np.ndim(answer[0]) == 2 and len(answer[0]) > 1:
        answer = np.hstack(answer)  # one array of probabilities per target
    try:
        if isinstance(answer, pd.Series | pd.DataFrame):
            return answer.to_numpy(dtype=np.float64, na_value=np.nan, copy=True)
        return np.asarray(answer).astype(np.float64)
    except (TypeError, ValueError) as error:
        raise ModelError(
            f"The model's answer is not numbers ({shorten(' '.join(repr(answer).split()))}); "
            "pass the estimator itself, or a function that gives probabilities or scores."
        ) from error
