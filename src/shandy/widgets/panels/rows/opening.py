"""Where an Explorer opens: on the worst row, and on the first feature of the ranking.

The ranking is background work, so the first charts show the feature that a quick screen picks.
If the ranking then puts another first, they move to it, unless the user has chosen meanwhile.
"""

from collections.abc import Hashable
from typing import Any, NamedTuple

from shandy.core.parameters import parameter
from shandy.core.rules import Rule
from shandy.core.steps import Steps, part
from shandy.data.table.text.columns import prose_columns
from shandy.methods.effects.choice import FEWEST_ROWS, screen_size
from shandy.models.parameters import TableParameters
from shandy.models.table_model import TableModel
from shandy.widgets.panels.focus import (
    FEATURE,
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
from shandy.widgets.runtime.spending import DRAFT_ROWS, DRAFT_SCREEN
from shandy.widgets.runtime.view import View, setting


class Opened(NamedTuple):
    """The settings of the opening. A default is found for these, whatever is changed meanwhile.

    Where nothing is, the view that the default waits for has left it nothing to compute.
    """

    model_name: Any
    parameters: TableParameters

    def model(self, scales: Scales[TableModel]) -> TableModel:
        method, use_test = self.parameters.response_method, self.parameters.use_test
        return scales.of(self.model_name)(method, use_test=use_test)


@keyed("opening")
class OpeningSettings(Row):
    """Its ``row`` replaces LIME's, whose default is the first row."""

    screened: Any = parameter(
        None,
        Rule(),
        "Screened",
        "While the feature is only the screen's pick: the `Opened` settings.",
    )
    early_row: Any = parameter(
        None, Rule(), "Early row", "The same, while the row is only the worst of a small sample."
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
    if any(key in board.named for key in of_row) and not has_changed(OPENING.early_row):
        changes[OPENING.early_row] = None
    return changes


OPENING_CONTROLS = Controls(OpeningSettings, is_public=False, is_copied=False, settle=_settle)


class DefaultRow(ScoringView[tuple[int, Opened | None], None]):
    """For a model that may be paid for, the first drafts do not wait for all the errors."""

    slot = "default_row"
    decides = (ROW.row, OPENING.early_row)

    model_name: str | None = setting(CHOICE.model_name)

    @classmethod
    def is_wanted(cls, settings: Settings) -> bool:
        return settings.read(Row).row is None

    def compute(self) -> Steps[tuple[int, Opened | None]]:
        if self.model.targets is None:
            return 0, None
        budget, n_rows = self.model.budget, n_plotted(self.model)
        if not (budget.is_set or self.model.is_local):
            self.model = self.model.with_budget(budget.least_for(DRAFT_ROWS))
        worst = yield from part(self.worst_rows(), 0, 1)
        is_early = n_plotted(self.model) < n_rows
        return next(map(int, worst), 0), Opened(
            self.model_name, self.parameters
        ) if is_early else None


class LaterWorstRow(View[tuple[Any, None], None]):
    slot = "later_worst_row"
    switch = OPENING.early_row
    is_background = True
    decides = (ROW.row, OPENING.early_row)

    shown: WorstRows
    scales: Scales[TableModel]
    row: Any = setting(ROW.row)
    opened: Opened | None = setting(OPENING.early_row)

    def compute(self) -> Steps[tuple[Any, None]]:
        if self.opened is None:
            return self.row, None
        scales, parameters = self.scales.of(self.opened.model_name), self.opened.parameters
        worst = WorstRows(model=self.opened.model(scales), scales=scales, parameters=parameters)
        return next(map(int, (yield from part(worst.compute(), 0, 1))), self.row), None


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
        model = self.model
        if not model.is_local:  # the first drafts wait for it
            n_rows, cost = screen_size(model, 1)
            allowance = max(DRAFT_SCREEN, cost // n_rows * FEWEST_ROWS)
            model = model.with_budget(model.budget.least_for(allowance))
        (name,) = yield from DefaultFeature(model=model, parameters=self.parameters).compute()
        return name, Opened(self.model_name, self.parameters)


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
    slot = "leading_feature"
    switch = OPENING.screened
    is_background = True
    decides = (FEATURE.feature, OPENING.screened)

    shown: FeatureRanking
    scales: Scales[TableModel]
    feature: Hashable = setting(FEATURE.feature)
    screened: Opened | None = setting(OPENING.screened)

    def compute(self) -> Steps[tuple[Hashable, None]]:
        if self.screened is None:
            return self.feature, None
        model, parameters = self.screened.model(self.scales), self.screened.parameters
        return (yield from _leading_feature(model, parameters)), None


class ColumnOrder(TableView[tuple[tuple[int, ...]], None]):
    """Gives the row table the ranking's order, which the table must not wait for."""

    slot = "column_order"
    is_background = True
    decides = (COLUMNS.leading,)

    ranking: FeatureRanking

    def compute(self) -> tuple[tuple[int, ...]]:
        return (tuple(by_importance(self.ranking.payload)),)
