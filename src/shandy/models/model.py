"""The user's model on one scale, with the answers that it has given."""

import copy
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.cache import MEGABYTE, Cache, fingerprint
from shandy.core.steps import Steps
from shandy.models.adapters.wrappers import METHODS
from shandy.models.budget import LARGEST_PROBE, Budget, Meter
from shandy.models.decision import ForPredict
from shandy.models.execution.batching import Runner
from shandy.models.execution.predictor import Batch, Predictor
from shandy.models.execution.workers import Answer, Task, Workers, count_workers
from shandy.models.outputs import Outputs
from shandy.models.parameters import ModelParameters, OutputOptions
from shandy.models.resuming import runner_for

Data = TypeVar("Data")

KEPT_BYTES = 256 * MEGABYTE
CACHE_BYTES = KEPT_BYTES + 64 * MEGABYTE


class Runners(dict[str, Runner]):
    """A model's runners by purpose. Its copies share them, but a worker opens its own."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Runners, ()


class Model(Generic[Data]):
    """All that a method knows of a model. It is first called when something is asked of it.

    Subclasses say what can be asked about their kind of ``data``.
    """

    largest_probe: ClassVar[int] = LARGEST_PROBE

    def __init__(
        self, estimator: Any, data: Data, options: OutputOptions, parameters: ModelParameters
    ) -> None:
        self.estimator, self.data = estimator, data
        self._identity: Hashable = id(estimator)
        self._output_names = options.output_names
        self._parameters = parameters
        # A request may use two scales. A classifier's threshold and classes may take three more.
        is_classifier = _has_scores(estimator)
        n_probes = 5 if is_classifier else 2
        self.budget = Budget(parameters.budget, n_probes, int(is_classifier), self.largest_probe)
        self.meter = Meter(parameters.budget)
        self.cache, self._runners = Cache(CACHE_BYTES), Runners()

    def variant(self, parameters: ModelParameters) -> Self:
        """The same estimator, data and budget, with no answers yet, on this or another scale."""
        other = self._blank_copy()
        other._parameters = parameters
        if parameters.response_method == self._parameters.response_method:
            other._runners.update(self._runners)
        return other

    def with_budget(self, total: int) -> Self:
        """The same model and answers, for work that is to plan with less than it might."""
        other = copy.copy(self)
        other.budget = replace(self.budget, total=total, share=1.0)
        return other

    def with_share(self, share: float) -> Self:
        """The same model and answers, for a part of the work that gets a share of the budget."""
        if not self.budget.is_set:
            return self
        other = copy.copy(self)
        other.budget = replace(self.budget, share=self.budget.share * share)
        return other

    def in_workers(
        self, job_for: Callable[[Self], Callable[[Task], Answer]], tasks: Iterable[Task]
    ) -> Iterator[Answer] | None:
        """The answers to the tasks in turn, from the job for a copy of the model; None if no
        workers are to share them. Each would probe the model, which a budget does not allow for.
        """
        n_jobs = self._parameters.n_jobs
        if count_workers(n_jobs) == 1 or self.budget.is_set:
            return None
        job = job_for(self.variant(replace(self._parameters, n_jobs=1)))
        return iter(Workers(job).map(tasks, n_jobs))

    def execute_with(self, parameters: ModelParameters) -> None:
        """Take another budget, batch size and number of workers. No known answer changes."""
        self._parameters, self.budget = parameters, replace(self.budget, total=parameters.budget)
        if self.predictor:
            self._runner.batch_size, self._runner.n_jobs = parameters.batch_size, parameters.n_jobs

    @property
    def deciding_cost(self) -> int:
        """The most that telling an input's class adds to its cost: 1 if `predict` may be asked."""
        return self.budget.deciding_cost

    @property
    def outputs(self) -> Outputs:
        return self._runner.outputs

    @property
    def step_size(self) -> int | None:
        """How many inputs fit in a step, if someone is waiting."""
        return self._runner.step_size

    @property
    def is_local(self) -> bool:
        """Whether it is known to run on this machine, so that no call is paid for or rationed."""
        return self._runner.predictor.is_local

    @property
    def predictor(self) -> Predictor | None:
        """What calls the model and can tell whether it has been refitted; None before any call."""
        return self._runner.predictor if self._runners else None

    def kept_outputs(self, n_inputs: int, output: int) -> slice:
        """Every output while they fit, so that switching is free; else only the one asked for."""
        fits = 8 * n_inputs * len(self.outputs) <= KEPT_BYTES
        return slice(0, len(self.outputs)) if fits else slice(output, output + 1)

    def _blank_copy(self) -> Self:
        other = copy.copy(self)
        other.cache, other._runners = Cache(CACHE_BYTES), Runners()
        return other

    @property
    def _runner(self) -> Runner:
        return self._runners.get("own") or self._runner_for("own", self._open)

    def _runner_for(self, purpose: str, open_predictor: Callable[[], Predictor]) -> Runner:
        if purpose not in self._runners:
            parameters = self._parameters
            runner = self._runners[purpose] = runner_for(
                (type(self).__name__, self._identity, parameters.response_method, purpose),
                lambda: Runner(open_predictor(), parameters.batch_size, parameters.n_jobs),
            )
            runner.predictor.meter = self.meter
            runner.predictor.finish_probe()
        return self._runners[purpose]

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

        name = ("predicted", inputs, fingerprint(unsure))
        return (yield from self._runner.run(len(unsure), for_predict, input_bytes, name=name))


def _has_scores(estimator: Any) -> bool:
    """Whether it has a method for probabilities or scores, as a classifier does."""
    owner = getattr(estimator, "__self__", estimator)
    return any(hasattr(owner, name) for name in METHODS if name != "predict")
