"""Fitting ALE's questions into a budget: first fewer rows, and only then fewer bins or levels."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Generic, Protocol, TypeVar

FEWEST_ROWS = 12
ANY_CURVE = 160
"""No feature's curve costs more with the fewest rows, unless its grid is the user's."""


class Asks(Protocol):
    @property
    def cost(self) -> int:
        """The most inputs that it gives the model."""


Q = TypeVar("Q", bound=Asks)


class Sizes(Generic[Q]):
    """One question in any size. ``ask`` takes the most rows, or None for all that are wanted."""

    def __init__(self, ask: Callable[[int | None], Q]) -> None:
        self._ask = ask

    @cached_property
    def full_cost(self) -> int:
        return self._ask(None).cost

    @cached_property
    def least(self) -> int:
        return min(self.full_cost, self._ask(FEWEST_ROWS).cost)

    def within(self, room: int | None) -> Q:
        """The largest that costs at most ``room``, or else the cheapest."""
        if room is None or self.full_cost <= max(room, self.least):
            return self._ask(None)
        size = room // 2
        while size > FEWEST_ROWS:
            question = self._ask(size)
            if (cost := question.cost) <= room:
                return question
            size = int(size * min(0.97, room / cost))
        return self._ask(FEWEST_ROWS)


def share_out(every: Sequence[Sizes[Q]], room: int) -> list[int]:
    """For each its least, and an equal part of the rest; what one cannot use goes to the others."""
    rooms = [each.least for each in every]
    spare = max(0, room - sum(rooms))
    wants = [each.full_cost - each.least for each in every]
    for served, at in enumerate(sorted(range(len(every)), key=wants.__getitem__)):
        more = min(wants[at], spare // (len(every) - served))
        rooms[at] += more
        spare -= more
    return rooms
