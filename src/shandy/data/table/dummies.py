"""Find the blocks of 0/1 columns that encode one variable, from their names and their values."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache

import numpy as np

from shandy.core.arrays import Ints
from shandy.data.labels import MISSING, feature_title
from shandy.data.table.sources import Source

GLANCE_ROWS = 128
GLANCE_CELLS = 2**18
FEWEST_ROWS = 16
"""In a shorter table, unrelated flags can fill every row once by chance."""
MANY_MEETINGS = 12
"""Independent flags that would meet in this many rows all but never meet in none."""
SOME_MEETINGS = 4
"""Enough where the names begin alike too."""

_FORMULA = re.compile(r"(.*?[^_]\[(?:T\.)?)[^\[\]]*\]")  # town[T.B], from patsy or formulaic
_SEPARATOR = re.compile(r"[_=:]+")
_WEAK_SEPARATOR = re.compile(r"(?<![\d_=:(\[])[^\w(\[<>=:]+|(?<=[a-z])(?=[A-Z])")
_SAYS_NOTHING = re.compile(
    r"(.*__)?(is|has|was|had|can|did|no|not|in|flag|remainder|)", re.IGNORECASE
)
_SAYS_LITTLE = re.compile(r"(.*__)?(ind|feat|feature|col|column|var)|.*_(is|has)", re.IGNORECASE)
_GAP_WORDS = {"nan", "null", "None", "<NA>", "NaT"}


def find_dummies(source: Source, names: Sequence[Hashable]) -> dict[Hashable, list[int]]:
    """The positions of each block's columns, by the name of its variable."""
    search = _Search(source, names)
    found: dict[Hashable, list[int]] = {}
    taken = set(names)
    for block in search.blocks():
        members = [names[at] for at in block]
        name = _variable(members)
        while name in taken:
            name += " (dummies)"
        taken.add(name)
        found[name] = block
    return found


def level_words(members: Sequence[Hashable]) -> list[str]:
    """What tells a block's columns apart: "B" for "town_B"."""
    stem = _shared_stem(members)
    words = [feature_title(name)[len(stem) :] for name in members]
    if stem.endswith(("[", "[T.")):
        words = [word.removesuffix("]") for word in words]
    return [MISSING if word in _GAP_WORDS else word for word in words]


class _Search:
    """Reads a whole column only where a glance at some rows leaves it in question."""

    def __init__(self, source: Source, names: Sequence[Hashable]) -> None:
        self._names, self._n_rows = names, source.n_rows
        self._taken = set(names)
        self._ones = cache(source.ones)
        size = max(1, min(GLANCE_ROWS, GLANCE_CELLS // len(names), source.n_rows))
        glance = source.numbers(np.arange(size) * (source.n_rows // size))
        self._is_one = glance == 1
        self._is_free = (self._is_one | (glance == 0)).all(axis=0)

    def blocks(self) -> Iterator[list[int]]:
        if self._is_free.sum() < 2:
            return
        for search in (self._by_name(_stems), self._by_name(_weak_stems), self._by_place()):
            for block in search:
                self._is_free[block] = False
                yield block

    def _by_name(self, find_stems: Callable[[Hashable], list[str]]) -> Iterator[list[int]]:
        """All the flags whose names begin alike, if no two of them ever meet."""
        sharing = defaultdict(list)
        for position, name in enumerate(self._names):
            for stem in find_stems(name):
                sharing[stem].append(position)
        stems = sorted((stem for stem in sharing if len(sharing[stem]) > 1), key=len)
        # "job_" may only be a block once "job_type_" has left it.
        for stem in [*stems, *reversed(stems)]:
            free = [at for at in sharing[stem] if self._is_free[at]]
            if len(free) < 2 or self._is_one[:, free].sum(axis=1).max() > 1:
                continue
            block = [at for at in free if self._ones(at) is not None]
            counts = self._counts(block)
            if np.count_nonzero(counts) < 2 or self._last_met(block).max() >= 0:
                continue
            shared = _shared_stem([self._names[at] for at in block])
            # "x_" may be a habit of naming that other columns have too, and "good " begins phrases.
            is_telling = (
                find_stems is _stems
                and len(sharing.get(shared, block)) == len(block)
                and not _SAYS_LITTLE.fullmatch(_bare(shared))
                and _bare(shared) not in self._taken
            )
            is_likely = is_telling or self._meetings(counts) >= SOME_MEETINGS
            if (shared and is_likely) or self._fills(counts):
                yield block

    def _by_place(self) -> Iterator[list[int]]:
        """Neighbours whose names say nothing, if their values leave no doubt."""
        is_one, is_free = self._is_one, self._is_free
        is_apart = is_free[1:] & is_free[:-1] & ~(is_one[:, 1:] & is_one[:, :-1]).any(axis=0)
        paired = np.flatnonzero(np.append(is_apart, False) | np.append(False, is_apart))
        flags = [at for at in paired.tolist() if self._ones(at) is not None]
        counts = self._counts(flags)
        totals = [0, *np.cumsum(counts).tolist()]
        # A block that holds a column can start no earlier than its `firsts`.
        after_gaps = np.arange(len(flags)) * (np.diff(flags, prepend=-1) > 1)
        firsts = np.maximum(self._last_met(flags) + 1, after_gaps).tolist()
        start = 0
        for end, first in enumerate(firsts):
            start = max(start, first)
            if totals[end + 1] - totals[start] == self._n_rows:
                start += int(np.flatnonzero(counts[start : end + 1])[0])
                if self._fills(counts[start : end + 1]):
                    yield flags[start : end + 1]
                start = end + 1
        # What is left may lack a level, and then only the count of missed meetings can tell.
        start = 0
        for end, first in enumerate([*firsts, len(flags)]):
            if first > start or not is_free[flags[start:end][:1] + flags[end : end + 1]].all():
                block = flags[start:end]
                if len(block) > 1 and self._lacks_a_level(block, counts[start:end]):
                    yield block
                start = end

    def _counts(self, flags: list[int]) -> Ints:
        return np.array([len(rows) for rows in map(self._ones, flags) if rows is not None], np.intp)

    def _last_met(self, flags: list[int]) -> Ints:
        """For each of ``flags``, the last one before it that is 1 in the same row, or -1."""
        latest, met = np.full(self._n_rows, -1), np.empty(len(flags), dtype=np.intp)
        for place, rows in enumerate(map(self._ones, flags)):
            met[place] = latest[rows].max(initial=-1)
            latest[rows] = place
        return met

    def _fills(self, counts: Ints) -> bool:
        return bool(counts.sum() == self._n_rows >= FEWEST_ROWS and counts.max() < self._n_rows)

    def _lacks_a_level(self, block: list[int], counts: Ints) -> bool:
        first, last = self._names[block[0]], self._names[block[-1]]
        if len(block) == 2 and isinstance(first, str):  # as "child" and "retired" never meet
            is_flag = any(_SAYS_NOTHING.fullmatch(_bare(stem)) for stem in _stems(first))
            if is_flag or first[:3] != str(last)[:3]:
                return False
        return self._meetings(counts) >= MANY_MEETINGS

    def _meetings(self, counts: Ints) -> float:
        """In how many rows flags with these counts would meet, were they independent."""
        return float(counts.sum() ** 2 - counts @ counts) / (2 * self._n_rows)


def _stems(name: Hashable) -> list[str]:
    """The beginnings of a name that could be a variable's, each with its separator."""
    if not isinstance(name, str):
        return []
    if formula := _FORMULA.fullmatch(name):
        return [formula[1]]
    return [name[: each.end()] for each in _SEPARATOR.finditer(name)]


def _weak_stems(name: Hashable) -> list[str]:
    """Those that end in a space, a dot or the like, as parts of a level's own name may."""
    if not isinstance(name, str) or _FORMULA.fullmatch(name):
        return []
    found = _WEAK_SEPARATOR.finditer(name)
    return [name[:end] for each in found for end in {min(each.start() + 1, each.end()), each.end()}]


def _shared_stem(members: Sequence[Hashable]) -> str:
    """The variable's part of the names, or "" if they share none that says anything."""
    names = [str(name) for name in members]
    stems = _stems(members[0]) + _weak_stems(members[0])
    shared = [stem for stem in stems if all(name.startswith(stem) for name in names)]
    # "marital_status." is one, but "town_New " is not.
    stem = max(shared, key=lambda each: (not re.search(r"\w $", each), len(each)), default="")
    is_numbering = _SAYS_LITTLE.fullmatch(_bare(stem)) and names[0][len(stem) :].isdecimal()
    return "" if is_numbering or _SAYS_NOTHING.fullmatch(_bare(stem)) else stem


def _bare(stem: str) -> str:
    name = re.sub(r"(\[T\.|[^\w)\]%?]|_)+$", "", stem)
    return re.sub(r"^C\((\w+)(,.*)?\)$", r"\1", name)


def _variable(members: Sequence[Hashable]) -> str:
    first, last = members[0], members[-1]
    if stem := _shared_stem(members):
        return _bare(stem)
    if isinstance(first, int):
        return f"columns {first} to {last}"
    return " / ".join(map(feature_title, members if len(members) <= 3 else (first, "…", last)))
