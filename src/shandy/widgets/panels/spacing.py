"""The spacings of an axis. All of them travel, so that the browser can switch without Python."""

from collections.abc import Callable, Iterable
from typing import TypedDict, cast

import numpy as np

from shandy.core.arrays import Floats
from shandy.render.spacing import Spacing
from shandy.render.warps import Warp, choose_warp
from shandy.widgets.runtime.controls import Controls
from shandy.widgets.runtime.settings import keyed
from shandy.widgets.runtime.wire import F64


@keyed()
class SpacingSettings(Spacing):
    pass


SPACING_CONTROLS = Controls(SpacingSettings)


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
