"""The samples and the surrogate over two features."""

import numpy as np

from shandy.core.arrays import Bools, Floats
from shandy.core.steps import Steps, part
from shandy.data.table.feature import Feature
from shandy.methods.lime.fit.design import Samples
from shandy.methods.lime.fit.surrogate import Surrogate
from shandy.methods.lime.results import NeighborhoodView, ViewAxis
from shandy.methods.lime.samplers.asking import ask_first
from shandy.methods.lime.samplers.sampler import PIECE_CELLS, Sampler
from shandy.models.outputs import Outputs
from shandy.models.table_model import TableModel

MOST_SAMPLES = 1024
GRID_SIZE = 41
MOST_LEVELS = 24


def sample_standings(
    model: TableModel, sampler: Sampler, output: int | None
) -> Steps[Floats | None]:
    """The standings of each sample in the view; None where one output tells its class."""
    outputs = model.outputs
    if not (outputs.decision.is_opaque or (outputs.rivals(0) and len(outputs) > 2)):
        return None
    first = yield from part(ask_first(model, sampler, output), 0, 0)
    points, answers, standings = first.points, first.answers, []
    for rows in first.sampler.pieces(0, min(MOST_SAMPLES, first.sampler.sizes()[0])):
        if rows.start:
            points = first.sampler.draw(rows)[0]
            answers = yield from part(model.predict_all(points), 0, 0)
        standings.append((yield from part(model.decide_points(points, answers), 0, 0)))
    return np.concatenate(standings)


def neighborhood_view(
    pair: tuple[Feature, ...],
    sampler: Sampler,
    samples: Samples,
    surrogate: Surrogate,
    outputs: Outputs,
    output: int,
    standings: Floats | None,
) -> NeighborhoodView:
    count = min(MOST_SAMPLES, len(samples.outputs))
    positions = [feature.position for feature in pair]
    drawn = [sampler.draw(rows)[0][:, positions] for rows in sampler.pieces(0, count)]
    (x, x_grid), (y, y_grid) = (
        _axis(feature, coordinates, sampler.point[feature.position])
        for feature, coordinates in zip(pair, np.concatenate(drawn).T, strict=True)
    )
    cells = np.stack(np.meshgrid(x_grid, y_grid, indexing="ij"), axis=-1).reshape(-1, 2)
    surface = []
    for some in np.array_split(cells, 1 + len(cells) * len(sampler.point) // PIECE_CELLS):
        points = np.tile(sampler.point, (len(some), 1))
        points[:, positions] = some
        surface.append(surrogate.predict(sampler.encode(points)))
    weights, predictions = surrogate.sample_weights[:count], samples.outputs[:count]
    level = threshold = surrogate.mean
    if outputs.middle is not None:
        threshold = outputs.middle + outputs.decision.shift * (
            1 if output == len(outputs) - 1 else -1
        )
        is_above = predictions > threshold if standings is None else outputs.wins(standings, output)
        if len(outputs.rivals(output)) == 2 and ((predictions > threshold) != is_above).any():
            threshold = _best_cut(predictions, is_above, np.ones(count), threshold)
        fitted = surrogate.predict(samples.design.matrix[:count])
        level = _best_cut(fitted, is_above, weights, threshold)
    return NeighborhoodView(
        x=x,
        y=y,
        weights=weights / weights.max(),
        predictions=predictions.copy(),
        surface=np.concatenate(surface).reshape(len(x_grid), len(y_grid)),
        threshold=threshold,
        level=level,
    )


def _best_cut(fitted: Floats, is_above: Bools, weights: Floats, otherwise: float) -> float:
    """A line fitted to a step crosses the threshold off the step, so cut where it sorts best."""
    values, ranks = np.unique(fitted, return_inverse=True)
    if len(values) < 2 or is_above.all() or not is_above.any():
        return otherwise
    mistakes = np.cumsum(np.bincount(ranks, np.where(is_above, weights, -weights)))[:-1]
    best = mistakes.argmin()
    return float(values[best : best + 2].mean())


def _axis(feature: Feature, coordinates: Floats, own: float) -> tuple[ViewAxis, Floats]:
    """Also the coordinates of its grid."""
    coordinates = np.append(coordinates, own)
    is_finite = np.isfinite(coordinates)
    levels: list[str] = []
    if is_levels := feature.is_categorical or not is_finite.any():
        places, grid, levels = _rank_levels(feature, coordinates)
        grid_places = np.arange(len(grid), dtype=np.float64)
    else:
        finite = coordinates[is_finite]
        even = feature.snap(np.linspace(finite.min(), finite.max(), GRID_SIZE))
        grid = np.union1d(even, coordinates[-1:][is_finite[-1:]])
        places, grid_places = np.full(len(coordinates), np.nan), feature.axis(grid)
        places[is_finite] = feature.axis(finite)
    axis = ViewAxis(
        feature=feature.name,
        title=feature.title,
        scale="category" if is_levels else feature.scale,
        levels=tuple(levels),
        samples=places[:-1],
        row=float(places[-1]),
        grid=grid_places,
    )
    return axis, grid


def _rank_levels(feature: Feature, coordinates: Floats) -> tuple[Floats, Floats, list[str]]:
    """The row's level (the last coordinate) and the most frequent stay; the rest share a place."""
    levels, which, counts = np.unique(coordinates, return_inverse=True, return_counts=True)
    counts[which[-1]] = len(coordinates)
    by_count = np.argsort(-counts, kind="stable")
    shown, rest = np.sort(by_count[:MOST_LEVELS]), by_count[MOST_LEVELS:]
    ranks = np.full(len(levels), float(len(shown)))
    ranks[shown] = np.arange(len(shown))
    labels = feature.labels(levels[shown]) + ([f"({len(rest):,} more)"] if len(rest) else [])
    return ranks[which], levels[np.append(shown, rest[:1])], labels
