"""LIME for one row of a table."""

from collections.abc import Callable
from functools import partial
from typing import Any

from shandy.core.arrays import Floats
from shandy.core.cache import T
from shandy.core.errors import ShandyError, shorten
from shandy.core.parameters import takes
from shandy.core.steps import Progress, Steps, run
from shandy.data.table.feature import Feature
from shandy.data.table.table import Table
from shandy.methods.lime.fit.steadiness import NOT_STEADY
from shandy.methods.lime.fit.surrogate import Surrogate
from shandy.methods.lime.grouping import find_grouping
from shandy.methods.lime.parameters import LimeParameters
from shandy.methods.lime.results import LimeResult
from shandy.methods.lime.samplers.asking import Answers, around, ask_until_steady
from shandy.methods.lime.samplers.sampler import Recipe
from shandy.methods.lime.view import neighborhood_view, sample_standings
from shandy.methods.row import find_row
from shandy.models.parameters import TableOptions
from shandy.models.table_model import TableModel


@takes(LimeParameters, TableOptions)
def lime(model: Any, X: Any, row: Any = 0, **keywords: Any) -> LimeResult:
    """Explain one prediction by a simple model fitted to samples around the row.

    Parameters
    ----------
    model : estimator or callable
        A fitted estimator or Pipeline, or a function from a batch to an array.
    X : table
        The rows that the samples take their values from.
    row : int, Series or one-row table
        A position in X, or the row itself.

    Returns
    -------
    LimeResult
    """
    opened, parameters = TableModel.open(model, X, {"row": row, **keywords}, LimeParameters)
    return run(compute_lime(opened, parameters), "LIME")


def compute_lime(
    model: TableModel, parameters: LimeParameters, point: Floats | None = None
) -> Steps[LimeResult]:
    """``point`` overrides the row. Each draft is a callable that builds an early result."""
    point, position, row_label = find_row(model.table, parameters.row, point)
    table = model.data.train
    pair = _pair(table, parameters.view_features)
    recipe = Recipe.of(parameters, (yield from find_grouping(table, parameters)))
    sampler = around(table, point, recipe)
    outputs = model.outputs
    output = None if parameters.output is None else outputs.find(parameters.output)
    standings = (yield from sample_standings(model, sampler, output)) if pair else None

    def explain(answers: Answers, *, is_final: bool = False) -> LimeResult:
        samples = answers.samples(sampler, is_linear=parameters.surrogate == "lasso")
        surrogate = Surrogate(samples, parameters)
        notes = sampler.notes(answers.design.matrix)
        if is_final and not answers.is_steady:
            notes.append(NOT_STEADY)
        drawing = sampler.favoring(answers.favored)
        view = pair and neighborhood_view(
            pair, drawing, samples, surrogate, outputs, answers.output, standings
        )
        return surrogate.result(
            LimeResult,
            notes,
            output=outputs.labels[answers.output],
            output_title=outputs.title(answers.output),
            view=view or None,
            groups=recipe.grouping.members(table),
            row=position,
            row_label=row_label,
        )

    steps = ask_until_steady(model, point, recipe, output)
    return explain((yield from _drafting(steps, explain)), is_final=True)


def _drafting(steps: Steps[T], explain: Callable[[T], LimeResult]) -> Steps[T]:
    """Run ``steps``, and turn each of their drafts to a callable that explains it."""
    while True:
        try:
            progress = next(steps)
        except StopIteration as done:
            result: T = done.value
            return result
        yield Progress(progress.share, progress.draft and partial(explain, progress.draft))


def _pair(table: Table, names: Any) -> tuple[Feature, ...]:
    if names is None:
        return ()
    if not isinstance(names, list | tuple) or len(names) != 2 or names[0] == names[1]:
        raise ShandyError(f"view_features must be two different names, not {shorten(repr(names))}.")
    return table.pick(list(names))
