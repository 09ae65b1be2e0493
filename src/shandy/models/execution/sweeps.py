"""The outputs for some rows with features set to other values, by batches of distinct rows."""

from collections.abc import Iterator, Sequence

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.steps import Steps, part
from shandy.data.table.table import Table
from shandy.models.changes import Block, Cells, Change
from shandy.models.execution.batching import Runner
from shandy.models.execution.predictor import Batch
from shandy.models.execution.repeats import Repeats

__all__ = ["Block", "Change", "predict_cells", "sweep_in_batches"]

MERGED_CELLS = 2**20
"""Changes share their batches and their repeated rows, up to this many answers at a time."""


def sweep_in_batches(
    runner: Runner, table: Table, rows: Ints, changes: Sequence[Change], kept: slice
) -> Steps[list[Floats]]:
    """For each change: rows by settings by kept outputs."""
    repeats = Repeats(table, rows)
    answers: list[Floats] = []
    for some in _merged(changes, len(rows)):
        start, end = (done / len(changes) for done in (len(answers), len(answers) + len(some)))
        cells, sources = repeats.distinct(some)
        found = yield from part(predict_cells(runner, table, rows, cells, kept), start, end)
        answers += [found.take(source, axis=0) for source in sources]
    return answers


def _merged(changes: Sequence[Change], n_rows: int) -> Iterator[Sequence[Change]]:
    start = n_cells = 0
    for at, change in enumerate(changes):
        n_cells += n_rows * change.size
        if n_cells > MERGED_CELLS and at > start:
            yield changes[start:at]
            start, n_cells = at, n_rows * change.size
    yield changes[start:]


def predict_cells(
    runner: Runner, table: Table, rows: Ints, cells: Sequence[Cells], kept: slice
) -> Steps[Floats]:
    """The cells, end to end, by kept outputs."""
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
            owners.append(owner)
            edits += [
                (f, at, values) for f, values in zip(change.features, settings.T, strict=True)
            ]
        some = rows[np.concatenate(owners)]
        changed: dict[int, Floats] = {}
        for feature, at, values in edits:
            if feature not in changed:
                is_all = len(values) == len(some)
                own = table.features[feature].coordinates
                changed[feature] = values if is_all else np.require(own(some), requirements="W")
            changed[feature][at : at + len(values)] = values

        def describe(at: int) -> str:
            point = np.array(table.points(some[at, None])[0])
            point[list(changed)] = [values[at] for values in changed.values()]
            return table.describe(point)

        return Batch(table.changed_batch(some, changed), len(some), describe)

    return (yield from runner.run(int(bounds[-1]), build, table.source.row_bytes, kept))
