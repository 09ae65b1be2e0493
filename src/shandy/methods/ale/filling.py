"""More rows for the cells in which a sample, or the whole table, has too few."""

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.data.table.grids import level_index, tally
from shandy.data.table.weights import Sample
from shandy.methods.ale.plan import Plan
from shandy.methods.ale.result import SPARSE_ROWS

THIN_ROWS = 3
"""Fewer rows cannot show how much a cell's local effects vary."""


def filled(plan: Plan, sample: Sample, cell: Ints) -> tuple[Sample, Ints]:
    """The sample and then more rows, with the cells that they are moved in.

    A cell that is thin in the whole table borrows the rows nearest to it. If it is empty, they
    give its step, since 0 would be an effect that the model does not have.
    """
    table, column = plan.table, plan.column
    is_whole = len(sample) >= table.n_counted
    if is_whole and table.has_whole_weights and plan.weights.min() >= _fewest(plan):
        return sample, cell
    everyone = sample if is_whole else table.weighted_rows()
    column = column if table.weights is None else column[everyone.rows]
    located, in_table = cell, np.append(plan.weights, plan.feature.summary.n_missing)
    if table.weights is not None:
        located = plan.locate(column)
        in_table = tally(located, plan.gap + 1)
    held = plan.weights if table.has_whole_weights else in_table[:-1]
    thin = np.flatnonzero(held < _fewest(plan))
    lacking = np.flatnonzero(tally(cell, plan.gap + 1) < np.minimum(in_table, THIN_ROWS))
    if table.weights is None and not is_whole and (len(lacking) or len(thin)):
        located = plan.locate(column)
    more = [everyone[:0], *(everyone[:0] for _ in lacking)]
    if not is_whole:
        sampled = sample.rows if table.weights is None else everyone.rows.searchsorted(sample.rows)
        more = [everyone[_of_unseen_levels(plan, column, sampled)]]
        more += _more_of(everyone, located, sampled, lacking, plan)
        if sample.weights is not None:  # the added rows stand for all that the sample lacks
            sample = sample.where(~np.isin(cell, lacking), table.weighted_rows(sample.rows))
    more += [everyone[places] for places in _nearest(plan, column, located, thin)]
    cells = np.concatenate([[plan.rest], lacking, thin]).repeat([len(each) for each in more])
    return Sample.joined([sample, *more]), np.append(cell, cells)


def _fewest(plan: Plan) -> int:
    return 1 if plan.cells.by_level else THIN_ROWS


def _of_unseen_levels(plan: Plan, column: Floats, sampled: Ints) -> Ints:
    """A row for each level of `rest` that a sample lacks, unless that would outweigh it."""
    levels = plan.unplotted[0]
    if not 0 < len(levels) <= len(sampled):
        return sampled[:0]
    level = level_index(levels, column)
    unseen = np.flatnonzero((tally(level[sampled], len(levels)) == 0)[level] & (level >= 0))
    return unseen[np.unique(level[unseen], return_index=True)[1]]


def _more_of(
    everyone: Sample, located: Ints, sampled: Ints, cells: Ints, plan: Plan
) -> list[Sample]:
    """For each of some cells, a few of its rows that are not in the sample."""
    if not len(cells):
        return []
    size, seed = THIN_ROWS if plan.most_rows else SPARSE_ROWS, plan.seed
    others = np.setdiff1d(np.flatnonzero(np.isin(located, cells)), sampled)
    others = np.random.default_rng(seed).permutation(others)
    own = (everyone[others[located[others] == each]] for each in cells)
    if everyone.weights is None:
        return [rows[:size] for rows in own]
    return [rows.thinned(size, seed) for rows in own]


def _nearest(plan: Plan, column: Floats, located: Ints, cells: Ints) -> list[Ints]:
    """For each of some cells, the rows of other cells that are nearest to its start."""
    if not len(cells):
        return []
    finite = np.isfinite(column).nonzero()[0]
    by_value = finite[column[finite].argsort(kind="stable")]
    starts = plan.cells.points[plan.cells.edges[cells]]
    places = column[by_value].searchsorted(starts, "right") - SPARSE_ROWS // 2
    last = len(finite) - SPARSE_ROWS
    near = (by_value[max(0, min(place, last)) :][:SPARSE_ROWS] for place in places.tolist())
    return [rows[located[rows] != each] for rows, each in zip(near, cells.tolist(), strict=True)]
