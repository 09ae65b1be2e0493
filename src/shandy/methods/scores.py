"""How wrong the model is on each row."""

from dataclasses import dataclass

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.memo import fingerprint
from shandy.core.steps import Steps
from shandy.data.feature import Feature
from shandy.data.table import Table
from shandy.models.outputs import Outputs
from shandy.models.table_model import TableModel


@dataclass(frozen=True)
class Scores:
    """For each of ``rows``: one output, the leading class, and the error (NaN if unknown).

    A classifier's error is how far the best wrong class is ahead of the true one, so that it is
    positive exactly where the model is wrong. A regressor's is the size of its residual.
    """

    rows: Ints
    predictions: Floats
    leaders: Ints
    errors: Floats


def target_of(targets: Table, output: int) -> Feature:
    return targets.features[min(output, len(targets.features) - 1)]


def score_rows(model: TableModel, targets: Table | None, rows: Ints, output: int) -> Steps[Scores]:
    memo, outputs = model.runner.memo, model.runner.outputs
    key = ("rows", id(model.table), fingerprint(rows))
    answers: Floats | None = memo.find(key)
    if answers is None:
        answers = memo.keep(key, (yield from model.predict_rows(rows)))
    return scores_of(answers, outputs, targets, rows, output)


def scores_of(
    answers: Floats, outputs: Outputs, targets: Table | None, rows: Ints, output: int
) -> Scores:
    errors = np.full(len(rows), np.nan)
    if targets is not None:
        target = target_of(targets, output)
        if outputs.are_classes and len(targets.features) == 1:
            errors = _margins(answers, _true_classes(target, rows, outputs))
        elif target.column.codec.scale == "number":
            errors = np.abs(answers[:, output] - target.axis(target.coordinates(rows)))
    return Scores(rows, answers[:, output], answers.argmax(axis=1), errors)


def _true_classes(target: Feature, rows: Ints, outputs: Outputs) -> Ints:
    """Each row's class by position, or -1 where its target is none of the model's classes."""
    levels, which = np.unique(target.coordinates(rows), return_inverse=True)
    positions = {label: position for position, label in enumerate(outputs.labels)}
    positions |= {label: position for position, label in enumerate(outputs.own_labels)}
    return np.array([positions.get(value, -1) for value in target.values(levels)], np.intp)[which]


def _margins(answers: Floats, true: Ints) -> Floats:
    is_true = np.arange(answers.shape[1]) == true[:, None]
    best_wrong = answers.max(axis=1, where=~is_true, initial=-np.inf)
    return np.where(true < 0, np.nan, best_wrong - answers[np.arange(len(true)), true])
