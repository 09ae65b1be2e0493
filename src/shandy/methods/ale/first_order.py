"""One feature's ALE: what to ask the model, and what to make of its answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.steps import Progress, Steps, part
from shandy.data.feature import Feature
from shandy.data.grids import tally
from shandy.methods.ale.cells import Cells, accumulate, ratio
from shandy.methods.ale.curve import LocalEffects
from shandy.methods.ale.result import SPARSE_ROWS, AleResult
from shandy.methods.effects import Axis
from shandy.models.sweeps import Change
from shandy.models.table_model import TableModel


@dataclass(frozen=True, eq=False)
class Plan:
    """Rows with a gap form one more cell, after the others. Rows in cell -1 are not used."""

    feature: Feature
    cells: Cells

    @cached_property
    def weights(self) -> Floats:
        """The rows of the whole table in each cell."""
        if self.cells.by_level:
            levels, counts = self.feature.distinct()
            return np.asarray(tally(self.cells.locate(levels), len(self.cells), counts), np.float64)
        values, weights = self.binned
        ends = values.searchsorted(self.cells.points, "right")
        ends[0] = 0
        return np.diff(accumulate(weights)[ends])

    @cached_property
    def binned(self) -> tuple[Floats, Floats]:
        """The column's distinct values that lie in some bin, and the rows that have each."""
        (values, counts), edges = self.feature.distinct(), self.cells.points
        inside = slice(values.searchsorted(edges[0]), values.searchsorted(edges[-1], "right"))
        return values[inside], counts[inside].astype(np.float64)

    @cached_property
    def typical(self) -> int:
        """The point that gaps are compared with: the most frequent level, or the median's edge."""
        if self.cells.by_level:
            return int(np.argmax(self.weights))
        return int(np.searchsorted(np.cumsum(self.weights), self.weights.sum() / 2))

    def locate(self, coordinates: Floats) -> Ints:
        cell = self.cells.locate(coordinates)
        if self.feature.summary.n_missing:
            cell[np.isnan(coordinates)] = len(self.cells)
        return cell

    def change(self, cell: Ints) -> Change:
        """A row with a gap goes from the typical point to a gap. An unused row stays in place."""
        visits = self.cells.points[self.cells.visits]
        more = np.full((2, visits.shape[1]), self.cells.points[self.typical])
        more[0, -1] = self.feature.summary.missing
        return Change(
            (self.feature.position,), np.concatenate([visits, more]).take(cell, 0)[..., None]
        )

    def fill(self, cell: Ints, seed: int) -> tuple[Ints, Ints]:
        """More rows, and their cells, for the cells in which a sample has no row.

        A bin that is empty in the whole table borrows the rows nearest to it, and a level any
        rows, since a step of 0 would be an effect that the model does not have.
        """
        has_gaps = self.feature.summary.n_missing > 0
        lacking = np.flatnonzero(tally(cell, len(self.cells) + has_gaps) == 0)
        if not len(lacking):
            return lacking, lacking
        coordinates = self.feature.coordinates()
        everyone = self.locate(coordinates)
        rng = np.random.default_rng(seed)
        candidates = rng.permutation(np.flatnonzero(np.isin(everyone, lacking)))
        their_cells = everyone[candidates]
        found = [candidates[their_cells == each][:SPARSE_ROWS] for each in lacking]
        if empty := [at for at, rows in enumerate(found) if not len(rows)]:
            by_value = np.argsort(coordinates, kind="stable")[: np.isfinite(coordinates).sum()]
            places = np.searchsorted(
                coordinates[by_value], self.cells.points[lacking[empty]], "right"
            )
            for at, place in zip(empty, places, strict=True):
                found[at] = by_value[max(0, place - SPARSE_ROWS // 2) : place + SPARSE_ROWS // 2]
        return np.concatenate(found), np.repeat(lacking, [len(rows) for rows in found])


def first_order(
    model: TableModel, output: int, rows: Ints, plans: Sequence[Plan], seed: int
) -> Steps[list[AleResult]]:
    """All the features go to the model in one question, so that they share its work."""
    moving = [plan for plan in plans if len(plan.cells) and not _stands_still(plan)]
    located = [plan.locate(plan.feature.coordinates()[rows]) for plan in moving]
    changes = [plan.change(cell) for plan, cell in zip(moving, located, strict=True)]
    answers = yield from part(model.sweep(rows, changes, output), 0, 0.9)
    results = {}
    for plan, cell, answer in zip(moving, located, answers, strict=True):
        used = rows
        more_rows, more_cells = plan.fill(cell, seed)
        if len(more_rows):
            sweep = model.sweep(more_rows, [plan.change(more_cells)], output)
            (more,) = yield from part(sweep, 0.9, 0.9)
            used, cell = np.append(rows, more_rows), np.append(cell, more_cells)
            answer = np.vstack([answer, more])
        results[plan] = _summarise(model, output, plan, used, cell, answer)
        yield Progress(0.9 + 0.1 * len(results) / len(moving))
    return [results.get(plan) or _no_effect(model, output, plan, rows) for plan in plans]


def _stands_still(plan: Plan) -> bool:
    return not plan.cells.n_steps and not plan.feature.summary.n_missing


def _no_effect(model: TableModel, output: int, plan: Plan, rows: Ints) -> AleResult:
    """A column with one value, or with none, needs no prediction."""
    cell = plan.locate(plan.feature.coordinates()[rows])
    zeros = np.zeros(len(plan.cells))
    n_missing = int((cell == len(zeros)).sum())
    used = rows[cell == 0] if len(zeros) else rows[:0]
    return AleResult(
        output=model.runner.outputs.labels[output],
        output_title=model.runner.outputs.title(output),
        axes=(Axis.of(plan.feature, plan.cells.points),),
        values=zeros,
        lower=zeros,
        upper=zeros,
        counts=tally(cell, len(zeros)),
        spread=np.zeros(0),
        missing=0.0 if plan.feature.summary.n_missing else None,
        n_missing=n_missing,
        importance=0.0,
        heterogeneity=0.0,
        local=LocalEffects(plan.cells, used, used * 0, np.zeros((len(used), 2)), plan.weights),
    )


def _summarise(
    model: TableModel, output: int, plan: Plan, rows: Ints, cell: Ints, answers: Floats
) -> AleResult:
    cells, is_gap = plan.cells, cell == len(plan.cells)
    effects = answers[:, 1:] - answers[:, :-1]
    gap_effects = effects[is_gap, -1]
    if not (is_used := (cell >= 0) & ~is_gap).all():
        rows, cell, effects = rows[is_used], cell[is_used], effects[is_used]
    local = LocalEffects(cells, rows, cell, effects, plan.weights)
    values, spread, margin = local.values, local.spread, local.margin()
    missing = float(values[plan.typical] + gap_effects.mean()) if len(gap_effects) else None
    return AleResult(
        output=model.runner.outputs.labels[output],
        output_title=model.runner.outputs.title(output),
        axes=(Axis.of(plan.feature, cells.points),),
        values=values,
        lower=values - margin,
        upper=values + margin,
        counts=local.sizes * (plan.weights > 0),
        spread=spread,
        missing=missing,
        n_missing=len(gap_effects),
        importance=_deviation(plan, values, missing),
        heterogeneity=_heterogeneity(plan, spread, gap_effects),
        local=local,
    )


def _deviation(plan: Plan, curve: Floats, missing: float | None = None) -> float:
    """The standard deviation of a curve over the table's rows."""
    heights, weights = curve, plan.weights
    if not plan.cells.by_level:
        values, weights = plan.binned
        heights = np.interp(values, plan.cells.points, curve)
    if missing is not None:
        heights = np.append(heights, missing)
        weights = np.append(weights, plan.feature.summary.n_missing)
    total = weights.sum() or 1
    deviations = heights - np.einsum("i,i", weights, heights) / total
    return float(np.sqrt(np.einsum("i,i,i", weights, deviations, deviations) / total))


def _heterogeneity(plan: Plan, spread: Floats, gap_effects: Floats) -> float:
    """The importance that the spread would have as an effect: for x·z, that of x times sd(z)."""
    if plan.cells.by_level and not plan.feature.is_ordered:
        shares = ratio(plan.weights, plan.weights.sum())
        # Any two levels are one step apart, not as far as the line that they were put in makes it.
        behind = plan.cells.at_steps(shares)
        variance = float(ratio(behind, behind.sum()) @ spread**2 * (1 - shares @ shares) / 2)
    else:
        variance = _deviation(plan, accumulate(spread)) ** 2
    if len(gap_effects):
        n_missing = plan.feature.summary.n_missing
        gaps = n_missing / (n_missing + plan.weights.sum())
        variance = (1 - gaps) * (variance + gaps * gap_effects.var())
    return float(np.sqrt(variance))
