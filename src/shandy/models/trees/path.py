"""Answers from the trees, each checked against the model's own predictions."""

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from importlib import import_module
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from shandy.core.arrays import Floats, Ints, stretches
from shandy.core.cache import MEGABYTE
from shandy.core.steps import Progress, Steps, in_stretches, part, scheduler
from shandy.data.table.table import Table
from shandy.models.changes import Cells, Change, by_rows, in_runs
from shandy.models.execution.batching import Runner
from shandy.models.execution.predictor import Batch
from shandy.models.execution.sweeps import cell_batches
from shandy.models.trees.check import Check
from shandy.models.trees.ensemble import Ensemble, Unsupported

STEP_BYTES = 48 * MEGABYTE
FIRST_PACED_ROWS = 1024
FEW_ROWS = 256
"""Grids over no more rows than this are walked in one step, and share their batches."""
FEW_CELLS = 1024

_Walk: TypeAlias = Callable[[Sequence[Change], slice], Steps[list[Floats]]]


@cache
def load_walks() -> Any:
    """The module that needs numba, or None without it."""
    try:
        is_compiled = not import_module("numba").config.DISABLE_JIT
        return import_module("shandy.models.trees.walks") if is_compiled else None
    except Exception:  # absent, or broken
        return None


def is_compiled() -> bool:
    """Whether this process has already waited for numba."""
    kernels = sys.modules.get("shandy.models.trees.kernels")
    return kernels is not None and bool(kernels.grid_walk.cache_info().currsize)


class TreePath:
    """Its methods raise `Unsupported` where batches must answer instead."""

    def __init__(self, runner: Runner, table: Table) -> None:
        if runner.ensemble is None or runner.predictor.is_random or load_walks() is None:
            raise Unsupported("there are no trees to walk")
        runner.predictor.verify()
        self._runner, self._table = runner, table
        self.ensemble: Ensemble = runner.ensemble
        self.check = Check(runner, table, runner.ensemble)

    def predict(
        self,
        n_rows: int,
        points: Callable[[Ints], Floats],
        build: Callable[[slice | Ints], Batch],
        kept: slice,
        *,
        check_once: bool,
    ) -> Steps[Floats]:
        """Rows by kept outputs. ``points`` and ``build`` give some rows, and their batch.

        ``check_once`` suits a long series of similar questions, such as LIME's.
        """
        runner = self._runner
        self.check.splits(load_walks().rows_by_grid)
        answers = yield from self._walk_rows(n_rows, build, kept)
        if not (check_once and runner.trusts_walks):
            yield from self.check.rows(points, build, answers, kept)
            runner.trusts_walks = check_once
        return answers

    def sweep(self, changes: Sequence[Change], kept: slice) -> Steps[list[Floats]]:
        """For each change: rows by settings by kept outputs."""
        plan = list(self._plan(changes))
        by_layers = plan[0][0] == self._sweep_layers
        self.check.splits(load_walks().rows_by_layers if by_layers else load_walks().rows_by_grid)
        shares = np.cumsum([0, *(sum(each.n_cells for each in some) for _, some in plan)])
        answers: dict[Change, Floats] = {}
        for (walk, some), stretch in zip(plan, pairwise(shares / shares[-1]), strict=True):
            answers.update(zip(some, (yield from part(walk(some, kept), *stretch)), strict=True))
        yield from self.check.sweep(answers, kept)
        return [answers[change] for change in changes]

    def _plan(self, changes: Sequence[Change]) -> Iterator[tuple[_Walk, list[Change]]]:
        """Each walk, with the changes that it serves."""
        loose = []
        for some in _layer_groups(changes):
            if len(some) == 1 and (some[0].size == 1 or some[0].n_cells <= FEW_CELLS):
                loose += some
            else:
                yield self._sweep_layers, some
        if loose:
            yield self._sweep_cells, loose
        grids = [each for each in changes if each.is_shared]
        yield from ((self._sweep_grid, [each]) for each in grids if len(each.rows) > FEW_ROWS)
        small = [each for each in grids if len(each.rows) <= FEW_ROWS]
        costs = ((len(each.rows) + each.size) * self._row_bytes(1, each.size) for each in small)
        yield from ((self._sweep_small_grids, some) for some in in_runs(small, costs, STEP_BYTES))

    def _walk_rows(
        self, n_rows: int, build: Callable[[slice], Batch], kept: slice
    ) -> Steps[Floats]:
        def walk(stretch: slice) -> Floats:
            inputs = self.inputs(build(stretch).data)
            return self.answers(load_walks().rows_by_grid(self.ensemble, inputs), kept)

        return (yield from self.in_steps(n_rows, 1, 1, kept, walk))[:, 0]

    def _sweep_cells(self, changes: Sequence[Change], kept: slice) -> Steps[list[Floats]]:
        """Every cell as a row of its own, which lets unlike changes share one batch."""
        cells = [Cells(change, np.arange(change.n_cells)) for change in changes]
        places = stretches(change.n_cells for change in changes)
        flat = yield from self._walk_rows(places[-1].stop, cell_batches(self._table, cells), kept)
        return [
            flat[own].reshape(len(change.rows), change.size, -1)
            for change, own in zip(changes, places, strict=True)
        ]

    def _sweep_grid(self, changes: Sequence[Change], kept: slice) -> Steps[list[Floats]]:
        (change,), (settings,) = changes, self._settings(changes)
        is_swept = self.owners(changes) + 1

        def walk(stretch: slice) -> Floats:
            inputs = self.inputs(self._table.changed_batch(change.rows[stretch], {}))
            sums = load_walks().walk_grid(self.ensemble, inputs, settings, is_swept)
            return self.answers(sums, kept)

        return [(yield from self.in_steps(len(change.rows), 1, change.size, kept, walk))]

    def _sweep_small_grids(self, changes: Sequence[Change], kept: slice) -> Steps[list[Floats]]:
        rows = np.concatenate([change.rows for change in changes])
        inputs = self.inputs(self._table.changed_batch(rows, {}))
        places = stretches(len(change.rows) for change in changes)
        grids = [
            (inputs[:, own].copy(), settings, self.owners([change]) + 1)
            for change, own, settings in zip(changes, places, self._settings(changes), strict=True)
        ]
        walked = load_walks().walk_grids(self.ensemble, grids)
        sums = [each.reshape(len(each), 1, -1) for each in walked]
        yield Progress(1)
        flat = self.answers(np.concatenate(sums, axis=2), kept)[:, 0]
        places = stretches(change.n_cells for change in changes)
        return [
            flat[own].reshape(change.size, len(change.rows), -1).swapaxes(0, 1)
            for change, own in zip(changes, places, strict=True)
        ]

    def _settings(self, changes: Sequence[Change]) -> list[Floats]:
        """For each change whose rows share its settings: used inputs by those settings."""
        places = stretches(change.size for change in changes)
        any_row = np.full(places[-1].stop, changes[0].rows[0])
        changed: dict[int, Floats] = {}
        for change, stretch in zip(changes, places, strict=True):
            for feature, values in zip(change.features, change.settings[0].T, strict=True):
                # Where a setting belongs to another change, this feature's value is not read.
                changed.setdefault(feature, np.full(len(any_row), values[0]))[stretch] = values
        inputs = self.inputs(self._table.changed_batch(any_row, changed))
        return [inputs[:, stretch].copy() for stretch in places]

    def _sweep_layers(self, changes: Sequence[Change], kept: slice) -> Steps[list[Floats]]:
        """Layer ``k + 1`` holds the rows with every change at its ``k``-th setting."""
        rows = changes[0].rows
        owners = self.owners(changes)
        depth = max(change.size for change in changes)

        def walk(stretch: slice) -> Floats:
            some = rows[stretch]
            layers = np.empty((1 + depth, len(owners), len(some)))
            for layer in range(1 + depth):
                changed = {
                    feature: change.settings[stretch, layer - 1, at]
                    for change in changes
                    if 0 < layer <= change.size
                    for at, feature in enumerate(change.features)
                }
                layers[layer] = self.inputs(self._table.changed_batch(some, changed))
            sums = load_walks().walk_layers(self.ensemble, layers, owners, len(changes))
            return self.answers(sums[:, 1:], kept)

        answers = yield from self.in_steps(len(rows), 1 + depth, depth * len(changes), kept, walk)
        return [
            answers[:, at * depth : at * depth + change.size] for at, change in enumerate(changes)
        ]

    def in_steps(
        self, n_rows: int, n_layers: int, width: int, kept: slice, walk: Callable[[slice], Floats]
    ) -> Steps[Floats]:
        """Rows by ``width`` by kept outputs, from stretches that are bounded in bytes and time."""
        limit = max(1, STEP_BYTES // self._row_bytes(n_layers, width))
        if n_rows <= limit and scheduler.get().step_size(walk, FIRST_PACED_ROWS) is None:
            return walk(slice(0, n_rows))
        answers = np.empty((self._runner.outputs_in(kept), width, n_rows)).T

        def fill(stretch: slice) -> Steps[None]:
            answers[stretch] = walk(stretch)
            yield from ()

        yield from in_stretches(n_rows, limit, fill, walk, FIRST_PACED_ROWS)
        return answers

    def _row_bytes(self, n_layers: int, width: int) -> int:
        """What a walk holds for each row: its batch, its inputs, and ``width`` sums and answers."""
        n_answers = width * (self.ensemble.n_scores + len(self._runner.outputs))
        n_inputs = (n_layers + 1) * len(self.ensemble.used)
        return 2 * self._table.source.row_bytes + 8 * (n_inputs + n_answers)

    def inputs(self, batch: Any) -> Floats:
        try:
            return self.ensemble.inputs(batch)
        except Exception as error:  # if the fault is the user's, the model will name it
            raise Unsupported("the batch cannot be made into inputs") from error

    def answers(self, sums: Floats, kept: slice) -> Floats:
        """From scores by settings by rows to rows by settings by kept outputs."""
        numbers = self.ensemble.link(sums.reshape(len(sums), -1).T)
        answers = self._runner.predictor.on_scale(numbers)
        if answers.shape[1] != len(self._runner.outputs) or not np.isfinite(numbers).all():
            raise Unsupported("the trees give no answer")
        # A view of one output would keep all the others alive.
        by_output = answers.T if answers[:, kept].size == answers.size else answers.T[kept].copy()
        return by_output.reshape(-1, *sums.shape[1:]).T

    @cached_property
    def _columns(self) -> Ints:
        """For each used input, the column of X that it comes from."""
        ensemble, names = self.ensemble, self._table.source.names
        origins = ensemble.origins[ensemble.used]
        if ensemble.names is None or names is None:
            return origins
        places = {name: position for position, name in enumerate(names)}
        return np.array([places.get(name, -1) for name in ensemble.names])[origins]

    def owners(self, changes: Sequence[Change]) -> Ints:
        """For each used input, the change that moves it, or -1."""
        owners = np.full(self._table.source.n_columns + 1, -1, dtype=np.intp)
        for at, change in enumerate(changes):
            for feature in change.features:
                owners[list(self._table.features[feature].column.positions)] = at
        return owners[self._columns]


def _layer_groups(changes: Sequence[Change]) -> Iterator[list[Change]]:
    """One walk serves per-row changes to different features of the same rows."""
    for same_rows in by_rows(each for each in changes if not each.is_shared):
        group: list[Change] = []
        moved: set[int] = set()
        for change in same_rows:
            if moved.intersection(change.features):
                yield group
                group, moved = [], set()
            group.append(change)
            moved.update(change.features)
        yield group
