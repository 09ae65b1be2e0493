"""A widget's model on each scale and table that has been asked for, and the watch for a refit."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Generic, TypeVar

from shandy.core.errors import ShandyError
from shandy.models.execution.predictor import ModelChanged, Predictor
from shandy.models.model import Model
from shandy.models.parameters import TableParameters
from shandy.models.table_model import TableModel

M = TypeVar("M", bound=Model[Any])
WORK_PER_CHECK = 20
"""Checks for a refit take at most one part in this many of a long job."""


class Models(Generic[M]):
    """``read`` opens the user's model on the user's data as they are at that moment."""

    def __init__(self, read: Callable[[TableParameters], M]) -> None:
        self._read: Callable[[TableParameters], M] | None = read
        self.must_check = False
        """Whether to look for a refit even if all answers come from the cache."""
        self._known: dict[tuple[str, bool], M] = {}

    def get(self, parameters: TableParameters) -> M:
        if self._read is None:
            raise ShandyError("This widget is closed; create a new one.")
        key = (parameters.response_method, parameters.use_test)
        if key not in self._known:
            self.verify()
            kin = self._known.get((key[0], not key[1])) or next(iter(self._known.values()), None)
            self._known[key] = kin.variant(parameters) if kin else self._read(parameters)
        if isinstance(known := self._known[key], TableModel):
            self._known[key] = known.with_threshold(parameters.threshold)
        self._known[key].execute_with(parameters)
        return self._known[key]

    def forget(self) -> None:
        self._known = {}

    def close(self) -> None:
        self._known, self._read = {}, None

    def drop_larger(self, most_bytes: int) -> None:
        """Forget what is large and can be read from the data again without the model."""
        for model in list(self._known.values())[:1]:
            model.data.drop_larger(most_bytes)

    @property
    def is_random(self) -> bool:
        return any(each.is_random for each in self._predictors)

    @property
    def is_refitted(self) -> bool:
        """Whether that shows without a call to the model."""
        return not all(each.is_same_fit for each in self._predictors)

    def distrust(self, *, only_if_cheap: bool = False) -> None:
        """The user has had a chance to refit the model: check before its next answer is used."""
        for each in self._predictors:
            waited = time.perf_counter() - each.probe_time
            if not only_if_cheap or waited > WORK_PER_CHECK * each.probe_seconds:
                each.distrust()

    def check(self) -> None:
        """`verify`, if there is a reason to."""
        if self.must_check or self.is_refitted:
            self.verify()
            self.must_check = False

    def verify(self) -> None:
        """Raises `ModelChanged`. All scales come from one model, so one of them tells."""
        if self.is_refitted:
            raise ModelChanged
        for each in self._predictors[:1]:
            each.verify()

    @property
    def _predictors(self) -> list[Predictor]:
        return [model.predictor for model in self._known.values() if model.predictor]


class Scales(Generic[M]):
    """Gives a view the model on the chosen rows, for any ``response_method``."""

    def __init__(self, models: Models[M], parameters: TableParameters) -> None:
        self._models, self._parameters = models, parameters

    def __call__(self, response_method: str, **others: Any) -> M:
        return self._models.get(
            replace(self._parameters, response_method=response_method, **others)
        )
