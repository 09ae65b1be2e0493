"""Results as Altair charts. Each carries its own data and touches no global setting."""

from collections.abc import Callable
from typing import Any

from shandy.methods.ale import AleAllResult, AleResult
from shandy.methods.flip import FlipResult
from shandy.methods.ice import IceResult, InteractionResult
from shandy.methods.lime import LimeAllResult, LimeResult
from shandy.methods.lime.media.image.compute import LimeImageResult
from shandy.methods.lime.media.text.compute import LimeTextResult
from shandy.methods.result import Result
from shandy.render.altair import ale, ice, lime, media, rankings
from shandy.render.altair.figure import Figure

__all__ = ["Figure", "chart"]

CHARTS: dict[type, Callable[[Any], Figure]] = {
    IceResult: ice.ice_chart,
    InteractionResult: rankings.interactions_chart,
    AleResult: ale.ale_chart,
    AleAllResult: ale.ale_all_chart,
    LimeResult: lime.lime_chart,
    LimeAllResult: rankings.lime_all_chart,
    FlipResult: lime.flip_chart,
    LimeImageResult: media.image_chart,
    LimeTextResult: media.text_chart,
}


def chart(result: Result) -> Figure:
    """The chart of any result."""
    return next(CHARTS[kind] for kind in type(result).__mro__ if kind in CHARTS)(result)
