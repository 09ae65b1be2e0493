"""The question that ICE and ALE ask: these rows, with some features set to other values."""

from dataclasses import dataclass

from shandy.core.arrays import Floats, Ints


@dataclass(frozen=True)
class Change:
    """Set the features at these positions to each of several settings in turn.

    ``settings`` holds coordinates, rows by settings by features. Its first axis has length 1
    where all rows share the settings, as in ICE.
    """

    features: tuple[int, ...]
    settings: Floats

    @property
    def size(self) -> int:
        return int(self.settings.shape[1])

    @property
    def is_shared(self) -> bool:
        return len(self.settings) == 1


@dataclass(frozen=True)
class Cells:
    """Some answers to a change, by their places in its flattened rows by settings."""

    change: Change
    places: Ints
