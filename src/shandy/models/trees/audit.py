"""Whether the trees are read rightly: the library and the walk must reach the same leaves.

The inputs for this are made up, not taken from the data, so that a branch which few rows take
counts as much as any other. Each *probe* is steered to one split, and lies just left of it, just
right of it, or has a gap there. A split that is misread sends one of the three the wrong way.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from shandy.core.arrays import Floats, Ints
from shandy.models.trees.ensemble import Ensemble, Grove

SPLITS, SPLITS_IN_LARGE = 256, 64
"""How many splits are aimed at. Each probe also passes through every other tree, which costs more
where each is large enough to be a grove of its own."""
MOST_GROVES = 4
MOST_ENTRIES = 2**21
"""Fewer probes are made for a model with very many inputs."""
ODD_LEVELS = np.array([-1, -0.5, 0.5, 1e6])
"""Numbers that are no level, which each library treats in its own way."""


def reaches_same_leaves(ensemble: Ensemble, walk: Callable[[Ensemble, Floats], Floats]) -> bool:
    """``walk`` gives the sums of an ensemble's leaves for used inputs by rows."""
    rng = np.random.default_rng(0)
    groves = [grove for grove in ensemble.groves if grove.left[grove.roots].max() > 0]
    groves = groves[:: -(-len(groves) // MOST_GROVES) or 1]
    if not groves:
        return True
    wanted = SPLITS if len(groves) == 1 else SPLITS_IN_LARGE
    n_splits = max(1, min(wanted, MOST_ENTRIES // (3 * len(ensemble.origins))) // len(groves))
    probes = np.concatenate([_probes(ensemble, grove, n_splits, rng) for grove in groves])
    matrix, leaves = ensemble.route(probes)
    # A walk gives only sums. With a random whole number at each node, equal sums mean equal leaves.
    tags = np.floor(2**24 * rng.random(max(len(grove.left) for grove in ensemble.groves)))
    tagged = [
        grove._replace(targets=0 * grove.targets, values=tags[: len(grove.left), None])
        for grove in ensemble.groves
    ]
    roots = np.concatenate([grove.roots for grove in ensemble.groves])
    inputs = np.array(matrix.T[ensemble.used], dtype=np.float64, order="C")
    sums = walk(replace(ensemble, groves=tagged, n_scores=1), inputs)
    return np.array_equal(sums.ravel(), tags[roots + leaves].sum(axis=1))


def _probes(ensemble: Ensemble, grove: Grove, n_splits: int, rng: np.random.Generator) -> Floats:
    """Probes by inputs."""
    splits = np.flatnonzero(grove.left > 0)
    roots = np.repeat(grove.roots, np.diff(grove.roots, append=len(grove.left)))[splits]
    parents, is_left = np.full(len(grove.left), -1), np.zeros(len(grove.left), dtype=bool)
    parents[roots + grove.left[splits]] = parents[roots + grove.right[splits]] = splits
    is_left[roots + grove.left[splits]] = True

    # Each probe's way, from the split that it is aimed at up to the root; -1 beyond that.
    aims = _of_every_kind(grove, splits, n_splits, rng)
    ways = [np.tile(aims, 3)]
    while ways[-1].max() >= 0:
        ways.append(np.where(ways[-1] < 0, -1, parents[ways[-1]]))
    nodes = np.array(ways)
    goes_left = np.vstack([np.arange(nodes.shape[1]) < len(aims), is_left[nodes[:-1]]])
    steps, owners = np.nonzero(nodes >= 0)
    passed, goes_left = nodes[steps, owners], goes_left[steps, owners]
    values = _beside(ensemble, grove.thresholds[passed], goes_left)
    by_level = grove.sets[passed] >= 0
    values[by_level] = _any_of(
        grove.members[grove.sets[passed[by_level]]] == goes_left[by_level, None], rng
    )
    values[2 * len(aims) : 3 * len(aims)] = np.nan

    # Inputs that a probe's way does not read lie beside some other split, or at any level.
    probes = np.zeros((nodes.shape[1], len(ensemble.origins)))
    others = rng.choice(splits, (len(probes), min(32, len(splits))))
    levels = rng.integers(grove.members.shape[1], size=others.shape).astype(np.float64)
    levels[::8] = rng.choice(ODD_LEVELS, levels[::8].shape)
    nearby = _beside(ensemble, grove.thresholds[others], rng.random(others.shape) < 0.5)
    probes[np.arange(len(probes))[:, None], grove.reads[others]] = np.where(
        grove.sets[others] < 0, nearby, levels
    )
    # Of several splits on one input, the deepest is the strictest, and is written last.
    probes[owners[::-1], grove.reads[passed[::-1]]] = values[::-1]
    return probes


def _of_every_kind(grove: Grove, splits: Ints, count: int, rng: np.random.Generator) -> Ints:
    """A split of each rule, then one for each input and rule, then any others."""
    rules = 2 * (grove.sets[splits] >= 0) + grove.missing_left[splits]
    chosen = []
    for kinds in (rules, 4 * grove.reads[splits] + rules):
        examples = np.full(kinds.max() + 1, -1)
        examples[kinds] = splits
        chosen.append(rng.permutation(examples[examples >= 0]))
    chosen.append(rng.choice(splits, min(count, len(splits)), replace=False))
    return np.resize(np.concatenate(chosen), count)


def _beside(ensemble: Ensemble, thresholds: Floats, goes_left: NDArray[np.bool_]) -> Floats:
    """For each threshold, the nearest number on the wanted side of it that the trees can see."""
    most = np.finfo(ensemble.precision).max / 2
    nearest = np.nan_to_num(thresholds).clip(-most, most).astype(ensemble.precision)
    beyond = np.nextafter(nearest, np.where(goes_left, -most, most).astype(nearest.dtype))
    return np.where((nearest <= thresholds) == goes_left, nearest, beyond).astype(np.float64)


def _any_of(flags: NDArray[np.bool_], rng: np.random.Generator) -> Ints:
    """For each row, a random column that is true."""
    return np.asarray((flags * rng.integers(1, 256, flags.shape, np.uint8)).argmax(axis=1))
