"""ICE: set a feature to each value of a grid, in each of a sample of rows."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.cache import cached
from shandy.core.parameters import takes
from shandy.core.steps import Progress, Steps, part, run
from shandy.data.table.feature import Feature
from shandy.data.table.grids import heaviest_first, level_index
from shandy.data.table.table import Table
from shandy.data.table.weights import mean
from shandy.methods.effects import Axis, explained_features
from shandy.methods.effects.ratios import Ratio, find_base, refuse_idle, require_log_scale
from shandy.methods.ice.grid import ANY_CURVES, plan_curves, settings_of
from shandy.methods.ice.parameters import IceParameters
from shandy.methods.ice.result import BAND_LEVELS, Coloring, IceResult
from shandy.methods.ice.shapes import Shape, find_center
from shandy.methods.ice.split import describe_split, find_leaves
from shandy.models.changes import Change
from shandy.models.parameters import TableOptions
from shandy.models.table_model import TableModel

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
    refuse_idle(opened.table, parameters, feature)
    return run(compute_ice(opened, parameters), "ICE")


def compute_ice(model: TableModel, parameters: IceParameters) -> Steps[IceResult]:
    """With ``split``, the curves come first as a draft."""
    table = model.table
    search = explained_features(model, parameters, parameters.feature, ANY_CURVES)
    features, spent = yield from part(search, 0, 0)
    grids, n_rows = plan_curves(model, features, parameters, spent)
    output = model.outputs.find(parameters.output)
    is_pair, ratio = len(features) == 2, None
    if parameters.multipliers and not is_pair and len(grids[0]):
        require_log_scale(model.outputs)
        grids[0], base = _with_base(table, features[0], grids[0], parameters)
        ratio = Ratio.of(model.outputs, output, features[0], base)
    axes = tuple(map(Axis.of, features, grids))
    shape = Shape(axes[0])
    if ratio:
        shape = Shape(axes[0], "centered", grids[0].tolist().index(ratio.coordinate))
    elif not is_pair:
        center = parameters.center if parameters.kind == "centered" else None
        shape = Shape(axes[0], parameters.kind, find_center(features[0], axes[0], center))
    sample, colors = table.weighted_sample(n_rows, parameters.random_state).counted(), None
    if parameters.color_by is not None and not is_pair:
        colors = _coloring(table.column(parameters.color_by), sample.rows)

    wants_split = parameters.split and not is_pair
    positions = tuple(each.position for each in features)
    sweep = model.sweep([Change(sample.rows, positions, settings_of(features, grids))], output)
    (answers,) = yield from part(sweep, 0, 0.8 if wants_split else 1)
    raw, raw_missing = _unpack(answers, axes)
    curves = shape.curves(raw)
    result = IceResult(
        output=model.outputs.labels[output],
        output_title=model.outputs.title(output),
        axes=axes,
        ratio=ratio,
        sample=sample,
        curves=curves,
        values=mean(curves, sample.weights),
        raw_curves=raw,
        shape=shape,
        missing=shape.missing(raw, raw_missing),
        raw_missing=raw_missing,
        bands=sample.quantile(curves, BAND_LEVELS) if parameters.bands and not is_pair else None,
        colors=colors,
    )
    if not wants_split:
        return result
    yield Progress(0.8, draft=result)
    growing = _split_leaves(model, sample.rows, sample.weights, positions[0], raw)
    leaves = yield from part(growing, 0.8, 1)
    return replace(result, split=describe_split(leaves, sample, raw, curves))


def _with_base(
    table: Table, feature: Feature, grid: Floats, parameters: IceParameters
) -> tuple[Floats, float]:
    """The base joins the grid, unless that is the user's and the base is not."""
    base = find_base(table, feature, grid, parameters.base)
    if parameters.grid is not None and parameters.base is None:
        base = float(grid[np.abs(grid - base).argmin()])
    return (grid if base in grid else np.union1d(grid, [base])), base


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
    grid = np.tile(settings_of([feature], [result.axes[0].coordinates])[..., 0], (len(points), 1))
    settings = np.column_stack([grid, feature.read(points)])
    model.budget.afford(settings.size)
    answers = yield from model.sweep_points(points, feature.position, settings, output)
    return OwnCurves(*_unpack(answers[:, :-1], result.axes), answers[:, -1])


def _unpack(answers: Floats, axes: Sequence[Axis]) -> tuple[Floats, Floats | None]:
    sizes = [len(axis) for axis in axes]
    n_points = math.prod(sizes)
    # A copy where need be, so that a result does not keep the other outputs alive.
    raw = np.ascontiguousarray(answers[:, :n_points]).reshape(len(answers), *sizes)
    return raw, answers[:, -1].copy() if answers.shape[1] > n_points else None


def _coloring(feature: Feature, rows: Ints) -> Coloring:
    coordinates = feature.coordinates(rows)
    if feature.is_categorical:
        levels, counts = feature.distinct()
        if len(levels) > N_COLORS:
            levels = levels[heaviest_first(counts)[:N_COLORS]]
        index = level_index(levels, coordinates)
        return Coloring(Axis.of(feature, levels), np.where(index < 0, np.nan, index))
    is_finite = np.isfinite(coordinates)
    present = coordinates[is_finite]
    ends = np.unique([present.min(), present.max()]) if len(present) else present
    positions = np.full(len(rows), np.nan)
    positions[is_finite] = feature.axis(present)
    return Coloring(Axis.of(feature, ends), positions)
