"""The sums of leaves for a matrix of inputs, with the rows shared among threads."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
from sklearn.utils._openmp_helpers import _openmp_effective_n_threads as count_threads

from shandy.core.arrays import Floats, Ints
from shandy.models.trees import kernels
from shandy.models.trees.ensemble import Ensemble, Unsupported

T = TypeVar("T")

TILE_ROWS = 2048
"""The inputs and sums of this many rows stay in the processor's cache."""
THREAD_WORK = 50_000
"""Rows times trees that pay for starting a thread."""


def walk_grid(ensemble: Ensemble, inputs: Floats, settings: Floats, is_swept: Ints) -> Floats:
    """Scores by settings by rows. ``settings`` gives the values of the inputs that are swept."""
    walk = require(kernels.grid_walk())
    n_settings = settings.shape[1]
    sums = np.zeros((ensemble.n_scores, n_settings, inputs.shape[1]))

    def walk_tile(rows: range) -> None:
        order = np.arange(rows.start, rows.stop, dtype=np.uint32)
        grid = np.arange(n_settings, dtype=np.uint32)
        seen = np.zeros(n_settings + 2, dtype=np.intp)
        stack = np.empty((ensemble.depth + 3, 5), dtype=np.intp)
        for grove in ensemble.groves:
            walk(*grove, ensemble.slots, is_swept, inputs, settings, order, grid, seen, stack, sums)
        steps = sums[..., rows.start : rows.stop]
        np.cumsum(steps, axis=1, out=steps)

    share_rows(ensemble, inputs.shape[1], walk_tile)
    return sums


def walk_grids(ensemble: Ensemble, grids: Sequence[tuple[Floats, Floats, Ints]]) -> list[Floats]:
    """`walk_grid` for each of many small grids, which are shared among threads whole."""
    sums = {}

    def walk(at: int) -> None:
        sums[at] = walk_grid(ensemble, *grids[at])

    n_rows = sum(inputs.shape[1] for inputs, _, _ in grids)
    _in_threads(walk, range(len(grids)), min(len(grids), _threads_for(ensemble, n_rows // 4)))
    return [sums[at] for at in range(len(grids))]


def walk_layers(ensemble: Ensemble, layers: Floats, changes: Ints, n_changes: int) -> Floats:
    """Scores by variants by rows: the row itself, then each change with each later layer.

    ``changes`` says which change each input belongs to, or -1.
    """
    walk = require(kernels.layer_walk())
    n_settings, n_rows = len(layers) - 1, layers.shape[2]
    n_variants = 1 + n_changes * n_settings
    sums = np.zeros((ensemble.n_scores, n_variants, n_rows))
    has_forked = np.zeros((n_variants, n_rows), dtype=np.uint8)
    # A gap compares false, and so counts as a move either way.
    stays = [(layers[1:] <= layers[0]).all(axis=2), (layers[1:] >= layers[0]).all(axis=2)]
    moves = np.array(~np.array(stays).T, dtype=np.uint8, order="C").reshape(len(changes), -1)

    def walk_tile(rows: range) -> None:
        # Only the changes that a row meets on its way down can send a variant elsewhere.
        room = len(rows) * (2 + n_settings * min(n_changes, ensemble.depth)) + 1
        order = np.empty(room, dtype=np.uint32)
        order[: len(rows)] = np.arange(rows.start, rows.stop)
        own_leaves = np.empty(n_rows, dtype=np.uint32)
        stack = np.empty(((ensemble.depth + 2) * (2 * n_settings + 2), 5), dtype=np.intp)
        work = (len(rows), order, own_leaves, has_forked, stack, sums)
        for grove in ensemble.groves:
            walk(*grove, ensemble.slots, changes, layers, moves, *work)
        tile = sums[..., rows.start : rows.stop]
        tile[:, 1:] += tile[:, :1]

    share_rows(ensemble, n_rows, walk_tile)
    return sums


def rows_by_grid(ensemble: Ensemble, inputs: Floats) -> Floats:
    """The rows as they are. Either walk can give them, so nobody waits for a second to compile."""
    return walk_grid(ensemble, inputs, inputs[:, :1].copy(), np.zeros(len(inputs), dtype=np.intp))


def rows_by_layers(ensemble: Ensemble, inputs: Floats) -> Floats:
    return walk_layers(ensemble, np.stack([inputs, inputs]), np.full(len(inputs), -1, np.intp), 0)


def require(walk: Callable[..., None] | None) -> Callable[..., None]:
    if walk is None:
        raise Unsupported("numba cannot compile the walk")
    return walk


def share_rows(ensemble: Ensemble, n_rows: int, walk_tile: Callable[[range], None]) -> None:
    n_threads = _threads_for(ensemble, n_rows)
    # In a large tree the nodes cost more than the rows, so more rows should go down it at once.
    tile_rows = max(TILE_ROWS, ensemble.n_nodes // ensemble.n_trees)
    n_tiles = n_threads * -(-n_rows // (n_threads * tile_rows))
    tiles = [range(n_rows * at // n_tiles, n_rows * (at + 1) // n_tiles) for at in range(n_tiles)]

    _in_threads(walk_tile, tiles, n_threads)


def _threads_for(ensemble: Ensemble, n_rows: int) -> int:
    repaid = min(n_rows, n_rows * ensemble.n_trees // THREAD_WORK)
    return min(int(count_threads()), repaid) if repaid > 1 else 1


def _in_threads(work: Callable[[T], None], tasks: Sequence[T], n_threads: int) -> None:
    def do_share(thread: int) -> None:
        for task in tasks[thread::n_threads]:
            work(task)

    if n_threads == 1:  # a pool would cost more than a small walk
        do_share(0)
        return
    with ThreadPoolExecutor(n_threads) as pool:
        others = pool.map(do_share, range(1, n_threads))
        do_share(0)
        list(others)
