"""The question that ICE and ALE ask: these rows, with some features set to other values."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.cache import MEGABYTE, fingerprint

GROUP_BYTES = 16 * MEGABYTE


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


@dataclass(frozen=True)
class Block:
    """A few rows of the table, with a change whose settings they share."""

    rows: Ints
    change: Change

    def __len__(self) -> int:
        return len(self.rows) * self.change.size

    @property
    def key(self) -> Hashable:
        return self.change.features, fingerprint(self.rows, self.change.settings)


def in_groups(blocks: Sequence[Block], row_bytes: int) -> Iterator[Sequence[Block]]:
    """Runs of blocks whose rows and settings are small enough to be built at once."""
    sizes = np.cumsum([len(block.rows) + block.change.size for block in blocks]) * row_bytes
    for _, run in groupby(range(len(blocks)), lambda at: sizes[at] // GROUP_BYTES):
        yield [blocks[at] for at in run]


def block_cells(blocks: Sequence[Block]) -> tuple[Ints, list[Cells]]:
    """The blocks' rows end to end, and each block's cells among those rows."""
    starts = np.cumsum([0, *(len(block.rows) for block in blocks)])
    cells = [
        Cells(block.change, start * block.change.size + np.arange(len(block)))
        for block, start in zip(blocks, starts, strict=False)
    ]
    return np.concatenate([block.rows for block in blocks]), cells
