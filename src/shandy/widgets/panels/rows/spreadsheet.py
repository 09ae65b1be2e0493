"""The row table as a CSV file: all its pages and columns, with every digit."""

import csv
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.steps import Steps, part
from shandy.data.table.feature import Feature
from shandy.widgets.panels.rows.scores import class_title, error_title, weight_column
from shandy.widgets.panels.rows.table import MOST_SAVED, RowOrder

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def table_as_csv(view: RowOrder) -> Steps[str]:
    """The rows that the search and the selection leave, in the table's order."""
    order = yield from part(view.compute(), 0, 0.3)
    table, outputs, rows = view.table, view.scorer.outputs, order.rows[:MOST_SAVED]
    if order.scores:
        scores = order.scores.take(np.arange(len(rows)))
    else:
        scores = yield from part(view.scores(rows), 0.3, 1)

    def cells(feature: Feature) -> Any:
        return feature.column.shown(feature.coordinates(rows))

    columns: list[tuple[str, Any]] = [("Row", table.source.index.take(rows))]
    if target := scores.pairing.target:
        columns.append(("Actual", cells(target)))
    if classes := outputs.rivals(view.output):
        columns.append(("Predicted", [classes[at] for at in scores.leaders]))
        columns.append((class_title(outputs, view.output), scores.predictions))
    else:
        columns.append(("Predicted", scores.predictions))
        if scores.pairing.has_errors:
            columns.append((error_title(table), scores.weighted_errors(table)))
    if weight := weight_column(table):
        columns.append(("Weight", cells(weight)))
    columns += [(feature.title, cells(feature)) for feature in table.columns]
    frame = pd.DataFrame({at: _inert(values) for at, (_, values) in enumerate(columns)})
    header = _inert([title for title, _ in columns]).tolist()
    # The mark at the start tells spreadsheets that the text is UTF-8.
    return "\ufeff" + frame.to_csv(header=header, index=False, quoting=csv.QUOTE_NONNUMERIC)


def _inert(values: Any) -> "pd.Series[Any]":
    """With no text that a spreadsheet would take for a formula."""
    column = pd.Series(values.to_flat_index() if isinstance(values, pd.Index) else values)
    if column.dtype.kind != "O":
        return column
    return column.astype(object).map(
        lambda cell: (
            f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
        )
    )
