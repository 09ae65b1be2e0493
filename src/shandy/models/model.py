"""The user's model on one scale, with the answers that it has given."""

import copy
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property
from typing import Any, Generic, Self, TypeVar

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.cache import MEGABYTE, Cache, fingerprint
from shandy.core.steps import Steps
from shandy.models.decision import ForPredict
from shandy.models.execution.batching import Runner
from shandy.models.execution.predictor import Batch, Predictor
from shandy.models.outputs import Outputs
from shandy.models.parameters import ModelParameters, OutputOptions

Data = TypeVar("Data")

KEPT_BYTES = 256 * MEGABYTE
CACHE_BYTES = KEPT_BYTES + 64 * MEGABYTE


class Model(Generic[Data]):
    """All that a method knows of a model. It is first called when something is asked of it.

    Subclasses say what can be asked about their kind of ``data``.
    """

    def __init__(
        self, estimator: Any, data: Data, options: OutputOptions, parameters: ModelParameters
    ) -> None:
        self.estimator, self.data = estimator, data
        self._output_names = options.output_names
        self._parameters = parameters
        self.cache = Cache(CACHE_BYTES)

    def __getstate__(self) -> dict[str, Any]:
        # A worker calls the model for itself.
        return {name: part for name, part in vars(self).items() if not isinstance(part, Runner)}

    def variant(self, parameters: ModelParameters) -> Self:
        """The same estimator and data, with no answers yet, on this or another scale."""
        other = copy.copy(self)
        other._parameters, other.cache = parameters, Cache(CACHE_BYTES)
        if parameters.response_method == self._parameters.response_method and self.predictor:
            other._runner = self._runner
        return other

    def execute_with(self, parameters: ModelParameters) -> None:
        """Take another batch size and number of workers, which change no answer."""
        self._parameters = parameters
        if self.predictor:
            self._runner.batch_size, self._runner.n_jobs = parameters.batch_size, parameters.n_jobs

    @property
    def outputs(self) -> Outputs:
        return self._runner.outputs

    @property
    def step_size(self) -> int | None:
        """How many inputs fit in a step, if someone is waiting."""
        return self._runner.step_size

    @property
    def predictor(self) -> Predictor | None:
        """What calls the model and can tell whether it has been refitted; None before any call."""
        return self._runner.predictor if "_runner" in vars(self) else None

    def kept_outputs(self, n_inputs: int, output: int) -> slice:
        """Every output while they fit, so that switching is free; else only the one asked for."""
        fits = 8 * n_inputs * len(self.outputs) <= KEPT_BYTES
        return slice(0, len(self.outputs)) if fits else slice(output, output + 1)

    @cached_property
    def _runner(self) -> Runner:
        return Runner(self._open(), self._parameters.batch_size, self._parameters.n_jobs)

    def _open(self) -> Predictor:
        raise NotImplementedError

    def _decide(
        self, answers: Floats, inputs: Hashable, build: Callable[[Ints], Batch], input_bytes: int
    ) -> Steps[Floats]:
        """Inputs by standings. ``inputs`` names them, and ``build`` makes a batch of some."""
        decision = self.outputs.decision
        standings = decision.standings(answers)
        unsure = np.flatnonzero(decision.is_unsure(standings))
        if not len(unsure):
            return standings
        named = yield from self._settle(unsure, inputs, build, input_bytes)
        if named is not None:
            standings = standings.copy()
            standings[unsure] = decision.overrule(standings[unsure], named)
        return standings

    def _settle(
        self, unsure: Ints, inputs: Hashable, build: Callable[[Ints], Batch], input_bytes: int
    ) -> Steps[Floats | None]:
        """The unsure inputs by outputs: 1 where one is predicted. None if the standings hold."""

        def for_predict(stretch: slice) -> Batch:
            batch = build(unsure[stretch])
            return replace(batch, data=ForPredict(batch.data))

        key = ("predicted", inputs, fingerprint(unsure))
        named: Floats | None = self.cache.find(key)
        if named is None:
            asking = self._runner.run(len(unsure), for_predict, input_bytes)
            named = self.cache.keep(key, (yield from asking))
        return named
