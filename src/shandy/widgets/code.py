"""The Python that makes a view again: one call, with every setting that is not its default."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from shandy.core.parameters import Parameters
from shandy.core.steps import run
from shandy.models.table_model import TableModel
from shandy.widgets.literals import Writer
from shandy.widgets.panels.focus import ROW
from shandy.widgets.panels.rows.matching import SearchSettings
from shandy.widgets.panels.rows.rules import RowsByRule
from shandy.widgets.panels.rows.scores import ColumnKey, column_name
from shandy.widgets.panels.selection import SELECTION, BrushSettings, SelectionSettings
from shandy.widgets.runtime.board import Board

BY_NAME = ("X_test", "y_test", "segments", "tokenizer", "sample_weight", "sample_weight_test")
"""Arguments that the code takes from variables of the same name, like the model and the data,
unless they are plain values such as a column's name."""
LINE_LENGTH = 88


@dataclass(frozen=True)
class Call:
    """How a widget was made. Settings with a prefix in ``panels`` go in a dict of that name."""

    name: str
    arguments: tuple[str, ...]
    options: Mapping[str, Any]
    panels: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        name: str,
        arguments: tuple[str, ...],
        options: Parameters,
        panels: tuple[str, ...] = (),
    ) -> "Call":
        given = {
            key: _by_name(key, value)
            for key, spec in options.specs().items()
            if (value := getattr(options, key)) is not spec.default
        }
        return cls(name, arguments, given, panels)


@dataclass(frozen=True)
class Variable:
    name: str


def _by_name(name: str, value: Any) -> Any:
    is_plain = value is None or isinstance(value, str | int | np.integer)
    return Variable(name) if name in BY_NAME and not is_plain else value


def python_code(call: Call, board: Board[Any]) -> str:
    model = board.model
    write = Writer(_whole_frame(model) if isinstance(model, TableModel) else None)

    def text_of(value: Any) -> str:
        return value.name if isinstance(value, Variable) else write(value)

    keywords = {name: text_of(value) for name, value in call.options.items()}
    dicts: dict[str, dict[str, str]] = {}
    for group, name, key in sorted(_places(call, board), key=lambda place: bool(place[0])):
        text = text_of(_by_name(name, _value(board, key)))
        usual = write(board.settings.specs[key].default)
        if group in call.panels:  # a keyword goes to every method that has it
            usual = keywords.get(name, usual)
        if text != usual and not (usual in ("None", "()") and text in ("[]", "{}")):
            (dicts.setdefault(group, {}) if group else keywords)[name] = text
    for group, entries in dicts.items():
        items = [f"{name!r}: {text}" for name, text in entries.items()]
        keywords[group] = "{" + _listed(items, len(group) + 8, "    ") + "}"
    arguments = [*call.arguments, *(f"{name}={text}" for name, text in keywords.items())]
    start = f"widget = shandy.{call.name}("
    lines = [start + _listed(arguments, len(start) + 1) + ")", "widget"]
    if keywords.get("selection", "").startswith("'packed:"):
        count = len(board.read(SelectionSettings).selection)
        lines.insert(0, f"# No search finds just the {count:,} selected rows, so they are packed.")
    return "\n".join([*sorted(write.imports), "import shandy", "", *lines])


def _listed(items: list[str], taken: int, indent: str = "") -> str:
    """On one line if they fit beside ``taken`` other characters."""
    if len(line := ", ".join(items)) + taken <= LINE_LENGTH:
        return line
    return "\n" + "".join(f"{indent}    {each},\n" for each in items) + indent


def _places(call: Call, board: Board[Any]) -> list[tuple[str, str, str]]:
    """For each setting: the dict that it goes in, if any; its name there; and its key."""
    places = []
    for controls in board.controls:
        for name, key in controls.keys.items():
            prefix = key.rpartition(".")[0]
            if controls.is_public:
                places.append((prefix if prefix in call.panels else "", name, key))
            elif controls.is_copied and isinstance(board.model, TableModel):
                places.append(("view", key, key))
    return list(dict.fromkeys(places))


def _value(board: Board[Any], key: str) -> Any:
    value, tables = board.settings[key], cast(Board[TableModel], board)
    if key == ROW.row:
        return _typed_in(tables, value)
    if key == SELECTION.selection and value and (job := board.job(RowsByRule)):
        among, search = board.read(BrushSettings).among, board.read(SearchSettings).search
        return run(job.build().describe(np.array(value), among, search))
    if isinstance(board.settings.specs[key].rule, ColumnKey):
        return column_name(tables.model.table, value)
    return value


def _whole_frame(model: TableModel) -> Any:
    """X, unless the model sees only some of its columns."""
    table = model.data.train
    return None if table.context else table.source.data


def _typed_in(board: Board[TableModel], row: Any) -> Any:
    """A row that is not a position, as plain values: by name where X has names."""
    if row is None or isinstance(row, int):
        return row
    table = board.model.data.train
    read = table.schema.row_reader(row)
    values = [read(position)[0] for position in range(table.source.n_columns)]
    return dict(zip(table.source.names, values, strict=True)) if table.source.names else values
