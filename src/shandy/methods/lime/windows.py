"""The bars of a sequence: each variable by steps, by windows of steps, or whole."""

from collections.abc import Collection, Hashable
from typing import Any

from shandy.core.errors import ShandyError
from shandy.data.labels import Step
from shandy.data.table.schema import Declared
from shandy.data.table.sequences.table import SequenceTable

SHORT_STEPS = 32
MOST_WINDOWS = 24
USUAL_BARS = 128
"""More need several times the samples."""
MOST_BARS = 256
FINE_WINDOWS = 10
"""Fewer say little about time, so this many are worth `MOST_BARS`."""


def window_size(table: SequenceTable, window: Any) -> int:
    """The steps that the keyword ``window`` puts in a bar."""
    lengths = [len(steps) for steps in table.schema.series.values()] or [1]
    longest = max(lengths)
    if window is not None:
        return longest if window == "all" else min(int(window), longest)
    if longest <= SHORT_STEPS and sum(lengths) <= MOST_BARS:
        return 1
    usual, most = (bars // len(lengths) for bars in (USUAL_BARS, MOST_BARS))
    count = max(min(MOST_WINDOWS, usual), min(FINE_WINDOWS, most), 4)
    least = -(-longest // count)
    # A size that divides the steps leaves no short window.
    even = (size for size in range(least, 3 * least // 2 + 1) if not longest % size)
    return next(even, least)


def variable_groups(table: SequenceTable, declared: Declared) -> dict[Hashable, list[Any]]:
    """Those of the user's groups that hold whole variables, each with their keys in ``series``."""
    groups: dict[Hashable, list[Any]] = {}
    for name, members in declared.items():
        variables = list(dict.fromkeys(map(table.schema.series_name, members)))
        if None in variables or len({len(table.schema.series[each]) for each in variables}) > 1:
            continue
        if any(each in others for others in groups.values() for each in variables):
            raise ShandyError(f"The group {name!r} needs variables that no other group has.")
        if name in table.schema.series and name not in variables:
            raise ShandyError(f"The group {name!r} has the name of another variable; rename it.")
        groups[name] = variables
    return groups


def window_groups(
    table: SequenceTable, window: Any, joined: dict[Hashable, list[Any]], taken: Collection[int]
) -> tuple[tuple[Hashable, tuple[int, ...]], ...]:
    """The name and the features of each bar that is not a single step of a single variable.

    ``joined`` variables share their bars, and ``taken`` features have others. Windows are counted
    from the end, so that only the oldest can be short.
    """
    series, size = table.schema.series, window_size(table, window)
    alone = {name: [name] for name in series if not any(name in each for each in joined.values())}
    groups = []
    for name, variables in (alone | joined).items():
        count = len(series[variables[0]])
        for stop in reversed(range(count, 0, -size)):
            steps = range(max(0, stop - size), stop)
            key = (name, steps if len(steps) > 1 else Step(steps[0]))
            cells = (series[each][step] for step in steps for each in variables)
            members = tuple(at for at in cells if at not in taken)
            if members and key != table.names[members[0]]:
                groups.append((name if len(steps) == count > 1 else key, members))
    return tuple(groups)
