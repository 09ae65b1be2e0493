"""The search for the smallest change that flips the row's prediction."""

from typing import Any, Literal, TypedDict

import numpy as np

from shandy.core.arrays import plain
from shandy.core.parameters import parameter
from shandy.core.rules import Flag
from shandy.core.steps import Steps
from shandy.data.table.feature import Feature
from shandy.methods.flip import FlipParameters, FlipResult, compute_flip
from shandy.methods.flip.limits import Limit, read_limits
from shandy.widgets.panels.focus import BY_POSITION, ROW, Edited, Edits, Tables, TableView
from shandy.widgets.runtime.controls import Action, Changes, Controls, HasChanged, Translation, pick
from shandy.widgets.runtime.settings import COMMON, keyed, keys_of
from shandy.widgets.runtime.wire import check_form

DIGITS = 12


@keyed("flip")
class FlipSettings(FlipParameters):
    visible: bool = parameter(False, Flag(), "Search", "Search now, and show the outcome.")


FLIP = keys_of(FlipSettings)


class FlipView(TypedDict):
    """A sentence for each way, or one that says why there is none."""

    found: bool
    sentences: list[str]


class LimitView(TypedDict):
    """``values`` are the allowed levels, or the two ends of a range, of which "" is open."""

    feature: int
    kind: Literal["up", "down", "range", "levels"]
    values: list[str]


class FlipSearch(TableView[FlipResult, FlipView]):
    slot = "flip"
    switch = FLIP.visible

    parameters: FlipParameters
    row: Edited

    def compute(self) -> Steps[FlipResult]:
        focus = self.row.focus(self.table)
        return compute_flip(self.model, self.parameters, focus.point if focus.is_edited else None)

    def present(self, result: FlipResult) -> FlipView:
        return {"found": bool(result.ways), "sentences": result.sentences}


def _settle(board: Tables, has_changed: HasChanged) -> Changes:
    if has_changed(FLIP.limits):
        read_limits(board.model.data.train, board.read(FlipSettings).limits)
    if not has_changed(FLIP.locked):
        return {}
    table, locked = board.model.table, board.read(FlipSettings).locked
    return {FLIP.locked: tuple(table.names[at] for at in table.schema.find_each(locked))}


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


def _limit_views(board: Tables, limits: Any) -> list[LimitView]:
    table = board.model.data.train
    return [
        _limit_view(table.features[at], each) for at, each in read_limits(table, limits).items()
    ]


def _limit_view(feature: Feature, limit: Limit) -> LimitView:
    at, levels = feature.position, limit.levels
    if limit.direction:
        return {"feature": at, "kind": "up" if limit.direction > 0 else "down", "values": []}
    if levels is None and feature.is_categorical:
        levels = feature.distinct()[0]
        levels = levels[limit.allows(levels, np.nan)]
    if levels is not None:
        return {"feature": at, "kind": "levels", "values": feature.labels(levels, DIGITS)}
    summary = feature.summary
    ends = [
        feature.label(end, DIGITS) if is_binding else ""
        for end, is_binding in (
            (limit.low, limit.low >= summary.low),
            (limit.high, limit.high <= summary.high),
        )
    ]
    return {"feature": at, "kind": "range", "values": ends}


def _limits(board: Tables, views: list[LimitView]) -> dict[Any, Any]:
    features = [pick(board.model.data.train.features, view["feature"]) for view in views]
    return {each.name: _limit(each, view) for each, view in zip(features, views, strict=True)}


def _limit(feature: Feature, view: LimitView) -> object:
    def value(text: str) -> Any:
        return plain(feature.values(np.array([feature.parse(text)])))[0]

    if view["kind"] == "range":
        return tuple(value(text) if text.strip() else None for text in view["values"])
    if view["kind"] == "levels":  # a list of two numbers would be a range
        return (list if feature.is_categorical else set)(map(value, view["values"]))
    return f"only {view['kind']}"


def _apply(board: Tables, way: int) -> Edits:
    """Only the outcome that was on show, so a second click finds none."""
    job, edits = board.job(FlipSearch), dict(board.read(Edited).edits)
    if job and job.view and job.is_done(board.settings) and job.is_done(board.seen):
        edits |= {each.feature: each.after for each in pick(job.view.result.ways, way).changes}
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
        FLIP.limits: Translation(list[LimitView], _limit_views, _limits),
        FLIP.target: Translation(float | None, _target_position, _target_label),
    },
    actions={"do.flip": Action(ROW.edits, int, _apply)},
    settle=_settle,
    for_file=lambda *_: {FLIP.limits: None},
)
