"""What the views of a table share: the row, with its edits, and the feature."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias, cast

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.parameters import Parameters, parameter
from shandy.core.rules import Rule
from shandy.core.steps import Steps, part
from shandy.data.table.table import Table
from shandy.data.table.text.columns import text_columns
from shandy.methods.effects import most_important
from shandy.methods.lime import LimeParameters
from shandy.models.parameters import TableParameters
from shandy.models.table_model import TableModel
from shandy.widgets.runtime.board import Board
from shandy.widgets.runtime.controls import Changes, Controls, HasChanged, Translation, pick
from shandy.widgets.runtime.settings import COMMON, Settings, as_key, keyed, keys_of
from shandy.widgets.runtime.view import R, V, View
from shandy.widgets.terms import Terms

PLOTTED_ROWS = 20_000
Tables: TypeAlias = Board[TableModel]
Edits: TypeAlias = dict[Hashable, object]


class TableView(View[R, V]):
    model: TableModel

    @property
    def table(self) -> Table:
        return self.model.table

    def position(self, name: Hashable) -> int:
        return self.table.feature(name).position


@dataclass(frozen=True)
class Focus:
    """The row that is explained, with any edits."""

    point: Floats
    original: Floats
    position: int | None
    name: str
    is_edited: bool

    @classmethod
    def of(cls, table: Table, row: Any, edits: Mapping[Any, Any] | None = None) -> "Focus":
        original, position = table.locate(row)
        point = original.copy()
        for name, value in (edits or {}).items():
            feature = table.feature(name)
            (point[feature.position],) = feature.encode([value])
        name = "the given row"
        if position is not None:
            name = f"row {table.row_labels(np.array([position]))[0]}"
        return cls(point, original, position, name + (", edited" if edits else ""), bool(edits))


@keyed()
class Row(Parameters):
    row: Any = parameter(
        None, Rule(), "Row", "The row to mark: a position in X, or a one-row table or Series."
    )


@keyed()
class Edited(Row):
    edits: Any = parameter(
        None,
        Rule(),
        "Edits",
        "Maps features to values that replace the row's own. X is not changed.",
    )

    def focus(self, table: Table) -> Focus:
        return Focus.of(table, self.row, self.edits)


@keyed()
class Pinned(Parameters):
    pinned: Any = parameter(None, Rule(), "Pinned row", "The position of a row to compare with.")
    pinned_edits: Any = parameter(
        None, Rule(), "Pinned edits", "Like edits, for the pinned row. A new pinned row drops them."
    )

    def pinned_focus(self, table: Table) -> Focus | None:
        return None if self.pinned is None else Focus.of(table, self.pinned, self.pinned_edits)


@keyed()
class FocusSettings(Row, TableParameters):
    pass


@keyed()
class FeatureSettings(Parameters):
    feature: Any = parameter(
        None, Rule(), "Feature", "A feature, or a tuple of two. The default is the most important."
    )


ROW, PINNED, FEATURE = keys_of(Edited), keys_of(Pinned), keys_of(FeatureSettings)


def _settle_row(board: Tables, has_changed: HasChanged) -> Changes:
    now, position = board.read(FocusSettings), None
    if board.has(LimeParameters):  # first, so that a text column takes a typed-in row's text
        text_columns(board.model.data.train, board.read(LimeParameters).text_features)
    is_optional = board.settings.specs[as_key(ROW.row)].default is None
    if has_changed(ROW.row) and not (now.row is None and is_optional):
        position = board.model.table.locate(now.row)[1]
    board.model.outputs.find(now.output)
    return {} if position is None else {ROW.row: position}


def _held_row(board: Tables, terms: Terms) -> Changes:
    row = board.read(Row).row
    if not terms.are_chosen or (isinstance(row, int) and row in terms.rows):
        return {}
    return {ROW.row: next(iter(terms.rows.tolist()), None)}


FOCUS_CONTROLS = Controls(
    FocusSettings,
    resets={COMMON.use_test: (ROW.row,)},
    inputs=(ROW.row, COMMON.use_test),
    translations={
        ROW.row: Translation(
            int | None, lambda _, row: row if isinstance(row, int) else None, lambda _, row: row
        )
    },
    settle=_settle_row,
    for_file=_held_row,
)


def _feature_positions(board: Tables, name: Hashable) -> int | list[int] | None:
    positions = [] if name is None else [each.position for each in board.model.table.pick(name)]
    return positions if len(positions) > 1 else next(iter(positions), None)


def _feature_names(board: Tables, position: int | list[int] | None) -> Hashable:
    table = board.model.table
    names = table.names + [each.name for each in table.variables]
    if isinstance(position, list):
        pair = tuple(pick(names, each) for each in position)
        # In a sequence, (0, 1) would be variable 0 at step 1.
        return cast(Hashable, list(pair)) if table.schema.is_name(pair) else pair
    return None if position is None else pick(names, position)


BY_POSITION = Translation(int | list[int] | None, _feature_positions, _feature_names)
"""For None, a feature or a pair."""

BY_COLUMN = Translation(
    int | None,
    lambda board, name: None if name is None else board.model.table.column(name).position,
    lambda board, at: None if at is None else pick(board.model.table.columns, at).name,
)
"""For None, a feature or a context column."""


def _settle_feature(board: Tables, has_changed: HasChanged) -> Changes:
    name = board.read(FeatureSettings).feature
    if name is None or not has_changed(FEATURE.feature):
        return {}
    return {FEATURE.feature: _feature_names(board, _feature_positions(board, name))}


FEATURE_CONTROLS = Controls(
    FeatureSettings,
    inputs=(FEATURE.feature,),
    translations={FEATURE.feature: BY_POSITION},
    settle=_settle_feature,
)


class DefaultFeature(TableView[tuple[Hashable], None]):
    slot = "default_feature"
    decides = (FEATURE.feature,)

    parameters: TableParameters

    @classmethod
    def is_wanted(cls, settings: Settings) -> bool:
        return settings.read(FeatureSettings).feature is None

    def compute(self) -> Steps[tuple[Hashable]]:
        return ((yield from part(most_important(self.model, self.parameters), 0, 1)),)
