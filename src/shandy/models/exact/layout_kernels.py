"""The compiled walks that prepare trees for the others, once. See `Splits` for the arrays."""

# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators

import numpy as np
from numba import types, uint64
from numba.extending import register_jitable

from shandy.models.trees.kernels import GROVE, OPTIONS, compiled, partition, view

INTS, FLOATS = view(types.intp, 1, "C"), view(types.float64, 1, "C")
SPLITS = (
    INTS,  # firsts
    *[view(types.int32, 1, "C")] * 5,  # above, before, depths, slots, sets
    FLOATS,  # thresholds
    view(types.uint8, 1, "C"),  # missing_left
    view(types.uint8, 2, "C"),  # members
)
RULERS = (FLOATS, INTS, INTS, types.uint32[:, ::1], types.float64[:, ::1])


@register_jitable(**OPTIONS, inline="always")
def _stir(total, word):
    total = (total ^ word) * uint64(0x9E3779B97F4A7C15)
    return total ^ (total >> uint64(32))


@compiled(*GROVE, types.uint64[::1])
def sum_up(
    roots, targets, left, right, reads, sets, thresholds, missing_left, members, values, totals
):  # fmt: skip
    """Checksums of the nodes, at the speed of memory. A hash takes as long as laying them out."""
    ways = rules = cuts = leaves = uint64(0)
    for node in range(uint64(len(left))):
        ways = _stir(ways, uint64((left[node] << 32) + right[node]))
        rules = _stir(rules, uint64((reads[node] << 32) + 2 * sets[node] + missing_left[node]))
        cuts = _stir(cuts, np.float64(thresholds[node]).view(np.uint64))
        for score in range(uint64(values.shape[1])):
            leaves = _stir(leaves, np.float64(values[node, score]).view(np.uint64))
    totals[0], totals[1], totals[2], totals[3] = ways, rules, cuts, leaves


@register_jitable(**OPTIONS, inline="always")
def _cell(x, low, scale, n_cells):
    place = (x - low) * scale
    return uint64(min(place if place > 0 else 0.0, n_cells - 1.0))


@compiled(*RULERS)
def mark_rulers(numbers, starts, stops, marks, scales):
    """Fill in the ``marks`` and ``scales`` of `Rulers`."""
    n_cells = marks.shape[1] - 1
    for ruler in range(len(starts)):
        start, stop, low, scale = starts[ruler], stops[ruler], 0.0, 0.0
        if stop - start > 3:  # the two ends may be infinite
            low = numbers[start + 1]
            scale = n_cells / (numbers[stop - 2] - low)
        scales[ruler, 0], scales[ruler, 1] = low, scale
        for at in range(start, stop):
            marks[ruler, _cell(numbers[at], low, scale, n_cells) + uint64(1)] += 1
        for cell in range(n_cells):
            marks[ruler, cell + 1] += marks[ruler, cell]


@compiled(*RULERS, INTS, view(types.float64, 2, "C"), INTS, types.intp[::1])
def tally(numbers, starts, stops, marks, scales, slots, inputs, copies, counts):
    """Count each input at the first number on its ruler that is not below it; a gap at the stop."""
    n_cells = marks.shape[1] - 1
    for ruler in range(len(slots)):
        own, counted, marked = numbers[starts[ruler] :], counts[starts[ruler] :], marks[ruler]
        low, scale, gap = scales[ruler, 0], scales[ruler, 1], uint64(stops[ruler] - starts[ruler])
        for row, x in enumerate(inputs[slots[ruler]]):
            cell = _cell(x, low, scale, n_cells)
            at, stop = uint64(marked[cell]), uint64(marked[cell + uint64(1)])
            while at < stop:
                middle = (at + stop) >> uint64(1)
                at, stop = (middle + uint64(1), stop) if own[middle] < x else (at, middle)
            counted[at if x == x else gap] += copies[uint64(row)]


@compiled(*GROVE, INTS, INTS, types.intp[::1], types.intp[:, ::1], *[types.int32[:, ::1]] * 2)
def lay_out(
    roots, targets, left, right, reads, sets, thresholds, missing_left, members, values,
    slots, bars, firsts, stack, lines, leaves,
):  # fmt: skip
    """List the splits, each before those below it.

    ``lines`` gets their ``above``, ``before``, ``depths``, ``slots`` and nodes, and ``leaves``
    the node at the end of each branch that leads to a leaf.
    """
    above, before, depths, split_slots, nodes = lines[0], lines[1], lines[2], lines[3], lines[4]
    way_bars, way_branches = stack[3], stack[4]
    split = 0
    for tree in range(len(roots)):
        root = roots[tree]
        stack[0, 0], stack[1, 0], stack[2, 0] = root, 0, 0
        top = types.intp(left[root] > 0)
        while top:
            top -= 1
            node, branch, depth = stack[0, top], stack[1, top], stack[2, top]
            slot = slots[reads[node]]
            way_branches[depth], way_bars[depth] = branch, bars[slot]
            last = 0
            for level in range(depth):
                last = way_branches[level + 1] if way_bars[level] == bars[slot] else last
            above[split], before[split], depths[split] = branch, last, depth
            split_slots[split], nodes[split] = slot, node
            for side in range(1, -1, -1):
                child = root + (right[node] if side else left[node])
                is_split = left[child] > 0
                leaves[split, side] = -1 if is_split else child
                stack[0, top], stack[2, top] = child, depth + 1
                stack[1, top] = 2 * (split - firsts[tree] + 1) + side
                top += is_split
            split += 1
        firsts[tree + 1] = split


@compiled(
    *SPLITS, INTS, FLOATS, *[INTS] * 4, view(types.uint8, 1, "C"), *RULERS[3:],
    types.uint32[::1], types.intp[:, ::1], types.float64[:, ::1],
)  # fmt: skip
def count_shares(
    firsts, above, before, depths, slots, sets, thresholds, missing_left, members,
    bars, lines, line_starts, bar_starts, totals, gaps, is_sorted, marks, scales,
    order, stretches, shares,
):  # fmt: skip
    """For each branch, the share of rows that meet all conditions so far on the split's bar.

    Those rows' distinct values (see `Pool`) are a stretch of the bar's, which each split cuts in
    two. ``stretches`` holds for each branch its start, its stop, its rows, and its rows with a gap.
    """
    n_rows = totals[bar_starts[1]]
    for tree in range(len(firsts) - 1):
        for split in range(firsts[tree], firsts[tree + 1]):
            slot, last, threshold = slots[split], before[split], thresholds[split]
            bar, column = bars[slot], lines[line_starts[slot] :]
            running, items = totals[bar_starts[bar] :], order[bar_starts[bar] :]
            start, stop, n_met, n_gaps = 0, bar_starts[bar + 1] - bar_starts[bar], n_rows, gaps[bar]
            stop -= n_gaps > 0
            if last:
                start, stop = stretches[last, 0], stretches[last, 1]
                n_met, n_gaps = stretches[last, 2], stretches[last, 3]
            n_left = left_gaps = n_gaps if missing_left[split] else 0
            if is_sorted[bar]:
                cell = _cell(threshold, scales[bar, 0], scales[bar, 1], marks.shape[1] - 1)
                middle = types.intp(marks[bar, cell])
                size = marks[bar, cell + uint64(1)] - middle
                while size:
                    half = size >> 1
                    middle += (size - half) * (column[middle + half] <= threshold)
                    size = half
                middle = min(max(middle, start), stop)
                n_left += running[middle] - running[start]
            else:
                middle = partition(
                    items, start, stop, column, threshold, missing_left[split] != 0, members,
                    types.intp(sets[split]),
                )  # fmt: skip
                for at in range(start, middle):
                    n_left += running[items[at] + 1] - running[items[at]]
            branch = 2 * (split - firsts[tree] + 1)
            to_left, to_right = stretches[branch], stretches[branch + 1]
            to_left[0], to_left[1], to_left[2], to_left[3] = start, middle, n_left, left_gaps
            to_right[0], to_right[1] = middle, stop
            to_right[2], to_right[3] = n_met - n_left, n_gaps - left_gaps
            shares[split, 0], shares[split, 1] = n_left / n_rows, (n_met - n_left) / n_rows
