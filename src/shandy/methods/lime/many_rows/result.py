"""What LIME gives for many rows."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import Floats, Ints
from shandy.core.rules import Choice, Whole
from shandy.data.labels import name_text
from shandy.data.table.weights import TIE, draw, mean
from shandy.methods.result import Result

PICK_ROWS = 2000
DIRECTIONS = {"both": "For or against", "for": "For", "against": "Against"}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class LimeAllResult(Result):
    """LIME's weights for many rows. Frames and Series of rows have the rows' index labels.

    Attributes
    ----------
    weights : DataFrame of shape (n_rows, n_bars)
        A column for each feature or group, and for each ``(column, word)`` of the
        ``text_features`` that has a weight in some row. One beyond a row's ``n_features`` is 0.
    intercepts, others : Series of shape (n_rows,)
        As in `LimeResult`. In "shapley" they and a row's weights add up to its prediction.
    values : DataFrame of shape (n_rows, n_features)
        The rows' own values, and for each word of ``weights`` whether the row has it.
    sample_weight : ndarray of shape (n_rows,) or None
        What each row counts for in ``importance`` and ``pick``.
    rows : ndarray of shape (n_rows,)
        The rows' positions.
    outputs : Series of shape (n_rows,)
        The output explained in each row. Where they differ, ``output`` is None.
    is_exact, groups, background
        As in `LimeResult`.

    Examples
    --------
    >>> import pandas as pd, shandy
    >>> X = pd.DataFrame({"a": [0, 2, 4], "b": [9, 0, 0]})
    >>> result = shandy.lime_all(lambda X: X.a + X.b, X, neighborhood="shapley")
    >>> result.reasons(1)[["row", "feature", "value", "weight", "direction"]]
       row feature value  weight direction
    0    0       b     9     6.0       for
    1    1       b     0    -3.0   against
    2    2       b     0    -3.0   against
    """

    weights: pd.DataFrame
    intercepts: "pd.Series[float]"
    others: "pd.Series[float]"
    values: pd.DataFrame
    sample_weight: Floats | None
    rows: Ints
    outputs: "pd.Series[Any]"
    is_exact: bool
    groups: Mapping[Hashable, tuple[Hashable, ...]]
    background: Ints | None

    @property
    def importance(self) -> "pd.Series[float]":
        """Of shape (n_bars,): the mean absolute weights, the largest first."""
        sizes = mean(np.abs(self.weights.to_numpy()), self._counts)
        return pd.Series(sizes, self.weights.columns).sort_values(ascending=False, kind="stable")

    @property
    def _counts(self) -> Floats | None:
        """Rows that were asked for count alike if none has any weight."""
        counts = self.sample_weight
        return counts if counts is not None and counts.any() else None

    def reasons(self, n: int = 4, direction: str = "both") -> pd.DataFrame:
        """Each row's ``n`` largest weights by size, a line for each. A weight of 0 is no reason.

        Parameters
        ----------
        n : int
            The most reasons for a row.
        direction : {"both", "for", "against"}
            Take only the weights that raise the output, or only those that lower it.

        Returns
        -------
        DataFrame
            With the row's index label, and the columns ``row`` (its position), ``rank`` (from 1),
            ``feature``, ``value`` (a tuple for a group), ``weight`` and ``direction``.
        """
        n, weights = Whole(1, 1_000_000).check("n", n), self.weights.to_numpy()
        sign = {"for": 1, "against": -1}.get(Choice(DIRECTIONS).check("direction", direction))
        sizes = np.abs(weights) if sign is None else sign * weights
        leading = np.argsort(-sizes, axis=1, kind="stable")[:, :n]
        rounding = 1e-9 * np.abs(weights).max(axis=1, keepdims=True)
        rows, ranks = np.nonzero(np.take_along_axis(sizes, leading, axis=1) > rounding)
        bars, values = leading[rows, ranks], np.empty(len(rows), dtype=object)
        for bar in np.unique(bars):
            values[bars == bar] = self._values_of(self.weights.columns[bar], rows[bars == bar])
        columns = {
            "row": self.rows[rows],
            "rank": ranks + 1,
            "feature": self.weights.columns.to_numpy()[bars],
            "value": pd.Series(values, dtype=object),
            "weight": weights[rows, bars],
            "direction": np.where(weights[rows, bars] > 0, "for", "against"),
        }
        return pd.DataFrame(columns).set_axis(self.weights.index.take(rows))

    def _values_of(self, name: Hashable, rows: Ints) -> Any:
        if name not in self.groups:
            return self.values[name].iloc[rows].to_numpy(dtype=object)
        members = (self.values[member].iloc[rows] for member in self.groups[name])
        return np.fromiter(zip(*members, strict=True), dtype=object)

    def pick(self, count: int = 5) -> "pd.Series[float]":
        """Representative rows, by a greedy submodular pick.

        Each brings the rows' weights closest to those of their nearest pick. The result is indexed
        by position in X, in the order picked, and gives the share of rows that each stands for.
        """
        from scipy.spatial.distance import cdist

        count = Whole(1, PICK_ROWS).check("count", count)
        random, counts = np.random.default_rng(0), self._counts
        some = np.arange(len(self.rows)) if counts is None else np.flatnonzero(counts)
        if len(some) > PICK_ROWS and counts is None:
            some = np.sort(random.choice(some, PICK_ROWS, replace=False))
        elif len(some) > PICK_ROWS and counts is not None:
            some, counts = draw(counts, (np.arange(PICK_ROWS) + random.random()) / PICK_ROWS), None
        counts = np.ones(len(some)) if counts is None else counts[some]
        weights = self.weights.to_numpy()[some]
        distances = cdist(weights, weights)
        nearest = np.full(len(some), np.inf)
        picks: list[int] = []
        while len(picks) < count and nearest.any():
            totals = np.minimum(distances, nearest) @ counts
            picks.append(int((totals <= totals.min() * (1 + TIE)).argmax()))
            nearest = np.minimum(nearest, distances[picks[-1]])
        shares = np.bincount(distances[picks].argmin(axis=0), counts) / counts.sum()
        return pd.Series(shares, index=pd.Index(self.rows[some[picks]], name="row"), name="share")

    def to_frame(self) -> pd.DataFrame:
        """A line for each row and feature."""
        n_rows, n_features = self.weights.shape
        return pd.DataFrame(
            {
                "row": np.repeat(self.rows, n_features),
                "feature": np.tile(self.weights.columns.to_numpy(), n_rows),
                "weight": self.weights.to_numpy().ravel(),
            }
        )

    def __repr__(self) -> str:
        return (
            f"LimeAllResult: {self.output_title}, {len(self.rows):,} rows\n"
            f"Mean absolute weight:\n{self.importance.head(10).rename(name_text).to_string()}"
        )
