"""LIME for many rows of a table, in blocks."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import Floats, Ints
from shandy.core.errors import ShandyError
from shandy.core.parameters import takes
from shandy.core.steps import Progress, Steps, part, run
from shandy.data.table.table import Table
from shandy.methods.lime.fit.surrogate import WIDE
from shandy.methods.lime.grouping import Grouping, find_grouping
from shandy.methods.lime.many_rows.permute import PermuteRows
from shandy.methods.lime.many_rows.quartile import NARROWEST, QuartileRows
from shandy.methods.lime.many_rows.result import LimeAllResult
from shandy.methods.lime.many_rows.separate import OneByOne, ShapleyRows
from shandy.methods.lime.many_rows.weights import RowWeights
from shandy.methods.lime.parameters import NeighborhoodParameters
from shandy.methods.lime.samplers.background import Background, find_background
from shandy.methods.lime.samplers.sampler import PIECE_CELLS, Recipe
from shandy.methods.lime.samplers.shapley import is_enumerated, varying_bars
from shandy.models.execution.workers import Workers, count_workers
from shandy.models.parameters import TableOptions
from shandy.models.table_model import TableModel

MOST_CELLS = 2**27
FEWEST_BLOCKS = 16
"""So that a few rows of a slow model can be shared among workers, and shown as they come."""


@takes(NeighborhoodParameters, TableOptions)
def lime_all(model: Any, X: Any, rows: Any = None, **keywords: Any) -> LimeAllResult:
    """The weights that `lime` gives, for many rows.

    Parameters
    ----------
    model : estimator or callable
        A fitted estimator or Pipeline, or a function from a batch to an array.
    X : table of shape (n_rows, n_features)
        The rows that the samples take their values from.
    rows : sequence of int, optional
        Positions in X; by default all.

    Returns
    -------
    LimeAllResult

    Examples
    --------
    >>> import pandas as pd, shandy
    >>> X = pd.DataFrame({"a": [0, 2, 4], "b": [9, 0, 0]})
    >>> shandy.lime_all(lambda X: X.a + X.b, X, neighborhood="shapley").weights
         a    b
    0 -2.0  6.0
    1  0.0 -3.0
    2  2.0 -3.0
    """
    opened, parameters = TableModel.open(model, X, keywords, NeighborhoodParameters)
    return run(compute_lime_all(opened, parameters, rows), "LIME")


def compute_lime_all(
    model: TableModel, parameters: NeighborhoodParameters, rows: Any = None
) -> Steps[LimeAllResult]:
    """Each draft is a callable that builds the result for the rows that are finished."""
    table = model.table
    rows = np.arange(table.n_rows) if rows is None else table.positions(rows, "rows")
    most = MOST_CELLS // len(table.names)
    if not 0 < len(rows) <= most:
        raise ShandyError(f"rows must hold from 1 to {most:,} positions, not {len(rows):,}.")
    grouping = yield from find_grouping(model.data.train, parameters)
    recipe, points = Recipe.of(parameters, grouping), table.points(rows)
    chosen = yield from _choose_outputs(model, points, parameters.output)
    background = (yield from find_background(model)) if recipe.neighborhood == "shapley" else None
    n_bars = len(grouping.names)
    found = RowWeights.zeros(len(rows), n_bars)
    is_exact = background is not None and is_enumerated(
        recipe, background, varying_bars(background, grouping, points)
    )

    def first(count: int) -> LimeAllResult:
        some = slice(count)
        shared = {"is_exact": is_exact, "background": background and background.rows}
        return _result(model, grouping, rows[some], points[some], chosen[some], found[some], shared)

    weigher = _weigher(model, parameters, recipe, background)
    size = weigher.block_rows
    if not isinstance(weigher, QuartileRows):
        size = min(size, -(-len(rows) // FEWEST_BLOCKS))
    blocks = [slice(start, min(start + size, len(rows))) for start in range(0, len(rows), size)]
    finished = None
    if count_workers(parameters.n_jobs) > 1 and len(blocks) > 1:
        alone = replace(parameters, n_jobs=1)
        shipped = _weigher(model.variant(alone), alone, recipe, background)
        workers = Workers(partial(_finish, shipped, n_bars))
        finished = iter(workers.map(((points[at], chosen[at]) for at in blocks), parameters.n_jobs))
    for block in blocks:
        stretch = block.start / len(rows), block.stop / len(rows)
        if finished:
            found[block] = next(finished)
        else:
            steps = _weigh(weigher, n_bars, points[block], chosen[block])
            found[block] = yield from part(steps, *stretch)
        if block.stop < len(rows):
            yield Progress(stretch[1], partial(first, block.stop))
    return first(len(rows))


def _choose_outputs(model: TableModel, points: Floats, wanted: Any) -> Steps[Ints]:
    """For each point, the position of the output to explain."""
    chosen = np.full(len(points), model.outputs.find(wanted))
    if wanted is None and model.outputs.follows_prediction:
        size = max(1, PIECE_CELLS // len(model.outputs))
        for at in range(0, len(points), size):
            chosen[at : at + size] = yield from model.predicted_classes(points[at : at + size])
    return chosen


def _weigher(
    model: TableModel,
    parameters: NeighborhoodParameters,
    recipe: Recipe,
    background: Background | None,
) -> OneByOne:
    if background:
        return ShapleyRows(model, parameters, recipe, background)
    grouping = recipe.grouping
    if parameters.surrogate == "lasso" and len(grouping.names) <= WIDE:
        if recipe.neighborhood == "permute":
            return PermuteRows(model, parameters, recipe)
        is_plain = not (grouping.groups or grouping.is_fixed.any())
        if (
            recipe.neighborhood == "quartile"
            and is_plain
            and (parameters.kernel_width or 1) >= NARROWEST
        ):
            return QuartileRows(model, parameters, recipe)
    return OneByOne(model, parameters, recipe)


def _weigh(weigher: OneByOne, n_bars: int, points: Floats, chosen: Ints) -> Steps[RowWeights]:
    found, done = RowWeights.zeros(len(points), n_bars), 0.0
    for output in np.unique(chosen).tolist():
        some = np.flatnonzero(chosen == output)
        start, done = done, done + len(some) / len(points)
        found[some] = yield from part(weigher.weights(points[some], output), start, done)
    return found


def _finish(weigher: OneByOne, n_bars: int, block: tuple[Floats, Ints]) -> RowWeights:
    """In a worker, where nobody watches the progress."""
    return run(_weigh(weigher, n_bars, *block), title=None)


def _result(
    model: TableModel,
    grouping: Grouping,
    rows: Ints,
    points: Floats,
    chosen: Ints,
    found: RowWeights,
    shared: dict[str, Any],
) -> LimeAllResult:
    table, outputs = model.table, model.outputs
    index, names = table.source.index.take(rows), pd.Index(grouping.names, tupleize_cols=False)
    is_one = (chosen == chosen[0]).all()
    mixed = f"{outputs.response.capitalize()} of the predicted class"
    importance = pd.Series(np.abs(found.weights).mean(axis=0), index=names)
    return LimeAllResult(
        output=outputs.labels[chosen[0]] if is_one else None,
        output_title=outputs.title(int(chosen[0])) if is_one else mixed,
        weights=pd.DataFrame(found.weights, index=index, columns=names, copy=False),
        intercepts=pd.Series(found.intercepts, index=index),
        others=pd.Series(found.others, index=index),
        values=_values(table, points).set_axis(index),
        importance=importance.sort_values(ascending=False, kind="stable"),
        rows=rows,
        outputs=pd.Series(pd.Index(outputs.labels, tupleize_cols=False).take(chosen), index=index),
        groups=grouping.members(table),
        **shared,
    )


def _values(table: Table, points: Floats) -> pd.DataFrame:
    """The points in their columns' own types; a block of dummies as its level."""
    if table.source.is_plain and not table.schema.groups:
        values = pd.DataFrame(points.astype(table.features[0].column.codec.dtype))
    else:
        columns = {at: each.column.shown(points[:, at]) for at, each in enumerate(table.features)}
        values = pd.DataFrame(columns)
    return values.set_axis(pd.Index(table.names, tupleize_cols=False), axis=1)
