"""ICE: set a feature to each value of a grid, in each of a sample of rows."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.cache import cached
from shandy.core.errors import ShandyError
from shandy.core.parameters import takes
from shandy.core.steps import Progress, Steps, part, run
from shandy.data.table.feature import Feature
from shandy.data.table.grids import FREQUENT_LEVELS, curve_grid, frequent_levels, level_index
from shandy.data.table.weights import Sample, mean
from shandy.methods.effects import Axis, explained_features, given_grids
from shandy.methods.ice.parameters import IceParameters
from shandy.methods.ice.result import BAND_LEVELS, Coloring, IceResult
from shandy.methods.ice.shapes import Shape, find_center
from shandy.methods.ice.split import describe_split, find_leaves
from shandy.models.changes import Change
from shandy.models.parameters import TableOptions
from shandy.models.table_model import TableModel

MAX_VALUES = 50_000_000
N_COLORS = 7


@takes(IceParameters, TableOptions)
def ice(model: Any, X: Any, feature: Any = None, **keywords: Any) -> IceResult:
    """How each row's output changes along a feature, and the mean of those curves.

    Parameters
    ----------
    model : estimator or callable
        A fitted estimator or Pipeline, or a function from a batch like X to an array.
    X : table
        A pandas or polars DataFrame, an Arrow table, a NumPy array or a sparse matrix.
    feature : name, or tuple of two names, optional
        Two names give their joint partial dependence. The default is the most important feature.

    Returns
    -------
    IceResult
        Its ``curves`` have shape (rows, points), or (rows, points, points) for a pair.

    Examples
    --------
    >>> import numpy as np, shandy
    >>> X = np.array([[0.0, 5], [1, 3], [2, 4]])
    >>> shandy.ice(lambda rows: rows[:, 0] * rows[:, 1], X, 0).curves.tolist()
    [[0.0, 5.0, 10.0], [0.0, 3.0, 6.0], [0.0, 4.0, 8.0]]
    """
    opened, parameters = TableModel.open(model, X, {**keywords, "feature": feature}, IceParameters)
    return run(compute_ice(opened, parameters), "ICE")


def compute_ice(model: TableModel, parameters: IceParameters) -> Steps[IceResult]:
    """With ``split``, the curves come first as a draft."""
    features = yield from explained_features(model, parameters, parameters.feature)
    output = model.outputs.find(parameters.output)
    axes = _axes(features, parameters)
    sample = _sample(model, axes, parameters)
    rows = sample.rows
    is_pair = len(features) == 2
    shape, colors = Shape(axes[0]), None
    if not is_pair:
        center = parameters.center if parameters.kind == "centered" else None
        shape = Shape(axes[0], parameters.kind, find_center(features[0], axes[0], center))
        if parameters.color_by is not None:
            colors = _coloring(model.table.column(parameters.color_by), rows)

    wants_split = parameters.split and not is_pair
    positions = tuple(each.position for each in features)
    sweep = model.sweep([Change(rows, positions, _settings(features, axes))], output)
    (answers,) = yield from part(sweep, 0, 0.8 if wants_split else 1)
    raw, raw_missing = _unpack(answers, axes)
    curves = shape.curves(raw)
    wants_bands = parameters.bands and not is_pair
    result = IceResult(
        output=model.outputs.labels[output],
        output_title=model.outputs.title(output),
        axes=axes,
        sample=sample,
        curves=curves,
        average=mean(curves, sample.weights),
        raw_curves=raw,
        shape=shape,
        missing=shape.missing(raw, raw_missing),
        raw_missing=raw_missing,
        bands=sample.quantile(curves, BAND_LEVELS) if wants_bands else None,
        colors=colors,
    )
    if not wants_split:
        return result
    yield Progress(0.8, draft=result)
    search = _split_leaves(model, rows, sample.weights, features[0].position, raw)
    leaves = yield from part(search, 0.8, 1)
    return replace(result, split=describe_split(leaves, sample, raw, curves))


@cached
def _split_leaves(
    model: TableModel, rows: Ints, weights: Floats | None, position: int, raw: Floats
) -> Steps[Any]:
    return (yield from find_leaves(model.table, rows, weights, position, raw))


class OwnCurves(NamedTuple):
    """For each of some points: its raw curve, its output with a gap, and its output as it is."""

    raw: Floats
    raw_missing: Floats | None
    predictions: Floats


def compute_own_curves(
    model: TableModel, parameters: IceParameters, result: IceResult, points: Floats
) -> Steps[OwnCurves]:
    """The curves of any points on the grid of a one-feature ``result``."""
    output = model.outputs.find(parameters.output)
    feature = model.table.feature(result.feature)
    grid = np.tile(_settings([feature], result.axes)[..., 0], (len(points), 1))
    settings = np.column_stack([grid, points[:, feature.position]])
    answers = yield from model.sweep_points(points, feature.position, settings, output)
    return OwnCurves(*_unpack(answers[:, :-1], result.axes), answers[:, -1])


def _axes(features: Sequence[Feature], parameters: IceParameters) -> tuple[Axis, ...]:
    size = parameters.grid_size
    if len(features) == 2:
        size = min(size, max(20, round(2 * math.sqrt(size))))
    axes = []
    for feature, grid in zip(features, given_grids(features, parameters.grid), strict=True):
        room = max(size, FREQUENT_LEVELS) if feature.is_categorical else size
        axes.append(Axis.of(feature, curve_grid(feature, room) if grid is None else grid))
        if len(features) == 2 and not len(axes[-1]):
            raise ShandyError(f"{feature.title} has no finite value; choose another pair.")
    return tuple(axes)


def _sample(model: TableModel, axes: Sequence[Axis], parameters: IceParameters) -> Sample:
    size, n_points = parameters.sample_size, math.prod(map(len, axes))
    if len(axes) == 2 and size is not None and parameters.grid is None:
        # A surface costs at most twice what a curve does, but is never made from too few rows.
        affordable = 2 * size * max(parameters.grid_size, 100) // n_points
        size = min(size, max(500, affordable))
    rows = model.table.weighted_sample(size, parameters.random_state).counted()
    if len(rows) * n_points > MAX_VALUES:
        raise ShandyError(
            f"{len(rows):,} rows by {n_points:,} grid points are more than the limit of "
            f"{MAX_VALUES:,} values; lower sample_size or grid_size."
        )
    return rows


def _settings(features: Sequence[Feature], axes: Sequence[Axis]) -> Floats:
    """Every point of the grid; then, for one feature that has gaps, a gap."""
    grids = [axis.coordinates for axis in axes]
    if len(features) == 1 and features[0].summary.n_missing:
        grids = [np.append(grids[0], features[0].summary.missing)]
    if not len(grids[0]):  # a column of nothing but infinities
        raise ShandyError(f"{features[0].title} has no finite value; choose another feature.")
    return np.stack(np.meshgrid(*grids, indexing="ij"), axis=-1).reshape(1, -1, len(grids))


def _unpack(answers: Floats, axes: Sequence[Axis]) -> tuple[Floats, Floats | None]:
    sizes = [len(axis) for axis in axes]
    n_points = math.prod(sizes)
    # A copy where need be, so that a result does not keep the other outputs alive.
    raw = np.ascontiguousarray(answers[:, :n_points]).reshape(len(answers), *sizes)
    return raw, answers[:, -1].copy() if answers.shape[1] > n_points else None


def _coloring(feature: Feature, rows: Ints) -> Coloring:
    coordinates = feature.coordinates(rows)
    if feature.is_categorical:
        levels = frequent_levels(feature, N_COLORS)
        index = level_index(levels, coordinates)
        return Coloring(Axis.of(feature, levels), np.where(index < 0, np.nan, index))
    is_finite = np.isfinite(coordinates)
    present = coordinates[is_finite]
    ends = np.unique([present.min(), present.max()]) if len(present) else present
    positions = np.full(len(rows), np.nan)
    positions[is_finite] = feature.axis(present)
    return Coloring(Axis.of(feature, ends), positions)
