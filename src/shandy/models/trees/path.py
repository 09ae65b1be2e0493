"""Answers from the trees, each checked against the model's own predictions."""

import sys
import time
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from importlib import import_module
from typing import Any

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.cache import MEGABYTE
from shandy.core.steps import Progress, Steps, part, scheduler
from shandy.data.table.table import Table
from shandy.models.changes import Block, Change
from shandy.models.execution.batching import Runner
from shandy.models.execution.predictor import Batch
from shandy.models.trees.check import Check
from shandy.models.trees.ensemble import Ensemble, Unsupported

STEP_BYTES = 48 * MEGABYTE
FIRST_PACED_ROWS = 1024


@cache
def _walks() -> Any:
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
        if runner.ensemble is None or runner.predictor.is_random or _walks() is None:
            raise Unsupported("there are no trees to walk")
        runner.predictor.verify()
        self._runner, self._table = runner, table
        self._ensemble: Ensemble = runner.ensemble
        self._check = Check(runner, table, runner.ensemble)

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
        runner, ensemble = self._runner, self._ensemble

        def walk(stretch: slice) -> Floats:
            return self._answers(
                _walks().rows_by_grid(ensemble, self._inputs(build(stretch).data)), kept
            )

        self._check.splits(_walks().rows_by_grid)
        answers = (yield from self._in_steps(n_rows, 1, 1, kept, walk))[:, 0]
        if not (check_once and runner.trusts_walks):
            yield from self._check.rows(points, build, answers, kept)
            runner.trusts_walks = check_once
        return answers

    def sweep(self, rows: Ints, changes: Sequence[Change], kept: slice) -> Steps[list[Floats]]:
        """For each change: rows by settings by kept outputs."""
        by_grid = any(change.is_shared for change in changes)
        self._check.splits(_walks().rows_by_grid if by_grid else _walks().rows_by_layers)
        answers: dict[int, Floats] = {}
        for together in _walk_plan(changes):
            some = [changes[at] for at in together]
            walk = self._sweep_grid if some[0].is_shared else self._sweep_layers
            start, end = (done / len(changes) for done in (len(answers), len(answers) + len(some)))
            found = yield from part(walk(rows, some, kept), start, end)
            answers.update(zip(together, found, strict=True))
        ordered = [answers[at] for at in range(len(changes))]
        yield from self._check.sweep(rows, changes, ordered, kept)
        return ordered

    def sweep_blocks(self, blocks: Sequence[Block], kept: slice) -> Steps[Floats]:
        """The blocks' cells, end to end, by kept outputs. They share two batches and a check."""
        self._check.splits(_walks().rows_by_grid)
        table, rows = self._table, np.concatenate([block.rows for block in blocks])
        bounds = np.cumsum([0, *(block.change.size for block in blocks)])
        blank = np.full(bounds[-1], rows[0])
        changed: dict[int, Floats] = {}
        for block, start in zip(blocks, bounds, strict=False):
            change = block.change
            for feature, values in zip(change.features, change.settings[0].T, strict=True):
                if feature not in changed:
                    changed[feature] = np.array(table.features[feature].coordinates(blank))
                changed[feature][start : start + len(values)] = values
        settings = np.split(self._inputs(table.changed_batch(blank, changed)), bounds[1:-1], axis=1)
        ends = np.cumsum([len(block.rows) for block in blocks[:-1]], dtype=np.intp)
        inputs = np.split(self._inputs(table.changed_batch(rows, {})), ends, axis=1)
        sums = []
        for block, own, grid in zip(blocks, inputs, settings, strict=True):
            is_swept = self._owners([block.change]) + 1
            found = _walks().walk_grid(self._ensemble, own.copy(), grid.copy(), is_swept)
            sums.append(found.transpose(0, 2, 1).reshape(len(found), 1, -1))
            yield Progress(len(sums) / len(blocks))
        answers = self._answers(np.concatenate(sums, axis=2), kept)[:, 0]
        yield from self._check.blocks(blocks, answers, kept)
        return answers

    def _sweep_grid(
        self, rows: Ints, changes: Sequence[Change], kept: slice
    ) -> Steps[list[Floats]]:
        (change,) = changes
        table, is_swept = self._table, self._owners(changes) + 1
        changed = dict(zip(change.features, change.settings[0].T, strict=True))
        settings = self._inputs(table.changed_batch(np.full(change.size, rows[0]), changed))

        def walk(stretch: slice) -> Floats:
            inputs = self._inputs(table.changed_batch(rows[stretch], {}))
            sums = _walks().walk_grid(self._ensemble, inputs, settings, is_swept)
            return self._answers(sums, kept)

        return [(yield from self._in_steps(len(rows), 1, change.size, kept, walk))]

    def _sweep_layers(
        self, rows: Ints, changes: Sequence[Change], kept: slice
    ) -> Steps[list[Floats]]:
        """Layer ``k + 1`` holds the rows with every change at its ``k``-th setting."""
        owners = self._owners(changes)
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
                layers[layer] = self._inputs(self._table.changed_batch(some, changed))
            sums = _walks().walk_layers(self._ensemble, layers, owners, len(changes))
            return self._answers(sums[:, 1:], kept)

        answers = yield from self._in_steps(len(rows), 1 + depth, depth * len(changes), kept, walk)
        return [
            answers[:, at * depth : at * depth + change.size] for at, change in enumerate(changes)
        ]

    def _in_steps(
        self, n_rows: int, n_layers: int, width: int, kept: slice, walk: Callable[[slice], Floats]
    ) -> Steps[Floats]:
        """Rows by ``width`` by kept outputs, from stretches that are bounded in bytes and time."""
        runner, ensemble = self._runner, self._ensemble
        row_bytes = 2 * self._table.source.row_bytes + 8 * (
            (n_layers + 1) * len(ensemble.used) + width * (ensemble.n_scores + len(runner.outputs))
        )
        limit = max(1, STEP_BYTES // row_bytes)

        def step_size() -> int | None:
            return scheduler.get().step_size(walk, FIRST_PACED_ROWS)

        if n_rows <= limit and step_size() is None:
            return walk(slice(0, n_rows))
        answers = np.empty((runner.outputs_in(kept), width, n_rows)).T
        done = 0
        while done < n_rows:
            size = min(limit, step_size() or limit)
            stretch = slice(done, min(done + size, n_rows))
            started = time.perf_counter()
            answers[stretch] = walk(stretch)
            scheduler.get().note(walk, stretch.stop - done, time.perf_counter() - started)
            done = stretch.stop
            yield Progress(done / n_rows)
        return answers

    def _inputs(self, batch: Any) -> Floats:
        try:
            return self._ensemble.inputs(batch)
        except Exception as error:  # if the fault is the user's, the model will name it
            raise Unsupported("the batch cannot be made into inputs") from error

    def _answers(self, sums: Floats, kept: slice) -> Floats:
        """From scores by settings by rows to rows by settings by kept outputs."""
        numbers = self._ensemble.link(sums.reshape(len(sums), -1).T)
        answers = self._runner.predictor.on_scale(numbers)
        if answers.shape[1] != len(self._runner.outputs) or not np.isfinite(numbers).all():
            raise Unsupported("the trees give no answer")
        # A view of one output would keep all the others alive.
        by_output = answers.T if answers[:, kept].size == answers.size else answers.T[kept].copy()
        return by_output.reshape(-1, *sums.shape[1:]).T

    @cached_property
    def _columns(self) -> Ints:
        """For each used input, the column of X that it comes from."""
        ensemble, names = self._ensemble, self._table.source.names
        origins = ensemble.origins[ensemble.used]
        if ensemble.names is None or names is None:
            return origins
        places = {name: position for position, name in enumerate(names)}
        return np.array([places.get(name, -1) for name in ensemble.names])[origins]

    def _owners(self, changes: Sequence[Change]) -> Ints:
        """For each used input, the change that moves it, or -1."""
        owners = np.full(self._table.source.n_columns + 1, -1, dtype=np.intp)
        for at, change in enumerate(changes):
            for feature in change.features:
                owners[list(self._table.features[feature].column.positions)] = at
        return owners[self._columns]


def _walk_plan(changes: Sequence[Change]) -> list[list[int]]:
    """The changes that each walk serves: one grid, or per-row changes to different features."""
    walks = [[at] for at, change in enumerate(changes) if change.is_shared]
    moved: set[int] = set()
    for at, change in enumerate(changes):
        if change.is_shared:
            continue
        if not moved or moved.intersection(change.features):
            walks.append([])
            moved.clear()
        walks[-1].append(at)
        moved.update(change.features)
    return walks
