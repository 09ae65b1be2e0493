"""Many inputs through the model: in batches that are bounded in bytes and, in a widget, in time."""

import time
import warnings
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import Any, TypeAlias

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.cache import MEGABYTE
from shandy.core.errors import ModelError, ShandyError
from shandy.core.steps import Progress, Steps, scheduler
from shandy.models.execution.predictor import Batch, Predictor
from shandy.models.execution.workers import Workers, count_workers
from shandy.models.trees.ensemble import Ensemble
from shandy.models.trees.reading import read_ensemble

BATCH_BYTES = 32 * MEGABYTE
MAX_BATCH = 65_536
SLOW_CALL_SECONDS = 0.05
WORKER_START_SECONDS = 1.0
SHIPPING_SECONDS = 0.1
BATCHES_PER_WORKER = 4

_Task: TypeAlias = tuple[Any, int, slice]


class Runner:
    """Sends inputs to a predictor, and learns what they cost."""

    def __init__(self, predictor: Predictor, batch_size: int | None, n_jobs: int | None) -> None:
        self.predictor, self.outputs = predictor, predictor.outputs
        self.batch_size, self.n_jobs = batch_size, n_jobs
        self.trusts_walks = False
        """Whether the model has confirmed a walk of its trees for a series of like questions."""
        self._timed_size, self._timed_seconds = predictor.probe_size, predictor.probe_seconds
        self._spent = 0.0

    @cached_property
    def ensemble(self) -> Ensemble | None:
        """The model's trees, for as long as it agrees with them."""
        return read_ensemble(self.predictor.adapter)

    @property
    def step_size(self) -> int | None:
        return scheduler.get().step_size(self.predictor)

    def expected_seconds(self, n_inputs: int) -> float:
        """By batches, going by the largest so far."""
        return self._timed_seconds * n_inputs / self._timed_size

    def outputs_in(self, kept: slice) -> int:
        return len(range(len(self.outputs))[kept])

    def run(
        self,
        n_inputs: int,
        build: Callable[[slice], Batch],
        input_bytes: int,
        kept: slice = slice(None),
        most: int | None = None,
    ) -> Steps[Floats]:
        """Inputs by kept outputs. ``build`` makes the batch for a stretch of the inputs."""
        answers = np.empty((n_inputs, self.outputs_in(kept)))
        by_bytes = max(1, BATCH_BYTES // (input_bytes + 8 * len(self.outputs)))
        done = 0
        self.predictor.meter.admit(n_inputs)
        while done < n_inputs:
            usual = most or (by_bytes if self._pays_by_the_call() else MAX_BATCH)
            limit = min(self.batch_size, 8 * by_bytes) if self.batch_size else min(usual, by_bytes)
            for answer in self._next_answers(range(done, n_inputs), build, kept, limit):
                answers[done : done + len(answer)] = answer
                done += len(answer)
                yield Progress(done / n_inputs)
        return answers

    def _next_answers(
        self, todo: range, build: Callable[[slice], Batch], kept: slice, limit: int
    ) -> Iterable[Floats]:
        """The answers to one batch from the start of ``todo``, or with workers to several."""
        self.predictor.verify()
        step = self.step_size
        # A small remainder is not worth a call of its own.
        size = limit if step is None or len(todo) <= 1.5 * step else min(limit, step)
        n_workers = count_workers(self.n_jobs) if self._may_be_slow(len(todo)) else 1
        if n_workers > 1:
            size = min(size, -(-len(todo) // (BATCHES_PER_WORKER * n_workers)))
            # A small batch exaggerates the cost of an input, so time a fair share of them first.
            if self._timed_size < size // 2:
                size //= 2
            elif self._workers is not None:
                wave = todo[: size * n_workers] if step else todo
                stretches = [slice(start, min(start + size, wave.stop)) for start in wave[::size]]
                tasks = ((batch.data, batch.size, kept) for batch in map(build, stretches))
                found = self._workers.map(tasks, self.n_jobs)
                # A batch that fails is asked again here, for the error with its traceback.
                answers = (
                    self._ask(build(stretch), kept) if answer is None else self._counted(answer)
                    for stretch, answer in zip(stretches, found, strict=True)
                )
                return list(answers) if step else answers
        return [self._ask(build(slice(todo.start, min(todo.start + size, todo.stop))), kept)]

    def _ask(self, batch: Batch, kept: slice) -> Floats:
        started = time.perf_counter()
        answer = self.predictor(batch)[:, kept]
        seconds = time.perf_counter() - started
        scheduler.get().note(self.predictor, batch.size, seconds)
        self._spent += seconds
        if batch.size >= self._timed_size:
            self._timed_size, self._timed_seconds = batch.size, seconds
        return answer

    def _counted(self, answer: Floats) -> Floats:
        self.predictor.meter.add(len(answer))
        return answer

    def _pays_by_the_call(self) -> bool:
        """Whether a full batch took little longer than the probe, as it may with a remote model."""
        seconds = self.predictor.probe_seconds
        is_timed = self._timed_size >= MAX_BATCH
        return is_timed and seconds > SLOW_CALL_SECONDS and self._timed_seconds < 3 * seconds

    def _may_be_slow(self, n_inputs: int) -> bool:
        """Whether workers could repay their start, and the shipping of these inputs."""
        seconds = self.expected_seconds(n_inputs)
        return seconds > SHIPPING_SECONDS and self._spent + seconds > WORKER_START_SECONDS

    @cached_property
    def _workers(self) -> Workers[_Task, Floats | None] | None:
        try:
            return Workers(partial(_answer_in_worker, self.predictor.detached()))
        except ShandyError as error:
            warnings.warn(str(error), stacklevel=2)
            return None


def _answer_in_worker(predictor: Predictor, task: _Task) -> Floats | None:
    """None where the model fails."""
    data, size, kept = task
    try:
        return predictor(Batch(data, size, str))[:, kept]
    except ModelError:
        return None
