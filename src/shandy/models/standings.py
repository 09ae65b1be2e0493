"""The model's own decision for inputs whose outputs are known. See `Decision` for standings."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.cache import fingerprint
from shandy.core.steps import Steps, part
from shandy.models.decision import ForPredict
from shandy.models.execution.batching import Runner
from shandy.models.execution.predictor import Batch
from shandy.models.table_model import TableModel


def decide(
    runner: Runner, answers: Floats, key: Hashable, build: Callable[[Ints], Batch], input_bytes: int
) -> Steps[Floats]:
    """Inputs by standings. ``key`` names the inputs, and ``build`` makes a batch of some."""
    decision = runner.outputs.decision
    standings = decision.standings(answers)
    unsure = np.flatnonzero(decision.is_unsure(standings))
    if not len(unsure):
        return standings

    def for_predict(stretch: slice) -> Batch:
        batch = build(unsure[stretch])
        return replace(batch, data=ForPredict(batch.data))

    key = ("predicted", key, fingerprint(unsure))
    named: Floats | None = runner.cache.find(key)
    if named is None:
        named = runner.cache.keep(
            key, (yield from runner.run(len(unsure), for_predict, input_bytes))
        )
    standings = standings.copy()
    standings[unsure] = decision.overrule(standings[unsure], named)
    return standings


def decide_points(model: TableModel, points: Floats, answers: Floats) -> Steps[Floats]:
    table = model.table

    def build(some: Ints) -> Batch:
        return Batch(table.batch(points[some]), len(some), str)

    key = fingerprint(points) if model.runner.outputs.decision.targets else None
    return decide(model.runner, answers, key, build, 8 * table.source.n_columns)


def decide_rows(model: TableModel, rows: Ints, answers: Floats) -> Steps[Floats]:
    table = model.table

    def build(some: Ints) -> Batch:
        return Batch(table.changed_batch(rows[some], {}), len(some), str)

    key = (id(table), fingerprint(rows))
    return decide(model.runner, answers, key, build, table.source.row_bytes)


def predicted_classes(model: TableModel, points: Floats) -> Steps[Ints]:
    """By position."""
    answers = yield from part(model.predict_all(points), 0, 0)
    standings = yield from part(decide_points(model, points, answers), 0, 0)
    return np.asarray(standings.argmax(axis=1))


def output_for(model: TableModel, output: Any, point: Floats, answers: Floats) -> Steps[int]:
    """The position of a user's ``output``, whose default may be the point's predicted class."""
    outputs = model.runner.outputs
    if output is None and outputs.follows_prediction:
        (answers,) = yield from part(decide_points(model, point[None], answers[None]), 0, 0)
    return outputs.find(output, answers)
