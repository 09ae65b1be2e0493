"""Where an Explorer opens: on the worst row, and on the first feature of the ranking.

The ranking is background work, so the first charts show the feature that a quick screen picks.
If the ranking then puts another first, they move to it, unless the user has chosen meanwhile.
"""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

from shandy.core.parameters import parameter
from shandy.core.rules import Flag, Rule
from shandy.core.steps import Steps, part
from shandy.data.table.prose import prose_columns
from shandy.models.parameters import TableParameters
from shandy.models.table_model import TableModel
from shandy.widgets.panels.focus import (
    FEATURE,
    FOCUS_CONTROLS,
    PINNED,
    ROW,
    DefaultFeature,
    Row,
    Tables,
    TableView,
)
from shandy.widgets.panels.ranking import FeatureRanking, Ranking, RankingSettings
from shandy.widgets.panels.rows.scores import ScoringView, WorstRows, n_plotted
from shandy.widgets.panels.rows.table import COLUMNS
from shandy.widgets.panels.selection import BrushSettings
from shandy.widgets.runtime.controls import Changes, Controls, HasChanged
from shandy.widgets.runtime.models import CHOICE, Scales
from shandy.widgets.runtime.settings import Settings, as_key, keyed, keys_of
from shandy.widgets.runtime.spending import DRAFT_ROWS
from shandy.widgets.runtime.view import View, setting


@keyed("opening")
class OpeningSettings(Row):
    """Its ``row`` replaces LIME's, whose default is the first row."""

    screened: Any = parameter(
        None,
        Rule(),
        "Screened",
        "While the feature is only the screen's pick: the model's name and parameters at the time.",
    )
    is_row_early: bool = parameter(
        False, Flag(), "Early row", "Whether the row is the worst of a first, smaller sample."
    )


OPENING = keys_of(OpeningSettings)


def _settle(board: Tables, has_changed: HasChanged) -> Changes:
    """To choose the feature, or to set or brush something along it, is to keep it."""
    now, feature = board.settings, as_key(FEATURE.feature)
    brush = board.read(BrushSettings).asked or {}
    is_chosen = feature in board.named and not has_changed(OPENING.screened)
    is_used = any(
        now[key] is not now.specs[key].default for key in board.with_resets([feature]) - {feature}
    )
    changes: dict[object, object] = {}
    if is_chosen or is_used or brush.get("bars"):
        changes[OPENING.screened] = None
    of_row = board.with_resets([as_key(ROW.row)]) | {as_key(PINNED.pinned)}
    if any(key in board.named for key in of_row) and not has_changed(OPENING.is_row_early):
        changes[OPENING.is_row_early] = False
    return changes


OPENING_CONTROLS = Controls(OpeningSettings, is_public=False, is_copied=False, settle=_settle)


def _settle_focus(board: Tables, has_changed: HasChanged) -> Changes:
    """With no row, there is nothing to look up until `DefaultRow` has chosen."""
    has_row = board.read(Row).row is not None
    return FOCUS_CONTROLS.settle(board, lambda *keys: has_row and has_changed(*keys))


LATE_FOCUS_CONTROLS = replace(FOCUS_CONTROLS, settle=_settle_focus)


class DefaultRow(ScoringView[tuple[int, bool], None]):
    """For a model that may be paid for, the first drafts do not wait for all the errors."""

    slot = "default_row"
    decides = (ROW.row, OPENING.is_row_early)

    @classmethod
    def is_wanted(cls, settings: Settings) -> bool:
        return settings.read(Row).row is None

    def compute(self) -> Steps[tuple[int, bool]]:
        if self.model.targets is None:
            return 0, False
        budget, n_rows = self.model.budget, n_plotted(self.model)
        if not (budget.is_set or self.model.is_local):
            self.model = self.model.with_budget(budget.least_for(DRAFT_ROWS))
        worst = yield from part(self.worst_rows(), 0, 1)
        return int(worst[0]) if len(worst) else 0, n_plotted(self.model) < n_rows


class LaterWorstRow(View[tuple[Any, bool], None]):
    slot = "later_worst_row"
    switch = OPENING.is_row_early
    is_background = True
    decides = (ROW.row, OPENING.is_row_early)

    worst: WorstRows
    row: Any = setting(ROW.row)

    def compute(self) -> tuple[Any, bool]:
        return next(map(int, self.worst.result), self.row), False


class ScreenedFeature(TableView[tuple[Hashable, object], None]):
    slot = DefaultFeature.slot
    decides = (FEATURE.feature, OPENING.screened)

    parameters: TableParameters
    model_name: str | None = setting(CHOICE.model_name)

    @classmethod
    def is_wanted(cls, settings: Settings) -> bool:
        return DefaultFeature.is_wanted(settings)

    def compute(self) -> Steps[tuple[Hashable, object]]:
        if self.model.budget.is_set:  # it has no room for the charts of two features
            return (yield from _leading_feature(self.model, self.parameters)), None
        (name,) = yield from DefaultFeature(model=self.model, parameters=self.parameters).compute()
        return name, (self.model_name, self.parameters)


def by_importance(ranking: Ranking) -> list[int]:
    """As the browser lists them."""
    items = sorted(ranking["items"], key=lambda item: (-item["importance"], item["feature"]))
    return [item["feature"] for item in items]


def _leading_feature(model: TableModel, parameters: TableParameters) -> Steps[Hashable]:
    """The ranking's first that is not prose, since a chart along whole texts says little."""
    ranking = FeatureRanking(model=model, parameters=parameters, in_view=RankingSettings())
    ranked = by_importance((yield from part(ranking.compute(), 0, 1)))
    return model.table.names[min(ranked, key=prose_columns(model.table).__contains__)]


class LeadingFeature(View[tuple[Hashable, None], None]):
    """It ranks for the settings of the opening, so it cannot matter when others were changed.

    Where none were, the ranking that it waits for has left it nothing to compute.
    """

    slot = "leading_feature"
    switch = OPENING.screened
    is_background = True
    decides = (FEATURE.feature, OPENING.screened)

    shown: FeatureRanking
    scales: Scales[TableModel]
    feature: Hashable = setting(FEATURE.feature)
    screened: tuple[str, TableParameters] | None = setting(OPENING.screened)

    def compute(self) -> Steps[tuple[Hashable, None]]:
        if self.screened is None:
            return self.feature, None
        name, parameters = self.screened
        model = self.scales.of(name)(parameters.response_method, use_test=parameters.use_test)
        return (yield from _leading_feature(model, parameters)), None


class ColumnOrder(TableView[tuple[tuple[int, ...]], None]):
    """Gives the row table the ranking's order, which the table must not wait for."""

    slot = "column_order"
    is_background = True
    decides = (COLUMNS.leading,)

    ranking: FeatureRanking

    def compute(self) -> tuple[tuple[int, ...]]:
        return (tuple(by_importance(self.ranking.payload)),)
