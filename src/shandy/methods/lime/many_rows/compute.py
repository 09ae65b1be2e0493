"""LIME for many rows of a table, in blocks."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import Floats, Ints
from shandy.core.errors import ShandyError
from shandy.core.parameters import takes
from shandy.core.steps import Progress, Steps, part, run
from shandy.data.table.table import Table
from shandy.methods.lime.exact.rows import fit_by_trees
from shandy.methods.lime.fit.surrogate import WIDE
from shandy.methods.lime.grouping import Grouping, find_grouping
from shandy.methods.lime.many_rows.padded import PaddedRows
from shandy.methods.lime.many_rows.permute import PermuteRows
from shandy.methods.lime.many_rows.quartile import NARROWEST, QuartileRows
from shandy.methods.lime.many_rows.result import LimeAllResult
from shandy.methods.lime.many_rows.separate import OneByOne, ShapleyRows
from shandy.methods.lime.many_rows.weights import RowWeights
from shandy.methods.lime.parameters import LimeParameters, NeighborhoodParameters
from shandy.methods.lime.samplers.background import Background, find_background
from shandy.methods.lime.samplers.planning import limited, plan_samples
from shandy.methods.lime.samplers.sampler import PIECE_CELLS, Recipe
from shandy.methods.lime.samplers.shapley import is_enumerated, varying_bars
from shandy.methods.lime.words.many_rows import WordRows
from shandy.methods.lime.words.one_row import split_columns
from shandy.models.padded import has_padding
from shandy.models.parameters import TableOptions
from shandy.models.table_model import TableModel

MOST_CELLS = 2**27
TREE_BLOCK_ROWS = 1024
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
        Positions in X; by default all that have some weight.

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
    model: TableModel,
    parameters: NeighborhoodParameters,
    rows: Any = None,
    *,
    sums_words: bool = False,
) -> Steps[LimeAllResult]:
    """Each draft is a callable that builds the result for the rows that are finished.

    With ``sums_words``, a text column has the sum of its words' weights in place of each word's.
    """
    table = model.table
    rows = table.weighted_rows().rows if rows is None else table.positions(rows, "rows")
    most = MOST_CELLS // len(table.names)
    if not 0 < len(rows) <= most:
        raise ShandyError(f"rows must hold from 1 to {most:,} positions, not {len(rows):,}.")
    texts, parameters = yield from split_columns(model.data.train, parameters)
    grouping = yield from find_grouping(model.data.train, parameters)
    points = table.points(rows)
    if texts:
        each = LimeParameters.shared_with(parameters)
        words = WordRows(model, each, texts, grouping.names, sums_words)
        words.check_budget(points)
    are_shared = not (texts or has_padding(model)) and _shares_samples(parameters, grouping)
    recipe = plan_samples(model, parameters, grouping, len(rows), are_shared=are_shared)
    chosen = yield from _choose_outputs(model, points, parameters.output)
    if are_shared and recipe.is_limited:
        # Outputs share their samples only if none of them favours rare values of its own.
        apart = limited(recipe, recipe.allowance // len(np.unique(chosen)))
        recipe = apart if apart.most_probes else replace(recipe, most_probes=0)
    background = None
    if parameters.neighborhood == "shapley" and not texts:
        background = yield from find_background(model, recipe.most_in_background)
    job = _Job(model, parameters, recipe, background, rows, points, chosen)
    if texts:
        return (yield from words.explain(points, chosen, job.result))
    return (yield from job.by_trees()) or (yield from job.by_sampling())


@dataclass(frozen=True)
class _Job:
    model: TableModel
    parameters: NeighborhoodParameters
    recipe: Recipe
    background: Background | None
    rows: Ints
    points: Floats
    chosen: Ints
    """For each row, the position of the output to explain."""

    def by_trees(self) -> Steps[LimeAllResult | None]:
        """None unless the model's trees can answer."""
        parameters, grouping, count = self.parameters, self.recipe.grouping, len(self.rows)
        found, done = RowWeights.zeros(count, len(grouping.names)), 0
        is_exact = self.background is not None
        while done < count:
            some = slice(done, count if is_exact else min(count, done + TREE_BLOCK_ROWS))
            steps = fit_by_trees(
                self.model, parameters, grouping, self.points[some], self.chosen[some]
            )
            fits = yield from part(steps, done / count, some.stop / count)
            if fits is None:
                return None
            found[some] = RowWeights.of_largest(
                fits.weights, fits.intercepts, parameters.n_features
            )
            done, is_exact = some.stop, not fits.n_samples.any()
            if done < count and not is_exact:
                yield Progress(done / count, partial(self.result, found, done, is_exact=False))
        return self.result(found, count, is_exact=is_exact)

    def by_sampling(self) -> Steps[LimeAllResult]:
        recipe, background, count = self.recipe, self.background, len(self.rows)
        found = RowWeights.zeros(count, len(recipe.grouping.names))
        is_exact = background is not None and is_enumerated(
            recipe, background, varying_bars(background, recipe.grouping, self.points)
        )
        weigher = self._weigher(self.model)
        size = weigher.block_rows
        if not isinstance(weigher, QuartileRows):
            size = min(size, -(-count // FEWEST_BLOCKS))
        blocks = [slice(start, min(start + size, count)) for start in range(0, count, size)]
        finished, tasks = None, ((self.points[block], self.chosen[block]) for block in blocks)
        if len(blocks) > 1:
            finished = self.model.in_workers(
                lambda own: partial(_finish, self._weigher(own)), tasks
            )
        for block in blocks:
            stretch = block.start / count, block.stop / count
            steps = weigher.for_outputs(self.points[block], self.chosen[block])
            found[block] = next(finished) if finished else (yield from part(steps, *stretch))
            if block.stop < count:
                yield Progress(
                    stretch[1], partial(self.result, found, block.stop, is_exact=is_exact)
                )
        return self.result(found, count, is_exact=is_exact)

    def _weigher(self, model: TableModel) -> OneByOne:
        parameters, recipe, grouping = self.parameters, self.recipe, self.recipe.grouping
        if has_padding(model):
            return PaddedRows(model, parameters, recipe)
        if self.background:
            return ShapleyRows(model, parameters, recipe, self.background)
        if _shares_samples(parameters, grouping):
            return QuartileRows(model, parameters, recipe)
        is_plain = parameters.surrogate == "lasso" and len(grouping.names) <= WIDE
        if recipe.neighborhood == "permute" and is_plain and not recipe.is_limited:
            return PermuteRows(model, parameters, recipe)
        return OneByOne(model, parameters, recipe)

    def result(self, found: RowWeights, count: int, *, is_exact: bool) -> LimeAllResult:
        """For the first ``count`` rows."""
        table, outputs, grouping = self.model.table, self.model.outputs, self.recipe.grouping
        rows, chosen, found = self.rows[:count], self.chosen[:count], found[:count]
        index, names = table.source.index.take(rows), pd.Index(grouping.names, tupleize_cols=False)
        is_one = (chosen == chosen[0]).all()
        mixed = f"{outputs.response.capitalize()} of the predicted class"
        counts = None if table.weights is None else table.weights[rows] * table.weight_unit
        return LimeAllResult(
            output=outputs.labels[chosen[0]] if is_one else None,
            output_title=outputs.title(int(chosen[0])) if is_one else mixed,
            weights=pd.DataFrame(found.weights, index=index, columns=names, copy=False),
            intercepts=pd.Series(found.intercepts, index=index),
            others=pd.Series(found.others, index=index),
            values=_values(table, self.points[:count]).set_axis(index),
            sample_weight=counts,
            rows=rows,
            outputs=pd.Series(pd.Index(outputs.labels, tupleize_cols=False).take(chosen), index),
            is_exact=is_exact,
            groups=grouping.members(table),
            background=self.background.rows if self.background else None,
        )


def _shares_samples(parameters: NeighborhoodParameters, grouping: Grouping) -> bool:
    """Whether `QuartileRows` can explain all rows from one set of samples."""
    is_plain = parameters.surrogate == "lasso" and not (grouping.groups or grouping.is_fixed.any())
    is_broad = (parameters.kernel_width or 1) >= NARROWEST
    is_narrow_table = len(grouping.names) <= WIDE
    return parameters.neighborhood == "quartile" and is_plain and is_broad and is_narrow_table


def _choose_outputs(model: TableModel, points: Floats, wanted: Any) -> Steps[Ints]:
    """For each point, the position of the output to explain."""
    chosen = np.full(len(points), model.outputs.find(wanted))
    if wanted is None and model.outputs.follows_prediction:
        size = max(1, PIECE_CELLS // len(model.outputs))
        for at in range(0, len(points), size):
            chosen[at : at + size] = yield from model.predicted_classes(points[at : at + size])
    return chosen


def _finish(weigher: OneByOne, block: tuple[Floats, Ints]) -> RowWeights:
    """In a worker, where nobody watches the progress."""
    return run(weigher.for_outputs(*block), title=None)


def _values(table: Table, points: Floats) -> pd.DataFrame:
    """The points in their columns' own types; a block of dummies as its level."""
    if table.source.is_plain and table.source.has_one_dtype and not table.schema.groups:
        values = pd.DataFrame(points.astype(table.features[0].column.codec.dtype))
    else:
        columns = {at: each.column.shown(points[:, at]) for at, each in enumerate(table.features)}
        values = pd.DataFrame(columns)
    return values.set_axis(pd.Index(table.names, tupleize_cols=False), axis=1)
