"""The output, its scale, and what the browser must know about the model and the data."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from shandy.core.parameters import Spec, parameter
from shandy.core.rules import Choice, Number, Whole
from shandy.data.labels import name_text
from shandy.models.outputs import scale_name
from shandy.models.parameters import RESPONSE_METHODS, ModelParameters, TableParameters
from shandy.models.table_model import TableModel
from shandy.widgets import wire
from shandy.widgets.controllers.base import Controller, Translation, at_once, pick
from shandy.widgets.runtime.job import Job


@dataclass(frozen=True, kw_only=True, eq=False)
class HeaderSettings(ModelParameters):
    height: int | None = parameter(
        None, Whole(120, 4000, none="auto"), "Height", "The height of a chart, in pixels."
    )


class HeaderController(Controller[HeaderSettings]):
    prefix = ""
    kind = HeaderSettings

    def jobs(self) -> list[Job]:
        return [Job("about", ("response_method", "use_test"), at_once(self._about))]

    def translations(self) -> Mapping[str, Translation]:
        def to_browser(output: Any) -> int | None:
            follows_row = output is None and "lime" in self.session.jobs
            return None if follows_row else self.outputs.find(output)

        def from_browser(position: Any) -> Any:
            return None if position is None else pick(self.outputs.labels, position)

        return {"output": Translation(to_browser, from_browser)}

    def _about(self) -> wire.About:
        settings, model = self.session.settings, self.session.model
        table = None
        if isinstance(model, TableModel):
            table = self.session.model.table
        return {
            "controls": {key: _control(spec) for key, spec in settings.specs.items()},
            "features": [feature.title for feature in table.features] if table else [],
            "offered": None,
            "exported": None,
            "outputs": [name_text(label) for label in self.outputs.labels],
            "sole_output": self.outputs.title(0),
            "responses": self._responses(),
            "are_classes": self.outputs.are_classes,
            "n_rows": table.n_rows if table else 0,
            "has_test": table is not None and model.data.test is not None,
            "has_y": table is not None and model.targets is not None,
        }

    def _responses(self) -> dict[str, str]:
        """The scales that this model has, and the one in use."""
        usual = self.session.models.get(
            TableParameters.shared_with(
                self.parameters,
                use_test=bool(self.session.settings.get("use_test")),
                response_method="auto",
            )
        ).outputs
        offered = {"auto": scale_name(usual.response)}
        if usual.link and usual.link != usual.response:
            offered["decision_function"] = scale_name(usual.link)
        current = self.parameters.response_method
        if current not in offered:
            offered[current] = f"{RESPONSE_METHODS[current]} ({current})"
        return offered


def _control(spec: Spec) -> wire.Control:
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
