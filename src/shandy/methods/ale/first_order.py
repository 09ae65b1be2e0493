"""One feature's ALE: ask the model, and sum up its answers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from shandy.core.arrays import Bools, Floats, Ints
from shandy.core.steps import Progress, Steps, part
from shandy.data.table.grids import level_index, tally
from shandy.methods.ale.bin_effects import BinEffects, Inside
from shandy.methods.ale.cells import accumulate
from shandy.methods.ale.curve import LocalEffects
from shandy.methods.ale.level_effects import LevelEffects, Unplotted
from shandy.methods.ale.plan import Plan
from shandy.methods.ale.result import AleResult
from shandy.methods.effects import Axis
from shandy.models.execution.sweeps import Block, Change
from shandy.models.table_model import TableModel

ROWS_PER_POINT = 12
INSIDE_ROWS = (128, 256)
"""The fewest and the most rows that a wide bin moves through its inner points."""


@dataclass(frozen=True, eq=False)
class Moves:
    """Rows with their own values and cells, the points that they visit, and the outputs there."""

    rows: Ints
    coordinates: Floats
    cell: Ints
    is_own: Bools
    visits: Ints
    answers: Floats

    @classmethod
    def of(cls, plan: Plan, rows: Ints, n_sampled: int, cell: Ints | None = None) -> "Moves":
        coordinates = plan.feature.coordinates()[rows]
        own = plan.locate(coordinates)
        cell = own if cell is None else cell
        visits = plan.visits(cell, n_sampled)
        return cls(rows, coordinates, cell, cell == own, visits, np.empty(0))

    def change(self, plan: Plan) -> Change:
        return plan.change(self.coordinates, self.cell, self.visits)

    def __add__(self, other: "Moves") -> "Moves":
        return Moves(
            *map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True))
        )

    def where(self, is_kept: Bools) -> "Moves":
        if is_kept.all():
            return self
        kept = np.flatnonzero(is_kept)
        return Moves(*(each.take(kept, axis=0) for each in vars(self).values()))

    @property
    def effects(self) -> Floats:
        return self.answers[:, 1:] - self.answers[:, :1]


def first_order(
    model: TableModel, output: int, rows: Ints, plans: Sequence[Plan]
) -> Steps[list[AleResult]]:
    """All the features go to the model together, so that they share its work."""
    moving = [plan for plan in plans if len(plan.cells) and not _stands_still(plan)]
    moves = {plan: Moves.of(plan, rows, len(rows)) for plan in moving}
    changes = [moves[plan].change(plan) for plan in moving]
    answers = yield from part(model.sweep(rows, changes, output), 0, 0.8)
    for plan, answer in zip(moving, answers, strict=True):
        moves[plan] = replace(moves[plan], answers=answer)
        more_rows, more_cells = plan.fill(rows, moves[plan].cell)
        if len(more_rows):
            more = Moves.of(plan, more_rows, len(rows), more_cells)
            (found,) = yield from part(
                model.sweep(more_rows, [more.change(plan)], output), 0.8, 0.8
            )
            moves[plan] += replace(more, answers=found)
    plotted = {
        plan: each.where((each.cell >= 0) & (each.cell < plan.gap)) for plan, each in moves.items()
    }
    insides = yield from part(_measure_insides(model, output, plotted), 0.8, 0.9)
    results = {}
    for plan in moving:
        results[plan] = _summarise(model, output, plan, moves[plan], plotted[plan], insides[plan])
        yield Progress(0.9 + 0.1 * len(results) / len(moving))
    return [results.get(plan) or _no_effect(model, output, plan, rows) for plan in plans]


def _measure_insides(
    model: TableModel, output: int, moves: dict[Plan, Moves]
) -> Steps[dict[Plan, list[Inside]]]:
    asked, blocks = [], []
    for plan, each in moves.items():
        for at in plan.cells.wide:
            points = slice(plan.cells.edges[at] + 1, plan.cells.edges[at + 1])
            values = plan.cells.points[points]
            members = np.flatnonzero((each.cell == at) & each.is_own)
            size = int(np.clip(ROWS_PER_POINT * len(values), *INSIDE_ROWS))
            if len(members) > size:
                members = np.random.default_rng(plan.seed).choice(members, size, replace=False)
            asked.append((plan, int(at), points, members))
            change = Change((plan.feature.position,), values[None, :, None])
            blocks.append(Block(each.rows[members], change))
    answers = yield from model.sweep_blocks(blocks, output)
    insides: dict[Plan, list[Inside]] = {plan: [] for plan in moves}
    for (plan, at, points, members), answer in zip(asked, answers, strict=True):
        low, high = moves[plan].answers[members].T
        insides[plan].append(Inside.of(at, points, members, answer - low[:, None], high - low))
    return insides


def _stands_still(plan: Plan) -> bool:
    return not plan.cells.n_steps and not plan.feature.summary.n_missing


def _no_effect(model: TableModel, output: int, plan: Plan, rows: Ints) -> AleResult:
    """A column with one value, or with none, needs no prediction."""
    cell = plan.locate(plan.feature.coordinates()[rows])
    zeros = np.zeros(len(plan.cells))
    used = rows[cell == 0] if len(zeros) else rows[:0]
    local = LevelEffects(
        cells=plan.cells,
        rows=used,
        cell=used * 0,
        effects=np.zeros((len(used), 1)),
        is_own=used >= 0,
        weights=plan.weights,
        partners=used[:, None] * 0,
        is_chain=True,
        unplotted=Unplotted(),
    )
    return AleResult(
        output=model.outputs.labels[output],
        output_title=model.outputs.title(output),
        axes=(Axis.of(plan.feature, plan.cells.points),),
        edge_places=(plan.cells.edges,),
        bins=plan.bins,
        values=zeros,
        lower=zeros,
        upper=zeros,
        counts=local.counts,
        spread=np.zeros(0),
        missing=0.0 if plan.feature.summary.n_missing else None,
        n_missing=int((cell == plan.gap).sum()),
        importance=0.0,
        heterogeneity=0.0,
        local=local,
    )


def _summarise(
    model: TableModel, output: int, plan: Plan, moves: Moves, plotted: Moves, insides: list[Inside]
) -> AleResult:
    gap_effects = np.empty(0)
    if plan.feature.summary.n_missing:
        gap_effects = moves.where(moves.cell == plan.gap).effects[:, -1]
    rest_effects, rest_weights, unplotted = _unplotted(plan, moves)
    local = _local_effects(plan, plotted, insides, unplotted)
    values, margin = local.values, local.margin()
    start = values[plan.typical]
    missing = float(start + gap_effects.mean()) if len(gap_effects) else None
    heights, weights = _at_rows(plan, values)
    heights, weights = np.append(heights, start + rest_effects), np.append(weights, rest_weights)
    if missing is not None:
        heights = np.append(heights, missing)
        weights = np.append(weights, plan.feature.summary.n_missing)
    return AleResult(
        output=model.outputs.labels[output],
        output_title=model.outputs.title(output),
        axes=(Axis.of(plan.feature, plan.cells.points),),
        edge_places=(plan.cells.edges,),
        bins=plan.bins,
        values=values,
        lower=values - margin,
        upper=values + margin,
        counts=local.counts,
        spread=local.spread,
        missing=missing,
        n_missing=len(gap_effects),
        importance=float(np.sqrt(_variance(heights, weights))),
        heterogeneity=_heterogeneity(plan, local, gap_effects, unplotted),
        local=local,
    )


def _local_effects(
    plan: Plan, moves: Moves, insides: list[Inside], unplotted: Unplotted
) -> BinEffects | LevelEffects:
    shared = LocalEffects(
        cells=plan.cells,
        rows=moves.rows,
        cell=moves.cell,
        effects=moves.effects,
        is_own=moves.is_own,
        weights=plan.weights,
    )
    if plan.cells.by_level:
        return LevelEffects(
            **vars(shared),
            partners=moves.visits[:, 1:],
            is_chain=plan.is_chain,
            unplotted=unplotted,
        )
    mass = plan.cells.mass(*plan.binned)
    return BinEffects(**vars(shared), coordinates=moves.coordinates, mass=mass, insides=insides)


def _unplotted(plan: Plan, moves: Moves) -> tuple[Floats, Floats, Unplotted]:
    """The mean effect and the weight of each level that is measured but not plotted."""
    levels, counts = plan.unplotted
    if not len(levels) or not len((moves := moves.where(moves.cell == plan.rest)).rows):
        return np.empty(0), np.empty(0), Unplotted()
    effects = moves.effects[:, -1]
    level = level_index(levels, moves.coordinates)
    sizes = tally(level, len(levels))
    means = tally(level, len(levels), effects) / np.maximum(sizes, 1)
    # If some levels were not met, those in the sample stand for them.
    weights: Floats = np.where(sizes.all(), counts, sizes * counts.sum() / len(effects))
    freedom = len(effects) - np.count_nonzero(sizes)
    within = np.square(effects - means[level]).sum() / max(1, freedom)
    mean = weights @ means / weights.sum()
    return means, weights, Unplotted(weights.sum(), plan.typical, mean, within, len(effects))


def _at_rows(plan: Plan, curve: Floats) -> tuple[Floats, Floats]:
    """A curve's height at each value that the column has, and the rows that have it."""
    if plan.cells.by_level:
        return curve, plan.weights
    values, weights = plan.binned
    return np.interp(values, plan.cells.points, curve), weights


def _variance(heights: Floats, weights: Floats) -> float:
    deviations = heights - np.einsum("i,i", weights, heights) / weights.sum()
    return float(np.einsum("i,i,i", weights, deviations, deviations) / weights.sum())


def _heterogeneity(
    plan: Plan, local: BinEffects | LevelEffects, gap_effects: Floats, unplotted: Unplotted
) -> float:
    """The importance that the spread would have as an effect: for x·z, that of x times sd(z)."""
    if isinstance(local, BinEffects):
        variance = _variance(*_at_rows(plan, local.spread_curve))
    elif plan.feature.is_ordered:
        variance = _variance(accumulate(local.spread), plan.weights)
    else:
        # Any two levels are one step apart, not as far as the line that they were put in makes it.
        variance = local.pair_variance
    n_rows = plan.weights.sum()
    gaps = plan.feature.summary.n_missing, gap_effects.var() if len(gap_effects) else 0
    for n_more, own_variance in ((unplotted.n_rows, unplotted.variance), gaps):
        n_rows += n_more
        variance = (1 - n_more / n_rows) * (variance + n_more / n_rows * own_variance)
    return float(np.sqrt(variance))
