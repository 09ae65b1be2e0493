"""The question that ICE and ALE ask: these rows, with some features set to other values."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from shandy.core.arrays import Floats, Ints
from shandy.core.cache import fingerprint


@dataclass(frozen=True, eq=False)
class Change:
    """In some rows of the table, set the features at some positions to several settings in turn.

    ``settings`` holds coordinates, rows by settings by features. Its first axis has length 1
    where all rows share the settings, as in ICE. Changes that hold the very same array of
    ``rows`` share the work on them.
    """

    rows: Ints
    features: tuple[int, ...]
    settings: Floats

    @property
    def size(self) -> int:
        return int(self.settings.shape[1])

    @property
    def n_cells(self) -> int:
        return len(self.rows) * self.size

    @cached_property
    def key(self) -> Hashable:
        """Equal for changes that ask the same."""
        return self.features, fingerprint(self.rows, self.settings)

    @property
    def is_shared(self) -> bool:
        return len(self.settings) == 1


@dataclass(frozen=True)
class Cells:
    """Some answers to a change, by their places in its flattened rows by settings."""

    change: Change
    places: Ints


def by_rows(changes: Iterable[Change]) -> list[list[Change]]:
    """The changes that hold each array of rows."""
    groups: dict[int, list[Change]] = {}
    for change in changes:
        groups.setdefault(id(change.rows), []).append(change)
    return list(groups.values())


def in_runs(changes: Sequence[Change], costs: Iterable[int], most: int) -> list[list[Change]]:
    """Neighbouring changes whose costs add up to ``most`` or less; a costlier one stands alone."""
    runs: list[list[Change]] = []
    total = 0
    for change, cost in zip(changes, costs, strict=True):
        if not runs or total + cost > most:
            runs.append([])
            total = 0
        runs[-1].append(change)
        total += cost
    return runs
