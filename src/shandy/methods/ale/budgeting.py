"""Fitting ALE's questions into a budget: first fewer rows, and only then fewer bins or levels."""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol, TypeVar

from shandy.models.budget import Budget

FEWEST_ROWS = 12
ANY_CURVE = 160
"""No feature's curve costs more with the fewest rows, unless its grid is the user's."""


class Asks(Protocol):
    @property
    def cost(self) -> int:
        """The most inputs that it gives the model."""


Q = TypeVar("Q", bound=Asks)


def within_budget(
    askers: Sequence[Callable[[int | None], Q]], budget: Budget, spent: int = 0
) -> Iterator[Q]:
    """A question from each asker, which takes the most rows, or None for all that are wanted.

    Each gets its least and an equal part of the rest; what one cannot use goes to the others.
    A budget that is too small is refused at once, but the questions are built as they are read.
    """
    if not budget.is_set:
        return (ask(None) for ask in askers)
    wanted = [ask(None).cost for ask in askers]
    rooms = [min(cost, ask(FEWEST_ROWS).cost) for ask, cost in zip(askers, wanted, strict=True)]
    spare = budget.allowance - budget.afford(spent + sum(rooms))
    for served, at in enumerate(sorted(range(len(rooms)), key=lambda at: wanted[at] - rooms[at])):
        more = min(wanted[at] - rooms[at], spare // (len(rooms) - served))
        rooms[at] += more
        spare -= more
    return (
        ask(None) if room == cost else _largest(ask, room)
        for ask, room, cost in zip(askers, rooms, wanted, strict=True)
    )


def _largest(ask: Callable[[int | None], Q], room: int) -> Q:
    size = room // 2
    while size > FEWEST_ROWS:
        question = ask(size)
        if question.cost <= room:
            return question
        size = int(size * min(0.97, room / question.cost))
    return ask(FEWEST_ROWS)
