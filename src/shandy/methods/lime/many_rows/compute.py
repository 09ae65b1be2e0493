"""LIME for many rows of a table."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import Floats, Ints
from shandy.core.errors import ShandyError
from shandy.core.parameters import takes
from shandy.core.rules import Whole
from shandy.core.steps import Progress, Steps, part, run
from shandy.methods.lime.fit.surrogate import Surrogate
from shandy.methods.lime.grouping import find_grouping
from shandy.methods.lime.many_rows.quartile import QuartileRows
from shandy.methods.lime.parameters import NeighborhoodParameters
from shandy.methods.lime.samplers.asking import around, ask_until_steady
from shandy.methods.lime.samplers.sampler import Recipe
from shandy.methods.result import Result
from shandy.models.execution.workers import Workers, count_workers
from shandy.models.parameters import TableOptions
from shandy.models.table_model import TableModel

MOST_CELLS = 2**27
SHARED_CELLS = 2**19
"""Bounds the Gram matrices of the rows that "quartile" fits together."""
TASK_ROWS = 32
TASKS_PER_WORKER = 4
PICK_ROWS = 2000


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class LimeAllResult(Result):
    """LIME's weights for many rows.

    Attributes
    ----------
    weights : DataFrame
        Rows, by their index labels, by features. A feature beyond a row's ``n_features`` is 0.
    importance : Series
        Each feature's mean absolute weight, the largest first.
    rows : ndarray
        The rows' positions.
    outputs : Series
        The output explained in each row. Where they differ, ``output`` is None.
    """

    weights: pd.DataFrame
    importance: "pd.Series[float]"
    rows: Ints
    outputs: "pd.Series[Any]"

    def pick(self, count: int = 5) -> "pd.Series[float]":
        """Representative rows, by a greedy submodular pick.

        Each brings the rows' weights closest to those of their nearest pick. The result is indexed
        by position in X, in the order picked, and gives the share of rows that each stands for.
        """
        from scipy.spatial.distance import cdist

        count = Whole(1, PICK_ROWS).check("count", count)
        some = np.arange(len(self.rows))
        if len(some) > PICK_ROWS:
            some = np.sort(np.random.default_rng(0).choice(some, PICK_ROWS, replace=False))
        weights = self.weights.to_numpy()[some]
        distances = cdist(weights, weights)
        nearest = np.full(len(some), np.inf)
        picks: list[int] = []
        while len(picks) < count and nearest.any():
            picks.append(int(np.minimum(distances, nearest).sum(axis=1).argmin()))
            nearest = np.minimum(nearest, distances[picks[-1]])
        shares = np.bincount(distances[picks].argmin(axis=0)) / len(some)
        return pd.Series(shares, index=pd.Index(self.rows[some[picks]], name="row"), name="share")

    def to_frame(self) -> pd.DataFrame:
        """A line for each row and feature."""
        n_rows, n_features = self.weights.shape
        return pd.DataFrame(
            {
                "row": np.repeat(self.rows, n_features),
                "feature": np.tile(self.weights.columns.to_numpy(), n_rows),
                "weight": self.weights.to_numpy().ravel(),
            }
        )

    def __repr__(self) -> str:
        return (
            f"LimeAllResult: {self.output_title}, {len(self.rows):,} rows\n"
            f"Mean absolute weight:\n{self.importance.head(10).to_string()}"
        )


@takes(NeighborhoodParameters, TableOptions)
def lime_all(model: Any, X: Any, rows: Any = None, **keywords: Any) -> LimeAllResult:
    """The weights that `lime` gives, for many rows.

    With ``neighborhood="quartile"`` one set of predictions serves all rows, which is far faster.

    Parameters
    ----------
    model : estimator or callable
        A fitted estimator or Pipeline, or a function from a batch to an array.
    X : table
        The rows that the samples take their values from.
    rows : sequence of int, optional
        Positions in X; by default all.

    Returns
    -------
    LimeAllResult
    """
    opened, parameters = TableModel.open(model, X, keywords, NeighborhoodParameters)
    return run(compute_lime_all(opened, parameters, rows), "LIME")


def compute_lime_all(
    model: TableModel, parameters: NeighborhoodParameters, rows: Any = None
) -> Steps[LimeAllResult]:
    table = model.table
    rows = np.arange(table.n_rows) if rows is None else table.positions(rows, "rows")
    most = MOST_CELLS // len(table.names)
    if not 0 < len(rows) <= most:
        raise ShandyError(f"rows must hold from 1 to {most:,} positions, not {len(rows):,}.")
    outputs = model.outputs
    outputs.find(parameters.output)
    recipe = Recipe.of(parameters, (yield from find_grouping(model.data.train, parameters)))
    names = pd.Index(recipe.grouping.names, tupleize_cols=False)
    weights, chosen = np.empty((len(rows), len(names))), np.empty(len(rows), dtype=np.intp)
    n_workers = count_workers(parameters.n_jobs)
    size = min(TASK_ROWS, -(-len(rows) // (TASKS_PER_WORKER * n_workers)))
    if QuartileRows.serves(parameters, recipe):
        size = SHARED_CELLS // (len(table.names) + 2) ** 2
    tasks = [slice(start, min(start + size, len(rows))) for start in range(0, len(rows), size)]
    if n_workers > 1 and len(tasks) > 1:
        alone = replace(parameters, n_jobs=1)
        job = _Job(model.variant(alone), alone, recipe)
        finished = Workers(job.finish).map((rows[task] for task in tasks), parameters.n_jobs)
        for task, answer in zip(tasks, finished, strict=True):
            weights[task], chosen[task] = answer
            yield Progress(task.stop / len(rows))
    else:
        local = _Job(model, parameters, recipe)
        for task in tasks:
            stretch = task.start / len(rows), task.stop / len(rows)
            weights[task], chosen[task] = yield from part(local(rows[task]), *stretch)
    index = table.source.index.take(rows)
    is_one = (chosen == chosen[0]).all()
    mixed = f"{outputs.response.capitalize()} of the predicted class"
    importance = pd.Series(np.abs(weights).mean(axis=0), index=names)
    return LimeAllResult(
        output=outputs.labels[chosen[0]] if is_one else None,
        output_title=outputs.title(int(chosen[0])) if is_one else mixed,
        weights=pd.DataFrame(weights, index=index, columns=names, copy=False),
        importance=importance.sort_values(ascending=False, kind="stable"),
        rows=rows,
        outputs=pd.Series(pd.Index(outputs.labels, tupleize_cols=False).take(chosen), index=index),
    )


class _Job:
    """Gives some rows' weights, and the position of the output that each explains."""

    def __init__(
        self, model: TableModel, parameters: NeighborhoodParameters, recipe: Recipe
    ) -> None:
        self._model, self._parameters, self._recipe = model, parameters, recipe
        self._shared: QuartileRows | None = None

    def __call__(self, rows: Ints) -> Steps[tuple[Floats, Ints]]:
        points = self._model.table.points(rows)
        is_shared = QuartileRows.serves(self._parameters, self._recipe)
        return self._together(points) if is_shared else self._one_by_one(points)

    def finish(self, rows: Ints) -> tuple[Floats, Ints]:
        """In a worker, where nobody watches the progress."""
        return run(self(rows), title=None)

    def _one_by_one(self, points: Floats) -> Steps[tuple[Floats, Ints]]:
        model, recipe, outputs = self._model, self._recipe, self._model.outputs
        weights = np.zeros((len(points), len(recipe.grouping.names)))
        chosen, wanted = np.zeros(len(points), dtype=np.intp), self._parameters.output
        each = [None if wanted is None else outputs.find(wanted)] * len(points)
        if wanted is None and outputs.follows_prediction and outputs.decision.is_opaque:
            each = (yield from model.predicted_classes(points)).tolist()  # not a call for each row
        for at, point in enumerate(points):
            sampler = around(model.data.train, point, recipe)
            steps = ask_until_steady(model, point, recipe, each[at])
            answers = yield from part(steps, at / len(points), (at + 1) / len(points))
            surrogate = Surrogate(answers.samples(sampler), self._parameters)
            weights[at, sampler.bars[surrogate.shown]] = surrogate.weights
            chosen[at] = answers.output
        return weights, chosen

    def _together(self, points: Floats) -> Steps[tuple[Floats, Ints]]:
        parameters, model = self._parameters, self._model
        if self._shared is None:
            self._shared = QuartileRows(model, parameters, self._recipe)
        chosen = np.full(len(points), model.outputs.find(parameters.output))
        if parameters.output is None and model.outputs.follows_prediction:
            chosen = yield from model.predicted_classes(points)
        weights, done = np.zeros(points.shape), 0.0
        for output in np.unique(chosen).tolist():
            some = chosen == output
            steps = self._shared.weights(points[some], output)
            weights[some] = yield from part(steps, done, done + some.mean())
            done += some.mean()
        return weights, chosen
