"""How good the model is: on all rows, on a selection, or group by group."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import Ints
from shandy.core.errors import ShandyError, shorten
from shandy.core.parameters import takes
from shandy.core.steps import Steps, part, run
from shandy.data.labels import feature_title, number_text
from shandy.data.table.feature import Feature
from shandy.data.table.targets import open_targets
from shandy.methods.diagnostics.groups import named_groups
from shandy.methods.diagnostics.measures import TITLES, decision_rates, measure
from shandy.methods.diagnostics.outcomes import (
    Outcomes,
    affordable_rows,
    find_outcomes,
    has_test_outcomes,
    on_scale_of_y,
)
from shandy.methods.diagnostics.parameters import MetricsParameters
from shandy.methods.result import Result
from shandy.models.parameters import TableOptions
from shandy.models.table_model import TableModel

OVERALL = "AUC, precision and recall are means over the classes; name one as output for its own."
NO_PROBABILITIES = "The model gives no probabilities, so it has no log loss or Brier score."


def amount_text(count: float, is_weighted: bool) -> str:
    return f"a weight of {number_text(count)}" if is_weighted else f"{count:,.0f} rows"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class MetricsResult(Result):
    """A model's metrics, with 95% intervals for the sampling of the rows.

    Attributes
    ----------
    values, lower, upper : Series of shape (n_metrics,), or DataFrame of shape (n_groups, n_metrics)
        NaN where the rows do not define a metric, such as the AUC of a group with one class.
    counts : float, or Series of shape (n_groups,)
        The number of rows that were measured, or their weight if ``is_weighted``.
    is_weighted : bool
    by : hashable or None
        The name of what groups the rows.
    rows : mapping
        The positions of each group's rows. Without ``by``, the one key is None.
    test : MetricsResult or None
        The same for the test rows, where they were given beside X.
    notes : tuple of str
        What was left out, and why.

    Examples
    --------
    >>> import numpy as np, shandy
    >>> result = shandy.metrics(lambda X: X[:, 0], np.array([[1.0], [2.0]]), [2, 3])
    >>> result.to_frame().columns.tolist()
    ['value', 'lower', 'upper']
    """

    values: Any
    lower: Any
    upper: Any
    counts: Any
    is_weighted: bool
    by: Hashable
    rows: Mapping[Hashable, Ints]
    notes: tuple[str, ...]
    test: "MetricsResult | None" = None

    @property
    def all_notes(self) -> list[str]:
        """With those that only the test rows have."""
        more = (each for each in (self.test.notes if self.test else ()) if each not in self.notes)
        return [*self.notes, *(each if "test" in each else f"Test rows: {each}" for each in more)]

    def to_frame(self) -> pd.DataFrame:
        """A row per metric, or per group and metric. The test rows' columns start with test_."""
        columns = {"value": self.values, "lower": self.lower, "upper": self.upper}
        if self.by is not None:
            index = pd.MultiIndex.from_product([self.values.index, self.values.columns])
            columns = {name: pd.Series(np.ravel(each), index) for name, each in columns.items()}
        frame = pd.DataFrame(columns)
        if self.test is None:
            return frame
        return pd.concat([frame, self.test.to_frame().add_prefix("test_")], axis=1, sort=False)

    def __repr__(self) -> str:
        if self.by is None:
            table = self.to_frame()
            heading = (
                f"Metrics of {self.output_title} on {amount_text(self.counts, self.is_weighted)}"
            )
        else:
            sides = {"train": self, "test": self.test}
            tables = {k: each.values.join(each.counts) for k, each in sides.items() if each}
            table = pd.concat(tables) if self.test else tables["train"]
            heading = f"Metrics of {self.output_title} by {shorten(feature_title(self.by))}"
        text = table.to_string(float_format=number_text, max_rows=40)
        return "\n".join([heading, text, *self.all_notes])


@takes(MetricsParameters, TableOptions)
def metrics(model: Any, X: Any, y: Any, by: Any = None, **keywords: Any) -> MetricsResult:
    """How well the model predicts y, with intervals.

    A regressor gets ``rmse``, ``mae``, ``r2`` and ``bias``, the mean of predicted minus actual.
    A classifier gets ``auc``, ``log_loss``, ``brier``, ``accuracy``, ``precision`` and ``recall``.

    Parameters
    ----------
    model : estimator or callable
    X : table of shape (n_rows, n_columns)
    y : array-like of shape (n_rows,) or (n_rows, n_targets)
        Rows where it is missing are left out.
    by : name, or array-like of shape (n_rows,), optional
        Measure each of its groups. A classifier's groups also get ``positive_rate``,
        ``false_positive_rate`` and ``false_negative_rate``.

    Returns
    -------
    MetricsResult

    Examples
    --------
    >>> import pandas as pd, shandy
    >>> X = pd.DataFrame({"x": [1.0, 2.0, 3.0, 4.0], "shop": ["a", "a", "b", "b"]})
    >>> shandy.metrics(lambda X: X["x"], X, [1, 2, 5, 6], by="shop").values["bias"].to_dict()
    {'a': 0.0, 'b': -2.0}
    """
    opened, parameters = TableModel.open(model, X, {**keywords, "by": by}, MetricsParameters, y)
    return run(compute_metrics(opened, parameters), "Metrics")


def compute_metrics(model: TableModel, parameters: MetricsParameters) -> Steps[MetricsResult]:
    """With the test rows beside the training rows."""
    if parameters.use_test or not has_test_outcomes(model):
        return (yield from _one_table(model, parameters))
    if not isinstance(parameters.by, Hashable):
        result = yield from _one_table(model, parameters)
        note = "The test rows are left out, as by has no values for them."
        return replace(result, notes=(*result.notes, note))
    half = model.with_share(0.5)
    result = yield from part(_one_table(half, parameters), 0, 0.7)
    test = yield from part(_one_table(half, replace(parameters, use_test=True)), 0.7, 1)
    return replace(result, test=test)


def _one_table(model: TableModel, parameters: MetricsParameters) -> Steps[MetricsResult]:
    rows = affordable_rows(model, parameters)
    model = on_scale_of_y(model, parameters)
    grouping = None if parameters.by is None else _grouping(model, parameters.by)
    outcomes = yield from find_outcomes(model, parameters.output, rows)
    target = outcomes.target
    groups: dict[Hashable, Outcomes]
    if grouping is None:
        name, groups, found = None, {None: outcomes}, [measure(outcomes)]
    else:
        name, feature, reference = grouping
        places = named_groups(feature, outcomes.rows, reference)
        groups = {key: outcomes.take(some) for key, some in places.items()}
        found = [measure(group) | decision_rates(group) for group in groups.values()]
    index = pd.Index(list(groups), name=name, tupleize_cols=False)
    names = pd.Index(list(found[0]), name="metric")
    numbers = np.array([list(each.values()) for each in found])
    values, lower, upper = (pd.DataFrame(each, index, names) for each in np.moveaxis(numbers, 2, 0))
    counts = pd.Series([group.weights.sum() for group in groups.values()], index)
    counts.name = "weight" if outcomes.is_weighted else "rows"
    undefined = ", ".join(TITLES[each] for each in names[values.isna().any()])
    notes = [
        *outcomes.notes,
        OVERALL if target.is_overall else "",
        NO_PROBABILITIES if target.classes and not target.has_probabilities else "",
        undefined and f"Undefined where y, or the decision, is the same in every row: {undefined}.",
    ]
    fields: dict[str, Any] = {"values": values, "lower": lower, "upper": upper, "counts": counts}
    if grouping is None:
        fields = {key: each.iloc[0] for key, each in fields.items()}
    return MetricsResult(
        **target.names,
        **fields,
        is_weighted=outcomes.is_weighted,
        by=name,
        rows={key: group.rows for key, group in groups.items()},
        notes=tuple(filter(None, notes)),
    )


def _grouping(model: TableModel, by: Any) -> tuple[Hashable, Feature, Feature]:
    """The name of what groups the rows, its values here, and its values in the training rows."""
    if isinstance(by, Hashable):
        feature = model.table.column(by)
        return feature.name, feature, model.data.train.column(by)
    names = [column.name for column in model.table.columns]
    are_names = isinstance(by, list) and len(by) != model.table.n_rows and by and by[0] in names
    columns = [] if are_names else open_targets(by, model.table, "by", "X").features
    if len(columns) != 1:
        raise ShandyError("by takes one name; join several columns into one value for each row.")
    (feature,) = columns
    return getattr(by, "name", None) or "group", feature, feature
