"""ICE's grid and rows. Under a budget it gives up rows first, and only then grid points."""

import math
from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.errors import ShandyError
from shandy.data.table.feature import Feature
from shandy.data.table.grids import FREQUENT_LEVELS, curve_grid, frequent_levels
from shandy.methods.effects import given_grids
from shandy.methods.ice.parameters import IceParameters
from shandy.models.table_model import TableModel

MAX_VALUES = 50_000_000
FEW_VALUES = 32
"""In a pair, a feature with no more keeps them all: the hours of a day, or a month's days."""
FEW_ROWS = 20
"""The grid is kept whole while the budget pays for so many curves on it."""
FEWEST_ROWS, FEWEST_POINTS = 5, 5
ANY_CURVES = FEWEST_ROWS * (FEWEST_POINTS + 2)
"""The least that pays for any one feature, with a gap and a base."""


def plan_curves(
    model: TableModel, features: Sequence[Feature], parameters: IceParameters, spent: int
) -> tuple[list[Floats], int]:
    """Each feature's grid, and the number of rows, given the inputs that are already ``spent``."""
    given = given_grids(features, parameters.grid)
    grids = [
        _grid(feature, parameters.grid_size, len(features) == 2) if grid is None else grid
        for feature, grid in zip(features, given, strict=True)
    ]
    n_rows = _n_rows(model, math.prod(map(len, grids)), len(grids) == 2, parameters)
    n_more = (bool(features[0].summary.n_missing) + parameters.multipliers) * (len(grids) == 1)

    def cost_of_row(most: int) -> int:
        pairs = zip(grids, given, strict=True)
        sizes = (min(len(grid), most) if own is None else len(grid) for grid, own in pairs)
        return math.prod(sizes) + n_more

    if model.budget.is_set:
        model.budget.afford(spent + min(n_rows, FEWEST_ROWS) * cost_of_row(FEWEST_POINTS))
        room, longest = model.budget.allowance - spent, max(map(len, grids))
        fitting = bisect_right(range(longest + 1), room // min(n_rows, FEW_ROWS), key=cost_of_row)
        most = max(fitting - 1, FEWEST_POINTS)
        n_rows = min(n_rows, room // max(1, cost_of_row(most)))
        for at, feature in enumerate(features):
            if given[at] is None and len(grids[at]) > most:
                shorter = frequent_levels if feature.is_categorical else curve_grid
                grids[at] = shorter(feature, most)
    n_points = math.prod(map(len, grids))
    if n_rows * n_points > MAX_VALUES:
        raise ShandyError(
            f"{n_rows:,} rows by {n_points:,} grid points are more than the limit of "
            f"{MAX_VALUES:,} values; lower sample_size or grid_size."
        )
    return grids, n_rows


def settings_of(features: Sequence[Feature], grids: Sequence[Floats]) -> Floats:
    """Every point of the grid; then, for one feature that has gaps, a gap."""
    if len(features) == 1 and features[0].summary.n_missing:
        grids = [np.append(grids[0], features[0].summary.missing)]
    if not len(grids[0]):  # a column of nothing but infinities
        raise ShandyError(f"{features[0].title} has no finite value; choose another feature.")
    return np.stack(np.meshgrid(*grids, indexing="ij"), axis=-1).reshape(1, -1, len(grids))


def _grid(feature: Feature, size: int, in_pair: bool) -> Floats:
    if in_pair:
        n_values = len(feature.distinct()[0])
        least = n_values if n_values <= FEW_VALUES else 0
        size = min(size, max(20, least, round(2 * math.sqrt(size))))
    grid = curve_grid(feature, max(size, FREQUENT_LEVELS) if feature.is_categorical else size)
    if in_pair and not len(grid):
        raise ShandyError(f"{feature.title} has no finite value; choose another pair.")
    return grid


def _n_rows(model: TableModel, n_points: int, is_pair: bool, parameters: IceParameters) -> int:
    size = parameters.sample_size
    if is_pair and size is not None and parameters.grid is None:
        # A surface costs at most twice what a curve does, but is never made from too few rows.
        affordable = 2 * size * max(parameters.grid_size, 100) // n_points
        size = min(size, max(500, affordable))
    return min(size or model.table.n_counted, model.table.n_counted)
