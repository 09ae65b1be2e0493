"""The outputs for some rows with features set to other values, by batches of distinct rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shandy.core.arrays import Floats, Ints, distinct_rows
from shandy.core.steps import Steps, part
from shandy.data.table import Table
from shandy.models.batching import Runner
from shandy.models.predictor import Batch


@dataclass(frozen=True)
class Change:
    """Set the features at these positions to each of several settings in turn.

    ``settings`` holds coordinates, rows by settings by features. Its first axis has length 1
    where all rows share the settings, as in ICE.
    """

    features: tuple[int, ...]
    settings: Floats

    @property
    def size(self) -> int:
        return int(self.settings.shape[1])


def sweep_in_batches(
    runner: Runner, table: Table, rows: Ints, changes: Sequence[Change], kept: slice
) -> Steps[list[Floats]]:
    """For each change: rows by settings by kept outputs."""
    answers = []
    for done, change in enumerate(changes):
        steps = _sweep(runner, table, rows, change, kept)
        answers.append((yield from part(steps, done / len(changes), (done + 1) / len(changes))))
    return answers


def _sweep(runner: Runner, table: Table, rows: Ints, change: Change, kept: slice) -> Steps[Floats]:
    shape = (len(rows), change.size, len(change.features))
    settings = np.broadcast_to(change.settings, shape).reshape(-1, shape[2])
    owners = np.repeat(rows, change.size)
    first, group = distinct_rows(np.column_stack([owners, settings]))

    def build(stretch: slice) -> Batch:
        cells = first[stretch]

        def describe(at: int) -> str:
            point = table.points(owners[cells[at], None])[0]
            point[list(change.features)] = settings[cells[at]]
            return table.describe(point)

        changed = dict(zip(change.features, settings[cells].T, strict=True))
        return Batch(table.changed_batch(owners[cells], changed), len(cells), describe)

    answers = yield from runner.run(len(first), build, table.source.row_bytes, kept)
    return answers[group].reshape(*shape[:2], -1)
