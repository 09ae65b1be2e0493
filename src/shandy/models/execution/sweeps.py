"""The outputs for some rows with features set to other values, by batches of distinct rows."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.steps import Steps, part
from shandy.data.table.table import Table
from shandy.models.changes import Cells, Change, in_runs
from shandy.models.execution.batching import Runner
from shandy.models.execution.predictor import Batch
from shandy.models.execution.repeats import Repeats

MERGED_CELLS = 2**20
"""Changes share their batches and their repeated rows, up to this many answers at a time."""


def sweep_in_batches(
    runner: Runner, table: Table, table_name: Hashable, changes: Sequence[Change], kept: slice
) -> Steps[list[Floats]]:
    """For each change: rows by settings by kept outputs."""
    repeats = Repeats(table, changes)
    answers: list[Floats] = []
    for some in in_runs(changes, (each.n_cells for each in changes), MERGED_CELLS):
        start, end = (done / len(changes) for done in (len(answers), len(answers) + len(some)))
        cells, sources = repeats.distinct(some)
        name = (table_name, *(change.key for change in some))
        found = yield from part(predict_cells(runner, table, cells, kept, name), start, end)
        answers += [found.take(source, axis=0) for source in sources]
    return answers


def predict_cells(
    runner: Runner, table: Table, cells: Sequence[Cells], kept: slice, name: Hashable = None
) -> Steps[Floats]:
    """The cells, end to end, by kept outputs."""
    n_cells = sum(len(each.places) for each in cells)
    return runner.run(n_cells, cell_batches(table, cells), table.source.row_bytes, kept, name=name)


def cell_batches(table: Table, cells: Sequence[Cells]) -> Callable[[slice], Batch]:
    """What builds the batch for any stretch of the cells, as they lie end to end."""
    bounds = np.cumsum([0, *(len(each.places) for each in cells)])

    def build(stretch: slice) -> Batch:
        owners, edits = [], []
        for each, start in zip(cells, bounds.tolist(), strict=False):
            places = each.places[max(0, stretch.start - start) : max(0, stretch.stop - start)]
            if not len(places):
                continue
            change, at = each.change, max(0, start - stretch.start)
            owner = places // change.size
            flat = places - owner * change.size if change.is_shared else places
            settings = change.settings.reshape(-1, len(change.features)).take(flat, axis=0)
            owners.append(change.rows[owner])
            edits += [
                (f, at, values) for f, values in zip(change.features, settings.T, strict=True)
            ]
        some = np.concatenate(owners)

        def describe(at: int) -> str:
            point = np.array(table.points(some[at, None])[0])
            for feature, start, values in edits:
                if start <= at < start + len(values):
                    table.at(feature).write(point[None], values[at - start, None])
            return table.describe(point)

        return Batch(table.edited_batch(some, edits), len(some), describe)

    return build
