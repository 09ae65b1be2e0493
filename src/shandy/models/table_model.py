"""The questions that methods ask about a table model. They never learn how it answers."""

import copy
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np

from shandy.core.arrays import Floats, Ints, distinct_rows, row_hashes
from shandy.core.cache import Cache, cached, fingerprint
from shandy.core.steps import Steps, part, run, scheduler
from shandy.data.dataset import Dataset
from shandy.data.table.table import Table
from shandy.models.adapters.inputs import input_names
from shandy.models.changes import Change
from shandy.models.execution.batching import Runner
from shandy.models.execution.predictor import Batch, Predictor
from shandy.models.execution.sweeps import sweep_in_batches
from shandy.models.model import CACHE_BYTES, Model, Runners
from shandy.models.outputs import AMOUNTS, Outputs
from shandy.models.parameters import (
    ModelParameters,
    OutputOptions,
    TableOptions,
    TableParameters,
    split_keywords,
)
from shandy.models.threshold import (
    AtThreshold,
    at_threshold,
    is_binary,
    labels_at,
    open_probabilities,
)
from shandy.models.trees.ensemble import Unsupported
from shandy.models.trees.path import TreePath, is_compiled

if TYPE_CHECKING:
    from shandy.models.exact.leaf_sums import LeafSums

P = TypeVar("P", bound=TableParameters)

MANY_POINTS = 512
"""Fewer do not repay reading a model's trees."""


class TableModel(Model[Dataset]):
    """Answers are cached by their inputs, so asking again, for any output, is free.

    They are read-only. Rows are positions in ``table``: the training or the test rows. The
    features of ``data`` are the columns that this model takes.
    """

    keeps_sweeps = True
    """A caller that will repeat no sweep turns this off, since large ones are slow to key."""

    def __init__(
        self, estimator: Any, data: Dataset, options: OutputOptions, parameters: TableParameters
    ) -> None:
        super().__init__(estimator, data.for_inputs(input_names(estimator)), options, parameters)
        self.table = self.data.table(use_test=parameters.use_test)
        self.threshold = parameters.threshold

    @classmethod
    def open(
        cls, estimator: Any, X: Any, keywords: Mapping[str, Any], kind: type[P], y: Any = None
    ) -> tuple[Self, P]:
        """The model and the checked parameters of a call to a public function."""
        options, parameters = split_keywords(keywords, TableOptions, kind)
        if isinstance(estimator, cls):  # one of several, which were opened together
            return estimator, parameters
        return cls(estimator, Dataset(X, y, options), options, parameters), parameters

    def variant(self, parameters: ModelParameters) -> Self:
        other, shared = super().variant(parameters), TableParameters.shared_with(parameters)
        other.table = self.data.table(use_test=shared.use_test)
        return other.with_threshold(shared.threshold)

    def with_threshold(self, threshold: float | None) -> Self:
        """The same model with another decision. It shares the answers, unless they are labels."""
        if threshold == self.threshold:
            return self
        other = copy.copy(self)
        if not self.predictor or self.predictor.outputs.response == "label":
            other.cache, other._runners = Cache(CACHE_BYTES), Runners()
        other.threshold = threshold
        return other

    @property
    def outputs(self) -> Outputs:
        own = self._runner.outputs
        if self.threshold is None or own.response == "label":
            return own
        return at_threshold(own, self._probabilities.outputs, self.threshold)

    @property
    def deciding_cost(self) -> int:
        return 1 if self.threshold is not None else super().deciding_cost

    @property
    def targets(self) -> Table | None:
        return self.data.targets(self.table)

    def predict_all(self, points: Floats) -> Steps[Floats]:
        """Points by outputs. It shares its cache with `predict`."""
        key, every = ("points", fingerprint(points)), slice(0, len(self.outputs))
        entry: tuple[int, Floats] | None = self.cache.find(key)
        if entry is not None and entry[1].shape[1] == every.stop:
            return entry[1]
        answers = yield from self.predict_uncached(points, every)
        self._remember(key, every, answers, 0)
        # LIME's first point is the explained row, which is asked for next.
        self._remember(("points", fingerprint(points[:1])), every, answers[:1].copy(), 0)
        return answers

    def predict(self, points: Floats, output: int) -> Steps[Floats]:
        """One output for each point."""
        key = ("points", fingerprint(points))
        found = self._recall(key, output)
        if found is None:
            kept = self.kept_outputs(len(points), output)
            answers = yield from self.predict_uncached(points, kept)
            found = self._remember(key, kept, answers, output)
        return found

    def predict_rows(self, rows: Ints, kept: slice = slice(None)) -> Steps[Floats]:
        """Rows of the table by outputs, not cached."""
        table = self.table

        def build(places: slice | Ints) -> Batch:
            return _rows_batch(table, rows[places])

        if len(rows) >= MANY_POINTS:
            with suppress(Unsupported):
                walk = self._trees(len(rows)).predict(
                    len(rows), lambda some: table.points(rows[some]), build, kept, check_once=False
                )
                return (yield from walk)
        row_bytes, name = table.source.row_bytes, (self._table_name, fingerprint(rows))
        return (yield from self._runner.run(len(rows), build, row_bytes, kept, name=name))

    def sweep(self, changes: Sequence[Change], output: int) -> Steps[list[Floats]]:
        """For each change, one output for its rows by its settings.

        Ask for many at once: they share the calls to the model.
        """
        if changes and not self.keeps_sweeps:
            fresh = yield from self._sweep(changes, slice(output, output + 1))
            return [answer[..., 0] for answer in fresh]
        found = {change: self._recall(change.key, output) for change in changes}
        answers = {change: answer for change, answer in found.items() if answer is not None}
        if unknown := [change for change in found if change not in answers]:
            kept = self.kept_outputs(sum(change.n_cells for change in unknown), output)
            fresh = yield from self._sweep(unknown, kept)
            for change, answer in zip(unknown, fresh, strict=True):
                answers[change] = self._remember(change.key, kept, answer, output)
        return [answers[change] for change in changes]

    def sweep_outputs(self, changes: Sequence[Change]) -> Steps[list[Floats]]:
        """For each change: its rows by its settings by all outputs, not cached."""
        return self._sweep(changes, slice(0, len(self.outputs)))

    def sweep_points(
        self, points: Floats, feature: int, settings: Floats, output: int
    ) -> Steps[Floats]:
        """Points by their settings of one feature. The points need not be in the table."""
        changed = np.repeat(points, settings.shape[1], axis=0)
        changed[:, feature] = settings.ravel()
        answers = (yield from self.predict(changed, output)) if len(points) else np.empty(0)
        return answers.reshape(settings.shape)

    @cached
    def predict_directly(self, point: Floats) -> Floats:
        """One point's outputs from the model's own method, never from its trees."""
        batch = Batch(self.table.record(point), 1, lambda _: self.table.describe(point))
        name = (self._table_name, "record", fingerprint(point))
        asking = self._runner.run(1, lambda _: batch, 1, name=name)
        return np.asarray(run(asking, title=None)[0])

    def decide_points(self, points: Floats, answers: Floats) -> Steps[Floats]:
        """Points by standings, given their outputs; see `Decision`."""

        def build(some: Ints) -> Batch:
            return Batch(self.table.batch(points[some]), len(some), str)

        source = self.table.source
        inputs = self.outputs.decision.targets and (self._table_name, "points", fingerprint(points))
        return self._decide(answers, inputs, build, 8 * source.n_columns + source.text_bytes)

    def decide_rows(self, rows: Ints, answers: Floats) -> Steps[Floats]:
        def build(some: Ints) -> Batch:
            return _rows_batch(self.table, rows[some])

        inputs = (self._table_name, fingerprint(rows))
        return self._decide(answers, inputs, build, self.table.source.row_bytes)

    def predicted_classes(self, points: Floats) -> Steps[Ints]:
        """By position."""
        answers = yield from part(self.predict_all(points), 0, 0)
        standings = yield from part(self.decide_points(points, answers), 0, 0)
        return np.asarray(standings.argmax(axis=1))

    def output_for(self, output: Any, point: Floats, answers: Floats) -> Steps[int]:
        """The position of a user's ``output``, whose default may be the point's predicted class."""
        if output is None and self.outputs.follows_prediction:
            (answers,) = yield from part(self.decide_points(point[None], answers[None]), 0, 0)
        return self.outputs.find(output, answers)

    @property
    def has_trees(self) -> bool:
        """Whether `leaf_sums` is worth trying. Unlike that, this does not start numba.

        Under a budget no trees are read, since a check of them that fails would be paid in vain.
        """
        return not self.budget.is_set and self._runner.ensemble is not None

    def leaf_sums(self, bars: Ints) -> Steps["LeafSums"]:
        """The model as sums over leaves, given each feature's bar in LIME; or `Unsupported`."""
        if not self.has_trees:
            raise Unsupported("there are no trees to sum")
        TreePath(self._runner, self.data.train)  # the model may have changed
        return self._leaf_sums(bars)

    @cached
    def _leaf_sums(self, bars: Ints) -> Steps["LeafSums"]:
        from shandy.models.exact.leaf_sums import open_sums  # it needs numba

        table = self.data.train
        return (yield from open_sums(TreePath(self._runner, table), table, bars))

    def _settle(
        self, unsure: Ints, inputs: Hashable, build: Callable[[Ints], Batch], input_bytes: int
    ) -> Steps[Floats | None]:
        decision = self.outputs.decision
        if not isinstance(decision, AtThreshold):
            return (yield from super()._settle(unsure, inputs, build, input_bytes))
        if self._probabilities is self._runner and not self.has_trees:
            return None  # the answers are the model's own probabilities, to the last digit
        key = ("probabilities", inputs, fingerprint(unsure))
        shares: Floats | None = self.cache.find(key)
        if shares is None:
            self._runner.predictor.verify()
            asking = self._probabilities.run(
                len(unsure), lambda at: build(unsure[at]), input_bytes, name=key
            )
            shares = self.cache.keep(key, (yield from asking))
        return decision.predicted(shares)

    @property
    def _table_name(self) -> Hashable:
        """Tells apart the tables whose models share a runner."""
        return "train" if self.table is self.data.train else "test"

    @property
    def _probabilities(self) -> Runner:
        """Asks for the probabilities that a threshold applies to."""
        own = self._runner
        if own.outputs.response == "probability" and is_binary(own.outputs):
            return own
        probe = partial(self._probe, self.estimator)
        return self._runner_for("probabilities", lambda: open_probabilities(own.predictor, probe))

    def _open(self) -> Predictor:
        method = self._parameters.response_method
        own = self._probe(self.estimator, method)
        if self.threshold is None or own.outputs.response != "label":
            return own
        probabilities = open_probabilities(own, partial(self._probe, self.estimator))
        return self._probe(labels_at(own.adapter, probabilities, self.threshold), "predict")

    def _probe(self, estimator: Any, response_method: str) -> Predictor:
        table, parameters = self.data.train, self._parameters
        size = min(self.budget.probe_size, parameters.batch_size or self.largest_probe)
        spread = np.unique(np.linspace(0, table.n_rows - 1, max(1, size // 2)).astype(np.intp))
        rows = np.append(spread, spread[::-1])[:size]
        predictor = Predictor(
            estimator,
            response_method,
            partial(_rows_batch, table, rows),
            self.meter,
            self._output_names,
            partial(_rows_batch, table, rows[: min(3, self.budget.probe_size // 4)]),
        )
        # A regressor's outputs take the names of their targets.
        outputs, names = predictor.outputs, self.data.target_names
        is_unnamed = outputs.response in AMOUNTS and outputs.labels == tuple(range(len(names)))
        if is_unnamed and all(isinstance(name, str) for name in names):
            predictor.outputs = replace(outputs, labels=tuple(names), are_positions=False)
        return predictor

    def _recall(self, key: Hashable, output: int) -> Floats | None:
        entry: tuple[int, Floats] | None = self.cache.find(key)
        if entry is None or not 0 <= output - entry[0] < entry[1].shape[-1]:
            return None
        return entry[1][..., output - entry[0]]

    def _remember(self, key: Hashable, kept: slice, answers: Floats, output: int) -> Floats:
        answers.flags.writeable = False
        self.cache.keep(key, (kept.start, answers))
        return answers[..., output - kept.start]

    def _trees(self, n_inputs: int) -> TreePath:
        if not self.has_trees:
            raise Unsupported("there are no trees to walk")
        runner = self._runner
        seconds = runner.expected_seconds(n_inputs)
        if scheduler.get().puts_off_compiling(seconds) and not is_compiled():
            raise Unsupported("batches will be done before numba has started")
        return TreePath(runner, self.table)

    def _sweep(self, changes: Sequence[Change], kept: slice) -> Steps[list[Floats]]:
        sizes = [change.n_cells for change in changes]
        if all(sizes):
            with suppress(Unsupported):
                return (yield from self._trees(sum(sizes)).sweep(changes, kept))
        steps = sweep_in_batches(self._runner, self.table, self._table_name, changes, kept)
        return (yield from steps)

    def predict_uncached(self, points: Floats, kept: slice) -> Steps[Floats]:
        """Points by kept outputs. It spares wide points the cost of a cache key."""
        hashes = row_hashes(points)
        first, group = distinct_rows(points, hashes)
        unique = points if len(first) == len(points) else points[first]
        table = self.table

        def build(places: slice | Ints) -> Batch:
            some = unique[places]
            return Batch(table.batch(some), len(some), lambda at: table.describe(some[at]))

        if len(points) >= MANY_POINTS or (len(points) and self._runner.trusts_walks):
            with suppress(Unsupported):
                walk = self._trees(len(unique)).predict(
                    len(unique), unique.__getitem__, build, kept, check_once=True
                )
                return (yield from walk)[group]
        row_bytes = 8 * table.source.n_columns + table.source.text_bytes
        name = (self._table_name, "points", fingerprint(hashes))
        return (yield from self._runner.run(len(unique), build, row_bytes, kept, name=name))[group]


def _rows_batch(table: Table, rows: Ints) -> Batch:
    def describe(at: int) -> str:
        return f"row {rows[at]} ({table.describe(table.points(rows[at, None])[0])})"

    return Batch(table.changed_batch(rows, {}), len(rows), describe)
