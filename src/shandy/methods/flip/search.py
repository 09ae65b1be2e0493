"""The search for the smallest change that reaches a goal: coarse grids, then a closer look."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from shandy.core.arrays import Bools, Floats, Ints
from shandy.core.steps import Steps, part
from shandy.data.table.donors import same
from shandy.methods.flip.options import Options

GRID_POINTS = 10_000
BEAM_POINTS = 5_000
MOST_SEEDS = 16
ZOOM_POINTS = 125
PRECISION = 1e-3
"""In standard deviations."""


@dataclass(frozen=True)
class Edits:
    """Candidates by changes: which of the options, and the coordinate that it is set to."""

    which: Ints
    values: Floats

    def __len__(self) -> int:
        return len(self.which)

    def __getitem__(self, index: Ints | Bools | slice) -> "Edits":
        return Edits(self.which[index], self.values[index])


def _join(parts: Sequence[Edits]) -> Edits:
    return Edits(
        np.concatenate([each.which for each in parts]),
        np.concatenate([each.values for each in parts]),
    )


def _product(which: Sequence[int], values: Sequence[Floats]) -> Edits:
    grid = np.stack(np.meshgrid(*values, indexing="ij"), axis=-1).reshape(-1, len(which))
    return Edits(np.tile(which, (len(grid), 1)), grid)


class Search:
    """``margins`` asks the model how far edits get; from 0 up they reach the goal."""

    def __init__(
        self, options: Sequence[Options], margins: Callable[[Edits], Steps[Floats]]
    ) -> None:
        self._options, self._margins = options, margins
        self._own = np.array([each.own for each in options])
        self._units = np.array([each.unit for each in options])

    def run(self, max_changes: int, start_margin: float) -> Steps[Edits | None]:
        """Edits of the fewest features that reach the goal, the smallest first."""
        singles = _join([_product([at], [each.values]) for at, each in enumerate(self._options)])
        edits = singles
        margins = single_margins = yield from part(self._margins(singles), 0, 0.1)
        for count in range(1, min(max_changes, len(self._options)) + 1):
            if count > 1:
                beam = self._extend(edits, margins, singles, single_margins)
                edits = _join([self._grid(count, single_margins - start_margin), beam])
                margins = yield from part(
                    self._margins(edits), 0.4 * count - 0.7, 0.4 * count - 0.3
                )
            if (margins >= 0).any():
                seeds = self._seeds(edits[margins >= 0])
                found = _join([(yield from part(self._zoom(seeds), 0.9, 1)), seeds])
                return found[np.argsort(self._costs(found), kind="stable")]
        return None

    def _distances(self, edits: Edits) -> Floats:
        """In standard deviations; another level, or filling a gap, counts as 1."""
        own, units = self._own[edits.which], self._units[edits.which]
        moves = np.abs(edits.values - own) / np.where(units > 0, units, np.nan)
        return np.where(np.isfinite(moves), moves, ~same(edits.values, own))

    def _costs(self, edits: Edits) -> Floats:
        """Orders edits by how many features they change, then by how far."""
        distances = self._distances(edits)
        total = distances.sum(axis=1)
        return np.asarray(np.count_nonzero(distances, axis=1) + total / (1 + total))

    def _grid(self, count: int, gains: Floats) -> Edits:
        """Every set of ``count`` features, as finely as the budget allows.

        Features that do nothing alone can still act together, so only a wide table drops any.
        """
        ends = np.cumsum([len(each.values) for each in self._options])
        by_option = np.split(gains, ends[:-1])
        # Those that help most come first, then those that at least have an effect.
        ranked = np.lexsort(np.transpose([(each.min(), -max(each.max(), 0)) for each in by_option]))
        used = len(ranked)
        while math.comb(used, count) * 2**count > GRID_POINTS:
            used -= 1
        size = int((GRID_POINTS / math.comb(used, count)) ** (1 / count))
        values = {at: self._options[at].shortlist(by_option[at], size) for at in ranked[:used]}
        sets = itertools.combinations(values, count)
        return _join([_product(each, [values[at] for at in each]) for each in sets])

    def _extend(self, edits: Edits, margins: Floats, singles: Edits, alone: Floats) -> Edits:
        """The edits that came nearest, each with one more change."""
        extras = singles[np.argsort(-alone, kind="stable")[: BEAM_POINTS // 8]]
        best = self._first_of_each_set(edits[np.argsort(-margins, kind="stable")])
        best = best[: BEAM_POINTS // len(extras)]
        old, new = np.nonzero((best.which[:, None, :] != extras.which).all(axis=2))
        return Edits(
            np.hstack([best.which[old], extras.which[new]]),
            np.hstack([best.values[old], extras.values[new]]),
        )

    def _seeds(self, reached: Edits) -> Edits:
        by_cost = reached[np.argsort(self._costs(reached), kind="stable")]
        return self._first_of_each_set(by_cost)[:MOST_SEEDS]

    def _first_of_each_set(self, edits: Edits) -> Edits:
        """Of those that move the same features in the same directions."""
        is_up = (edits.values > self._own[edits.which]) & (self._units[edits.which] > 0)
        sets = np.sort(2 * edits.which + is_up, axis=1)
        return edits[np.sort(np.unique(sets, axis=0, return_index=True)[1])]

    def _zoom(self, seeds: Edits) -> Steps[Edits]:
        """Try ever finer grids around each seed, and move it to the smallest edit that reaches."""
        size = round(ZOOM_POINTS ** (1 / seeds.which.shape[1]))
        shrink = min(0.5, 4 / (size - 1))
        best = Edits(seeds.which, seeds.values.copy())
        radii = self._distances(seeds).sum(axis=1)
        while (radii > PRECISION).any():
            costs = self._costs(best)
            grids = [self._around(best[at : at + 1], radii[at], size) for at in range(len(best))]
            owners = np.repeat(np.arange(len(best)), [len(grid) for grid in grids])
            trials = _join(grids)
            trial_costs = self._costs(trials)
            tried = np.flatnonzero(trial_costs < costs[owners])
            if len(tried):
                reached = tried[(yield from part(self._margins(trials[tried]), 0, 0)) >= 0]
                reached = reached[np.argsort(trial_costs[reached], kind="stable")]
                winners, first = np.unique(owners[reached], return_index=True)
                best.values[winners] = trials.values[reached[first]]
            radii *= shrink
        return best

    def _around(self, edit: Edits, radius: float, size: int) -> Edits:
        which, offsets = edit.which[0].tolist(), np.linspace(-radius, radius, size)
        pairs = zip(which, edit.values[0], strict=True)
        return _product(which, [self._options[at].near(value, offsets) for at, value in pairs])
