"""One output in all of an Explorer's views: with many classes, the first row's predicted class."""

from collections.abc import Hashable

from shandy.core.parameters import Parameters, parameter
from shandy.core.rules import Flag
from shandy.core.steps import Steps
from shandy.models.parameters import TableParameters
from shandy.widgets.panels.focus import Edited, Tables, TableView
from shandy.widgets.runtime.controls import Changes, Controls, HasChanged
from shandy.widgets.runtime.settings import COMMON, Settings, keyed, keys_of
from shandy.widgets.terms import Terms


@keyed("output")
class OutputSettings(Parameters):
    is_predicted: bool = parameter(False, Flag(), "Predicted", "Whether a row chose the output.")


OUTPUT = keys_of(OutputSettings)


def _settle(board: Tables, has_changed: HasChanged) -> Changes:
    outputs, output = board.model.outputs, board.read(TableParameters).output
    if not has_changed(COMMON.output) or (output is None and outputs.follows_prediction):
        return {}
    return {COMMON.output: outputs.labels[outputs.find(output)]}


def _untelling_output(board: Tables, terms: Terms) -> Changes:
    """A file must not name the predicted class of a row whose prediction it does not hold."""
    is_telling = board.read(OutputSettings).is_predicted and terms.hides_columns
    return {COMMON.output: board.model.outputs.labels[0]} if is_telling else {}


OUTPUT_CONTROLS = Controls(
    OutputSettings,
    is_public=False,
    is_copied=False,
    resets={COMMON.output: (OUTPUT.is_predicted,)},
    settle=_settle,
    for_file=_untelling_output,
)


class DefaultOutput(TableView[tuple[Hashable, bool], None]):
    slot = "default_output"
    decides = (COMMON.output, OUTPUT.is_predicted)

    row: Edited

    @classmethod
    def is_wanted(cls, settings: Settings) -> bool:
        return (
            settings.read(TableParameters).output is None and settings.read(Edited).row is not None
        )

    def compute(self) -> Steps[tuple[Hashable, bool]]:
        (output,) = yield from self.model.predicted_classes(self.row.focus(self.table).point[None])
        return self.model.outputs.labels[output], True
