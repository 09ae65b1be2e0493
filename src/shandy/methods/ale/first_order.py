"""One feature's ALE: ask the model, and sum up its answers."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.cache import Later
from shandy.core.steps import Progress, Steps, part
from shandy.data.table.grids import level_index, tally
from shandy.data.table.weights import Sample, mean, variance
from shandy.methods.ale.bin_effects import BinEffects, Inside
from shandy.methods.ale.cells import accumulate, ratio
from shandy.methods.ale.level_effects import LevelEffects, Unplotted
from shandy.methods.ale.plan import Plan
from shandy.methods.ale.question import Question
from shandy.methods.ale.result import AleResult
from shandy.methods.effects import Axis
from shandy.methods.effects.ratios import Ratio, RatioParameters, find_base, require_log_scale
from shandy.models.changes import Change
from shandy.models.table_model import TableModel


def first_order(
    model: TableModel,
    parameters: RatioParameters,
    questions: Sequence[Question],
    *,
    local: bool = True,
) -> Steps[list[AleResult]]:
    """All the features go to the model in one sweep, so that they share its calls.

    ``local`` says whether the results keep each row's effect.
    """
    output = model.outputs.find(parameters.output)
    ratios = [_ratio(model, output, parameters, question.plan) for question in questions]
    changes = [change for question in questions for change in question.changes]
    found = yield from part(model.sweep(changes, output), 0, 0.9)
    answers = dict(zip(changes, found, strict=True))
    label, title = model.outputs.labels[output], model.outputs.title(output)
    results = []
    for question, against in zip(questions, ratios, strict=True):
        plan = question.plan
        result = partial(
            AleResult,
            output=label,
            output_title=title,
            axes=(Axis.of(plan.feature, plan.cells.points),),
            ratio=against,
            edge_places=(plan.cells.edges,),
            bins=plan.bins,
        )
        results.append(
            _summarise(result, question, answers, against, local)
            if len(plan.cells)
            else _no_values(result, plan, question.sample)
        )
        yield Progress(0.9 + 0.1 * len(results) / len(questions))
    return results


def _ratio(model: TableModel, output: int, parameters: RatioParameters, plan: Plan) -> Ratio | None:
    if not (parameters.multipliers and len(plan.cells)):
        return None
    require_log_scale(model.outputs)
    base = find_base(plan.table, plan.feature, plan.cells.points, parameters.base)
    return Ratio.of(model.outputs, output, plan.feature, base)


def _no_values(result: partial[AleResult], plan: Plan, sample: Sample) -> AleResult:
    """For a column that holds nothing but gaps and infinities."""
    gaps = sample[np.isnan(plan.feature.coordinates(sample.rows))]
    return result(
        values=np.zeros(0),
        spread=np.zeros(0),
        margin=Later(lambda: np.zeros(0)),
        counts=sample.rows[:0],
        effective_counts=sample.rows[:0],
        records=sample.rows[:0],
        missing=0.0 if plan.feature.summary.n_missing else None,
        n_missing=gaps.total,
        missing_records=len(gaps if plan.table.weights is None else np.unique(gaps.rows)),
        importance=0.0,
        heterogeneity=0.0,
    )


def _summarise(
    result: partial[AleResult],
    question: Question,
    answers: Mapping[Change, Floats],
    against: Ratio | None,
    keeps_local: bool,
) -> AleResult:
    plan, (effects, inside) = question.plan, question.read(answers)
    is_gap = question.cell == plan.gap
    gaps, gap_effects, gap_variance = question.sample[is_gap], effects[:, -1][is_gap], 0.0
    rest_effects, rest_weights, unplotted = _unplotted(question, effects[:, -1])
    local = _local_effects(question, effects, inside, unplotted)
    if against:
        local = replace(local, base=plan.cells.mass(np.array([against.coordinate]), np.ones(1)))
    values, missing = local.values, None
    heights, weights = _at_rows(plan, values)
    if len(rest_effects):
        heights = np.append(heights, values[plan.typical] + rest_effects)
        weights = np.append(weights, rest_weights)
    if len(gap_effects):
        missing = float(values[plan.typical] + mean(gap_effects, gaps.weights))
        gap_variance = variance(gap_effects, gaps.weights)
        heights = np.append(heights, missing)
        weights = np.append(weights, plan.feature.summary.n_missing)
    return result(
        values=values,
        margin=Later(local.margin),
        counts=local.counts[0],
        effective_counts=local.counts[1],
        records=local.counts[0]
        if plan.table.weights is None
        else local.records(local.is_own.nonzero()[0]),
        spread=local.spread,
        missing=missing,
        n_missing=gaps.total,
        missing_records=len(gaps if plan.table.weights is None else np.unique(gaps.rows)),
        importance=math.sqrt(variance(heights, weights)),
        heterogeneity=_heterogeneity(plan, local, gap_variance, unplotted),
        local=local if keeps_local else None,
    )


def _local_effects(
    question: Question, effects: Floats, inside: Inside | None, unplotted: Unplotted
) -> BinEffects | LevelEffects:
    """Those of the rows in the plotted cells."""
    plan = question.plan
    kept: slice | Ints = slice(None)
    places = ((question.cell >= 0) & (question.cell < plan.gap)).nonzero()[0]
    if len(places) < len(effects):
        kept = places
        if inside:
            inside.members = places.searchsorted(inside.members)
    shared: dict[str, Any] = {
        "cells": plan.cells,
        "sample": question.sample[kept],
        "cell": question.cell[kept],
        "effects": effects[kept],
        "is_own": question.is_own[kept],
        "weights": plan.weights,
    }
    if plan.cells.by_level:
        partners = question.visits[kept, 1 : 1 + effects.shape[1]]
        return LevelEffects(
            **shared, partners=partners, is_chain=plan.is_chain, unplotted=unplotted
        )
    own, shares = question.coordinates[kept], plan.cells.mass(*plan.binned) / plan.weights.sum()
    return BinEffects(**shared, coordinates=own, shares=shares, inside=inside)


def _unplotted(question: Question, effects: Floats) -> tuple[Floats, Floats, Unplotted]:
    """The mean effect and the weight of each level that is measured but not plotted."""
    plan = question.plan
    levels, counts = plan.unplotted
    if not len(levels) or not (is_rest := question.cell == plan.rest).any():
        return np.empty(0), np.empty(0), Unplotted()
    effects, level = effects[is_rest], level_index(levels, question.coordinates[is_rest])
    sample = question.sample[is_rest].counted()
    sizes, n_measured = sample.tally(level, len(levels))[0], sample.effective_size
    means = ratio(tally(level, len(levels), sample.weighted(effects)), sizes)
    # If some levels were not met, those in the sample stand for them.
    weights: Floats = np.where(sizes.all(), counts, sizes * counts.sum() / n_measured)
    freedom = n_measured - ratio(*sample.tally(level, len(levels))).sum()
    within = sample.weighted(np.square(effects - means[level])).sum() / max(1, freedom)
    rise = mean(means, weights)
    return means, weights, Unplotted(weights.sum(), plan.typical, rise, within, n_measured)


def _at_rows(plan: Plan, curve: Floats) -> tuple[Floats, Floats]:
    """A curve's height at each value that the column has, and the rows that have it."""
    if plan.cells.by_level:
        return curve, plan.weights
    values, weights = plan.binned
    return np.interp(values, plan.cells.points, curve), weights


def _heterogeneity(
    plan: Plan, local: BinEffects | LevelEffects, gap_variance: float, unplotted: Unplotted
) -> float:
    """The importance that the spread would have as an effect: for x·z, that of x times sd(z)."""
    if isinstance(local, BinEffects):
        total = variance(*_at_rows(plan, local.spread_curve))
    elif plan.feature.is_ordered:
        total = variance(accumulate(local.spread), plan.weights)
    else:
        # Any two levels are one step apart, not as far as the line that they were put in makes it.
        total = local.pair_variance
    n_rows = float(plan.weights.sum())
    gaps = plan.feature.summary.n_missing, gap_variance
    for n_more, own_variance in ((unplotted.n_rows, unplotted.variance), gaps):
        n_rows += n_more
        total = (1 - n_more / n_rows) * (total + n_more / n_rows * own_variance)
    return math.sqrt(max(total, 0))
