"""What the table alone says: which levels are alike, and which features go together."""

from operator import attrgetter

import numpy as np
import pandas as pd

from shandy.core.arrays import Floats, Ints
from shandy.core.cache import cached
from shandy.core.steps import Progress, Steps
from shandy.data.table.feature import Feature
from shandy.data.table.grids import has_levels, heaviest_first, level_index
from shandy.data.table.table import Table
from shandy.data.table.weights import TIE, Counts, Sample, count_values

ORDER_ROWS = 50_000
ORDER_FEATURES = 100
ORDER_CLASSES = 100
RELATED_ROWS = 3000
RELATED_CLASSES = 12
STRONG = 0.5
FEATURES_PER_STEP = 64
MOST_RELATED = 5


def order_by_similarity(table: Table, feature: Feature, levels: Floats) -> Floats:
    """Levels in a line, so that neighbours have similar values in the other features."""
    if len(levels) < 3:
        return levels
    return levels[_line_up(table, feature, levels)]


def _distances(table: Table, feature: Feature, levels: Floats) -> Floats:
    sample = _sample(table, ORDER_ROWS)
    level = level_index(levels, feature.coordinates()[sample.rows]) + 1
    # By name, so that the order of the columns does not matter.
    others = sorted(
        (each for each in table.features if each is not feature), key=attrgetter("title")
    )
    distances = np.zeros((len(levels), len(levels)))
    for other in others[:: 1 + len(others) // (ORDER_FEATURES + 1)]:
        classes = _classes(table, other, ORDER_ROWS, ORDER_CLASSES, 1)
        counts = _cross(level, classes, len(levels) + 1, sample.weights)[1:]
        totals = counts.sum(axis=1, keepdims=True)
        shares = counts / np.where(totals > 0, totals, 1)
        if has_levels(other):
            distances += np.abs(shares[:, None] - shares).sum(axis=2) / 2
        else:
            below = np.cumsum(shares, axis=1)
            distances += np.abs(below[:, None] - below).max(axis=2)
    return distances


@cached
def _line_up(table: Table, feature: Feature, levels: Floats) -> Ints:
    """The order of the first coordinate of classical multidimensional scaling."""
    squares = np.square(_distances(table, feature, levels))
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1)[:, None] + squares.mean()
    sizes, vectors = np.linalg.eigh(-centred / 2)
    line = np.round(vectors[:, -1] * sizes[-1], 10)
    # An eigenvector's sign is arbitrary.
    signs = np.sign(line[line != 0])
    return np.argsort(line * -signs[0] if len(signs) else line, kind="stable")


def related_features(table: Table, feature: Feature) -> "Steps[pd.Series[float]]":
    """The features that are strongly related to this one, from 0.5 to 1, the strongest first."""
    strengths = yield from relation_strengths(table, feature)
    ranked = np.argsort(-strengths, kind="stable")[:MOST_RELATED]
    ranked = ranked[strengths[ranked] >= STRONG]
    index = pd.Index([table.names[at] for at in ranked], name="feature", tupleize_cols=False)
    return pd.Series(strengths[ranked], index, name="strength")


@cached
def relation_strengths(table: Table, feature: Feature) -> Steps[Floats]:
    """How strongly each feature of the table is related to this one, from 0 to 1; 0 for itself."""
    sample = _sample(table, RELATED_ROWS)
    size = int(np.clip(np.sqrt(round(sample.effective_size)) / 2, 2, RELATED_CLASSES))
    own = _classes(table, feature, RELATED_ROWS, size + 1, 10)
    strengths = np.zeros(len(table.features))
    itself = set(table.schema.find_all(feature.name)) if feature in table.variables else set()
    for other in table.features:
        if other is not feature and other.position not in itself:
            classes = _classes(table, other, RELATED_ROWS, size + 1, 10)
            counts = _cross(own, classes, int(own.max()) + 1, sample.weights)
            strengths[other.position] = _correlation(counts)
        if other.position % FEATURES_PER_STEP == 0:
            yield Progress(other.position / len(table.features))
    return strengths


def _correlation(counts: Counts) -> float:
    """Mutual information, less what chance gives, on the scale of a correlation (Linfoot's).

    It is relative to the most that the coarser of the two features could share.
    """
    rows, columns = counts.sum(axis=1), counts.sum(axis=0)
    entropies = _entropy(rows), _entropy(columns)
    chance = (np.count_nonzero(rows) - 1) * (np.count_nonzero(columns) - 1) / counts.sum()
    shared = sum(entropies) - _entropy(counts) - chance
    if min(shared, *entropies) <= 1e-12:
        return 0.0
    return float(np.sqrt(np.expm1(-2 * shared) / np.expm1(-2 * (min(entropies) - chance))))


def _entropy(counts: Counts) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-shares @ np.log(shares))


@cached
def _sample(table: Table, size: int) -> Sample:
    return table.weighted_sample(size, 0).counted()


@cached
def _classes(table: Table, feature: Feature, n_rows: int, size: int, fewest: int) -> Ints:
    """A class for each row of a fixed sample; gaps have their own.

    Numbers are cut at ``size`` quantiles. Of levels, the ``size`` most frequent have a class each
    if they have ``fewest`` rows, and the others share one.
    """
    sample = _sample(table, n_rows)
    coordinates = feature.coordinates(None if len(sample) == table.n_rows else sample.rows)
    is_gap, is_finite = np.isnan(coordinates), np.isfinite(coordinates)
    finite = coordinates[is_finite]
    weights = None if sample.weights is None else sample.weights[is_finite]
    if has_levels(feature):
        levels, counts = count_values(finite, weights)
        frequent = heaviest_first(counts)[:size]
        marks = levels[frequent[counts[frequent] > fewest - TIE]]
        classes = level_index(marks, coordinates) + 1
    else:
        marks = np.unique(_lower_quantiles(finite, weights, size)) if len(finite) else finite
        classes = np.searchsorted(marks, coordinates)
    return np.where(is_gap, len(marks) + 1, classes).astype(np.uint8)


def _lower_quantiles(values: Floats, weights: Floats | None, size: int) -> Floats:
    if weights is None:
        return np.sort(values)[np.arange(size) * (len(values) - 1) // (size - 1)]
    values, counts = count_values(values, weights)
    ranks = np.linspace(0, max(counts.sum() - 1, 0), size) + TIE
    return values[counts.cumsum()[:-1].searchsorted(ranks)]


def _cross(first: Ints, second: Ints, height: int, weights: Floats | None) -> Counts:
    width = int(second.max()) + 1
    pairs = first.astype(np.intp) * width + second
    return np.bincount(pairs, weights, height * width).reshape(height, width)
