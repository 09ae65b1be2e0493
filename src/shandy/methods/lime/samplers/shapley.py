"""Shapley values of any model, against the background.

They are the limit of LIME's fit under the Shapley kernel, and also each bar's mean *gain*: how far
the output moves when the bar takes the row's values, on a *path* that turns a background row into
the row one bar at a time. Averaging gains has less noise than the fit, and none for unused bars.
"""

from dataclasses import dataclass, replace

import numpy as np

from shandy.core.arrays import Bools, Floats, Ints
from shandy.core.steps import Progress, Steps, part
from shandy.data.table.donors import Donors, same
from shandy.data.table.weights import mean
from shandy.methods.lime.fit.design import Matrix
from shandy.methods.lime.fit.gains import CONTROLLED_PAIRS, mean_gains, order_lenders
from shandy.methods.lime.fit.steadiness import are_small
from shandy.methods.lime.grouping import Grouping
from shandy.methods.lime.samplers.asking import predict_in_pieces
from shandy.methods.lime.samplers.background import Background
from shandy.methods.lime.samplers.sampler import MOST_SAMPLES, Recipe
from shandy.models.table_model import TableModel

MOST_ENUMERATED = 16_384
FEWEST_PAIRS = 8


@dataclass(frozen=True)
class ShapleyValues:
    """For several rows."""

    weights: Floats
    """Rows by bars, as are ``errors``."""
    errors: Floats
    intercepts: Floats
    n_samples: int = 0
    n_pairs: int = 0
    """The most pairs of paths that a row took; 0 if every sample was enumerated."""


def varying_bars(background: Background, grouping: Grouping, points: Floats) -> Bools:
    """Points by bars: those that are not fixed, and differ in some background row."""
    first = background.points[0]
    differs = ~same(background.points, first).all(axis=0) | ~same(points, first)
    return grouping.any(differs) & ~grouping.is_fixed


def is_enumerated(recipe: Recipe, background: Background, varies: Bools) -> bool:
    """Whether all subsets of the varying bars can be tried with every background row."""
    count = int(varies.sum(axis=-1).max())
    is_small = len(background.rows) << count <= min(MOST_ENUMERATED, recipe.allowance)
    return not count or (is_small and recipe.n_samples is None and background.share_of_usual == 1)


class Shapley:
    """A sample takes some bars from the row, and all the others from one background row.

    It serves the rows in which the same bars vary. Those are the *free* bars.
    """

    def __init__(
        self, model: TableModel, background: Background, recipe: Recipe, varies: Bools
    ) -> None:
        self._model, self._background, self._recipe = model, background, recipe
        self._grouping = recipe.grouping
        bars = recipe.grouping.in_order(Donors.of(model.data.train, recipe.seed).order)
        self._free = bars[varies[bars]]
        self._is_enumerated = is_enumerated(recipe, background, varies)

    def values(self, points: Floats, output: int) -> Steps[ShapleyValues]:
        """Each point gets paths until its weights are steady. Drafts are of the same type."""
        count, background = len(self._free), self._background
        predictions = yield from part(self._model.predict(points, output), 0, 0)
        starts = np.tile(self._background.answers[:, output], (len(points), 1))
        if self._grouping.is_fixed.any():
            starts = (yield from part(self._every_lender(points, np.arange(1), output), 0, 0))[:, 0]
        weights, errors = np.zeros((2, len(points), len(self._grouping.names)))
        found = ShapleyValues(weights, errors, mean(starts.T, background.weights))
        if self._is_enumerated:
            weights[:, self._free] = yield from self._enumerate(points, output)
            return replace(found, n_samples=len(background.rows) << count)
        lenders, answers = background.even_places(), background.answers[:, output]
        sizes, waiting = self._sizes(len(lenders)), np.arange(len(points))
        order, n_far = order_lenders(answers[lenders], self._recipe.seed, sizes[-1] // 2)
        lenders = lenders[order]
        sizes = [size for size in sizes if size >= 2 * n_far]
        columns = self._background.points[np.ix_(lenders, self._grouping.leaders[self._free])]
        gains = np.empty((len(points), 0, count))
        for start, stop in zip([0, *sizes], sizes, strict=False):
            lent = lenders[np.arange(stop) % len(lenders)]
            steps = self._gains(points[waiting], starts[waiting], lent[start:], stop, output)
            more = yield from part(steps, start / sizes[-1], stop / sizes[-1])
            gains = np.concatenate([gains, more], axis=1)
            totals = (predictions - found.intercepts)[waiting]
            cells = np.ix_(waiting, self._free)
            weights[cells], errors[cells] = mean_gains(
                gains, totals, columns, answers[lenders], n_far
            )
            if background.share_of_usual < 1:  # then the background is a sample too
                unsure = (1 - background.share_of_usual) / len(background.rows)
                errors[cells] = np.hypot(errors[cells], gains.std(axis=1, ddof=1) * unsure**0.5)
            found = replace(found, n_samples=2 * count * stop, n_pairs=stop)
            is_rough = ~are_small(errors[waiting], weights[waiting])
            waiting, gains = waiting[is_rough], gains[is_rough]
            if not len(waiting) or stop == sizes[-1]:
                break
            draft = replace(found, weights=weights.copy(), errors=errors.copy())
            yield Progress(stop / sizes[-1], draft)
        return found

    def _sizes(self, n_lenders: int) -> list[int]:
        """The numbers of pairs to go through. Past the background's size, they use it evenly."""
        wanted, each = self._recipe.n_samples, 2 * len(self._free)
        most = max(FEWEST_PAIRS, (wanted or MOST_SAMPLES) // each)
        most = min(most, self._recipe.allowance // each)
        most = most // n_lenders * n_lenders or most
        sizes = [most if wanted else CONTROLLED_PAIRS]
        while sizes[-1] < most:
            sizes.append(2 * sizes[-1])
        even = (size if 2 * size <= n_lenders else size + -size % n_lenders for size in sizes)
        return sorted({min(size, most) for size in even})

    def _gains(
        self, points: Floats, starts: Floats, lent: Ints, stage: int, output: int
    ) -> Steps[Floats]:
        """Points by pairs by free bars. A pair is a path from a ``lent`` row, and its reverse.

        ``starts`` is points by background rows: the outputs where paths begin.
        """
        count, random = len(self._free), np.random.default_rng([self._recipe.seed, stage])
        orders = random.permuted(np.tile(np.arange(count), (len(lent), 1)), axis=1)
        orders, lent = np.vstack([orders, orders[:, ::-1]]), np.tile(lent, 2)
        turns = self._by_feature(orders.argsort(axis=1).astype(np.int32), fixed=-1)
        lenders = self._background.points[lent]
        # Only a bar whose values differ needs a sample: few do in a sparse table.
        differs = self._grouping.any(~same(points[:, None], lenders))[..., self._free]
        row, path, turn = np.nonzero(np.take_along_axis(differs, orders[None], axis=2))

        def build(some: slice) -> Floats:
            is_kept = turns[path[some]] <= turn[some, None]
            return np.where(is_kept, points[row[some]], lenders[path[some]])

        after = yield from predict_in_pieces(self._model, len(row), build, output)
        is_first = np.diff(row * len(lent) + path, prepend=-1) != 0
        gains = np.zeros(differs.shape)
        before = np.where(is_first, starts[row, lent[path]], np.roll(after, 1))
        gains[row, path, orders[path, turn]] = after - before
        return np.asarray(gains.reshape(len(points), 2, -1, count).mean(axis=1))

    def _enumerate(self, points: Floats, output: int) -> Steps[Floats]:
        """Points by free bars, from the mean output of every subset of them."""
        from scipy.special import comb

        count = len(self._free)
        subsets = np.arange(2**count)
        answers = yield from self._every_lender(points, subsets, output)
        means = np.average(answers, axis=2, weights=self._background.weights)
        sizes, weights = self._members(subsets).sum(axis=1), np.empty((len(points), count))
        for bar in range(count):
            without = subsets[subsets >> bar & 1 == 0]
            gains = means[:, without | 1 << bar] - means[:, without]
            weights[:, bar] = (gains / comb(count - 1, sizes[without])).sum(axis=1) / count
        return weights

    def _every_lender(self, points: Floats, subsets: Ints, output: int) -> Steps[Floats]:
        """Points by subsets of kept bars by background rows."""
        is_kept, lenders = self._by_feature(self._members(subsets), True), self._background.points
        shape = len(points), len(subsets), len(lenders)

        def build(some: slice) -> Floats:
            row, subset, lender = np.unravel_index(np.arange(some.start, some.stop), shape)
            return np.where(is_kept[subset], points[row], lenders[lender])

        answers = yield from predict_in_pieces(self._model, int(np.prod(shape)), build, output)
        return answers.reshape(shape)

    def _members(self, subsets: Ints) -> Bools:
        """A subset is a number with a bit for each free bar."""
        return np.asarray(subsets[:, None] >> np.arange(len(self._free)) & 1 == 1)

    def _by_feature(self, by_free_bar: Matrix, fixed: int) -> Matrix:
        by_bar = np.full((len(by_free_bar), len(self._grouping.names)), fixed, by_free_bar.dtype)
        by_bar[:, self._free] = by_free_bar
        return np.ascontiguousarray(by_bar[:, self._grouping.owners])
