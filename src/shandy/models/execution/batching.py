"""Many inputs through the model: in batches that are bounded in bytes and, in a widget, in time."""

import time
import warnings
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import takewhile
from typing import Any, TypeAlias

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.cache import MEGABYTE, Cache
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
WAVE_BATCHES = 16
"""The most that each worker is sent before the batch size is chosen again."""
FIRST_BATCH, FIRST_WARY_BATCH = 1024, 64
RECENT_BYTES = 64 * MEGABYTE

_Task: TypeAlias = tuple[Any, int, slice]


class _Answers:
    """The answers to some inputs, as far as the model has given them."""

    def __init__(self, n_inputs: int, n_outputs: int) -> None:
        self.values = np.empty((n_inputs, n_outputs))
        self.is_known = np.zeros(n_inputs, dtype=bool)

    def next_gap(self, start: int) -> range:
        """The first run of inputs without an answer; all before ``start`` have one."""
        rest = self.is_known[start:]
        if not len(rest) or rest[first := int(rest.argmin())]:
            return range(0)
        return range(
            start + first, start + first + (int(rest[first:].argmax()) or len(rest) - first)
        )

    def put(self, stretch: slice, values: Floats) -> None:
        self.values[stretch], self.is_known[stretch] = values, True


class Runner:
    """Sends inputs to a predictor, learns what they cost, and remembers the recent answers."""

    def __init__(self, predictor: Predictor, batch_size: int | None, n_jobs: int | None) -> None:
        self.predictor, self.outputs = predictor, predictor.outputs
        self.batch_size, self.n_jobs = batch_size, n_jobs
        self._recent = Cache(RECENT_BYTES)
        self._streak, self._has_failed = 0, False
        """How many inputs have been answered since the last failure, and whether there was one."""
        self.trusts_walks = False
        """Whether the model has confirmed a walk of its trees for a series of like questions."""
        self._timed_size, self._timed_seconds = predictor.probe_size, predictor.probe_seconds
        self._spent = 0.0

    @cached_property
    def ensemble(self) -> Ensemble | None:
        """The model's trees, for as long as it agrees with them."""
        trees, places = read_ensemble(self.predictor.adapter), self.predictor.places
        if trees is None or places is None:
            return trees
        return replace(
            trees,
            origins=np.array(places)[trees.origins] if trees.names is None else trees.origins,
            prepare=lambda batch: trees.prepare(self.predictor.narrow(batch)),
        )

    @property
    def step_size(self) -> int | None:
        return scheduler.get().step_size(self.predictor)

    def expected_seconds(self, n_inputs: int) -> float:
        """How long the model would take, judging by the largest batch so far."""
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
        name: Hashable = None,
    ) -> Steps[Floats]:
        """Inputs by kept outputs, read-only. ``build`` makes the batch for a stretch of the inputs.

        Inputs that have a ``name`` are not paid for again if the work fails and is started anew.
        """
        fresh = partial(_Answers, n_inputs, self.outputs_in(kept))
        key = (name, kept.indices(len(self.outputs)))
        answers = fresh() if name is None else self._recent.get(key, fresh)
        by_bytes = max(1, BATCH_BYTES // (input_bytes + 8 * len(self.outputs)))
        self.predictor.meter.admit(n_inputs - int(answers.is_known.sum()))
        todo = range(0)
        while todo := answers.next_gap(todo.start):
            usual = most or (by_bytes if self._pays_by_the_call() else MAX_BATCH)
            limit = min(usual, by_bytes, self._most_at_risk(len(todo)))
            limit = min(self.batch_size, 8 * by_bytes) if self.batch_size else limit
            for done in self._answer_some(answers, todo, build, kept, limit):
                yield Progress(done / n_inputs)
        answers.values.flags.writeable = False
        return answers.values

    def _most_at_risk(self, n_left: int) -> int:
        """A batch that fails is lost whole, so batches grow only as the model proves reliable."""
        if self._has_failed or self.predictor.meter.has_budget:
            return max(FIRST_WARY_BATCH, self._streak // 2)
        most = n_left if self.predictor.is_local else max(FIRST_BATCH, 3 * self._streak)
        return n_left if n_left <= 1.25 * most else most

    def _answer_some(
        self,
        answers: _Answers,
        todo: range,
        build: Callable[[slice], Batch],
        kept: slice,
        limit: int,
    ) -> Iterator[int]:
        """One batch from the start of ``todo``, or with workers several. Yields where each ends."""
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
                wave = todo[: size * n_workers * (1 if step else WAVE_BATCHES)]
                ends = self._share_out(self._workers, answers, wave, size, build, kept)
                yield from list(ends) if step else ends
                # A batch that failed is asked again here, for the error with its traceback.
                todo = answers.next_gap(todo.start)
                if not todo or todo.start >= wave.stop:
                    return
        stretch = slice(todo.start, min(todo.start + size, todo.stop))
        answers.put(stretch, self._ask(build(stretch), kept))
        yield stretch.stop

    def _share_out(
        self,
        workers: Workers[_Task, Floats | None],
        answers: _Answers,
        wave: range,
        size: int,
        build: Callable[[slice], Batch],
        kept: slice,
    ) -> Iterator[int]:
        """After a failure no more batches go out, but those that are under way are kept."""
        stretches = [slice(start, min(start + size, wave.stop)) for start in wave[::size]]
        failed: list[slice] = []
        batches = map(build, takewhile(lambda _: not failed, stretches))
        found = workers.map(((batch.data, batch.size, kept) for batch in batches), self.n_jobs)
        for stretch, answer in zip(stretches, found, strict=False):
            if answer is None:
                failed.append(stretch)
                continue
            answers.put(stretch, answer)
            self.predictor.meter.add(len(answer))
            self._streak += len(answer)
            if not failed:
                yield stretch.stop

    def _ask(self, batch: Batch, kept: slice) -> Floats:
        started = time.perf_counter()
        try:
            answer = self.predictor(batch)[:, kept]
        except ModelError:
            self._streak, self._has_failed = 0, True
            raise
        seconds = time.perf_counter() - started
        scheduler.get().note(self.predictor, batch.size, seconds)
        self._spent += seconds
        self._streak += batch.size
        if batch.size >= self._timed_size:
            self._timed_size, self._timed_seconds = batch.size, seconds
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
