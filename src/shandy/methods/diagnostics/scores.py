"""How wrong the model is on each row."""

from dataclasses import dataclass, replace

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.cache import cached
from shandy.core.steps import Steps, part
from shandy.data.table.table import Table
from shandy.methods.diagnostics.pairing import Pairing, pair
from shandy.models.outputs import Outputs
from shandy.models.table_model import TableModel


@dataclass(frozen=True)
class Scores:
    """For each of ``rows``: one output, the predicted class, and the error (NaN if unknown).

    A classifier's error is how far the best wrong class is ahead of the true one, so that it is
    positive exactly where the model is wrong. A regressor's is the size of its residual.
    """

    rows: Ints
    predictions: Floats
    leaders: Ints
    """By place among the output's rivals."""
    errors: Floats
    pairing: Pairing

    def weighted_errors(self, table: Table) -> Floats:
        """They say which rows are worst: a small exposure's rate is far off, but matters little."""
        if table.weights is None:
            return self.errors
        return np.asarray(self.errors * table.weights[self.rows] * table.weight_unit)

    def take(self, places: Ints) -> "Scores":
        return replace(
            self,
            rows=self.rows[places],
            predictions=self.predictions[places],
            leaders=self.leaders[places],
            errors=self.errors[places],
        )


def score_rows(model: TableModel, targets: Table | None, rows: Ints, output: int) -> Steps[Scores]:
    answers, standings = yield from predict_and_decide(model, rows)
    return scores_of(answers, model.outputs, targets, rows, output, standings)


def predict_and_decide(model: TableModel, rows: Ints) -> Steps[tuple[Floats, Floats]]:
    """Rows by outputs, and rows by standings."""
    share = 0.5 if model.outputs.decision.is_opaque else 1
    answers = yield from part(_answers(model, rows), 0, share)
    return answers, (yield from part(model.decide_rows(rows, answers), share, 1))


@cached
def _answers(model: TableModel, rows: Ints) -> Steps[Floats]:
    return (yield from model.predict_rows(rows))


def scores_of(
    answers: Floats,
    outputs: Outputs,
    targets: Table | None,
    rows: Ints,
    output: int,
    standings: Floats | None = None,
) -> Scores:
    """Without ``standings``, the model's known rule decides."""
    if standings is None:
        standings = outputs.decision.standings(answers)
    pairing, predictions = pair(targets, outputs, output), answers[:, output]
    contest = outputs.contest(standings, output) if outputs.rivals(output) else answers
    if pairing.classes is None:
        errors = np.abs(predictions - pairing.amounts(rows))
    else:
        errors = _margins(contest, pairing.true_classes(rows))
    return Scores(rows, predictions, contest.argmax(axis=1), errors, pairing)


def _margins(standings: Floats, true: Ints) -> Floats:
    is_true = np.arange(standings.shape[1]) == true[:, None]
    best_wrong = standings.max(axis=1, where=~is_true, initial=-np.inf)
    margins = best_wrong - standings[np.arange(len(true)), true]
    is_lost_tie = (margins == 0) & (standings.argmax(axis=1) != true)
    return np.where(true < 0, np.nan, margins + is_lost_tie * np.finfo(np.float64).eps)
