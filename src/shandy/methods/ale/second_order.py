"""The ALE of a pair of features: their interaction, without either one's own effect."""

from collections.abc import Sequence

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.errors import ShandyError
from shandy.core.steps import Steps, part
from shandy.methods.ale.cells import Cells, accumulate, ratio
from shandy.methods.ale.first_order import Plan, first_order
from shandy.methods.ale.parameters import AleParameters
from shandy.methods.ale.result import AleResult
from shandy.methods.effects import Axis
from shandy.models.sweeps import Change
from shandy.models.table_model import TableModel


def second_order(
    model: TableModel, output: int, plans: Sequence[Plan], parameters: AleParameters
) -> Steps[AleResult]:
    first, second = (plan.cells for plan in plans)
    rows, down, across = _rows(plans, parameters)
    counts = np.bincount(down * len(second) + across, minlength=len(first) * len(second))
    counts = counts.reshape(len(first), len(second))
    values = np.zeros((len(first.points), len(second.points)))
    if first.n_steps and second.n_steps:
        corners = np.broadcast_arrays(
            first.points[first.visits][down][:, :, None],
            second.points[second.visits][across][:, None, :],
        )
        settings = np.stack(corners, axis=-1).reshape(len(rows), -1, 2)
        change = Change(tuple(plan.feature.position for plan in plans), settings)
        end = 0.6 if parameters.main_effects else 1
        (answers,) = yield from part(model.sweep(rows, [change], output), 0, end)
        effects = np.diff(np.diff(answers.reshape(corners[0].shape), axis=1), axis=2)
        if np.abs(effects).max() < 1e-14 * np.abs(answers).max():  # rounding is no pattern
            effects *= 0
        steps = _mean_steps(first, second, down, across, effects)
        values = _without_main_effects(first, second, accumulate(accumulate(steps), 1), counts)
    if parameters.main_effects:
        sample = model.table.sample(parameters.sample_size, parameters.random_state)
        mains = first_order(model, output, sample, plans, parameters.random_state)
        one, other = yield from part(mains, 0.6, 1)
        values = values + one.values[:, None] + other.values
    middles = _at_cells(first, second, values)
    mean = np.average(middles, weights=counts)
    return AleResult(
        output=model.runner.outputs.labels[output],
        output_title=model.runner.outputs.title(output),
        axes=tuple(Axis.of(plan.feature, plan.cells.points) for plan in plans),
        values=values,
        counts=counts,
        importance=float(np.sqrt(np.average(np.square(middles - mean), weights=counts))),
        has_main_effects=parameters.main_effects,
    )


def _rows(plans: Sequence[Plan], parameters: AleParameters) -> tuple[Ints, Ints, Ints]:
    """A sample of the rows that lie on both grids, and their cells along each."""
    down, across = (plan.cells.locate(plan.feature.coordinates()) for plan in plans)
    rows = np.flatnonzero((down >= 0) & (across >= 0))
    if not len(rows):
        raise ShandyError(
            f"No row has plotted values of both {plans[0].feature.title} and "
            f"{plans[1].feature.title}; choose another pair or grid."
        )
    if parameters.sample_size is not None and parameters.sample_size < len(rows):
        rng = np.random.default_rng(parameters.random_state)
        rows = np.sort(rng.choice(rows, parameters.sample_size, replace=False))
    return rows, down[rows], across[rows]


def _mean_steps(first: Cells, second: Cells, down: Ints, across: Ints, effects: Floats) -> Floats:
    """The mean second difference for each pair of steps. One with no rows copies the nearest."""
    shape = (first.n_steps, second.n_steps)
    one, other = np.broadcast_arrays(first.steps[down][:, :, None], second.steps[across][:, None])
    is_step = (one >= 0) & (other >= 0)
    places = np.ravel_multi_index((one[is_step], other[is_step]), shape)
    sizes = np.bincount(places, minlength=shape[0] * shape[1])
    steps = ratio(np.bincount(places, effects[is_step], len(sizes)), sizes)
    if not sizes.all():
        from scipy.spatial import KDTree

        middles = np.stack(np.meshgrid(_middles(first), _middles(second), indexing="ij"), axis=-1)
        middles, is_empty = middles.reshape(-1, 2), sizes == 0
        steps[is_empty] = steps[~is_empty][KDTree(middles[~is_empty]).query(middles[is_empty])[1]]
    return steps.reshape(shape)


def _middles(cells: Cells) -> Floats:
    """Where each step is, from 0 to 1; rounded, so that a column's units break no tie."""
    if cells.by_level:
        return np.arange(cells.n_steps) / cells.n_steps
    points = (cells.points - cells.points[0]) / np.ptp(cells.points)
    return cells.at_cells(points).round(9)


def _without_main_effects(first: Cells, second: Cells, surface: Floats, counts: Ints) -> Floats:
    surface = (
        surface
        - _main_effect(first, second, surface, counts)[:, None]
        - _main_effect(second, first, surface.T, counts.T)
    )
    return np.asarray(surface - np.average(_at_cells(first, second, surface), weights=counts))


def _main_effect(own: Cells, other: Cells, surface: Floats, counts: Ints) -> Floats:
    """The ALE of the surface itself along its first axis."""
    rises = other.at_cells(np.diff(surface, axis=0).T).T
    weights = own.at_steps(counts.astype(np.float64))
    # A step with no rows at all takes the other feature's overall distribution.
    weights = np.where(weights.any(axis=1, keepdims=True), weights, counts.sum(axis=0))
    return accumulate(np.average(rises, axis=1, weights=weights))


def _at_cells(first: Cells, second: Cells, surface: Floats) -> Floats:
    return second.at_cells(first.at_cells(surface).T).T
