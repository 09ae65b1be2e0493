"""Find the blocks of 0/1 columns that encode one variable, from their names and their values."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from typing import Any

import numpy as np

from shandy.core.arrays import Ints
from shandy.data.labels import MISSING, feature_title
from shandy.data.table.sources.base import WIDE, Source

GLANCE_ROWS = 128
GLANCE_CELLS = 2**18
RARE = 0.02
FEWEST_ROWS = 16
"""In a shorter table, unrelated flags can fill every row once by chance."""
MANY_MEETINGS = 12
"""Independent flags that would meet in this many rows all but never meet in none."""
SOME_MEETINGS = 4
"""Enough where the names begin alike too, if only with "var_" or a word and a space."""
FEW_MEETINGS = 2
"""Enough where they begin as an encoder's do. Rarer flags would seldom meet in any case."""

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
        self._source, self._names, self._n_rows = source, names, source.n_rows
        size = max(1, min(GLANCE_ROWS, GLANCE_CELLS // len(names), source.n_rows))
        glance = source.numbers(np.arange(size) * (source.n_rows // size))
        low, high = glance.min(axis=0), glance.max(axis=0)
        self._is_one = glance > 0
        self._is_scaled = (low < 0) & (source.n_rows >= FEWEST_ROWS)
        off, on = np.where(self._is_scaled, low, 0), np.where(self._is_scaled, high, 1)
        self._is_free = (glance == np.where(self._is_one, on, off)).all(axis=0)
        """For each column, whether it may be a flag and is in no block yet."""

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
            block, counts, is_any_on = [], [], np.zeros(self._n_rows, dtype=bool)
            for position in free:
                if (is_on := self._source.flag(position)) is not None:
                    block.append(position)
                    counts.append(np.count_nonzero(is_on))
                    is_any_on |= is_on
            if np.count_nonzero(counts) < 2 or np.count_nonzero(is_any_on) < sum(counts):
                continue
            shared = _shared_stem([self._names[at] for at in block])
            is_certain = shared.endswith(("[", "[T.", "=")) or is_any_on.all()
            is_telling = find_stems is _stems and not _SAYS_LITTLE.fullmatch(_bare(shared))
            needed = (0 if is_certain else FEW_MEETINGS) if is_telling else SOME_MEETINGS
            if (shared and self._meetings(counts) >= needed) or self._fills(counts):
                yield block

    def _by_place(self) -> Iterator[list[int]]:
        """Neighbours whose names say nothing, if their values leave no doubt."""
        is_one, is_free = self._is_one, self._is_free
        is_apart = is_free[1:] & is_free[:-1] & ~(is_one[:, 1:] & is_one[:, :-1]).any(axis=0)
        paired = np.flatnonzero(np.append(is_apart, False) | np.append(False, is_apart))
        ones = self._ones(paired)
        flags, counts = list(ones), np.array([len(rows) for rows in ones.values()], np.intp)
        totals = [0, *np.cumsum(counts).tolist()]
        # For each flag, the earliest start of a run of neighbours that never meet it.
        after_gaps = np.arange(len(flags)) * (np.diff(flags, prepend=-1) > 1)
        firsts = np.maximum(self._last_met(ones.values()) + 1, after_gaps).tolist()
        start = 0
        for end, first in enumerate(firsts):
            start = max(start, first)
            if totals[end + 1] - totals[start] == self._n_rows:
                start += int(np.flatnonzero(counts[start : end + 1])[0])
                if self._fills(counts[start : end + 1]):
                    yield flags[start : end + 1]
                start = end + 1
        # With a dropped level a block does not fill the rows. Then the only evidence is that its
        # flags are never on together, though independent ones often would be.
        start, is_left = 0, is_free[flags].tolist()
        for end, first in enumerate([*firsts, len(flags)]):
            if end == len(flags) or first > start or not is_left[start] or not is_left[end]:
                block = flags[start:end]
                if len(block) > 1 and self._lacks_a_level(block, counts[start:end]):
                    yield block
                start = end

    def _ones(self, positions: Ints) -> dict[int, Ints]:
        """For those of these columns that are flags, the rows in which they are on."""
        matrix = self._source.matrix
        is_many = matrix is not None and len(positions) > max(WIDE, matrix.shape[1] // 4)
        is_many = is_many and not self._is_scaled[positions].any()
        if not is_many or self._is_one[:, positions].mean() > RARE:
            ones = {at: self._source.ones(at) for at in positions.tolist()}
            return {at: rows for at, rows in ones.items() if rows is not None}
        # For many rare flags, one pass through X is quicker than one per column.
        is_set = matrix != 0
        is_set &= np.isin(np.arange(matrix.shape[1]), positions)
        order: Any = "F" if np.isfortran(is_set) else "C"
        rows, columns = np.unravel_index(np.flatnonzero(is_set.ravel(order)), matrix.shape, order)
        flags = np.setdiff1d(positions, columns[matrix[rows, columns] != 1]).tolist()
        rows = rows[np.argsort(columns.astype(np.min_scalar_type(positions[-1])), kind="stable")]
        ends = [0, *np.cumsum(np.bincount(columns, minlength=matrix.shape[1])).tolist()]
        return {at: rows[ends[at] : ends[at + 1]] for at in flags}

    def _last_met(self, ones: Collection[Ints]) -> Ints:
        """For each flag, the last one before it that is on in the same row, or -1."""
        latest, met = np.full(self._n_rows, -1), np.empty(len(ones), dtype=np.intp)
        for place, rows in enumerate(ones):
            met[place] = latest[rows].max(initial=-1)
            latest[rows] = place
        return met

    def _fills(self, counts: Any) -> bool:
        """Whether flags that never meet, with these counts, leave no row without a 1."""
        return bool(sum(counts) == self._n_rows >= FEWEST_ROWS and max(counts) < self._n_rows)

    def _lacks_a_level(self, block: list[int], counts: Ints) -> bool:
        first, last = self._names[block[0]], self._names[block[-1]]
        if len(block) == 2 and isinstance(first, str):  # as "child" and "retired" never meet
            is_flag = any(_SAYS_NOTHING.fullmatch(_bare(stem)) for stem in _stems(first))
            if is_flag or first[:3] != str(last)[:3]:
                return False
        return self._meetings(counts) >= MANY_MEETINGS

    def _meetings(self, counts: Any) -> float:
        """In how many rows flags with these counts would meet, were they independent."""
        return float(np.sum(counts) ** 2 - np.dot(counts, counts)) / (2 * self._n_rows)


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
    # A stem that ends in a space, as "town_New " does, may hold part of a level's name.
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
