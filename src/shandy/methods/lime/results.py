"""What LIME gives for one row, image or text."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from shandy.core.arrays import Floats, Ints
from shandy.core.errors import shorten
from shandy.data.labels import number_text
from shandy.methods.result import Result

REPR_LINES = 20


@dataclass(frozen=True)
class TreeRule:
    """One step on the row's path through the tree surrogate.

    Attributes
    ----------
    feature : hashable
        The feature that the rule tests.
    text : str
        The rule as the row meets it, such as "hr = 8" or "temp > 0.4".
    mean : float
        The weighted mean output of the samples that meet this rule and all before it.
    share : float
        Those samples' share of the total weight.
    """

    feature: Hashable
    text: str
    mean: float
    share: float


@dataclass(frozen=True, kw_only=True, eq=False)
class ViewAxis:
    """One feature of a `NeighborhoodView`.

    Positions are numbers as they are, dates and durations in milliseconds, and levels by rank.

    Attributes
    ----------
    feature : hashable
        The feature's name; ``title`` is that name as text.
    scale : {"number", "date", "duration", "category"}
        What the positions stand for.
    levels : tuple of str
        For a category, the label at each of the positions 0, 1, 2 and so on.
    samples : ndarray
        Each sample's position; NaN where a number is missing or infinite.
    row : float
        The row's position, likewise.
    grid : ndarray
        The ascending positions at which the surrogate is evaluated; not always evenly spaced.
    """

    feature: Hashable
    title: str
    scale: str
    levels: tuple[str, ...]
    samples: Floats
    row: float
    grid: Floats


@dataclass(frozen=True, kw_only=True, eq=False)
class NeighborhoodView:
    """The samples and the surrogate over two features.

    Attributes
    ----------
    x, y : ViewAxis
        The two features.
    weights : ndarray
        Each sample's kernel weight; the largest is 1.
    predictions : ndarray
        The model's output for each sample.
    surface : ndarray
        The surrogate at ``x.grid[i]`` and ``y.grid[j]``, with the other features as in the row.
    threshold : float
        What divides the predictions: a classifier's threshold, else their mean.
    level : float
        Where to draw the boundary on ``surface``: the surrogate's value that best tells the
        samples for which the class is predicted, or those above the mean, from the others.
    """

    x: ViewAxis
    y: ViewAxis
    weights: Floats
    predictions: Floats
    surface: Floats
    threshold: float
    level: float


@dataclass(frozen=True, kw_only=True, eq=False)
class WeighedText:
    """The row's text in one of the ``text_features``.

    Attributes
    ----------
    text : str
    spans : ndarray of shape (n_words, 3)
        A row for each word: its start and end in ``text``, and its position in ``all_weights``.
    all_weights : Series
        By word, its weight in a linear fit of all words and columns. Of more than 256, only the
        strongest 256 (or ``n_features``) are fitted, and the rest are 0.
    """

    text: str
    spans: Ints
    all_weights: "pd.Series[float]"


@dataclass(frozen=True, kw_only=True, eq=False)
class SequenceWeights:
    """What LIME's heat map shows. Padded steps, and those that a shorter input lacks, are NaN.

    Attributes
    ----------
    weights : DataFrame of shape (n_variables, n_steps)
        The weight of the bar that each step belongs to, so a window's is repeated along it. It
        covers the 256 strongest bars, whatever ``n_features`` is; weaker ones are 0.
    values : DataFrame of shape (n_variables, n_steps)
        The row's own series; levels that are not numbers are given by rank.
    window : int
        How many steps share a bar.
    titles : tuple of str
        The variables' names as text. ``levels`` has the values of categorical ones as text.
    bars : ndarray of shape (n_variables, n_steps)
        Each step's bar, as a position in ``bar_names``, or -1.

    Examples
    --------
    >>> import numpy as np, shandy
    >>> X = np.array([[[1.0], [2], [4]], [[2], [1], [2]]])
    >>> result = shandy.lime(lambda batch: batch[:, -1, 0], X, 0, neighborhood="shapley")
    >>> result.sequence.weights.round(2).abs().to_numpy().tolist()
    [[0.0, 0.0, 1.0]]
    """

    weights: pd.DataFrame
    values: pd.DataFrame
    window: int
    titles: tuple[str, ...]
    levels: Mapping[Hashable, tuple[str, ...]]
    bars: Ints
    bar_names: tuple[Hashable, ...]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class LimeResult(Result):
    """Why the model gave one prediction. All the Series share the index of ``weights``.

    ``intercept + weights[~is_slope].sum() + others`` is ``local_prediction``. A slope adds nothing
    at the row, from which it is measured.

    Attributes
    ----------
    weights : Series of shape (n_shown,)
        By column name, word or segment, the largest by size first. A positive weight raises the
        output.
    errors, half_widths : Series
        The weights' standard errors from sampling, and the half widths of their 95% t intervals.
    labels : Series of str
        What each weight stands for, such as "hr = 8", "2.5 < x ≤ 4" or "age (per 13.6)".
    label_prefixes, label_names, label_values : Series of str
        The three parts that join to each label, so that a view can shorten the name alone.
    is_unclear : Series of bool
        Whether the weight cannot be told from zero.
    is_constant : Series of bool
        Whether the feature is the same in all samples, so that its weight is exactly 0.
    is_slope : Series of bool
        Whether the weight is the change in output per ``units`` of the feature.
    units : Series
        A slope's step in the column's own units (milliseconds for times); else NaN.
    others : float
        What the ``n_others`` features left out add together.
    intercept : float
        The surrogate with no feature as in the row (and slopes at the row); a tree's overall mean.
    local_prediction, prediction : float
        The surrogate's output at the row, and the model's.
    r2 : float
        The share of the samples' weighted variance that the surrogate explains. It is NaN in
        "shapley", as is ``kernel_width``.
    n_samples : int
        How many samples were used. Their kernel weights leave ``effective_samples``.
    kernel_width : float
        The width that was used.
    notes : tuple of str
        Reasons for doubt, in plain words.
    is_exact : bool
        Whether the weights were computed rather than estimated, so that the errors are 0.
    sequence : SequenceWeights or None
        For a sequence, the weights of all variables and steps, and the row's own series.
    groups : dict
        The names of the features behind each bar that stands for a group.
    texts : dict of WeighedText
        By column, each of the ``text_features`` that has words in this row. In ``weights``, a
        word's key is ``(column, word)``.
    background : ndarray of shape (n_rows,) or None
        In "shapley", the positions in X of the rows whose mean output is the intercept.
    rules : tuple of TreeRule
        The row's path through the tree surrogate; empty for LASSO.
    width_path : DataFrame or None
        With ``width_path=True``, these features' weights (columns) by kernel width (index).
    view : NeighborhoodView or None
        With ``view_features``, the samples and the surrogate over those two.
    row : int or None
        The position of what is explained, unless it was typed in; ``row_label`` names it.

    Examples
    --------
    >>> import pandas as pd, shandy
    >>> X = pd.DataFrame({"a": [0, 2, 4], "b": [9, 0, 0]})
    >>> result = shandy.lime(lambda X: X.a + X.b, X, 0)
    >>> result.labels.tolist(), result.weights.round().tolist()
    (['b = 9', 'a = 0'], [6.0, -2.0])
    """

    weights: "pd.Series[float]"
    errors: "pd.Series[float]"
    half_widths: "pd.Series[float]"
    labels: "pd.Series[str]"
    label_prefixes: "pd.Series[str]"
    label_names: "pd.Series[str]"
    label_values: "pd.Series[str]"
    is_unclear: "pd.Series[bool]"
    is_constant: "pd.Series[bool]"
    is_slope: "pd.Series[bool]"
    units: "pd.Series[float]"
    others: float
    n_others: int
    intercept: float
    local_prediction: float
    prediction: float
    r2: float
    n_samples: int
    effective_samples: float
    kernel_width: float
    notes: tuple[str, ...]
    is_exact: bool = False
    sequence: SequenceWeights | None = None
    groups: Mapping[Hashable, tuple[Hashable, ...]] = field(default_factory=dict)
    texts: Mapping[Hashable, WeighedText] = field(default_factory=dict)
    background: Ints | None = None
    rules: tuple[TreeRule, ...] = ()
    width_path: pd.DataFrame | None = None
    view: NeighborhoodView | None = None
    row: int | None = None
    row_label: str = ""

    def to_frame(self) -> pd.DataFrame:
        """A line for each feature shown, with its label, weight, error and 95% interval."""
        columns = {
            "label": self.labels,
            "weight": self.weights,
            "error": self.errors,
            "lower": self.weights - self.half_widths,
            "upper": self.weights + self.half_widths,
        }
        return pd.DataFrame(columns).rename_axis("feature").reset_index()

    def __repr__(self) -> str:
        parts = zip(self.label_prefixes, self.label_names, self.label_values, strict=True)
        labels = [prefix + shorten(name, 30) + shorten(value, 40) for prefix, name, value in parts]
        bars = [
            (label, _signed(weight) + ("" if self.is_exact else f" ± {number_text(half, 2)}"))
            for label, weight, half in zip(labels, self.weights, self.half_widths, strict=True)
        ]
        if len(bars) > REPR_LINES:
            bars[REPR_LINES:] = [(f"… {len(bars) - REPR_LINES:,} more", "")]
        if self.n_others:
            bars.append((f"{self.n_others:,} more together", _signed(self.others)))
        width = max((len(label) for label, _ in bars), default=0)
        subject = f", row {self.row_label}" if self.row_label else ""
        basis = "exact" if self.is_exact else f"{self.n_samples:,} samples"
        if self.background is not None:
            basis += f", against {len(self.background):,} background rows"
        elif not np.isnan(self.r2):
            basis = f"R² {self.r2:.2f}, {basis}"
        lines = [
            f"{type(self).__name__}: {self.output_title}{subject}",
            f"model {number_text(self.prediction)}, surrogate {number_text(self.local_prediction)}"
            f", intercept {number_text(self.intercept)}, {basis}",
            *(f"  {label:<{width}}  {number}" for label, number in bars),
            *self.notes,
        ]
        return "\n".join(lines)


def _signed(number: float) -> str:
    return ("+" if number > 0 else "") + number_text(number)
