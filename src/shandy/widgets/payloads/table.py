"""Rows as the text of a table."""

from collections.abc import Sequence

import numpy as np

from shandy.core.arrays import Floats
from shandy.data.labels import name_text, number_text
from shandy.data.table.feature import Feature
from shandy.data.table.table import Table
from shandy.methods.diagnostics.scores import Scores
from shandy.models.outputs import Outputs, TargetClass
from shandy.widgets import wire

POSITION, PREDICTION, ACTUAL, ERROR, LEADER = range(-1, -6, -1)
"""The keys of the columns that shandy adds."""


def table_cells(
    table: Table,
    outputs: Outputs,
    output: int,
    scores: Scores,
    features: Sequence[int],
) -> tuple[list[wire.Column], list[wire.TableRow]]:
    rows, target, classes = scores.rows, scores.pairing.target, outputs.rivals(output)
    columns: list[wire.Column] = [{"key": POSITION, "title": "Row", "is_number": False}]
    texts: list[list[str]] = []

    def add(key: int, title: str, cells: list[str], *, is_number: bool = True) -> None:
        columns.append({"key": key, "title": title, "is_number": is_number})
        texts.append(cells)

    def add_feature(key: int, title: str, feature: Feature) -> None:
        is_number = feature.column.codec.scale == "number"
        coordinates = feature.coordinates(rows)
        cells = feature.labels(coordinates)
        if key == ACTUAL and is_number and not (feature.summary.is_whole or classes):
            cells = _aligned(feature.axis(coordinates))
        add(key, title, cells, is_number=is_number)

    if target:
        add_feature(ACTUAL, "Actual", target)
    if classes:
        add(LEADER, "Predicted", [name_text(classes[at]) for at in scores.leaders], is_number=False)
        letter = {"probability": "P", "log-odds": "Log-odds"}.get(outputs.response, "Score")
        label = outputs.labels[output]
        name = name_text(label.label if isinstance(label, TargetClass) else label)
        add(PREDICTION, f"{letter}({name})", _aligned(scores.predictions, 1))
    else:
        add(PREDICTION, "Predicted", _aligned(scores.predictions))
        if scores.pairing.has_errors:
            add(ERROR, "Error", _aligned(scores.errors))
    for position in features:
        add_feature(position, table.features[position].title, table.features[position])
    is_wrong = (scores.errors > 0) & (scores.pairing.classes is not None)
    return columns, [
        {"position": int(row), "label": label, "cells": list(cells), "is_wrong": bool(wrong)}
        for row, label, wrong, *cells in zip(
            rows, table.row_labels(rows), is_wrong, *texts, strict=True
        )
    ]


def _aligned(values: Floats, at_least: float = 0) -> list[str]:
    """With the same decimals throughout: those that give the largest four digits."""
    largest = np.nanmax(np.abs(values), initial=at_least)
    if not 1e-3 <= largest < 1e12:
        return ["" if np.isnan(value) else number_text(value, 3) for value in values]
    decimals = max(0, 3 - int(np.floor(np.log10(largest))))
    return ["" if np.isnan(value) else f"{value:,.{decimals}f}" for value in values]
