"""Which features to explain, when the user has or has not said."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.cache import cached
from shandy.core.errors import ShandyError
from shandy.core.steps import Progress, Steps
from shandy.data.table.feature import Feature
from shandy.data.table.grids import given_grid
from shandy.data.table.text.columns import prose_columns
from shandy.methods.effects.donors import donor_values
from shandy.models.parameters import TableParameters
from shandy.models.table_model import TableModel

MAX_GROUPS = 64
FEWEST_ROWS = 12
BATCH_CELLS = 2**22
DONOR_CELLS = 2**21
DONOR_ROWS = 2000
NARROW_CELLS, NARROW_ROWS = 2**18, 8000
"""A narrow table affords enough rows to meet a value that one in a thousand has."""
RANKING_DONORS = 10
"""A ranking reads this many times more of the table than the choice that a first chart awaits."""


def explained_features(
    model: TableModel, parameters: TableParameters, feature: Any, reserve: int
) -> Steps[tuple[tuple[Feature, ...], int]]:
    """The feature or pair that ``feature`` names, or the most important; and what that cost.

    The search leaves at least ``reserve`` inputs of a budget.
    """
    if feature is not None:
        return model.table.pick(feature), 0
    n_rows, cost = screen_size(model, 1, reserve)
    output = model.outputs.find(parameters.output)
    ranked = yield from _screen(model, output, parameters.random_state, 1, None, n_rows)
    return (model.table.features[ranked[0]],), cost


def given_grids(features: Sequence[Feature], grid: Any) -> list[Floats | None]:
    """The user's grid for each feature, or None where shandy is to choose."""
    if grid is None:
        return [None] * len(features)
    grids = [grid]
    if len(features) == 2:
        grids = list(grid) if isinstance(grid, Iterable) else []
        if len(grids) != 2:
            raise ShandyError("Two features need a pair of grids; give grid=(first, second).")
    return [
        None if values is None else given_grid(feature, values)
        for feature, values in zip(features, grids, strict=True)
    ]


def most_important(model: TableModel, parameters: TableParameters) -> Steps[Hashable]:
    """The feature that moves the output most when a few rows take other values of it."""
    (feature,), _ = yield from explained_features(model, parameters, None, 0)
    return feature.name


def screen_size(
    model: TableModel, keep: int, reserve: int = 0, *, has_partner: bool = False
) -> tuple[int, int]:
    """The rows of a `screen`, and its most inputs. With a ``reserve``, it is the lesser work."""
    width = len(model.table.features)
    n_rows = int(np.clip(BATCH_CELLS // (width * min(width, MAX_GROUPS)), 32, 256))
    n_groups, n_left = max(MAX_GROUPS, 2 * keep), width - has_partner
    per_row = min(n_left, n_groups) + 1
    while n_left > n_groups:
        n_left = min(n_left - 1, max(keep, 8) * -(-n_left // n_groups))
        per_row += min(n_left, n_groups) + 1
    per_row *= 1 + has_partner
    model.budget.afford(FEWEST_ROWS * per_row + reserve)
    room = model.budget.allowance
    room = min(room // 4, room - reserve) if reserve else room
    n_rows = min(n_rows, max(FEWEST_ROWS, room // per_row))
    return n_rows, n_rows * per_row


def screen(
    model: TableModel,
    output: int,
    seed: int,
    keep: int,
    partner: int | None = None,
    reserve: int = 0,
) -> Steps[Ints]:
    """The positions of the ``keep`` features that matter most, or interact most with ``partner``.

    Wide tables are searched in groups, of which the best are split again, so that the number of
    predictions grows only with the logarithm of the width.
    """
    n_rows, _ = screen_size(model, keep, reserve, has_partner=partner is not None)
    return _screen(model, output, seed, keep, partner, n_rows)


@cached
def _screen(
    model: TableModel, output: int, seed: int, keep: int, partner: int | None, n_rows: int
) -> Steps[Ints]:
    width = len(model.table.features)
    points = model.table.points(model.table.even_sample(n_rows, seed))
    read = min(max(DONOR_CELLS // width, 500), DONOR_ROWS) * (1 if keep == 1 else RANKING_DONORS)
    read = max(read, min(NARROW_CELLS // width, NARROW_ROWS))
    donors, weights = donor_values(model.table, read, n_rows, seed)
    points = np.resize(points, donors.shape)
    donors = np.where(np.isinf(donors), points, donors)
    starts = [points]
    candidates = np.arange(width)
    if partner is not None:
        starts.append(np.where(candidates == partner, donors, points))
        candidates = np.delete(candidates, partner)
    elif keep == 1 and len(prose := prose_columns(model.table)) < width:
        candidates = np.delete(candidates, prose)  # a chart along whole texts says little
    n_groups = max(MAX_GROUPS, 2 * keep)
    while len(candidates):
        groups = np.array_split(candidates, min(len(candidates), n_groups))
        moves = []
        for start in starts:
            moves.append((yield from _swap(model, output, start, donors, groups)))  # noqa: PERF401
        sizes = np.square(moves[0] if partner is None else moves[1] - moves[0]) @ weights
        ranked = np.argsort(-sizes, kind="stable")
        is_last = len(groups) == len(candidates)
        candidates = np.concatenate([groups[at] for at in ranked[: max(keep, 8)]])
        if is_last:
            break
    return candidates[:keep]


def _swap(
    model: TableModel, output: int, points: Floats, donors: Floats, groups: Sequence[Ints]
) -> Steps[Floats]:
    """Groups by points: how the output moves when a group takes the donors' values."""
    groups = [np.empty(0, dtype=np.intp), *groups]
    per_batch = max(1, BATCH_CELLS // points.size)
    answers = []
    for start in range(0, len(groups), per_batch):
        some = groups[start : start + per_batch]
        swapped = np.tile(points, (len(some), 1, 1))
        for copy, group in zip(swapped, some, strict=True):
            copy[:, group] = donors[:, group]
        flat = swapped.reshape(-1, points.shape[1])
        answers.append((yield from model.predict_uncached(flat, slice(output, output + 1))))
        yield Progress((start + len(some)) / len(groups))
    by_group = np.concatenate(answers).reshape(len(groups), -1)
    return np.asarray(by_group[1:] - by_group[0])
