"""The spacings of an axis. All of them travel, so that the browser can switch without Python."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypedDict, cast

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.errors import InputTypeError
from shandy.core.parameters import Parameters, parameter
from shandy.core.rules import Number, Rule
from shandy.render.spacing import Spacing
from shandy.render.warps import Warp, choose_warp
from shandy.widgets.runtime.controls import Controls, Translation
from shandy.widgets.runtime.settings import keyed, keys_of
from shandy.widgets.runtime.wire import F64


@keyed()
class SpacingSettings(Spacing):
    pass


SPACING_CONTROLS = Controls(SpacingSettings)


class Zooms(Rule):
    def _check(self, name: str, value: Any) -> Any:
        end = Number(-np.inf, np.inf)
        if not isinstance(value, Mapping) or any(np.shape(each) != (2,) for each in value.values()):
            raise InputTypeError(f"{name} must be a dict such as {{'age': (20, 40)}}.")
        return {
            str(axis): tuple(sorted(end.check(name, each) for each in ends))
            for axis, ends in value.items()
        }


@keyed("axes")
class ZoomSettings(Parameters):
    zoom: Any = parameter(
        None, Zooms(none="whole"), "Zoom", "The two ends that are shown, by the axis's title."
    )


ZOOM = keys_of(ZoomSettings).zoom
ZOOM_CONTROLS = Controls(
    ZoomSettings,
    is_public=False,
    translations={
        ZOOM: Translation(
            list[tuple[str, tuple[float, float]]],
            lambda _, zooms: [[axis, list(ends)] for axis, ends in (zooms or {}).items()],
            lambda _, pairs: dict(pairs) or None,
        )
    },
    for_file=lambda *_: {ZOOM: None},  # paper has no way to zoom out
)


class WarpView(TypedDict):
    """See `shandy.render.warps.Warp`."""

    knots: F64
    shares: F64
    ticks: F64
    bulk: tuple[float, float] | None
    note: str


class Warps(TypedDict, total=False):
    """One that is absent is linear."""

    auto: WarpView
    log: WarpView
    rank: WarpView


def warps_view(
    choose: Callable[[str], Warp | None], spacings: Iterable[str] = ("auto", "log", "rank")
) -> Warps:
    found = {spacing: choose(spacing) for spacing in spacings}
    return cast(Warps, {spacing: _view(warp) for spacing, warp in found.items() if warp})


def warps_of(percentiles: Floats, scale: str = "number") -> Warps:
    return warps_view(lambda spacing: choose_warp(percentiles, scale, spacing))


def _view(warp: Warp) -> WarpView:
    return {
        "knots": warp.knots,
        "shares": warp.shares,
        "ticks": warp.ticks(),
        "bulk": warp.bulk,
        "note": warp.note,
    }


def shares_along(warps: Warps, values: Floats, low: float, high: float) -> Floats:
    """From 0 to 1 along an axis from ``low`` to ``high``, as it is spaced by default."""
    if auto := warps.get("auto"):
        start, end = np.interp([low, high], auto["knots"], auto["shares"])
        values, low, high = np.interp(values, auto["knots"], auto["shares"]), start, end
    return np.asarray(np.clip((values - low) / (high - low or 1), 0, 1))
