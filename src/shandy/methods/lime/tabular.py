"""LIME for one row of a table."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.errors import ShandyError, shorten
from shandy.core.parameters import takes
from shandy.core.steps import Steps, T, part, relay, run
from shandy.data.table.feature import Feature
from shandy.data.table.sequences.table import SequenceTable
from shandy.data.table.table import Table
from shandy.methods.lime.additive import additive_result
from shandy.methods.lime.exact.one_row import explain_by_trees
from shandy.methods.lime.fit.steadiness import rough_notes
from shandy.methods.lime.fit.surrogate import Surrogate
from shandy.methods.lime.grouping import find_grouping
from shandy.methods.lime.parameters import LimeParameters
from shandy.methods.lime.results import LimeResult
from shandy.methods.lime.samplers.asking import Answers, around, ask_until_steady
from shandy.methods.lime.samplers.background import find_background
from shandy.methods.lime.samplers.planning import plan_samples
from shandy.methods.lime.samplers.sampler import Recipe
from shandy.methods.lime.samplers.shapley import Shapley, ShapleyValues, varying_bars
from shandy.methods.lime.sequences import keeping_padding, with_sequence
from shandy.methods.lime.view import neighborhood_view, sample_standings
from shandy.methods.lime.words.one_row import explain_words
from shandy.methods.row import find_row
from shandy.models.padded import padded_like
from shandy.models.parameters import TableOptions
from shandy.models.table_model import TableModel


@takes(LimeParameters, TableOptions)
def lime(model: Any, X: Any, row: Any = 0, **keywords: Any) -> LimeResult:
    """Explain one prediction by a simple model fitted to samples around the row.

    Parameters
    ----------
    model : estimator or callable
        A fitted estimator or Pipeline, or a function from a batch to an array.
    X : table of shape (n_rows, n_features), or array of shape (n_rows, n_steps, n_variables)
        The rows that the samples take their values from.
    row : int, Series or one-row table
        A position in X, or the row itself.

    Returns
    -------
    LimeResult

    Examples
    --------
    >>> import pandas as pd, shandy
    >>> X = pd.DataFrame({"a": [0, 2, 4], "b": [9, 0, 0]})
    >>> result = shandy.lime(lambda X: X.a + X.b, X, 0, neighborhood="shapley")
    >>> result.intercept, result.weights.to_dict(), result.prediction
    (5.0, {'b': 6.0, 'a': -2.0}, 9.0)
    """
    opened, parameters = TableModel.open(model, X, {"row": row, **keywords}, LimeParameters)
    return run(compute_lime(opened, parameters), "LIME")


def compute_lime(
    model: TableModel, parameters: LimeParameters, point: Floats | None = None
) -> Steps[LimeResult]:
    """``point`` overrides the row. Each draft is a callable that builds an early result."""
    if parameters.text_features is not None:
        return (yield from explain_words(model, parameters, point, compute_lime))
    point, position, row_label = find_row(model.table, parameters.row, point)
    _pair(model.data.train, parameters.view_features)  # refused before any long work
    table = model.data.train
    grouping = yield from find_grouping(table, parameters)
    if isinstance(table, SequenceTable):
        grouping = keeping_padding(grouping, table, point)
    fields: dict[str, Any] = {"row": position, "row_label": row_label}
    is_pictured = parameters.view_features is not None  # then each sample's class may be asked too
    plan = partial(
        plan_samples, model, grouping=grouping, each=1 + is_pictured * model.deciding_cost
    )
    by_sampling, most = _fitted, plan(parameters).most_in_background
    model = padded_like(model, point)
    if parameters.neighborhood == "shapley":
        model.outputs.find(parameters.output)
        by_sampling = _shapley
        fields["background"] = (yield from find_background(model, most)).rows

    def sample(given: LimeParameters) -> Steps[LimeResult]:
        return by_sampling(model, plan(given), point, fields, given)

    if isinstance(table, SequenceTable) and table.variables:
        return (yield from with_sequence(sample, parameters, table, grouping, point))
    found = yield from explain_by_trees(model, parameters, grouping, point, sample, **fields)
    return found or (yield from sample(parameters))


def _fitted(
    model: TableModel,
    recipe: Recipe,
    point: Floats,
    fields: dict[str, Any],
    parameters: LimeParameters,
) -> Steps[LimeResult]:
    table, grouping = model.data.train, recipe.grouping
    sampler, pair = around(table, point, recipe), _pair(table, parameters.view_features)
    outputs = model.outputs
    output = None if parameters.output is None else outputs.find(parameters.output)
    standings = (yield from sample_standings(model, sampler, output)) if pair else None

    def explain(answers: Answers, *, is_final: bool = False) -> LimeResult:
        samples = answers.samples(sampler, is_linear=parameters.surrogate == "lasso")
        surrogate = Surrogate(samples, parameters)
        drawing = sampler.favoring(answers.favored)
        view = pair and neighborhood_view(
            pair, drawing, samples, surrogate, outputs, answers.output, standings
        )
        result = surrogate.result(
            LimeResult,
            sampler.notes(answers.design.matrix),
            output=outputs.labels[answers.output],
            output_title=outputs.title(answers.output),
            view=view or None,
            groups=grouping.members(table),
            **fields,
        )
        if answers.is_steady or not is_final:
            return result
        errors, weights = np.asarray(result.errors), np.asarray(result.weights)
        rough = rough_notes(errors, weights, by_budget=recipe.is_short)
        return replace(result, notes=result.notes + rough)

    steps = ask_until_steady(model, point, recipe, output)
    return explain((yield from _drafting(steps, explain)), is_final=True)


def _shapley(
    model: TableModel,
    recipe: Recipe,
    point: Floats,
    fields: dict[str, Any],
    parameters: LimeParameters,
) -> Steps[LimeResult]:
    from scipy.special import stdtrit

    table, outputs, grouping = model.data.train, model.outputs, recipe.grouping
    (own,) = yield from part(model.predict_all(point[None]), 0, 0)
    output = yield from model.output_for(parameters.output, point, own)
    background = yield from find_background(model, recipe.most_in_background)
    varies = varying_bars(background, grouping, point)

    def explain(values: ShapleyValues, *, is_final: bool = False) -> LimeResult:
        weights, errors = values.weights[0], values.errors[0]
        return additive_result(
            table,
            point,
            grouping,
            parameters.n_features,
            weights=weights,
            varies=varies,
            intercept=float(values.intercepts[0]),
            errors=errors if values.n_pairs else None,
            t_value=stdtrit(max(values.n_pairs - 1, 1), 0.975),
            prediction=float(own[output]),
            n_samples=values.n_samples,
            effective_samples=float(values.n_samples),
            notes=rough_notes(errors, weights, by_budget=recipe.is_short) if is_final else (),
            output=outputs.labels[output],
            output_title=outputs.title(output),
            **fields,
        )

    steps = Shapley(model, background, recipe, varies).values(point[None], output)
    return explain((yield from _drafting(steps, explain)), is_final=True)


def _drafting(steps: Steps[T], explain: Callable[[T], LimeResult]) -> Steps[T]:
    """Run ``steps``, and turn each of their drafts to a callable that explains it."""
    return relay(steps, lambda now: replace(now, draft=now.draft and partial(explain, now.draft)))


def _pair(table: Table, names: Any) -> tuple[Feature, ...]:
    if names is None:
        return ()
    if not isinstance(names, list | tuple) or len(names) != 2 or names[0] == names[1]:
        raise ShandyError(f"view_features must be two different names, not {shorten(repr(names))}.")
    for name in names:
        table.schema.find(name)  # refuses a whole variable
    return table.pick(list(names))
