"""The Python that reproduces a view. Users' text appears in it only as literals."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.parameters import Parameters
from shandy.models.table_model import TableModel
from shandy.widgets.runtime.board import Board

BY_NAME = ("X_test", "y_test", "segments", "tokenizer")
"""Arguments that the code takes from variables of the same name, like the model and the data."""


@dataclass(frozen=True)
class Call:
    """How a widget was made. Settings with a prefix in ``panels`` are attributes of it."""

    name: str
    arguments: tuple[str, ...]
    keywords: Mapping[str, Any]
    panels: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        name: str,
        arguments: tuple[str, ...],
        options: Parameters,
        panels: tuple[str, ...] = (),
    ) -> "Call":
        given = {key: getattr(options, key) for key in options.specs()}
        keywords = {key: _argument(key, value) for key, value in given.items() if value is not None}
        return cls(name, arguments, keywords, panels)


def python_code(call: Call, board: Board[Any]) -> str:
    settings = board.settings
    keywords, assignments = dict(call.keywords), {}
    for controls in (each for each in board.controls if each.is_public):
        for name, key in controls.keys.items():
            value = settings[key]
            text = _argument(name, _typed_in(board, value) if key == "row" else value)
            default = (
                _argument(name, settings.specs[key].default) if name not in BY_NAME else "None"
            )
            if text == default or (default in ("None", "()") and text in ("[]", "{}")):
                continue
            if key.rpartition(".")[0] in call.panels:
                assignments[key] = text
            else:
                keywords[name] = text
    arguments = [*call.arguments, *(f"{name}={text}" for name, text in keywords.items())]
    inside = ", ".join(arguments)
    if len(inside) > 56:
        inside = "\n" + "".join(f"    {each},\n" for each in arguments)
    # A grid is dropped when the size changes, so it must come after.
    ordered = sorted(assignments.items(), key=lambda each: each[0].endswith(".grid"))
    lines = [
        f"widget = shandy.{call.name}({inside})",
        *(f"widget.{key} = {text}" for key, text in ordered),
        "widget",
    ]
    body = "\n".join(lines)
    needed = {
        "datetime.": "import datetime",
        "Decimal(": "from decimal import Decimal",
        "pd.": "import pandas as pd",
    }
    imports = [line for mark, line in needed.items() if mark in body]
    return "\n".join([*imports, "import shandy", "", body])


def _typed_in(board: Board[TableModel], row: Any) -> Any:
    """A row that is not a position, as plain values: by name where X has names."""
    if row is None or isinstance(row, int):
        return row
    table = board.model.data.train
    read = table.schema.row_reader(row)
    values = [read(position)[0] for position in range(table.source.n_columns)]
    return dict(zip(table.source.names, values, strict=True)) if table.source.names else values


def _argument(name: str, value: Any) -> str:
    return name if name in BY_NAME and value is not None else literal(value)


def literal(value: Any) -> str:
    if isinstance(value, np.datetime64 | np.timedelta64):
        value = pd.Series([value]).iloc[0]
    if isinstance(value, np.generic):
        value = value.item()
    if value is pd.NA or value is pd.NaT:
        return "pd.NA" if value is pd.NA else "pd.NaT"
    if isinstance(value, pd.Timestamp | pd.Timedelta):
        return f"pd.{type(value).__name__}({str(value)!r})"
    if isinstance(value, float) and not np.isfinite(value):
        return f"float({str(value)!r})"
    if value is None or isinstance(
        value, str | int | float | Decimal | datetime.date | datetime.timedelta
    ):
        return repr(value)
    if isinstance(value, Mapping):
        return (
            "{" + ", ".join(f"{literal(key)}: {literal(each)}" for key, each in value.items()) + "}"
        )
    if isinstance(value, set) and value:
        return "{" + ", ".join(sorted(map(literal, value))) + "}"
    if isinstance(value, tuple):
        return "(" + ", ".join(map(literal, value)) + ("," if len(value) == 1 else "") + ")"
    if isinstance(
        value,
        list | set | range | np.ndarray | pd.Index | pd.Series | pd.api.extensions.ExtensionArray,
    ):
        return "[" + ", ".join(map(literal, value)) + "]"
    return repr(str(value))
