"""A sequence's heat map as it travels."""

from collections.abc import Callable, Hashable
from typing import TypedDict

import numpy as np

from shandy.methods.lime.results import SequenceWeights
from shandy.widgets.runtime.wire import F64


class Lane(TypedDict):
    """One variable. ``levels`` names its value at each step, unless those are numbers."""

    title: str
    levels: list[str]


class Series(TypedDict):
    """The arrays are variables by steps. ``features`` tells each cell's bar, or is -1 for none."""

    lanes: list[Lane]
    values: F64
    weights: F64
    features: F64
    window: int


def series_view(sequence: SequenceWeights, position: Callable[[Hashable], int]) -> Series:
    """``position`` gives the number by which the browser knows a bar."""
    positions = np.array([*map(position, sequence.bar_names), -1], dtype=np.float64)
    return {
        "lanes": [
            {"title": title, "levels": list(sequence.levels.get(name, ()))}
            for name, title in zip(sequence.weights.index, sequence.titles, strict=True)
        ],
        "values": sequence.values.to_numpy(),
        "weights": sequence.weights.to_numpy(),
        "features": positions[sequence.bars],
        "window": sequence.window,
    }
