"""The questions that methods ask about a table model. They never learn how it answers."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from shandy.core.arrays import Floats, Ints, distinct_rows
from shandy.core.cache import fingerprint
from shandy.core.steps import Steps, part
from shandy.data.table.table import Table
from shandy.models.changes import Block, Change, block_cells, in_groups
from shandy.models.execution.batching import Runner
from shandy.models.execution.predictor import Batch
from shandy.models.execution.sweeps import predict_cells, sweep_in_batches
from shandy.models.trees.ensemble import Unsupported
from shandy.models.trees.path import CHECKED, TreePath, is_compiled

MANY_POINTS = 512
"""Fewer do not repay reading a model's trees."""
NUMBA_SECONDS = 0.6
"""About how long numba takes to start, with its code already on disk."""


@dataclass(frozen=True)
class TableModel:
    """Answers are cached by their inputs, so asking again, for any output, is free.

    They are read-only.
    """

    runner: Runner
    table: Table
    may_compile: bool = True
    """If not, trees are walked only if an earlier question has compiled the walk."""

    def predict_all(self, points: Floats) -> Steps[Floats]:
        """Points by outputs. It shares its cache with `predict`."""
        key, every = ("points", fingerprint(points)), slice(0, len(self.runner.outputs))
        entry: tuple[int, Floats] | None = self.runner.cache.find(key)
        if entry is not None and entry[1].shape[1] == every.stop:
            return entry[1]
        answers = yield from self._predict(points, every)
        self.runner.remember(key, every, answers, 0)
        # LIME's first point is the explained row, which is asked for next.
        self.runner.remember(("points", fingerprint(points[:1])), every, answers[:1].copy(), 0)
        return answers

    def predict(self, points: Floats, output: int) -> Steps[Floats]:
        """One output for each point."""
        key = ("points", fingerprint(points))
        found = self.runner.recall(key, output)
        if found is None:
            kept = self.runner.kept_outputs(len(points), output)
            answers = yield from self._predict(points, kept)
            found = self.runner.remember(key, kept, answers, output)
        return found

    def predict_rows(self, rows: Ints, kept: slice = slice(None)) -> Steps[Floats]:
        """Rows of the table by outputs, not cached."""
        table = self.table

        def build(places: slice | Ints) -> Batch:
            some = rows[places]
            return Batch(
                table.changed_batch(some, {}),
                len(some),
                lambda at: table.describe(table.points(some[at, None])[0]),
            )

        if len(rows) >= MANY_POINTS:
            with suppress(Unsupported):
                walk = self._trees(len(rows)).predict(
                    len(rows), lambda some: table.points(rows[some]), build, kept, check_once=False
                )
                return (yield from walk)
        return (yield from self.runner.run(len(rows), build, table.source.row_bytes, kept))

    def sweep(self, rows: Ints, changes: Sequence[Change], output: int) -> Steps[list[Floats]]:
        """For each change, one output for these rows by its settings."""
        runner = self.runner
        keys = [
            (id(self.table), change.features, fingerprint(rows, change.settings))
            for change in changes
        ]
        found = {at: runner.recall(key, output) for at, key in enumerate(keys)}
        answers = {at: answer for at, answer in found.items() if answer is not None}
        unknown = [at for at in found if at not in answers]
        if unknown:
            asked = [changes[at] for at in unknown]
            kept = runner.kept_outputs(len(rows) * sum(each.size for each in asked), output)
            fresh = yield from self._sweep(rows, asked, kept)
            for at, answer in zip(unknown, fresh, strict=True):
                answers[at] = runner.remember(keys[at], kept, answer, output)
        return [answers[at] for at in found]

    def sweep_blocks(self, blocks: Sequence[Block], output: int) -> Steps[list[Floats]]:
        """For each block, one output for its rows by its settings: many small sweeps at once."""
        runner, answers = self.runner, list[Floats]()
        for some in in_groups(blocks, self.table.source.row_bytes):
            key = (id(self.table), *(block.key for block in some))
            ends = np.cumsum([len(block) for block in some])
            found = runner.recall(key, output)
            if found is None:
                kept = runner.kept_outputs(int(ends[-1]), output)
                shares = len(answers) / len(blocks), (len(answers) + len(some)) / len(blocks)
                fresh = yield from part(self._sweep_blocks(some, kept), *shares)
                found = runner.remember(key, kept, fresh, output)
            for block, flat in zip(some, np.split(found, ends[:-1]), strict=True):
                answers.append(flat.reshape(len(block.rows), -1))
        return answers

    def sweep_points(
        self, points: Floats, feature: int, settings: Floats, output: int
    ) -> Steps[Floats]:
        """Points by their settings of one feature. The points need not be in the table."""
        changed = np.repeat(points, settings.shape[1], axis=0)
        changed[:, feature] = settings.ravel()
        answers = (yield from self.predict(changed, output)) if len(points) else np.empty(0)
        return answers.reshape(settings.shape)

    def _trees(self, n_inputs: int) -> TreePath:
        runner = self.runner
        is_brief = runner.is_hurried and runner.expected_seconds(n_inputs) < NUMBA_SECONDS
        if (is_brief or not self.may_compile) and not is_compiled():
            raise Unsupported("batches will be done before numba has started")
        return TreePath(runner, self.table)

    def _sweep(self, rows: Ints, changes: Sequence[Change], kept: slice) -> Steps[list[Floats]]:
        if len(rows) * min(change.size for change in changes):
            with suppress(Unsupported):
                path = self._trees(len(rows) * sum(change.size for change in changes))
                return (yield from path.sweep(rows, changes, kept))
        return (yield from sweep_in_batches(self.runner, self.table, rows, changes, kept))

    def _sweep_blocks(self, blocks: Sequence[Block], kept: slice) -> Steps[Floats]:
        with suppress(Unsupported):
            return (yield from self._trees(sum(map(len, blocks))).sweep_blocks(blocks, kept))
        return (yield from predict_cells(self.runner, self.table, *block_cells(blocks), kept))

    def _predict(self, points: Floats, kept: slice) -> Steps[Floats]:
        first, group = distinct_rows(points)
        unique = points if len(first) == len(points) else points[first]
        table = self.table

        def build(places: slice | Ints) -> Batch:
            some = unique[places]
            return Batch(table.batch(some), len(some), lambda at: table.describe(some[at]))

        if len(points) >= MANY_POINTS or (len(points) and self.runner.cache.find(CHECKED)):
            with suppress(Unsupported):
                walk = self._trees(len(unique)).predict(
                    len(unique), unique.__getitem__, build, kept, check_once=True
                )
                return (yield from walk)[group]
        row_bytes = 8 * table.source.n_columns
        return (yield from self.runner.run(len(unique), build, row_bytes, kept))[group]
