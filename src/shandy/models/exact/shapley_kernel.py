"""The compiled walk for Shapley values. See `kernels` for the arguments that it shares."""

# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators

from numba import types, uint64
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import register_jitable

from shandy.models.exact.kernels import MATRIX, TABLE, TREES, decide
from shandy.models.trees.kernels import OPTIONS, compiled, view

FIXED = 63
"""The bit of a pattern that all fixed bars share; the other bars on a way get those below it."""
SLOTS = 4096


@register_jitable(**OPTIONS, inline="always")
def _slot(pattern):
    return (pattern ^ (pattern >> uint64(12)) ^ (pattern >> uint64(24))) & uint64(SLOTS - 1)


@register_jitable(**OPTIONS)
def _size(pattern, n_bits):
    size = 0
    for bit in range(n_bits):
        size += types.intp(pattern >> uint64(bit)) & 1
    return size


@register_jitable(**OPTIONS)
def _share_leaf(value, way, own, lent, lenders, copies, factors, marks, kinds, known, sums):
    """Add one leaf's Shapley values for the rows' patterns ``own`` and the background's ``lent``.

    A pair of rows reaches the leaf unless both fail on one bar. Each bar on which the background's
    row fails then gains, and each on which the explained row fails loses, by ``factors``.
    """
    n_bits, n_kinds = len(way), 0
    patterns, counts, sizes, matches = kinds[0], kinds[1], kinds[2], kinds[3]
    places, keys, stamps = marks[0], marks[1], marks[2]
    stamp = marks[3, 0] = marks[3, 0] + uint64(1)  # tells this leaf's entries from older ones
    for at, pattern in enumerate(lent):
        place = places[_slot(pattern)]
        if place >= uint64(n_kinds) or patterns[place] != pattern:
            place = places[_slot(pattern)] = uint64(n_kinds)
            patterns[place], counts[place], sizes[place] = pattern, 0, _size(pattern, n_bits)
            n_kinds += 1
        counts[place] += uint64(copies[lenders[uint64(at)]])
    for row in range(len(own)):
        pattern = own[row]
        slot = _slot(pattern)
        shares = known[slot * uint64(n_bits) :]
        if stamps[slot] != stamp or keys[slot] != pattern:
            stamps[slot], keys[slot] = stamp, pattern
            size, loss, n_matches = _size(pattern, n_bits), 0.0, uint64(0)
            for kind in range(uint64(n_kinds)):
                matches[n_matches] = kind
                n_matches += uint64(not patterns[kind] & pattern)
            for bit in range(n_bits):
                shares[bit] = 0.0
            for kind in matches[:n_matches]:
                weight, rest = value * counts[kind], patterns[kind] << uint64(1) >> uint64(1)
                gain = weight * factors[size, sizes[kind]]
                loss += weight * factors[sizes[kind], size]
                while rest:
                    shares[trailing_zeros(rest)] += gain
                    rest &= rest - uint64(1)
            for bit in range(n_bits):
                shares[bit] -= loss * (pattern >> uint64(bit) & uint64(1))
        for bit in range(uint64(n_bits)):
            sums[row, uint64(way[bit])] += shares[bit]


@compiled(
    *TREES, view(types.int32, 2, "C"), view(types.uint8, 1, "C"), *[TABLE] * 3,
    view(types.intp, 1, "C"),
    types.uint8[::1], *[types.uint64[:, ::1]] * 5, types.intp[:, ::1], types.float64[::1], MATRIX,
)  # fmt: skip
def share_out(
    firsts, above, before, depths, slots, sets, thresholds, missing_left, members,
    trees, values, bars, leaves, is_fixed, factors, inputs, background, copies, goes_left,
    own, lent, lenders, marks, kinds, ways, known, sums,
):  # fmt: skip
    """Add to ``sums`` (rows by bars) the rows' Shapley values, summed over the background.

    Each row of the background counts as so many ``copies``.

    A row's *pattern* has a bit for each bar on the way to a branch, which is set if the row fails
    a condition on that bar. Rows with one pattern get the same from a leaf. ``own`` and ``lent``
    hold the patterns at each depth and side, and ``lenders`` says whose those in ``lent`` are.
    """
    n_rows, way, n_bars, n_lenders = uint64(inputs.shape[1]), ways[0], ways[1], ways[2]
    n_bars[0], n_lenders[0] = 0, background.shape[1]
    for tree in trees:
        for split in range(firsts[tree], firsts[tree + 1]):
            depth, slot, bar = depths[split], slots[split], bars[slots[split]]
            up, left = 2 * depth + (above[split] & 1), 2 * depth + 2
            n_lenders[left] = n_lenders[left + 1] = 0
            if not n_lenders[up]:
                continue
            bit = 0
            while bit < n_bars[depth] and way[bit] != bar:
                bit += 1
            way[bit] = bar
            n_bars[depth + 1] = n_bars[depth] if is_fixed[bar] else max(bit + 1, n_bars[depth])
            flag = uint64(1) << uint64(FIXED if is_fixed[bar] else bit)
            threshold, gaps_left, level_set = thresholds[split], missing_left[split], sets[split]
            decide(inputs[slot], 0, n_rows, threshold, gaps_left, members, level_set, goes_left)
            shared_left = shared_right = ~uint64(0)
            for row in range(n_rows):
                on_left = own[up, row] | (uint64(0) if goes_left[row] else flag)
                on_right = own[up, row] | (flag if goes_left[row] else uint64(0))
                own[left, row], own[left + 1, row] = on_left, on_right
                shared_left &= on_left
                shared_right &= on_right
            # A row of the background is dropped once it fails where all the explained rows do.
            n_left = n_right = uint64(0)
            for at in range(uint64(n_lenders[up])):
                lender = lenders[up, at]
                decide(
                    background[slot], lender, 1, threshold, gaps_left, members, level_set, goes_left
                )
                on_left = lent[up, at] | (uint64(0) if goes_left[0] else flag)
                on_right = lent[up, at] | (flag if goes_left[0] else uint64(0))
                lent[left, n_left], lenders[left, n_left] = on_left, lender
                lent[left + 1, n_right], lenders[left + 1, n_right] = on_right, lender
                n_left += uint64(not on_left & shared_left)
                n_right += uint64(not on_right & shared_right)
            n_lenders[left], n_lenders[left + 1] = n_left, n_right
            for side in range(2):
                value = values[2 * split + side]
                if leaves[split, side] >= 0 and value and n_lenders[left + side]:
                    _share_leaf(
                        value, way[: n_bars[depth + 1]], own[left + side, :n_rows],
                        lent[left + side, : n_lenders[left + side]], lenders[left + side], copies,
                        factors, marks, kinds, known, sums,
                    )  # fmt: skip
