"""The rows that "shapley" compares a row with."""

from dataclasses import dataclass

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.cache import cached
from shandy.core.steps import Steps, part
from shandy.models.table_model import TableModel

MOST_ROWS = 1024
FEWEST_ROWS = 32
CANDIDATES = 16_384
MOST_CELLS = 2**23
STARTS = 512


@dataclass(frozen=True)
class Background:
    rows: Ints
    """Ascending positions in the training table."""
    points: Floats
    answers: Floats
    """Rows by all outputs."""


@cached
def find_background(model: TableModel) -> Steps[Background]:
    """All of a small table. Of a large one, a sample whose mean outputs are close to the table's.

    It depends on neither the seed nor the output, so that all explanations share one intercept.
    """
    table = model.data.train
    room = max(FEWEST_ROWS, MOST_CELLS // (len(table.features) + len(model.outputs)))
    size, count = min(MOST_ROWS, room), min(table.n_rows, CANDIDATES, room)
    rows = np.random.default_rng(0).choice(table.n_rows, count, replace=False)
    points = table.points(rows)
    answers = yield from part(model.predict_all(points), 0, 0)
    chosen = _most_typical(answers, size) if count > size else np.arange(count)
    chosen = chosen[np.argsort(rows[chosen])]
    return Background(rows[chosen], np.ascontiguousarray(points[chosen]), answers[chosen])


def _most_typical(answers: Floats, size: int) -> Ints:
    """Of the runs of ``size`` shuffled rows, the one whose means are nearest to those of all."""
    deviations = answers.std(axis=0)
    scores = (answers - answers.mean(axis=0)) / np.where(deviations > 0, deviations, np.inf)
    totals = np.cumsum(scores, axis=0)  # they end at 0, so a run may wrap around
    starts = np.arange(0, len(answers), max(1, len(answers) // STARTS))
    misses = totals[(starts + size) % len(answers)] - totals[starts]
    return np.asarray(
        (starts[(misses**2).sum(axis=1).argmin()] + 1 + np.arange(size)) % len(answers)
    )
