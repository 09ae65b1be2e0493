"""ALE: move each row only across its own bin, and add up the mean changes."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.parameters import takes
from shandy.core.steps import Progress, Steps, part, run
from shandy.data.table.relatedness import related_features
from shandy.data.table.weights import mean
from shandy.methods.ale.budgeting import ANY_CURVE, within_budget
from shandy.methods.ale.first_order import first_order
from shandy.methods.ale.parameters import AleParameters
from shandy.methods.ale.question import Question, ask
from shandy.methods.ale.result import AleResult
from shandy.methods.ale.second_order import PairQuestion, second_order
from shandy.methods.effects import explained_features, given_grids
from shandy.methods.effects.ratios import refuse_idle
from shandy.models.parameters import TableOptions
from shandy.models.table_model import TableModel


@takes(AleParameters, TableOptions)
def ale(model: Any, X: Any, feature: Any = None, **keywords: Any) -> AleResult:
    """The accumulated local effect of a feature, which stays right when features are correlated.

    Parameters
    ----------
    model : estimator or callable
        A fitted estimator or Pipeline, or a function from a batch like X to an array.
    X : table
        A pandas or polars DataFrame, an Arrow table, a NumPy array or a sparse matrix.
    feature : name, or tuple of two names, optional
        Two names give their interaction. The default is the most important feature.

    Returns
    -------
    AleResult
        Its ``values`` have shape (points,), or (points, points) for a pair.

    Examples
    --------
    >>> import numpy as np, shandy
    >>> X = np.array([[0.0, 5], [1, 3], [2, 4]])
    >>> result = shandy.ale(lambda rows: 2 * rows[:, 0], X, 0)
    >>> result.grid.tolist(), result.values.round(2).tolist()
    ([0.0, 1.0, 2.0], [-2.0, 0.0, 2.0])
    """
    opened, parameters = TableModel.open(model, X, {**keywords, "feature": feature}, AleParameters)
    refuse_idle(opened.table, parameters, feature)
    return run(compute_ale(opened, parameters), "ALE")


def compute_ale(model: TableModel, parameters: AleParameters) -> Steps[AleResult]:
    """With ``pdp`` or ``related``, the curve comes first as a draft."""
    table, budget = model.table, model.budget
    search = explained_features(model, parameters, parameters.feature, ANY_CURVE)
    features, spent = yield from part(search, 0, 0)
    grids = given_grids(features, parameters.grid)

    def of_size(most_rows: int | None) -> Question | PairQuestion:
        if len(features) == 2:
            return PairQuestion(table, features, parameters, most_rows, grids)
        return ask(table, features[0], parameters, most_rows, grids[0], with_pdp=parameters.pdp)

    (question,) = within_budget([of_size], budget, spent)
    if isinstance(question, PairQuestion):
        return (yield from second_order(model, parameters, question))
    share = 0.5 if parameters.pdp else 0.9
    (result,) = yield from part(first_order(model, parameters, [question]), 0, share)
    if parameters.pdp or parameters.related:
        yield Progress(share, draft=result)
    if parameters.pdp:
        pdp = result.values
        if question.pdp and result.local:
            (change, weights), output = question.pdp, model.outputs.find(parameters.output)
            (curves,) = yield from part(model.sweep([change], output), share, 0.9)
            pdp = result.local.centre(mean(curves, weights))
        result = replace(result, pdp=pdp)
    if parameters.related:
        related = yield from part(related_features(table, features[0]), 0.9, 1)
        result = replace(result, related=related)
    return result


@dataclass(frozen=True, eq=False)
class OwnEffect:
    """One row's local effect, as a short line that meets the curve at the row's own value.

    ``points`` are indices into the grid: those of the row's bin, or its level and the
    neighbours. ``values`` are the line's heights there.
    """

    points: Ints
    values: Floats


def compute_own_effects(
    model: TableModel, parameters: AleParameters, result: AleResult, points: Floats
) -> Steps[list[OwnEffect | None]]:
    """For each point; None for a pair, and for a point that is on no step of the curve."""
    effects: list[OwnEffect | None] = [None] * len(points)
    if result.local is None or not result.local.cells.n_steps:
        return effects
    cells = result.local.cells
    feature = model.table.feature(result.feature)
    position, coordinates = feature.position, feature.read(points)
    cell = cells.locate(coordinates)
    located = np.flatnonzero(cell >= 0)
    ends = cells.ends[cell[located]]
    # All rows make as many visits, so one with a shorter span stays at its end.
    longest = np.ptp(ends, axis=1).max(initial=0) + 1
    visits = np.minimum(ends[:, :1] + np.arange(longest), ends[:, -1:])
    model.budget.afford(visits.size)
    output = model.outputs.find(parameters.output)
    answers = yield from model.sweep_points(points[located], position, cells.points[visits], output)
    for at, padded in zip(located, answers, strict=True):
        span = cells.span(cell[at])
        heights = padded[: len(span)]
        along, own = (span, cell[at]) if cells.by_level else (cells.points[span], coordinates[at])
        shift = np.interp(own, along, result.values[span] - heights)
        effects[at] = OwnEffect(span, heights + shift)
    return effects
