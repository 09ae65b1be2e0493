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
FOR_OTHER_WAYS = 5
"""Once there is a way, the numbers above are this many times smaller."""
ZOOM_POINTS = 125
ZOOM_ROUNDS = 8
FEWEST_FOR_SETS = 12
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
    """``margins`` asks the model how far edits get; from 0 up they reach the goal.

    ``confirm`` asks its own method whether one edit does. Together they get at most ``allowance``
    edits, of which each stage takes a share of what is left.
    """

    def __init__(
        self,
        options: Sequence[Options],
        margins: Callable[[Edits], Steps[Floats]],
        confirm: Callable[[Edits], Steps[bool]],
        allowance: int,
    ) -> None:
        self._options, self._ask, self._confirm = options, margins, confirm
        self._left = allowance
        self._own = np.array([each.own for each in options])
        self._units = np.array([each.unit for each in options])
        self._ways: list[Edits] = []

    def run(self, max_changes: int, n_ways: int, start_margin: float) -> Steps[list[Edits]]:
        """Single edits that reach the goal, the best first. None has all of another's features."""
        singles = _join([_product([at], [each.values]) for at, each in enumerate(self._options)])
        edits = singles
        margins = alone = yield from part(self._margins(singles), 0, 0.1)
        for count in range(1, max_changes + 1):
            start = max(0.1, 0.4 * count - 0.6)
            is_free = self._are_new(singles)
            if len(self._ways) == n_ways or len(np.unique(singles.which[is_free])) < count:
                break
            if count > 1:
                if self._left < FEWEST_FOR_SETS:
                    break
                # Sets of more features need some too, unless these are the last.
                room = self._left // (2 if count == max_changes or self._ways else 3)
                is_open = self._are_new(edits)
                beam = self._extend(
                    edits[is_open], margins[is_open], singles[is_free], alone[is_free], room // 2
                )
                grid = self._grid(
                    count, alone - start_margin, np.unique(singles.which[is_free]), room - len(beam)
                )
                edits = _join([grid, beam])
                edits = edits[self._are_new(edits)]
                if not len(edits):
                    break
                margins = yield from part(self._margins(edits), start, start + 0.3)
                start += 0.3
            if (margins >= 0).any():
                seeds = self._seeds(edits[margins >= 0])
                is_last = count == max_changes or len(self._ways) + len(seeds) >= n_ways
                zoom = self._zoom(seeds, (self._left - n_ways) // (1 if is_last else 2))
                found = _join([(yield from part(zoom, start, start + 0.1)), seeds])
                yield from self._choose(found, n_ways)
        return self._ways

    def _margins(self, edits: Edits) -> Steps[Floats]:
        self._left -= len(edits)
        return self._ask(edits)

    def _effort(self, usual: int) -> int:
        return usual // FOR_OTHER_WAYS if self._ways else usual

    def _shared(self, edits: Edits) -> Floats:
        """Ways by edits: the share of a way's features that the edit changes too."""
        is_changed = self._distances(edits) > 0
        shares = np.empty((len(self._ways), len(edits)))
        for at, way in enumerate(self._ways):
            features = way.which[self._distances(way) > 0]
            shares[at] = (np.isin(edits.which, features) & is_changed).sum(axis=1) / len(features)
        return shares

    def _are_new(self, edits: Edits) -> Bools:
        return np.asarray((self._shared(edits) < 1).all(axis=0))

    def _choose(self, found: Edits, n_ways: int) -> Steps[None]:
        """Add the smallest of those that have least in common with the ways so far."""
        while (
            len(found := found[self._are_new(found)])
            and len(self._ways) < n_ways
            and self._left > 0
        ):
            self._left -= 1
            found = found[np.lexsort((self._costs(found), self._shared(found).sum(axis=0)))]
            if (yield from self._confirm(found[:1])):
                self._ways.append(found[:1])
            found = found[1:]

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

    def _grid(self, count: int, gains: Floats, free: Ints, room: int) -> Edits:
        """Every set of ``count`` of the ``free`` options, as finely as there is room for.

        Features that do nothing alone can still act together, so only a wide table drops any.
        """
        ends = np.cumsum([len(each.values) for each in self._options])
        by_option = np.split(gains, ends[:-1])
        # Those that help most come first, then those that at least have an effect.
        ranked = np.lexsort(np.transpose([(each.min(), -max(each.max(), 0)) for each in by_option]))
        ranked = ranked[np.isin(ranked, free)]
        used, room = len(ranked), min(room, self._effort(GRID_POINTS))
        while math.comb(used, count) * 2**count > room and used > count:
            used -= 1
        size = int((room / math.comb(used, count)) ** (1 / count))
        values = {at: self._options[at].shortlist(by_option[at], size) for at in ranked[:used]}
        sets = itertools.combinations(values, count)
        return _join([_product(each, [values[at] for at in each]) for each in sets])

    def _extend(
        self, edits: Edits, margins: Floats, singles: Edits, alone: Floats, room: int
    ) -> Edits:
        """The edits that came nearest, each with one more change."""
        room = min(room, self._effort(BEAM_POINTS))
        extras = singles[np.argsort(-alone, kind="stable")[: max(room // 8, math.isqrt(room))]]
        best = self._first_of_each_set(edits[np.argsort(-margins, kind="stable")])
        best = best[: room // len(extras)]
        old, new = np.nonzero((best.which[:, None, :] != extras.which).all(axis=2))
        return Edits(
            np.hstack([best.which[old], extras.which[new]]),
            np.hstack([best.values[old], extras.values[new]]),
        )

    def _seeds(self, reached: Edits) -> Edits:
        by_cost = reached[np.argsort(self._costs(reached), kind="stable")]
        return self._first_of_each_set(by_cost)[: self._effort(MOST_SEEDS)]

    def _first_of_each_set(self, edits: Edits) -> Edits:
        """Of those that move the same features in the same directions."""
        is_up = (edits.values > self._own[edits.which]) & (self._units[edits.which] > 0)
        sets = np.sort(2 * edits.which + is_up, axis=1)
        return edits[np.sort(np.unique(sets, axis=0, return_index=True)[1])]

    def _zoom(self, seeds: Edits, room: int) -> Steps[Edits]:
        """Try ever finer grids around each seed, and move it to the smallest edit that reaches."""
        count = seeds.which.shape[1]
        size = round(ZOOM_POINTS ** (1 / count))
        if room < len(seeds) * ZOOM_POINTS * ZOOM_ROUNDS // 2:
            # Halving is the cheapest, at about half of a grid of three values each round.
            size, seeds = 3, seeds[: max(1, 2 * room // (ZOOM_ROUNDS * 3**count))]
        shrink = min(0.5, 4 / (size - 1))
        best = Edits(seeds.which, seeds.values.copy())
        radii = self._distances(seeds).sum(axis=1)
        while (radii > PRECISION).any() and room > 0:
            costs = self._costs(best)
            grids = [self._around(best[at : at + 1], radii[at], size) for at in range(len(best))]
            owners = np.repeat(np.arange(len(best)), [len(grid) for grid in grids])
            trials = _join(grids)
            trial_costs = self._costs(trials)
            # An edit that changes nothing is known not to reach.
            tried = np.flatnonzero((trial_costs < costs[owners]) & (trial_costs > 0))[:room]
            room -= len(tried)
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
