"""The search for the smallest change that flips the row's prediction."""

from typing import TypedDict

from shandy.core.parameters import parameter
from shandy.core.rules import Flag, one_or_many
from shandy.core.steps import Steps
from shandy.methods.flip import FlipParameters, FlipResult, compute_flip
from shandy.widgets.panels.focus import BY_POSITION, ROW, Edited, Edits, Tables, TableView
from shandy.widgets.runtime.controls import Action, Changes, Controls, HasChanged, Translation, pick
from shandy.widgets.runtime.settings import COMMON, keyed, keys_of
from shandy.widgets.runtime.wire import check_form


@keyed("flip")
class FlipSettings(FlipParameters):
    visible: bool = parameter(False, Flag(), "Search", "Search now, and show the outcome.")


FLIP = keys_of(FlipSettings)


class FlipView(TypedDict):
    found: bool
    sentence: str


class FlipSearch(TableView[FlipResult, FlipView]):
    slot = "flip"
    switch = FLIP.visible

    parameters: FlipParameters
    row: Edited

    def compute(self) -> Steps[FlipResult]:
        focus = self.row.focus(self.table)
        return compute_flip(self.model, self.parameters, focus.point if focus.is_edited else None)

    def present(self, result: FlipResult) -> FlipView:
        return {"found": bool(result.changes), "sentence": result.sentence}


def _settle(board: Tables, has_changed: HasChanged) -> Changes:
    if not has_changed(FLIP.locked):
        return {}
    locked = board.read(FlipSettings).locked
    names = () if locked is None else one_or_many(locked)
    return {FLIP.locked: tuple(board.model.table.feature(name).name for name in names)}


def _target_position(board: Tables, target: object) -> object:
    outputs = board.model.outputs
    return (
        outputs.labels.index(target) if outputs.are_classes and target in outputs.labels else target
    )


def _target_label(board: Tables, target: float | None) -> object:
    outputs = board.model.outputs
    if target is None or not outputs.are_classes:
        return target
    check_form("A class's position", target, int)
    return pick(outputs.labels, int(target))


def _apply(board: Tables, _: bool) -> Edits:
    """Only the outcome that was on show, so a second click finds none."""
    job, edits = board.job(FlipSearch), dict(board.read(Edited).edits)
    if job and job.view and job.is_done(board.settings) and job.is_done(board.seen):
        edits |= {each.feature: each.after for each in job.view.result.changes}
    return edits


FLIP_CONTROLS = Controls(
    FlipSettings,
    resets=dict.fromkeys((ROW.row, ROW.edits, COMMON.use_test), (FLIP.visible,)),
    translations={
        FLIP.locked: Translation(
            list[int],
            lambda board, names: [board.model.table.feature(name).position for name in names],
            BY_POSITION.from_browser,
        ),
        FLIP.target: Translation(float | None, _target_position, _target_label),
    },
    actions={"do.flip": Action(ROW.edits, bool, _apply)},
    settle=_settle,
)
