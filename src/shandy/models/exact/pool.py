"""What a redrawn bar can become: the values that the table's rows give its inputs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shandy.core.arrays import Bools, Floats, Ints, distinct_rows
from shandy.core.steps import Progress, Steps
from shandy.data.table.weights import Sample, count_values
from shandy.models.exact import layout_kernels
from shandy.models.exact.splits import Layout
from shandy.models.trees.ensemble import starts
from shandy.models.trees.walks import require

STEP_ROWS = 2**15
TALLIED_ROWS = 2**13
"""So few stay in the processor's cache. That pays where a step has hardly any fixed cost."""
STEP_CELLS = 2**22
MOST_CELLS = 2**26
"""Reading a larger table whole takes longer than anyone would wait for one row."""
MOST_VALUES = 2**23
MOST_COPIES = 2**48
FEW_SPLITS = 2**17
"""With no more splits than this, it pays to merge the values that none of them tells apart."""
MOST_MARKS, MARKS_PER_NUMBER = 2**18, 16


class Rulers(NamedTuple):
    """Stretches of ascending numbers, each cut into even cells, so that a search starts close."""

    numbers: Floats
    starts: Ints
    stops: Ints
    marks: NDArray[np.uint32]
    """Rulers by cells: how many of its numbers lie in earlier cells."""
    scales: Floats
    """For each ruler, where its cells begin, and how many there are to a unit."""

    @classmethod
    def of(cls, numbers: Floats, starts: Ints, stops: Ints) -> "Rulers":
        wanted = MARKS_PER_NUMBER * (stops - starts).max(initial=0)
        n_marks = 2 + min(wanted, MOST_MARKS // max(1, len(starts)))
        marks, scales = np.zeros((len(starts), n_marks), np.uint32), np.empty((len(starts), 2))
        require(layout_kernels.mark_rulers())(numbers, starts, stops, marks, scales)
        return cls(numbers, starts, stops, marks, scales)


@dataclass(frozen=True)
class Pool:
    """A *case* of a bar is one combination of its inputs' values that the table holds."""

    bars: Ints
    """The bar of each used input; -1 for one that no tree splits on, which is always 0."""
    lines: Floats
    """Each input's value in each case of its bar. The inputs lie end to end."""
    counts: list[Ints]
    """For each bar, how many rows each case stands for."""
    is_sorted: Bools
    """Whether a bar is one number, whose cases ascend and end with any gap."""

    def inputs(self, cases: Ints) -> Floats:
        """Used inputs by samples, from bars by samples."""
        inputs = np.zeros((len(self.bars), cases.shape[1]))
        is_split = self.bars >= 0
        inputs[is_split] = self.lines[
            self._line_starts[is_split, None] + cases[self.bars[is_split]]
        ]
        return inputs

    def shares(self, layout: Layout) -> Floats:
        """Splits by branches: the share of rows that meet all conditions so far on that bar."""
        shares, stretches = np.empty(layout.leaves.shape), np.empty((layout.n_branches, 4), np.intp)
        walk = require(layout_kernels.count_shares())
        order = self._order[:0] if self.is_sorted.all() else self._order.copy()
        walk(*layout.splits, self.bars, self.lines, *self._counted, order, stretches, shares)
        return shares

    @cached_property
    def sizes(self) -> Ints:
        return np.array([len(each) for each in self.counts])

    @cached_property
    def case_shares(self) -> list[Floats]:
        return [each / each.sum() for each in self.counts]

    @cached_property
    def _line_starts(self) -> Ints:
        return starts(self.sizes[self.bars] * (self.bars >= 0))

    @cached_property
    def _order(self) -> NDArray[np.uint32]:
        return np.concatenate([np.arange(size, dtype=np.uint32) for size in self.sizes])

    @cached_property
    def _counted(self) -> tuple[NDArray[np.generic], ...]:
        last = self.inputs(self.sizes[:, None] - 1)[:, 0]
        has_gap = self.is_sorted & (np.bincount(self.bars + 1, np.isnan(last))[1:] > 0)
        gaps = has_gap * np.array([each[-1] for each in self.counts])
        totals = np.concatenate([[0], *self.counts]).cumsum()
        bar_starts = np.append(0, self.sizes.cumsum())
        firsts = np.zeros(len(self.sizes) + 1, dtype=np.intp)
        firsts[self.bars + 1] = self._line_starts
        rulers = Rulers.of(
            self.lines, firsts[1:], firsts[1:] + self.is_sorted * self.sizes - has_gap
        )
        is_sorted = self.is_sorted.view(np.uint8)
        return self._line_starts, bar_starts, totals, gaps, is_sorted, rulers.marks, rulers.scales


def as_copies(weights: Floats) -> Ints:
    """Positive weights as whole numbers in the same proportions, which add up without rounding."""
    doublings = np.floor(np.log2(MOST_COPIES / weights.sum()))
    return np.asarray(np.ceil(weights * 2**doublings), dtype=np.intp)


def gather(
    rows: Sample,
    read: Callable[[Ints], Floats],
    bars: Ints,
    layouts: Sequence[Layout],
    *,
    is_direct: bool,
) -> Steps[Pool | None]:
    """``read`` gives the used inputs by some of the table's rows. None if it is too large.

    ``is_direct`` says that no step picks columns by name on the way, which is slow for each call.
    """
    n_rows, copies = len(rows), None if rows.weights is None else as_copies(rows.weights)
    if n_rows * len(bars) > MOST_CELLS:
        return None
    n_inputs = np.bincount(bars + 1)
    members = np.split(np.argsort(bars, kind="stable"), n_inputs.cumsum()[:-1])[1:]
    is_sorted = n_inputs[1:] == 1
    for layout in layouts:
        is_sorted[bars[layout.splits.slots[layout.splits.sets >= 0]]] = False
    is_cut = is_sorted & (sum(len(layout.leaves) for layout in layouts) <= FEW_SPLITS)
    cut, uncut = np.flatnonzero(is_cut), np.flatnonzero(~is_cut)
    slots = np.array([members[bar][0] for bar in cut], dtype=np.intp)
    rulers = _thresholds(layouts, slots)
    tallies = np.zeros(len(rulers.numbers), dtype=np.intp)
    parts, n_values = [], 0
    most = TALLIED_ROWS if is_direct and not len(uncut) else STEP_ROWS
    size = max(1, min(most, STEP_CELLS // len(bars)))
    for start in range(0, n_rows, size):
        some = slice(start, start + size)
        inputs, own = read(rows.rows[some]), None if copies is None else copies[some]
        each = np.ones(inputs.shape[1], np.intp) if own is None else own
        require(layout_kernels.tally())(*rulers, slots, inputs, each, tallies)
        parts.append([_cases(inputs[members[bar]], own) for bar in uncut])
        n_values += sum(values.size for values, _ in parts[-1])
        if n_values > MOST_VALUES:
            return None
        yield Progress(min(1, (start + size) / n_rows))
    found = dict(zip(uncut, map(_merged, zip(*parts, strict=True)), strict=True))
    # A threshold stands for the values between it and the one before, which no split tells apart.
    for bar, first, last in zip(cut, rulers.starts, rulers.stops, strict=True):
        held = first + np.flatnonzero(tallies[first : last + 1])
        found[bar] = rulers.numbers[None, held], tallies[held]
    cases, counts = zip(*(found[bar] for bar in sorted(found)), strict=True)
    by_bar = [line for values in cases for line in values]
    lines = np.concatenate([by_bar[at] for at in np.concatenate(members).argsort()])
    return Pool(bars, lines, list(counts), is_sorted)


def _thresholds(layouts: Sequence[Layout], slots: Ints) -> Rulers:
    """For each of these inputs, its splits' thresholds and infinity. At the stop lies a gap."""
    lines = []
    if len(slots):
        read = np.concatenate([layout.splits.slots for layout in layouts])
        thresholds = np.concatenate([layout.splits.thresholds for layout in layouts])
        lines = [np.unique(np.append(thresholds[read == at], [np.inf, np.nan])) for at in slots]
    sizes = np.array([len(line) for line in lines], dtype=np.intp)
    return Rulers.of(np.concatenate([np.empty(0), *lines]), starts(sizes), sizes.cumsum() - 1)


def _cases(inputs: Floats, copies: Ints | None) -> tuple[Floats, Ints]:
    """One bar's inputs by its cases, and their counts, if each row stands for so many."""
    if len(inputs) > 1:
        first, which = distinct_rows(inputs.T)
        return inputs[:, first], np.bincount(which, copies).astype(np.intp)
    values, counts = count_values(inputs[0], None if copies is None else copies.astype(np.float64))
    return values[None], counts.astype(np.intp)


def _merged(parts: Sequence[tuple[Floats, Ints]]) -> tuple[Floats, Ints]:
    if len(parts) == 1:
        return parts[0]
    inputs, counts = (np.hstack(each) for each in zip(*parts, strict=True))
    return _cases(inputs, counts)
