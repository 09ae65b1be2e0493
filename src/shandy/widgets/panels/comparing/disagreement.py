"""Where the shown model and another disagree, and LIME's reasons for the current row."""

from dataclasses import replace
from typing import TypedDict

from shandy.core.errors import ShandyError
from shandy.core.parameters import Parameters, parameter
from shandy.core.rules import Rule
from shandy.core.steps import Steps
from shandy.data.labels import number_text
from shandy.methods.comparing.disagreement import compute_disagreement, explain_difference
from shandy.methods.diagnostics.parameters import SegmentParameters
from shandy.methods.lime import LimeParameters, LimeResult
from shandy.models.table_model import TableModel
from shandy.widgets.panels.focus import Edited, TableView
from shandy.widgets.panels.judging.base import JudgingView
from shandy.widgets.panels.lime.payload import LimeView, lime_view
from shandy.widgets.runtime.controls import Controls
from shandy.widgets.runtime.models import CHOICE, Scales
from shandy.widgets.runtime.settings import keyed, keys_of
from shandy.widgets.runtime.view import setting

LISTED_ROWS = 50


@keyed("disagreement")
class DisagreementSettings(Parameters):
    other: str | None = parameter(
        None, Rule(), "Against", "The model whose output is subtracted; by default the first other."
    )


OTHER = keys_of(DisagreementSettings).other


def _pair(
    scales: Scales[TableModel], method: str, name: str | None, other: str | None
) -> dict[str, TableModel]:
    others = [each for each in scales.names if each != name]
    if name is None or not others:
        raise ShandyError("Disagreement needs two models; pass a dict of them.")
    return {
        each: scales.of(each)(method) for each in (name, other if other in others else others[0])
    }


class DifferingSegment(TypedDict):
    """``row`` is the one in it that differs most."""

    rule: str
    key: str
    count: int
    difference: float
    row: int


class DifferingRow(TypedDict):
    row: int
    label: str
    outputs: list[float]


class DisagreementView(TypedDict):
    names: list[str]
    segments: list[DifferingSegment]
    rows: list[DifferingRow]
    notes: list[str]


class Disagreement(JudgingView[DisagreementView | str]):
    slot = "disagreement"
    is_tab = is_background = True

    model_name: str | None = setting(CHOICE.model_name)
    other: str | None = setting(OTHER)

    def judge(self) -> Steps[DisagreementView]:
        method = self.parameters.response_method
        pair = _pair(self.scales, method, self.model_name, self.other)
        found = yield from compute_disagreement(
            pair, SegmentParameters.shared_with(self.parameters)
        )
        first = found.predictions.head(LISTED_ROWS)
        rows = first.index.to_numpy()
        return {
            "names": list(pair),
            "segments": [
                {
                    "rule": each.rule,
                    "key": self.offer(each.rows),
                    "count": each.size,
                    "difference": each.bias,
                    "row": each.worst_row,
                }
                for each in found.segments
            ],
            "rows": [
                {"row": row, "label": label, "outputs": outputs}
                for row, label, outputs in zip(
                    rows.tolist(),
                    self.table.row_labels(rows),
                    first.to_numpy().tolist(),
                    strict=True,
                )
            ],
            "notes": [
                f"{number_text(found.mean_size, 3)} apart on average.",
                f"The first {len(rows)} of {self.table.n_rows:,} rows.",
            ],
        }

    @classmethod
    def has_export_rule(cls) -> bool:
        """It names rows that a file does not count."""
        return False


class DifferenceBars(TableView[LimeResult, LimeView]):
    slot = "difference"
    switch = Disagreement.switch

    scales: Scales[TableModel]
    parameters: LimeParameters
    row: Edited
    model_name: str | None = setting(CHOICE.model_name)
    other: str | None = setting(OTHER)

    def compute(self) -> Steps[LimeResult]:
        pair = _pair(self.scales, self.parameters.response_method, self.model_name, self.other)
        outputs, focus = self.model.outputs, self.row.focus(self.table)
        output = outputs.labels[outputs.find(self.parameters.output)]
        parameters = replace(self.parameters, output=output, view_features=None, width_path=False)
        return explain_difference(pair, parameters, focus.point if focus.is_edited else None)

    def present(self, result: LimeResult) -> LimeView:
        return lime_view(
            result,
            lambda name: self.position(result.groups.get(name, (name,))[0]),
            output=0,
            instance=self.row.focus(self.table).name,
            is_tree=False,
        )


DISAGREEMENT = (Controls(DisagreementSettings, is_public=False), Disagreement, DifferenceBars)
