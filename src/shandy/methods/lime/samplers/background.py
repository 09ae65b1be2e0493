"""The rows that "shapley" compares a row with."""

from dataclasses import dataclass

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.cache import cached
from shandy.core.steps import Steps, part
from shandy.data.table.table import Table
from shandy.data.table.weights import draw
from shandy.models.table_model import TableModel

MOST_ROWS = 1024
FEWEST_ROWS = 32
CANDIDATES = 16_384
MOST_CELLS = 2**23
STARTS = 512


@dataclass(frozen=True)
class Background:
    rows: Ints
    """Ascending positions in the training table. A row comes as often as a whole weight says."""
    points: Floats
    answers: Floats
    """Rows by all outputs."""
    weights: Floats | None = None
    """Those of a small table, if they are not whole."""
    share_of_usual: float = 1.0
    """Under 1 if a budget has left it fewer rows."""

    def even_places(self) -> Ints:
        """Places among the rows that all count the same."""
        if self.weights is None:
            return np.arange(len(self.rows))
        return draw(self.weights, (np.arange(MOST_ROWS) + 0.5) / MOST_ROWS)


@cached
def find_background(model: TableModel, most: int) -> Steps[Background]:
    """All of a small table. Of a large one, a sample whose mean outputs are close to the table's.

    It depends on neither the seed nor the output, so that all explanations share one intercept.
    The model is asked about at ``most`` so many rows.
    """
    table = model.data.train
    room = max(FEWEST_ROWS, MOST_CELLS // (len(table.features) + len(model.outputs)))
    usual, weights = min(MOST_ROWS, room), None
    size, n_rows = min(usual, most), int(table.total)
    if not table.has_whole_weights:
        everyone = table.weighted_rows()
        n_rows, weights = len(everyone), everyone.weights if len(everyone) <= size else None
    rows = _shuffled_rows(table, min(CANDIDATES, room, most)) if weights is None else everyone.rows
    points = table.points(rows)
    answers = yield from part(model.predict_all(points), 0, 0)
    chosen = _most_typical(answers, size) if len(rows) > size else np.arange(len(rows))
    chosen = chosen[np.argsort(rows[chosen])]
    points, share = np.ascontiguousarray(points[chosen]), min(1, size / min(usual, n_rows))
    return Background(rows[chosen], points, answers[chosen], weights, share)


def _shuffled_rows(table: Table, most: int) -> Ints:
    """Up to ``most`` rows that all count the same."""
    random, weights = np.random.default_rng(0), table.weights
    if weights is not None and not table.has_whole_weights:
        return random.permutation(draw(weights, (np.arange(most) + random.random(most)) / most))
    places = random.choice(int(table.total), min(int(table.total), most), replace=False)
    return table.rows_at(places)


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
