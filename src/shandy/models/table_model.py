"""The questions that methods ask about a table model. They never learn how it answers."""

import copy
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from shandy.core.arrays import Floats, Hashes, Ints, distinct_rows, row_hashes
from shandy.core.cache import cached, fingerprint
from shandy.core.steps import Steps, T, part, run, scheduler
from shandy.data.table.table import Table
from shandy.models.changes import Change
from shandy.models.execution.predictor import Batch
from shandy.models.execution.sweeps import sweep_in_batches
from shandy.models.kept_answers import KeptAnswers
from shandy.models.opening import OpenedOnTable, rows_batch
from shandy.models.threshold import AtThreshold
from shandy.models.trees.ensemble import Unsupported
from shandy.models.trees.path import TreePath, is_compiled

if TYPE_CHECKING:
    from shandy.models.exact.leaf_sums import LeafSums

MANY_POINTS = 512
"""Fewer do not repay reading a model's trees."""


class TableModel(OpenedOnTable):
    """Answers are cached by their inputs, so asking again, for any output, is free.

    They are read-only. Rows are positions in ``table``: the training or the test rows. The
    features of ``data`` are the columns that this model takes.
    """

    keeps_sweeps = True
    """A caller that will repeat no sweep turns this off, since large ones are slow to key."""
    _stand_in: Hashable = None

    def on_stand_in(self, table: Table, name: Hashable) -> Self:
        """The same estimator and budget, with ``table`` in place of the training rows.

        Such a table makes other inputs of the same points, so its answers are kept under ``name``.
        """
        other = copy.copy(self)
        other.data, other.table = self.data.with_train(table), table
        other.cache, other._stand_in = self.cache.section(name), name
        return other

    def predict_all(self, points: Floats) -> Steps[Floats]:
        """Points by outputs. It shares its cache with `predict`."""
        every = slice(0, len(self.outputs))
        answers = yield from self._predict(points, every, every)
        # LIME's first point is the explained row, which is asked for next.
        KeptAnswers(self.cache).keep(fingerprint(row_hashes(points[:1])), every, answers[:1].copy())
        return answers

    def predict(self, points: Floats, output: int) -> Steps[Floats]:
        """One output for each point."""
        kept = self.kept_outputs(len(points), output)
        return (yield from self._predict(points, slice(output, output + 1), kept))[:, 0]

    def predict_rows(self, rows: Ints) -> Steps[Floats]:
        """Rows of the table by outputs, not cached."""
        table, kept = self.table, slice(None)
        self.budget.afford(len(rows))

        def build(places: slice | Ints) -> Batch:
            return rows_batch(table, rows[places])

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
        known, wanted = KeptAnswers(self.cache), slice(output, output + 1)
        if changes and not self.keeps_sweeps:
            return [answer[..., 0] for answer in (yield from self._sweep(changes, wanted))]
        found = {change: known.find(change.key, wanted) for change in changes}
        answers = {change: each[..., 0] for change, each in found.items() if each is not None}
        if unknown := [change for change in found if change not in answers]:
            kept = self.kept_outputs(sum(change.n_cells for change in unknown), output)
            for change, each in zip(unknown, (yield from self._sweep(unknown, kept)), strict=True):
                answers[change] = known.keep(change.key, kept, each)[..., output - kept.start]
        return [answers[change] for change in changes]

    def sweep_outputs(self, changes: Sequence[Change]) -> Steps[list[Floats]]:
        """For each change: its rows by its settings by all outputs, not cached."""
        return self._sweep(changes, slice(0, len(self.outputs)))

    def sweep_points(
        self, points: Floats, feature: int, settings: Floats, output: int
    ) -> Steps[Floats]:
        """Points by their settings of one feature. The points need not be in the table."""
        changed = np.repeat(points, settings.shape[1], axis=0)
        self.table.at(feature).write(changed, settings.ravel())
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
            return rows_batch(self.table, rows[some])

        inputs = (self._table_name, fingerprint(rows))
        return self._decide(answers, inputs, build, self.table.source.row_bytes)

    def predicted_classes(self, points: Floats) -> Steps[Ints]:
        """For each point, the position of the output that the model predicts."""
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
        """Whether `with_leaf_sums` is worth trying. Unlike that, this does not start numba.

        Under a budget no trees are read, since a check of them that fails would be paid in vain.
        Nor do trees know what the points of a stand-in table mean.
        """
        return not (self.budget.is_set or self._stand_in) and self._runner.ensemble is not None

    def with_leaf_sums(self, bars: Ints, work: Callable[["LeafSums"], Steps[T]]) -> Steps[T | None]:
        """Do ``work`` on the model as sums over leaves, given each feature's bar in LIME.

        None if the trees turn out not to serve, which may show only during the work.
        """
        if self.has_trees:
            with suppress(Unsupported):
                TreePath(self._runner, self.data.train)  # the model may have changed
                return (yield from work((yield from part(self._leaf_sums(bars), 0, 0))))
        return None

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
        name = (inputs, fingerprint(unsure))
        asking = self._probabilities.run(
            len(unsure), lambda at: build(unsure[at]), input_bytes, name=("unsure", name)
        )
        return decision.predicted((yield from asking))

    @property
    def _table_name(self) -> Hashable:
        """Tells apart the tables whose models share a runner."""
        return self._stand_in or ("train" if self.table is self.data.train else "test")

    def _predict(self, points: Floats, wanted: slice, kept: slice) -> Steps[Floats]:
        """Points by the ``wanted`` outputs, which are among those to be ``kept``."""
        known, hashes = KeptAnswers(self.cache), row_hashes(points)
        key = fingerprint(hashes)
        if (found := known.find(key, wanted)) is not None:
            return found
        answers = known.keep(key, kept, (yield from self.predict_uncached(points, kept, hashes)))
        return answers[:, wanted.start - kept.start : wanted.stop - kept.start]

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

    def predict_uncached(
        self, points: Floats, kept: slice, hashes: Hashes | None = None
    ) -> Steps[Floats]:
        """Points by kept outputs, for those that will not be asked about again."""
        hashes = row_hashes(points) if hashes is None else hashes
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
