"""The choice of a model, and its rivals: what the views draw beside it."""

from typing import TypedDict

from shandy.core.errors import ShandyError
from shandy.models.parameters import TableParameters
from shandy.models.several import check_comparable
from shandy.models.table_model import TableModel
from shandy.widgets.panels.focus import Tables, TableView
from shandy.widgets.runtime.controls import Changes, Controls, HasChanged
from shandy.widgets.runtime.models import CHOICE, ModelChoice, Scales
from shandy.widgets.runtime.settings import COMMON, Settings
from shandy.widgets.runtime.view import R, V, View, setting

SIDES = ("train", "test")


def _settle(board: Tables, has_changed: HasChanged) -> Changes:
    choice, parameters = board.read(ModelChoice), board.read(TableParameters)
    if board.model.data.test is None and choice.train_and_test:
        raise ShandyError("train_and_test needs test rows; pass X_test.")
    if not (names := board.models.names):
        return {}
    if has_changed(COMMON.response_method, COMMON.output):
        models = {name: board.models.get(parameters, name) for name in names}
        check_comparable(models, parameters.output)
    return {CHOICE.model_name: choice.model_name or names[0]}


CHOICE_CONTROLS = Controls(
    ModelChoice,
    inputs=(CHOICE.model_name,),
    settle=_settle,
    for_file=lambda *_: {CHOICE.train_and_test: False},  # a file describes one table
)


class ModelNames(View[list[str], list[str]]):
    slot = "models"
    switch = CHOICE.model_name
    is_shared_whole = True

    scales: Scales[TableModel]

    def compute(self) -> list[str]:
        return list(self.scales.names)


class Named(TypedDict):
    """``beside`` is the name of what it is compared with."""

    name: str
    beside: str


class RivalsView(TableView[R, V]):
    """Of the other models. With one model it is not computed."""

    scales: Scales[TableModel]
    model_name: str | None = setting(CHOICE.model_name)
    response_method: str = setting(COMMON.response_method)

    @classmethod
    def is_wanted(cls, settings: Settings) -> bool:
        return settings.read(ModelChoice).model_name is not None

    def rivals(self) -> list[tuple[Named, TableModel]]:
        others = (name for name in self.scales.names if name != self.model_name)
        return [
            (
                {"name": name, "beside": self.model_name or ""},
                self.scales.of(name)(self.response_method),
            )
            for name in others
        ]


class RivalsAndSidesView(RivalsView[R, V]):
    """Also of the same model on the other rows, if that is asked for."""

    train_and_test: bool = setting(CHOICE.train_and_test)
    use_test: bool = setting(COMMON.use_test)

    @classmethod
    def is_wanted(cls, settings: Settings) -> bool:
        return super().is_wanted(settings) or settings.read(ModelChoice).train_and_test

    def rivals(self) -> list[tuple[Named, TableModel]]:
        if not self.train_and_test:
            return super().rivals()
        own, other = (
            ", ".join(filter(None, (self.model_name, SIDES[side])))
            for side in (self.use_test, not self.use_test)
        )
        rivals = [(named["name"], model) for named, model in super().rivals()]
        rivals.append((other, self.scales(self.response_method, use_test=not self.use_test)))
        return [({"name": name, "beside": own}, model) for name, model in rivals]
