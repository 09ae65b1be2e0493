"""A widget's model on each scale and table that has been asked for, and the watch for a refit."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Generic, Self, TypeAlias, TypeVar

from shandy.core.errors import ShandyError, shorten, suggestion
from shandy.core.parameters import Parameters, parameter
from shandy.core.rules import Flag, Rule
from shandy.models.budget import Meter
from shandy.models.execution.predictor import ModelChanged, Predictor
from shandy.models.model import Model
from shandy.models.parameters import TableParameters
from shandy.models.table_model import TableModel
from shandy.widgets.runtime.settings import keyed, keys_of

M = TypeVar("M", bound=Model[Any])
WORK_PER_CHECK = 20
"""Checks for a refit take at most one part in this many of a long job."""


Read: TypeAlias = Callable[[TableParameters], M | dict[str, M]]
"""Opens the user's model, or models by name, on the user's data as they are at that moment."""


@keyed()
class ModelChoice(Parameters):
    model_name: str | None = parameter(
        None,
        Rule(),
        "Model",
        "Of a dict of models, the name of the one that is explained; the others are drawn beside "
        "it. The default is the first.",
    )
    train_and_test: bool = parameter(
        False,
        Flag(),
        "Both",
        "Overlay the curves and the ranking of the training rows and of the test rows.",
    )


CHOICE = keys_of(ModelChoice)


class Models(Generic[M]):
    def __init__(self, read: Read[M]) -> None:
        self._read: Read[M] | None = read
        self.must_check = False
        """Whether to look for a refit even if all answers come from the cache."""
        self.names: tuple[str, ...] = ()
        """Those of a dict of models, once it has been read."""
        self._n_forgotten = 0
        self._known: dict[str | None, dict[tuple[str, bool], M]] = {}

    def get(self, parameters: TableParameters, name: str | None = None) -> M:
        if self._read is None:
            raise ShandyError("This widget is closed; create a new one.")
        key = (parameters.response_method, parameters.use_test)
        if not self._known:
            opened = self._read(parameters)
            self.names = tuple(opened) if isinstance(opened, dict) else ()
            named = opened.items() if isinstance(opened, dict) else [(None, opened)]
            self._known = {each: {key: model} for each, model in named}
        if name is not None and name not in self.names:
            cure = suggestion(name, self.names) if self.names else "pass a dict of models."
            raise ShandyError(f"No model is named {shorten(repr(name))}: {cure}")
        variants = self._known[name or next(iter(self._known))]
        if key not in variants:
            self.verify()
            nearest = variants.get((key[0], not key[1])) or next(iter(variants.values()))
            variants[key] = nearest.variant(parameters)
        if isinstance(known := variants[key], TableModel):
            variants[key] = known.with_threshold(parameters.threshold)
        variants[key].execute_with(parameters)
        return variants[key]

    def begin_request(self, budget: int | None) -> None:
        for meter in self._meters:
            meter.begin_request(budget)

    @property
    def n_inputs(self) -> int:
        """How many the models have answered since the widget was made."""
        return self._n_forgotten + sum(meter.count for meter in self._meters)

    @property
    def are_local(self) -> bool:
        return all(each.is_local for each in self._predictors)

    def forget(self) -> None:
        self._n_forgotten, self._known = self.n_inputs, {}

    def close(self) -> None:
        self._known, self._read = {}, None

    def drop_larger(self, most_bytes: int) -> None:
        """Forget what is large and can be read from the data again without the model."""
        for variants in list(self._known.values())[:1]:
            next(iter(variants.values())).data.drop_larger(most_bytes)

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
            is_cheap = waited > WORK_PER_CHECK * each.probe_seconds and not each.meter.has_budget
            if is_cheap or not only_if_cheap:
                each.distrust()

    def check(self) -> None:
        """`verify`, if there is a reason to."""
        if self.must_check or self.is_refitted:
            self.verify()
            self.must_check = False

    def verify(self) -> None:
        """Raises `ModelChanged`. Of each model's scales, one tells."""
        if self.is_refitted:
            raise ModelChanged
        for name in self._known:
            for each in self._predictors_of(name)[:1]:
                each.verify()

    @property
    def _meters(self) -> list[Meter]:
        return [next(iter(variants.values())).meter for variants in self._known.values()]

    @property
    def _predictors(self) -> list[Predictor]:
        return [each for name in self._known for each in self._predictors_of(name)]

    def _predictors_of(self, name: str | None) -> list[Predictor]:
        return [model.predictor for model in self._known[name].values() if model.predictor]


@dataclass(frozen=True)
class Scales(Generic[M]):
    """Gives a view the model on the chosen rows, for any ``response_method``."""

    _models: Models[M]
    _parameters: TableParameters
    _name: str | None
    _limit: Callable[[M], M]

    def __call__(self, response_method: str, **others: Any) -> M:
        parameters = replace(self._parameters, response_method=response_method, **others)
        return self._limit(self._models.get(parameters, self._name))

    @property
    def names(self) -> tuple[str, ...]:
        return self._models.names

    def of(self, name: str) -> Self:
        """The same for another of the models."""
        return replace(self, _name=name)
