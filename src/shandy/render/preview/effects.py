"""The panel of ICE or ALE in a plain picture."""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from shandy.core.arrays import Floats
from shandy.data.labels import number_text
from shandy.methods.effects import Axis
from shandy.methods.ice import IceResult
from shandy.render.captions import (
    effect_question,
    effect_title,
)
from shandy.render.heights import heights_of, ratio_ticks
from shandy.render.level_names import shorten_apart
from shandy.render.preview.layout import (
    LEFT,
    MARGIN,
    RIGHT,
    SMALL,
    WIDTH,
    Frame,
    box_at,
    framed,
    label_at,
    label_room,
    spread_over,
    widest,
)
from shandy.render.preview.lettering import Room
from shandy.render.rounding import tick_text
from shandy.render.spacing import Spacing
from shandy.render.theme import GROUPS, INK, LINE, LOWERS, MUTED, RAISES
from shandy.render.warps import Warp, feature_warp

MOST_LINES = 120
MOST_NAMED = 16
SHORTEST_NAME, WIDEST_NAME = 36, 130


class _Side(NamedTuple):
    """An axis from 0 to 1, with the shares of its labelled ticks and of its compressed tails."""

    warp: Warp
    ticks: list[tuple[float, str]]
    is_levels: bool = False

    @classmethod
    def of_values(cls, values: Floats, warp: Warp | None, scale: str, label: Any) -> "_Side":
        low, high = values.min(), values.max()
        if low == high:
            return cls(
                Warp(np.array([low - 1, low + 1]), np.arange(2.0), scale, ""), [(0.5, label(low))]
            )
        ends = np.array([low, high])
        warp = (warp or Warp(ends, np.arange(2.0), scale, "", (low, high))).over(low, high)
        return cls(warp, [(float(warp.share(each)), label(each)) for each in warp.ticks_apart(0.2)])

    @classmethod
    def of(cls, axis: Axis, spacing: str) -> "_Side":
        if axis.scale != "category" and len(axis) > 1:
            label = partial(tick_text, scale=axis.scale)
            return cls.of_values(axis.positions, feature_warp(axis, spacing), axis.scale, label)
        warp = Warp(axis.positions[[0, -1]] + [-0.5, 0.5], np.arange(2.0), axis.scale, "")
        ticks = list(zip(warp.share(axis.positions), axis.labels, strict=True))
        return cls(warp, ticks[:: -(-len(ticks) // MOST_NAMED)], is_levels=True)

    @property
    def width(self) -> float:
        """Of its widest label, with the space beside it."""
        return 12 + widest([[label] for _, label in self.ticks])

    def upright(self, height: float) -> tuple[list[list[str]], float]:
        """The lines of its labels at the left of a plot, and where they end."""
        room = label_room(WIDEST_NAME, height / max(1, len(self.ticks)))
        labels = room.names([label for _, label in self.ticks])
        return labels, max(LEFT - 5, MARGIN + widest(labels))

    def flat(self, left: float, floor: float) -> tuple[str, float]:
        """Its labels under a plot, and where they begin. None may touch the one before it."""
        ticks, labels = self.ticks, [[label] for _, label in self.ticks]
        if self.is_levels:
            slot = (RIGHT - left) / len(ticks)
            stride = math.ceil(SHORTEST_NAME / slot)
            ticks = ticks[::stride]
            labels = Room(slot * stride - 5, SMALL, 3).names([label for _, label in ticks])
        y = floor - SMALL * (max(map(len, labels), default=1) - 1)
        parts, taken = [], 0.0
        for (share, _), lines in zip(ticks, labels, strict=True):
            half = widest([lines]) / 2
            x = min(left + share * (RIGHT - left), WIDTH - 2 - half)
            if x - half >= taken:
                parts.append(label_at(x, y + SMALL * (len(lines) - 2) / 2, lines, MUTED, "middle"))
                taken = x + half + 4
        return "".join(parts), y - 16


def effect_panel(result: Any, spacing: Spacing) -> str:
    """Levels whose names do not fit side by side run down the picture."""
    sides = []
    if result.values.size:
        sides = [_Side.of(axis, spacing.feature_axis) for axis in result.axes]
        sides += [] if result.is_pair else [_heights(result, spacing.output_axis)]
    frame = _effect_frame(result, [side.warp.remark for side in sides])
    if not sides:
        return frame.markup
    is_turned = sides[0].is_levels and sides[0].width * len(sides[0].ticks) > RIGHT - LEFT
    flat, tall = sides[::-1] if is_turned else sides
    top = frame.top + 2
    labels, edge = tall.upright(frame.bottom - 16 - 2 * SMALL * flat.is_levels - top)
    below, bottom = flat.flat(edge + 5, frame.bottom)
    across = partial(np.interp, xp=[0, 1], fp=[edge + 5, RIGHT])
    up = partial(np.interp, xp=[0, 1], fp=[top, bottom] if is_turned else [bottom, top])

    def place(first: Any, second: Any) -> tuple[Any, Any]:
        return (across(second), up(first)) if is_turned else (across(first), up(second))

    def patch(first: Any, second: Any, color: str, opacity: float) -> str:
        xs, ys = place(first, second)
        return box_at(min(xs), min(ys), np.ptp(xs), np.ptp(ys), color, opacity)

    parts = [frame.markup, below]
    for (share, _), label in zip(tall.ticks, labels, strict=True):
        parts.append(label_at(edge, up(share), label, MUTED))
    shares = [
        side.warp.share(axis.positions) for side, axis in zip(sides, result.axes, strict=False)
    ]
    if result.is_pair:
        kept = [slice(None, None, -(-len(each) // 40)) for each in shares]
        xs, ys = (
            np.concatenate([[0], (each[at][1:] + each[at][:-1]) / 2, [1]])
            for each, at in zip(shares, kept, strict=True)
        )
        for (i, j), share in np.ndenumerate(
            spread_over(result.values[*kept], result.values, -1, 1)
        ):
            parts.append(
                patch(xs[i : i + 2], ys[j : j + 2], RAISES if share > 0 else LOWERS, abs(share))
            )
    else:
        for curve, style in _curves(result):
            points = " ".join(
                map("{:.1f},{:.1f}".format, *place(shares[0], sides[1].warp.share(curve)))
            )
            parts.append(f'<polyline points="{points}" fill="none" {style}/>')
    parts += [patch(sides[0].warp.share(tail), [0, 1], LINE, 0.12) for tail in sides[0].warp.tails]
    parts += [patch([0, 1], sides[1].warp.share(tail), LINE, 0.12) for tail in sides[1].warp.tails]
    return "".join(parts)


def _effect_frame(result: Any, remarks: list[str]) -> Frame:
    notes = ", ".join(dict.fromkeys(filter(None, remarks)))

    def question(limit: int) -> str:
        return effect_question(result, limit * len(result.axes))[0]

    def footer(limit: int) -> str:
        names = " × ".join(shorten_apart([axis.title for axis in result.axes], limit))
        return f"{effect_question(result, limit)[1]}: {names}" + f" ({notes})" * bool(notes)

    is_ice = isinstance(result, IceResult)
    title = result.value_title if is_ice else effect_title(result.output_title)
    return framed(question, result.ratio.title if result.ratio else title, footer)


def _heights(result: Any, spacing: str) -> _Side:
    drawn = [curve for curve, _ in _curves(result)]
    if ratio := result.ratio:
        side = _Side.of_values(np.concatenate(drawn), None, "number", str)
        ticks = ratio_ticks(side.warp.knots, ratio, 0.2)
        return side._replace(
            ticks=[
                (float(side.warp.share(each)), f"×{number_text(float(ratio(each)))}")
                for each in ticks
            ]
        )
    warp = heights_of(result, *drawn).warp(spacing)
    return _Side.of_values(np.concatenate(drawn), warp, "number", number_text)


def _curves(result: Any) -> list[tuple[Floats, str]]:
    """Each with its style, from the back to the front."""
    if isinstance(result, IceResult):
        faint = list(result.curves[:: -(-len(result.curves) // MOST_LINES)])
        colored = [group.average for group in result.split.groups] if result.split else []
    else:
        faint, colored = [result.lower, result.upper], [] if result.pdp is None else [result.pdp]
    return [
        *((curve, f'stroke="{LINE}" stroke-opacity="0.25"') for curve in faint),
        *(
            (curve, f'stroke="{color}" stroke-width="2" stroke-dasharray="5 3"')
            for curve, color in zip(colored, GROUPS, strict=False)
        ),
        (result.values, f'stroke="{INK}" stroke-width="2"'),
    ]
