"""Multipliers against a base: the settings that ICE and ALE share, and how to label their axis."""

from collections.abc import Mapping
from typing import Any, TypedDict

import numpy as np

from shandy.methods.effects import EffectResult
from shandy.methods.effects.ratios import (
    LOG_UNITS,
    RatioParameters,
    base_by_feature,
    default_base,
    require_log_scale,
)
from shandy.render.summaries import FEWEST
from shandy.widgets.panels.focus import FEATURE, FeatureSettings, Tables
from shandy.widgets.runtime.controls import Changes, Controls, HasChanged, Translation, pick
from shandy.widgets.runtime.settings import keyed, keys_of
from shandy.widgets.terms import Terms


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


def _shared_bases(board: Tables, terms: Terms) -> Changes:
    """A default base is where the weight is, and that may be one heavy row's own value."""
    now, table = board.read(RatioSettings), terms.table
    if terms.keeps_plotted or not now.multipliers:
        return {}
    shown = board.read(FeatureSettings).feature
    bases = base_by_feature(table, now.base, table.pick(shown)[0]) if now.base is not None else {}
    for feature in (each for each in table.features if bases.get(each.name) is None):
        (values, weights), (held, records) = feature.distinct(), feature.unweighted.distinct()
        if not len(values) or (base := default_base(feature, values)) not in held[records < FEWEST]:
            continue
        is_common = np.isin(values, held[records >= FEWEST])
        if not feature.is_categorical:
            nearest = values[np.argsort(np.abs(values - base))[:FEWEST]]
            moved = feature.snap(nearest.mean(keepdims=True))
        elif is_common.any():
            moved = values[[np.argmax(weights * is_common)]]
        else:
            return {RATIO.multipliers: False}
        bases[feature.name] = feature.public_values(moved)[0]
    return {RATIO.base: bases or None}


RATIO_CONTROLS = Controls(
    RatioSettings,
    translations={RATIO.base: Translation(tuple[int, str] | None, lambda *_: None, _typed_base)},
    settle=_settle,
    for_file=_shared_bases,
)
