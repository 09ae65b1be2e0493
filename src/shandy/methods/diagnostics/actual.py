"""Mean outcomes beside mean predictions: along a feature, and along the prediction itself."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from shandy.core.arrays import Floats, Ints
from shandy.core.errors import ShandyError, shorten, suggestion
from shandy.core.parameters import takes
from shandy.core.steps import Steps, part, run
from shandy.data.table.feature import Feature
from shandy.data.table.grids import (
    FREQUENT_LEVELS,
    bin_index,
    edges_around_heaps,
    level_index,
    plotted_levels,
)
from shandy.methods.ale.parameters import ROWS_PER_BIN, AleAllParameters
from shandy.methods.diagnostics.estimates import mean
from shandy.methods.diagnostics.groups import even_bins, members
from shandy.methods.diagnostics.outcomes import (
    Outcomes,
    affordable_rows,
    find_outcomes,
    on_scale_of_y,
)
from shandy.methods.diagnostics.parameters import ActualParameters
from shandy.methods.effects import Axis
from shandy.methods.effects.axis import EffectResult
from shandy.methods.effects.choice import most_important
from shandy.methods.result import Result
from shandy.models.parameters import TableOptions, TableParameters
from shandy.models.table_model import TableModel

CALIBRATION_BINS = 10
COLUMNS = ("actual", "predicted", "lower", "upper", "counts")


class Bin(NamedTuple):
    """Some rows' mean outcome with its 95% interval, their mean prediction, and their positions."""

    actual: float
    predicted: float
    lower: float
    upper: float
    counts: float
    rows: Ints


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class BinnedResult(Result):
    actual: Floats
    predicted: Floats
    lower: Floats
    upper: Floats
    counts: Floats
    is_weighted: bool
    rows: tuple[Ints, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CalibrationResult(BinnedResult):
    """A classifier's calibration curve and confusion counts.

    Attributes
    ----------
    predicted, actual, lower, upper, counts : ndarray of shape (n_bins,)
        In up to ten even bins of the probability: its mean, the share of rows that are of the
        output's class, that share's 95% interval, and the rows. Empty without probabilities.
    rows : tuple of ndarray
        The positions of each bin's rows.
    confusion : DataFrame of shape (n_classes, n_classes)
        The rows of each actual class (down) and predicted class (across).
    judged, cells : ndarray of shape (n_rows,)
        The rows' positions, and their places in the flattened ``confusion``.
    notes : tuple of str

    Examples
    --------
    >>> import numpy as np, shandy
    >>> X, y = np.array([[0.1], [0.4], [0.6], [0.9]]), ["no", "yes", "yes", "yes"]
    >>> result = shandy.actual_vs_predicted(lambda X: X, X, y, 0, output_names=["no", "yes"])
    >>> result.calibration.confusion_rows("yes", "no").tolist()
    [1]
    """

    confusion: pd.DataFrame
    judged: Ints
    cells: Ints

    def confusion_rows(self, actual: Hashable, predicted: Hashable) -> Ints:
        """The positions of the rows of class ``actual`` for which the model says ``predicted``."""
        classes = list(self.confusion.index)
        for label in (actual, predicted):
            if label not in classes:
                cure = suggestion(label, classes)
                raise ShandyError(f"The model has no class {shorten(repr(label))}: {cure}")
        cell = classes.index(actual) * len(classes) + classes.index(predicted)
        return np.asarray(self.judged[self.cells == cell])

    def to_frame(self) -> pd.DataFrame:
        """A row per bin."""
        return pd.DataFrame({name: getattr(self, name) for name in COLUMNS})

    def __repr__(self) -> str:
        counts = self.confusion.to_numpy()
        right = f"{counts.trace() / counts.sum():.1%} of the decisions are right"
        return f"<Calibration of {self.output_title}: {len(self.counts)} bins, {right}>"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ActualVsPredictedResult(BinnedResult, EffectResult):
    """The mean outcome and the mean prediction in each bin of a feature.

    Attributes
    ----------
    grid : ndarray of shape (n_bins,)
        The levels or values, or each bin's median, in the column's own type.
    edges : Axis or None
        The ``n_bins + 1`` edges, where values are binned. Bins are closed on the right.
    actual, predicted : ndarray of shape (n_bins,)
        For a classifier, the share of rows that are of the output's class, and its mean
        probability; without probabilities, the share for which it is predicted. NaN if empty.
    lower, upper : ndarray of shape (n_bins,)
        The 95% interval of ``actual``.
    counts : ndarray of shape (n_bins,)
        The number of rows, or their weight if ``is_weighted``.
    rows : tuple of ndarray
        The positions of each bin's rows.
    missing : Bin or None
        The same for the rows where the feature is missing.
    calibration : CalibrationResult or None
        For a classifier, the calibration curve and the confusion counts.
    notes : tuple of str

    Examples
    --------
    >>> import numpy as np, shandy
    >>> X = np.array([[1.0], [1.0], [2.0]])
    >>> shandy.actual_vs_predicted(lambda X: X[:, 0], X, [1, 2, 2], 0).rows[0].tolist()
    [0, 1]
    """

    edges: Axis | None
    missing: Bin | None
    calibration: CalibrationResult | None

    @property
    def confusion(self) -> pd.DataFrame | None:
        """For a classifier, the rows of each actual class (down) and predicted class (across)."""
        return self.calibration.confusion if self.calibration else None

    def to_frame(self) -> pd.DataFrame:
        """A row per bin, and a last one for missing values if there are any."""
        frame = self._frame({name: getattr(self, name) for name in COLUMNS})
        if self.missing is not None:
            frame = frame.reindex(range(len(frame) + 1))
            frame.iloc[-1:, 1:] = np.array([self.missing[: len(COLUMNS)]])
        return frame

    def __repr__(self) -> str:
        n_off = int(((self.predicted < self.lower) | (self.predicted > self.upper)).sum())
        return (
            f"<Actual against predicted along {shorten(self.axes[0].title)}, {self.output_title}: "
            f"the prediction is outside the 95% interval in {n_off} of {len(self.counts)} bins>"
        )


@takes(ActualParameters, TableOptions)
def actual_vs_predicted(
    model: Any, X: Any, y: Any, feature: Any = None, **keywords: Any
) -> ActualVsPredictedResult:
    """The mean outcome beside the mean prediction along a feature; a classifier's calibration too.

    Parameters
    ----------
    model : estimator or callable
    X : table of shape (n_rows, n_columns)
    y : array-like of shape (n_rows,) or (n_rows, n_targets)
    feature : name, optional
        The default is the most important feature.

    Returns
    -------
    ActualVsPredictedResult

    Examples
    --------
    >>> import pandas as pd, shandy
    >>> X = pd.DataFrame({"rooms": [1, 1, 2, 2]})
    >>> result = shandy.actual_vs_predicted(lambda X: 10.0 * X["rooms"], X, [9, 11, 24, 26])
    >>> result.actual.tolist(), result.predicted.tolist()
    ([10.0, 25.0], [10.0, 20.0])
    """
    keywords = {**keywords, "feature": feature}
    opened, parameters = TableModel.open(model, X, keywords, ActualParameters, y)
    return run(compute_actual_vs_predicted(opened, parameters), "Actual against predicted")


def compute_actual_vs_predicted(
    model: TableModel, parameters: ActualParameters
) -> Steps[ActualVsPredictedResult]:
    name = parameters.feature
    rows = affordable_rows(model.with_share(0.5 if name is None else 1), parameters)
    model = on_scale_of_y(model, parameters)
    if isinstance(name, list) or (isinstance(name, tuple) and len(model.table.pick(name)) > 1):
        raise ShandyError("Actual and predicted are compared along one feature; give one name.")
    if name is None:
        name = yield from part(most_important(model.with_share(0.5), parameters), 0, 0)
    feature = model.table.column(name)
    outcomes = yield from find_outcomes(model, parameters.output, rows)
    grid, edges = _grid(feature, parameters)
    coordinates = feature.coordinates(outcomes.rows)
    index = level_index(grid, coordinates) if edges is None else bin_index(edges, coordinates)
    gaps, notes = np.flatnonzero(np.isnan(coordinates)), list(outcomes.notes)
    if n_infinite := np.isinf(coordinates).sum():
        notes.append(f"{n_infinite:,} rows with an infinite value are left out.")
    if outcomes.target.classes and not outcomes.target.has_probabilities:
        notes.append("The model gives no probabilities, so predicted is the share of decisions.")
    binned = _binned(outcomes, members(index, len(grid)))
    return ActualVsPredictedResult(
        **binned,
        values=binned["predicted"],
        notes=tuple(notes),
        axes=(Axis.of(feature, grid),),
        edges=None if edges is None else Axis.of(feature, edges),
        missing=_summarise(outcomes.take(gaps)) if len(gaps) else None,
        calibration=_calibration(outcomes) if outcomes.target.classes else None,
    )


def compute_calibration(model: TableModel, parameters: TableParameters) -> Steps[CalibrationResult]:
    rows = affordable_rows(model, parameters)
    model = on_scale_of_y(model, parameters)
    outcomes = yield from find_outcomes(model, parameters.output, rows)
    if not outcomes.target.classes:
        raise ShandyError("Only a classifier has a calibration curve; compare along a feature.")
    return _calibration(outcomes)


def _grid(feature: Feature, parameters: ActualParameters) -> tuple[Floats, Floats | None]:
    """A point for each bin; and the edges, unless each value has a bin of its own."""
    values, counts = feature.distinct()
    if feature.is_categorical:
        return plotted_levels(feature, 100), None
    bins = AleAllParameters(bins=parameters.bins).bins_for(round(counts.sum()), in_pair=False)
    if len(values) <= (parameters.bins or max(bins, FREQUENT_LEVELS)):
        return values, None
    edges, below = edges_around_heaps(feature, bins, ROWS_PER_BIN), np.cumsum(counts)
    ends = np.append(0, below[np.searchsorted(values, edges[1:])])
    return values[np.searchsorted(below, (ends[:-1] + ends[1:]) / 2)], edges


def _calibration(outcomes: Outcomes) -> CalibrationResult:
    target, bins, notes = outcomes.target, [], outcomes.notes
    if target.has_probabilities:
        index = even_bins(outcomes.predicted, outcomes.weights, CALIBRATION_BINS)
        bins = [places for places in members(index, CALIBRATION_BINS) if len(places)]
    else:
        notes += ("The model gives no probabilities, so it has no calibration curve.",)
    size = len(target.classes)
    cells = outcomes.truth.astype(np.intp) * size + outcomes.decisions
    counts = np.bincount(cells, outcomes.weights, size**2).reshape(size, size)
    down, across = (
        pd.Index(target.classes, name=name, tupleize_cols=False) for name in ("actual", "predicted")
    )
    return CalibrationResult(
        **_binned(outcomes, bins),
        notes=notes,
        confusion=pd.DataFrame(counts, down, across),
        judged=outcomes.rows,
        cells=cells,
    )


def _binned(outcomes: Outcomes, groups: Sequence[Ints]) -> dict[str, Any]:
    """The fields that both kinds of curve have."""
    bins = [_summarise(outcomes.take(places)) for places in groups]
    columns = {name: np.array([getattr(each, name) for each in bins]) for name in COLUMNS}
    rows = tuple(each.rows for each in bins)
    return {**outcomes.target.names, **columns, "rows": rows, "is_weighted": outcomes.is_weighted}


def _summarise(outcomes: Outcomes) -> Bin:
    actual, predicted = (
        mean(each, outcomes.sample) for each in (outcomes.actual, outcomes.predicted)
    )
    is_share = bool(outcomes.target.classes)
    value, lower, upper = actual.as_share() if is_share else actual.as_rate(outcomes.lump)
    return Bin(value, predicted.value, lower, upper, float(outcomes.weights.sum()), outcomes.rows)
