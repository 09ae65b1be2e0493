"""How the output's axis is spaced under curves along a feature."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from shandy.core.arrays import Floats
from shandy.data.table.spread import percentiles_of
from shandy.methods.effects.ratios import Ratio
from shandy.render.warps import Warp, choose_warp

MOST_LINES = 500


class Heights(NamedTuple):
    """``straight`` holds most lines over the feature's bulk. It is not compressed unasked, since
    a line would then seem to level off where it does not."""

    percentiles: Floats
    straight: tuple[float, float] | None = None

    @classmethod
    def of(
        cls, lines: Floats, positions: Floats, across: Floats, drawn: Sequence[Any] = ()
    ) -> "Heights":
        """``lines`` are rows by ``positions`` of a feature that has the percentiles ``across``.

        Whatever else is ``drawn`` only widens the axis.
        """
        if not lines.size or not len(positions):
            return cls(np.empty(0))
        common = some = lines[:: -(-len(lines) // MOST_LINES), : len(positions)]
        if len(across) > 1:
            common = some[:, positions.searchsorted(across[2::4]).clip(max=len(positions) - 1)]
        some = some[:, _bulk_points(positions, across)]
        ordered, tenth = np.sort(some, axis=0), len(some) // 10
        found = percentiles_of(common)
        if len(found) > 1:
            every = [each for each in (lines, *drawn) if each is not None]
            found[[0, -1]] = min(map(np.min, every)), max(map(np.max, every))
        return cls(found, (ordered[tenth].min(), ordered[-1 - tenth].max()))

    @classmethod
    def joined(cls, parts: Sequence["Heights"]) -> "Heights":
        """For small curves that share one axis, on which 0 lies."""
        found = percentiles_of(np.concatenate([[0], *(each.percentiles for each in parts)]))
        ends = [0, *(end for each in parts for end in each.straight or ())]
        return cls(found, (min(ends), max(ends)))

    @classmethod
    def of_pair(
        cls, values: Floats, sides: Sequence[tuple[Floats, Floats]], *, is_signed: bool
    ) -> "Heights":
        """For colours. ``sides`` has each feature's positions and percentiles."""
        inner = values[*(_bulk_points(*side, reach=0) for side in sides)]
        inner = inner if inner.size else values
        if is_signed:
            inner, values = np.append(inner, -inner), np.append(values, -values)
        found = percentiles_of(inner)
        found[[0, -1]] = values.min(), values.max()
        return cls(found, (inner.min(), inner.max()))

    def warp(self, spacing: str) -> Warp | None:
        return choose_warp(self.percentiles, "number", spacing, self.straight)


def _bulk_points(positions: Floats, across: Floats, reach: int = 1) -> slice:
    """With ``reach`` more on either side."""
    if not (warp := choose_warp(across, "number")):
        return slice(None)
    low, high = positions.searchsorted(warp.bulk or across[[5, 95]])
    return slice(max(0, low - reach), high + reach)


def heights_of(result: Any, *drawn: Any) -> Heights:
    """For ICE or ALE along one feature."""
    (axis,), lines = result.axes, getattr(result, "curves", result.values[None])
    return Heights.of(lines, axis.positions, axis.percentiles, drawn)


def ratio_ticks(effects: Any, ratio: Ratio, least: float) -> list[float]:
    """Where round multipliers lie among effects that are their logarithms."""
    ends = np.clip(ratio([min(0, np.nanmin(effects)), max(0, np.nanmax(effects))]), 1e-300, 1e300)
    if ends[0] == ends[1]:
        return [0.0]
    warp = Warp(np.geomspace(ends[0], ends[1], 65), np.linspace(0, 1, 65), "number", "")
    return [math.log(each) / ratio.unit for each in warp.ticks_apart(least)]
