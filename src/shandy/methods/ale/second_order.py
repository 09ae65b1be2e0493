"""The ALE of a pair of features: their interaction, without either one's own effect.

A *stretch* runs from one edge of a feature to the next, or from one level to the next.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import prod

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.errors import ShandyError
from shandy.core.steps import Steps, part
from shandy.data.table.feature import Feature
from shandy.data.table.table import Table
from shandy.data.table.weights import Counts, Sample, mean, variance
from shandy.methods.ale.cells import Cells, accumulate, ratio
from shandy.methods.ale.filling import THIN_ROWS
from shandy.methods.ale.first_order import first_order
from shandy.methods.ale.parameters import AleParameters
from shandy.methods.ale.plan import Plan
from shandy.methods.ale.question import Question
from shandy.methods.ale.result import AleResult
from shandy.methods.effects import Axis
from shandy.models.budget import UNLIMITED
from shandy.models.changes import Change
from shandy.models.table_model import TableModel

INSIDE_ROWS = 32
"""How many rows of a cell are moved through its inner points."""
TIED_SHARE = 0.4
"""If one value has more of a column's rows, the middle of its bin cannot stand for them."""


class PairQuestion:
    """Rows with their cells along each feature, and the changes that move them to the corners."""

    def __init__(
        self,
        table: Table,
        features: Sequence[Feature],
        parameters: AleParameters,
        most_rows: int | None,
        grids: Sequence[Floats | None],
    ) -> None:
        self.plans = plans = [
            Plan.choose(table, feature, parameters, given, most_rows, in_pair=True)
            for feature, given in zip(features, grids, strict=True)
        ]
        for plan in plans:
            plan.require_rows()
        first, second = (plan.cells for plan in plans)
        self.sample, self.down, self.across = _sample(plans, parameters)
        self.cell = self.down * len(second) + self.across
        self.changes: list[Change] = []
        if first.n_steps and second.n_steps:
            ends = first.points[first.ends[self.down]], second.points[second.ends[self.across]]
            positions = tuple(feature.position for feature in features)
            self.insides = _inside_changes(plans, self.sample, self.cell)
            self.changes = [Change(self.sample.rows, positions, _crossed(*ends))]
            self.changes += [change for change, _ in self.insides.values()]
        self.main = [
            Question(plan, parameters.sample(table, most_rows))
            for plan in (plans if parameters.main_effects else ())
        ]

    @property
    def cost(self) -> int:
        """The most inputs that it gives the model."""
        return sum(each.n_cells for each in self.changes) + sum(each.cost for each in self.main)


def second_order(
    model: TableModel, parameters: AleParameters, question: PairQuestion
) -> Steps[AleResult]:
    plans, sample, cell = question.plans, question.sample, question.cell
    first, second = (plan.cells for plan in plans)
    rows, shape = sample.rows, (len(first), len(second))
    counts, effective_counts = (each.reshape(shape) for each in sample.tally(cell, prod(shape)))
    records = counts
    if model.table.weights is not None:
        records = np.bincount(cell[np.unique(rows, return_index=True)[1]], minlength=prod(shape))
    values = np.zeros((len(first.points), len(second.points)))
    output = model.outputs.find(parameters.output)
    if question.changes:
        sweep, insides = model.sweep(question.changes, output), question.insides
        answers, *inside_answers = yield from part(sweep, 0, 0.6 if question.main else 1)
        effects = _second_differences(answers, first.ends.shape[1])
        steps = _mean_steps(first, second, question.down, question.across, effects, sample)
        bends = {
            (i, j): mean(_second_differences(answer, len(first.span(i))), weights)
            for ((i, j), (_, weights)), answer in zip(insides.items(), inside_answers, strict=True)
        }
        values = first.ramps @ steps @ second.ramps.T + _bends(first, second, bends, counts)
        values = _without_main_effects(plans, values, counts)
    if question.main:
        steps_of_both = first_order(model, replace(parameters, multipliers=False), question.main)
        one, other = yield from part(steps_of_both, 0.6, 1)
        values = values + one.values[:, None] + other.values
    return AleResult(
        output=model.outputs.labels[output],
        output_title=model.outputs.title(output),
        axes=tuple(Axis.of(plan.feature, plan.cells.points) for plan in plans),
        edge_places=(first.edges, second.edges),
        bins=max(plan.bins for plan in plans),
        values=values,
        counts=counts,
        effective_counts=effective_counts,
        records=records.reshape(shape),
        importance=float(variance(_at_rows(plans, values, rows), sample.weights)) ** 0.5,
        has_main_effects=parameters.main_effects,
    )


def _sample(plans: Sequence[Plan], parameters: AleParameters) -> tuple[Sample, Ints, Ints]:
    """A sample of the rows that lie on both grids, and their cells along each."""
    down, across = (plan.cells.locate(plan.column) for plan in plans)
    table, most_rows = plans[0].table, plans[0].most_rows
    size = min(most_rows or UNLIMITED, parameters.sample_size or UNLIMITED)
    sample = (
        parameters.sample(table)
        if table.fits_repeated(size) and not most_rows
        else table.weighted_rows()
    )
    if not (is_plotted := (down >= 0) & (across >= 0)).all():
        sample = sample[is_plotted[sample.rows]]
    if not len(sample):
        raise ShandyError(
            f"No row has plotted values of both {plans[0].feature.title} and "
            f"{plans[1].feature.title}; choose another pair or grid."
        )
    sample = sample.thinned(size, parameters.random_state).counted()
    return sample, down[sample.rows], across[sample.rows]


def _crossed(first: Floats, second: Floats) -> Floats:
    """From rows by values of each feature to rows by all their combinations by the two features."""
    corners = np.broadcast_arrays(first[:, :, None], second[:, None, :])
    return np.stack(corners, axis=-1).reshape(len(first), -1, 2)


def _second_differences(answers: Floats, height: int) -> Floats:
    effects = np.diff(np.diff(answers.reshape(len(answers), height, -1), axis=1), axis=2)
    # Rounding is no pattern.
    return np.asarray(effects * (np.abs(effects).max() >= 1e-14 * np.abs(answers).max()))


def _stretches(cells: Cells) -> Ints:
    """Cells by the stretches that their rows cross; -1 beyond the first and the last level."""
    ends = cells.edges.searchsorted(cells.ends)
    return np.where(ends[:, 1:] > ends[:, :-1], ends[:, :-1], -1)


def _mean_steps(
    first: Cells, second: Cells, down: Ints, across: Ints, effects: Floats, sample: Sample
) -> Floats:
    """The mean second difference for each pair of stretches. With no rows, that of the nearest."""
    shape = (len(first.edges) - 1, len(second.edges) - 1)
    one, other = np.broadcast_arrays(
        _stretches(first)[down][:, :, None], _stretches(second)[across][:, None]
    )
    is_step = (one >= 0) & (other >= 0)
    places = np.ravel_multi_index((one[is_step], other[is_step]), shape)
    sizes = np.bincount(places, sample.weighted(is_step)[is_step], prod(shape))
    steps = ratio(np.bincount(places, sample.weighted(effects)[is_step], len(sizes)), sizes)
    if not sizes.all():
        from scipy.spatial import KDTree

        middles = np.stack(np.meshgrid(_middles(first), _middles(second), indexing="ij"), axis=-1)
        middles, is_empty = middles.reshape(-1, 2), sizes == 0
        steps[is_empty] = steps[~is_empty][KDTree(middles[~is_empty]).query(middles[is_empty])[1]]
    return steps.reshape(shape)


def _middles(cells: Cells) -> Floats:
    """Where each stretch is, from 0 to 1; rounded, so that a column's units break no tie."""
    if cells.by_level:
        return np.arange(cells.n_steps) / cells.n_steps
    edges = (cells.points[cells.edges] - cells.points[0]) / np.ptp(cells.points)
    return np.asarray(((edges[:-1] + edges[1:]) / 2).round(9))


def _inside_changes(
    plans: Sequence[Plan], sample: Sample, cell: Ints
) -> dict[tuple[int, int], tuple[Change, Floats | None]]:
    """For each cell of a wide bin, a few of its rows at all of its points, and their weights."""
    first, second = (plan.cells for plan in plans)
    is_wide = np.logical_or.outer(
        *(np.isin(np.arange(len(cells)), cells.inner_bins) for cells in (first, second))
    )
    positions = tuple(plan.feature.position for plan in plans)
    changes, size = {}, THIN_ROWS if plans[0].most_rows else INSIDE_ROWS
    has_rows = np.bincount(cell, minlength=is_wide.size).reshape(is_wide.shape) > 0
    for i, j in np.argwhere(is_wide & has_rows).tolist():
        settings = _crossed(first.points[first.span(i)][None], second.points[second.span(j)][None])
        some = sample[cell == i * len(second) + j].thinned(size, plans[0].seed)
        changes[i, j] = Change(some.rows, positions, settings), some.weights
    return changes


def _bends(
    first: Cells, second: Cells, by_cell: dict[tuple[int, int], Floats], counts: Counts
) -> Floats:
    """How the surface departs from straight lines between the edges, at which it is 0."""
    steps, weights = np.zeros((2, first.n_steps, second.n_steps))
    for (i, j), differences in by_cell.items():
        place = np.ix_(first.span(i)[:-1], second.span(j)[:-1])
        steps[place] += counts[i, j] * differences
        weights[place] += counts[i, j]
    surface = accumulate(accumulate(ratio(steps, weights)).T).T
    coarse = np.diff(np.diff(surface[np.ix_(first.edges, second.edges)], axis=0), axis=1)
    return np.asarray(surface - first.ramps @ coarse @ second.ramps.T)


def _without_main_effects(plans: Sequence[Plan], surface: Floats, counts: Counts) -> Floats:
    (first, second), (down, across) = (plan.cells for plan in plans), map(_stand_ins, plans)
    surface = (
        surface
        - _main_effect(first, surface @ across.T, counts)[:, None]
        - _main_effect(second, surface.T @ down.T, counts.T)
    )
    return np.asarray(surface - np.average(down @ surface @ across.T, weights=counts))


def _stand_ins(plan: Plan) -> Floats:
    """Cells by points: the weights of the points that stand for a cell's rows."""
    cells = plan.cells
    if cells.by_level:
        return np.eye(len(cells))
    shares = np.zeros((len(cells), len(cells.points)))
    np.put_along_axis(shares, cells.ends, 0.5, axis=1)
    values, weights = plan.binned
    if weights.max() > TIED_SHARE * weights.sum():
        cell = cells.locate(values)
        for at in np.flatnonzero(plan.weights):
            shares[at] = cells.mass(values[cell == at], weights[cell == at]) / plan.weights[at]
    return shares


def _main_effect(own: Cells, heights: Floats, counts: Counts) -> Floats:
    """The ALE of a surface along its first axis, from its points by the other feature's cells."""
    by_stretch = counts[:-1] + counts[1:] if own.by_level else counts
    weights = by_stretch.repeat(np.diff(own.edges), axis=0)
    # A step with no rows at all takes the other feature's overall distribution.
    weights = np.where(weights.any(axis=1, keepdims=True), weights, counts.sum(axis=0))
    return accumulate(np.average(np.diff(heights, axis=0), axis=1, weights=weights))


def _at_rows(plans: Sequence[Plan], surface: Floats, rows: Ints) -> Floats:
    """The surface at the rows' own values."""
    first, second = (plan.cells.around(plan.feature.coordinates()[rows]) for plan in plans)
    return np.asarray(sum(surface[i, j] * u * v for i, u in first for j, v in second))
