"""The features that interact with the open one."""

from collections.abc import Hashable
from typing import TypedDict

from shandy.core.steps import Steps
from shandy.methods.ice import InteractionParameters, InteractionResult, compute_interactions
from shandy.models.parameters import TableParameters
from shandy.widgets.panels.focus import TableView
from shandy.widgets.panels.ice.lines import ICE
from shandy.widgets.runtime.view import setting

SHOWN_PARTNERS = 6


class Partner(TypedDict):
    feature: int
    strength: float
    h: float


class Partners(TableView[InteractionResult, list[Partner]]):
    slot = "partners"
    switch = ICE.interactions
    is_background = True

    parameters: TableParameters
    feature: Hashable = setting(ICE.feature)

    def compute(self) -> Steps[InteractionResult]:
        first = self.table.pick(self.feature)[0].name
        parameters = InteractionParameters.shared_with(self.parameters, feature=first)
        return compute_interactions(self.model, parameters)

    def present(self, result: InteractionResult) -> list[Partner]:
        leaders = result.to_frame().head(SHOWN_PARTNERS).itertuples(name=None)
        return [
            {"feature": self.position(name), "strength": strength, "h": h}
            for name, strength, h in leaders
            if h >= 0.005
        ]
