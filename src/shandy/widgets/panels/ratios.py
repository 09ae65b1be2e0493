"""Multipliers against a base: the settings that ICE and ALE share, and how to label their axis."""

from collections.abc import Mapping
from typing import Any, TypedDict

import numpy as np

from shandy.methods.effects import EffectResult
from shandy.methods.effects.ratios import (
    LOG_UNITS,
    RatioParameters,
    base_by_feature,
    require_log_scale,
)
from shandy.widgets.panels.focus import FEATURE, Tables
from shandy.widgets.runtime.controls import Changes, Controls, HasChanged, Translation, pick
from shandy.widgets.runtime.settings import keyed, keys_of


@keyed()
class RatioSettings(RatioParameters):
    pass


RATIO = keys_of(RatioSettings)


class Ratio(TypedDict):
    """A height stands for the multiplier exp(height * unit), which is 1 at ``base``."""

    title: str
    unit: float
    base: str


def ratio_view(result: EffectResult) -> Ratio | None:
    ratio = result.ratio
    return {"title": ratio.title, "unit": ratio.unit, "base": ratio.label} if ratio else None


def _typed_base(board: Tables, typed: tuple[int, str] | None) -> dict[Any, Any] | None:
    """One feature's base, as text. The other features keep theirs."""
    if typed is None:
        return None
    table, text = board.model.table, typed[1]
    feature = pick(table.features, typed[0])
    bases = base_by_feature(table, board.read(RatioSettings).base, feature)
    bases.pop(feature.name, None)
    if text:
        bases[feature.name] = feature.column.shown(np.array([feature.parse(text)])).tolist()[0]
    return bases or None


def _settle(board: Tables, has_changed: HasChanged) -> Changes:
    now, changes = board.read(RatioSettings), dict[object, object]()
    if now.multipliers and board.model.outputs.response not in LOG_UNITS:
        if has_changed(RATIO.multipliers):
            require_log_scale(board.model.outputs)
        changes[RATIO.multipliers] = False
    is_outdated = has_changed(FEATURE.feature) and not has_changed(RATIO.base)
    if is_outdated and not isinstance(now.base, Mapping | None):
        changes[RATIO.base] = None
    return changes


RATIO_CONTROLS = Controls(
    RatioSettings,
    translations={RATIO.base: Translation(tuple[int, str] | None, lambda *_: None, _typed_base)},
    settle=_settle,
)
