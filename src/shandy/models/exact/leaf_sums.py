"""A tree ensemble as LIME sees it: scores that are sums over leaves, and bars that are redrawn."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from shandy.core.arrays import Bools, Floats, Ints
from shandy.core.cache import MEGABYTE, Cache, cached, fingerprint, size_of
from shandy.core.steps import Progress, Steps, part
from shandy.data.table.table import Table
from shandy.models.changes import Change
from shandy.models.exact.pool import Pool, as_copies, gather
from shandy.models.exact.splits import Layout, Leaves, identify, lay_out, read_leaves
from shandy.models.exact.walks import SMALL_TREE, Score
from shandy.models.execution.predictor import Batch
from shandy.models.trees.ensemble import Unsupported
from shandy.models.trees.path import TreePath
from shandy.models.trees.walks import rows_by_grid

T = TypeVar("T")

MOST_NODES = 2**23
"""A larger forest would not fit in the cache, and sampling it is faster."""
CHECKED_ROWS = 256
STEP_ROWS_BY_TREES = 32
EVERY = slice(None)
_KEPT = Cache(96 * MEGABYTE)
"""Work on the nodes that later calls share. It holds neither a model nor a table."""


@dataclass(frozen=True)
class Line:
    """An output that is ``offset + slope * score``."""

    output: int
    score: int
    slope: float
    offset: float


class LeafSums:
    """Its methods raise `Unsupported` where sampling must answer instead.

    Only the bars in ``read``, on which some tree splits, can have a weight, so arrays by bars hold
    only those. ``inputs`` are the trees' inputs by rows. `open_sums` makes one.
    """

    def __init__(
        self, path: TreePath, table: Table, bars: Ints, layouts: list[Layout], identity: bytes
    ) -> None:
        self._path, self._table, self._layouts, self._identity = path, table, layouts, identity
        self.n_scores, self.n_inputs = path.ensemble.n_scores, len(bars)
        self.n_splits = sum(len(layout.leaves) for layout in layouts)
        is_split = np.zeros(len(bars), dtype=bool)
        for layout in layouts:
            is_split[layout.splits.slots] = True
        if not is_split.any():
            raise Unsupported("no tree has a split")
        self._bars = np.full(len(bars), -1)
        self.read, self._bars[is_split] = np.unique(bars[is_split], return_inverse=True)
        grown = 2 * size_of(layouts)
        self.cache = Cache(grown + 128 * MEGABYTE)
        self.nbytes = min(grown + 8 * MEGABYTE, 256 * MEGABYTE)
        """About what it will hold, for the cache that holds it."""

    @property
    def has_small_trees(self) -> bool:
        return max(layout.n_branches for layout in self._layouts) <= SMALL_TREE

    def line(self, output: int) -> Line | None:
        """None where a link bends the output, as it does a boosted classifier's probability."""
        slopes, offsets, is_straight = self._lines()
        (scores,) = np.nonzero(slopes[:, output])
        if not is_straight[output] or len(scores) > 1:
            return None
        score = int(scores.sum())
        return Line(output, score, float(slopes[score, output]), float(offsets[output]))

    def inputs(self, points: Floats, *, are_new: bool) -> Steps[Floats]:
        """The model confirms points that ``are_new``: typed in, edited or test rows."""
        inputs = self._path.inputs(self._table.batch(points))
        if are_new:
            some = slice(None, None, -(-len(points) // CHECKED_ROWS))
            yield from self._confirm(points[some], inputs[:, some])
        return inputs

    @cached
    def shared_inputs(self, points: Floats) -> Floats:
        """Those of training rows that many explanations use."""
        return self._path.inputs(self._table.batch(points))

    def answers(self, inputs: Floats) -> Floats:
        """Rows by all outputs."""
        return self._path.answers(self.scores(inputs), EVERY)[:, 0]

    def outputs(self, scores: Floats, output: int) -> Floats:
        """From scores by rows by samples to rows by samples."""
        return self._path.answers(scores, slice(output, output + 1))[..., 0].T

    def scores(self, inputs: Floats) -> Floats:
        """Scores by 1 by rows."""
        return rows_by_grid(self._path.ensemble, np.ascontiguousarray(inputs))

    def pool(self) -> Steps[Pool]:
        (pool,) = yield from self._pool()
        if pool is None:
            raise Unsupported("the table is too large")
        return pool

    def weigh(self, score: int, redraws: Floats, inputs: Floats) -> Steps[Floats]:
        """Rows by LIME's weights and then the mean, if each bar is redrawn with this chance."""
        shares = yield from self._shares()
        found = self._score(score).weigh(shares, redraws, inputs)
        weights, rounding = found[:, :-1], 1e-14 * max(map(abs, self._range(score)))
        weights[(np.abs(weights) <= rounding) | (redraws == 0)] = 0
        return found

    def sample(self, score: int, drawn: Floats, is_kept: NDArray[np.uint8], rows: Floats) -> Floats:
        """Rows by samples, which take what they do not keep of ``rows`` from ``drawn``."""
        if self.has_small_trees:
            return self._score(score).sample(drawn, is_kept, rows)
        mixed = (np.where(is_kept[self._bars], row[:, None], drawn) for row in rows.T)
        return np.array([self.scores(each)[score, 0] for each in mixed])

    def share_out(
        self,
        score: int,
        background: Floats,
        weights: Floats | None,
        is_fixed: Bools,
        inputs: Floats,
    ) -> Steps[Floats]:
        """Rows by Shapley values. Fixed bars keep the row's values in all of ``background``."""
        layouts, leaves = self._layouts, self._leaves(score)
        copies = np.ones(background.shape[1], np.intp) if weights is None else as_copies(weights)
        size = max(1, STEP_ROWS_BY_TREES // inputs.shape[1])
        values = np.zeros((inputs.shape[1], len(is_fixed)))
        for at in range(0, len(layouts), size):  # each large tree is a grove of its own
            some = Score(layouts[at : at + size], leaves[at : at + size], self._bars)
            values += some.share_out(background, copies, is_fixed, inputs)
            yield Progress(min(1, (at + size) / len(layouts)))
        return values

    def _score(self, score: int) -> Score:
        return Score(self._layouts, self._leaves(score), self._bars)

    @cached
    def _leaves(self, score: int) -> list[Leaves]:
        groves = zip(self._path.ensemble.groves, self._layouts, strict=True)
        key = ("leaves", self._identity, score)
        return _KEPT.get(key, lambda: [read_leaves(*each, score) for each in groves])

    @cached
    def _confirm(self, points: Floats, inputs: Floats) -> Steps[bool]:
        yield from _confirm(self._path, self._table, points, inputs)
        return True

    @cached
    def _pool(self) -> Steps[tuple[Pool | None]]:
        """In a tuple, so that a failure is remembered too."""
        table = self._table

        def read(rows: Ints) -> Floats:
            return self._path.inputs(table.changed_batch(rows, {}))

        is_direct = self._path.ensemble.names is None
        steps = gather(table.weighted_rows(), read, self._bars, self._layouts, is_direct=is_direct)
        return ((yield from part(steps, 0, 0)),)

    @cached
    def _shares(self) -> Steps[list[Floats]]:
        pool = yield from self.pool()
        key = ("shares", self._identity, fingerprint(pool.lines, *pool.counts))
        return (yield from _kept(key, map(pool.shares, self._layouts)))

    @cached
    def _lines(self) -> tuple[Floats, Floats, Bools]:
        """Slopes (scores by outputs), offsets, and whether they hold for all possible scores."""
        ranges = [self._range(score) for score in range(self.n_scores)]
        low, high = np.array(ranges).T[..., None]
        corners = np.eye(self.n_scores, self.n_scores + 1, 1)
        inside = np.random.default_rng(0).random((self.n_scores, 64))
        scores = low + (high - low) * np.hstack([corners, inside])
        with np.errstate(all="ignore"):
            answers = self._path.answers(scores[:, None], EVERY)[:, 0]
        rounding = 1e-11 * np.ptp(answers, axis=0) + 1e-14 * np.abs(answers).max(axis=0)
        rises = answers[1 : self.n_scores + 1] - answers[0]
        slopes = np.where(np.abs(rises) > rounding, rises, 0) / np.where(high > low, high - low, 1)
        misses = np.abs(answers[0] + (scores - low).T @ slopes - answers).max(axis=0)
        return slopes, answers[0] - low[:, 0] @ slopes, misses <= rounding

    def _range(self, score: int) -> tuple[float, float]:
        leaves = self._leaves(score)
        return sum(each.low for each in leaves), sum(each.high for each in leaves)


def open_sums(path: TreePath, table: Table, feature_bars: Ints) -> Steps[LeafSums]:
    """Lay out the trees, once the model has confirmed them."""
    ensemble, no_rows = path.ensemble, np.empty(0, dtype=np.intp)
    owners = path.owners([Change(no_rows, (at,), np.empty(0)) for at in range(len(feature_bars))])
    if (owners < 0).any() or sum(len(grove.left) for grove in ensemble.groves) > MOST_NODES:
        raise Unsupported("an input comes from no feature, or the trees are too large")
    path.check.splits(rows_by_grid)
    bars = feature_bars[owners]
    # Mixing rows by their inputs must equal mixing them by their features.
    rng = np.random.default_rng(0)
    points = table.points(table.draw(rng, CHECKED_ROWS))
    lenders = rng.integers(CHECKED_ROWS, size=(feature_bars.max() + 1, CHECKED_ROWS))
    inputs = np.take_along_axis(path.inputs(table.batch(points)), lenders[bars], axis=1)
    yield from _confirm(path, table, np.take_along_axis(points, lenders[feature_bars].T, 0), inputs)
    identity = identify(ensemble, bars)
    layouts = (lay_out(ensemble, grove, bars) for grove in ensemble.groves)
    return LeafSums(path, table, bars, (yield from _kept(identity, layouts)), identity)


def _kept(key: Hashable, work: Iterable[T]) -> Steps[list[T]]:
    """One step for each grove, unless an earlier call has done them."""
    found: list[T] | None = _KEPT.find(key)
    if found is None:
        found = []
        for each in work:
            found.append(each)
            yield Progress(0)
        _KEPT.keep(key, found)
    return found


def _confirm(path: TreePath, table: Table, points: Floats, inputs: Floats) -> Steps[None]:
    def build(places: Ints) -> Batch:
        some = points[places]
        return Batch(table.batch(some), len(some), lambda at: table.describe(some[at]))

    answers = path.answers(rows_by_grid(path.ensemble, np.ascontiguousarray(inputs)), EVERY)[:, 0]
    return part(path.check.rows(points.__getitem__, build, answers, EVERY), 0, 0)
