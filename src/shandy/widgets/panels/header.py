"""The output, its scale, and what the browser must know about the model and the data."""

from collections.abc import Hashable
from typing import Any, TypedDict

from shandy.core.parameters import Spec, parameter
from shandy.core.rules import Choice, Number, Text, Whole
from shandy.data.labels import name_text
from shandy.methods.lime.parameters import SurrogateParameters
from shandy.models.model import Model
from shandy.models.outputs import scale_name
from shandy.models.parameters import RESPONSE_METHODS, ModelParameters
from shandy.models.table_model import TableModel
from shandy.widgets.runtime.board import Board
from shandy.widgets.runtime.controls import Controls, Translation, pick
from shandy.widgets.runtime.models import M, Scales
from shandy.widgets.runtime.settings import COMMON, keyed
from shandy.widgets.runtime.view import Specs, View, setting
from shandy.widgets.runtime.wire import RowName


@keyed()
class HeaderSettings(ModelParameters):
    height: int | None = parameter(
        None, Whole(120, 4000, none="auto"), "Height", "The height of a chart, in pixels."
    )
    title: str | None = parameter(
        None, Text(none="untitled"), "Title", "The heading of an exported file."
    )


def _output_position(board: Board[M], output: Hashable) -> int | None:
    follows_row = output is None and board.has(SurrogateParameters)
    return None if follows_row else board.model.outputs.find(output)


def _output_label(board: Board[M], position: int | None) -> Hashable:
    return None if position is None else pick(board.model.outputs.labels, position)


HEADER_CONTROLS = Controls(
    HeaderSettings,
    translations={COMMON.output: Translation(int | None, _output_position, _output_label)},
)


class Control(TypedDict):
    label: str
    help: str
    low: float
    high: float
    whole: bool
    none: str | None
    options: dict[str, str]


class About(TypedDict):
    """An exported file can switch to the ``offered`` features and the ``exported`` rows.

    Its report explains the first ``n_reported`` of those rows.
    """

    controls: dict[str, Control]
    features: list[str]
    context: list[str]
    variables: list[str]
    offered: list[int] | None
    exported: list[RowName] | None
    n_reported: int
    outputs: list[str]
    sole_output: str
    responses: dict[str, str]
    are_classes: bool
    n_rows: int
    has_test: bool
    has_y: bool


class Header(View[About, About]):
    """An export adds it to the file last, when it knows which choices the file offers."""

    slot = "about"

    model: Model[Any]
    scales: Scales[Model[Any]]
    specs: Specs
    response_method: str = setting(COMMON.response_method)

    def compute(self) -> About:
        outputs = self.model.outputs
        model = self.model if isinstance(self.model, TableModel) else None
        return {
            "controls": {key: _control(spec) for key, spec in self.specs.items()},
            "features": [feature.title for feature in model.table.features] if model else [],
            "context": [column.title for column in model.table.context] if model else [],
            "variables": [each.title for each in model.table.variables] if model else [],
            "offered": None,
            "exported": None,
            "n_reported": 0,
            "outputs": [name_text(label) for label in outputs.labels],
            "sole_output": outputs.title(0),
            "responses": self._responses(),
            "are_classes": outputs.are_classes,
            "n_rows": model.table.n_rows if model else 0,
            "has_test": model is not None and model.data.test is not None,
            "has_y": model is not None and model.targets is not None,
        }

    def _responses(self) -> dict[str, str]:
        """The scales that this model has, and the one in use."""
        usual, current = self.scales("auto").outputs, self.response_method
        offered = {"auto": scale_name(usual.response)}
        if usual.link and usual.link != usual.response:
            offered["decision_function"] = scale_name(usual.link)
        if current not in offered:
            offered[current] = f"{RESPONSE_METHODS[current]} ({current})"
        return offered


def _control(spec: Spec) -> Control:
    rule = spec.rule
    low, high = (rule.slider or (rule.low, rule.high)) if isinstance(rule, Number) else (0, 0)
    return {
        "label": spec.label,
        "help": spec.doc,
        "low": low,
        "high": high,
        "whole": isinstance(rule, Whole),
        "none": rule.none,
        "options": dict(rule.options) if isinstance(rule, Choice) else {},
    }
