"""The compiled walks that explain rows. See `Splits` for the trees' arrays.

All take ``trees``, the positions of those that add to one score, and ``values``: for each
split's two branches in turn, the leaf's value, or 1 where another split follows.
"""

# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators

from numba import types, uint8, uint16, uint64
from numba.extending import register_jitable

from shandy.models.exact.layout_kernels import FLOATS, INTS, SPLITS
from shandy.models.trees.kernels import OPTIONS, compiled, view

LANES = 64
"""How many rows go through a tree side by side."""
TABLE, _BYTES = view(types.float64, 2, "C"), types.uint8[:, ::1]
MATRIX = types.float64[:, ::1]
TREES = (*SPLITS, INTS, FLOATS, INTS)  # and trees, values, bars


@register_jitable(**OPTIONS, inline="always")
def decide(column, start, count, threshold, missing_left, members, level_set, goes_left):
    """Which of ``count`` entries of a column go left."""
    start = uint64(start)
    if level_set < 0:
        for at in range(uint64(count)):
            x = column[start + at]
            goes_left[at] = (x <= threshold) | ((missing_left != 0) & (x != x))
        return
    for at in range(uint64(count)):
        x = column[start + at]
        if 0 <= x < members.shape[1] - 1:
            goes_left[at] = members[uint64(level_set), uint64(x)]
        else:
            goes_left[at] = missing_left if x != x else members[level_set, -1]


def _weigh(lanes):
    """The closed form for this many rows at a time. A constant count makes the loops fast."""

    @compiled(*TREES, TABLE, FLOATS, TABLE, types.uint64[::1], _BYTES, *[MATRIX] * 3)
    def weigh(
        firsts, above, before, depths, slots, sets, thresholds, missing_left, members,
        trees, values, bars, shares, redraws, inputs, lefts, meets, reach, notes, sums,
    ):  # fmt: skip
        """Add to ``sums`` each bar's weight for each row, and in its last line the mean score.

        A sample redraws a bar with the chance r in ``redraws``. It meets a leaf's conditions on
        that bar with the chance m = (1 - r)·s + r·q, where s says whether the row ``meets`` them
        and q is the share of the table that does. The way down multiplies these into the chance
        to ``reach`` each branch. A leaf adds value·reach·(s - q)/m to the weight of each bar on
        its way. So the way up sums value·reach, and each branch adds that sum times the change
        in (s - q)/m since the last branch on the same bar.

        ``lefts`` holds 2·i + 2 at i. Were that computed here, the compiler would suspect the
        lines of ``reach`` of overlapping, and take the lanes one by one.
        """
        met_shares, rates = notes[0], notes[1]
        met_shares[0], rates[0] = 1.0, 0.0
        goes_left = meets[1]
        for row in range(0, inputs.shape[1], lanes):
            row = uint64(row)
            for tree in trees:
                first, end = uint64(firsts[tree]), uint64(firsts[tree + 1])
                for lane in range(lanes):
                    meets[0, lane], reach[0, lane] = 1, 1.0
                for split in range(first, end):
                    slot, up, last = (
                        uint64(slots[split]),
                        uint64(above[split]),
                        uint64(before[split]),
                    )
                    left = lefts[split - first]
                    right = left + uint64(1)
                    decide(
                        inputs[slot], row, lanes, thresholds[split], missing_left[split], members,
                        sets[split], goes_left,
                    )  # fmt: skip
                    r, q = redraws[uint64(bars[slot])], met_shares[last]
                    q_left, q_right = shares[split, 0], shares[split, 1]
                    m_left, m_right = 1 - r + r * q_left, 1 - r + r * q_right
                    met_shares[left], met_shares[right] = q_left, q_right
                    rates[left], rates[right] = (1 - q_left) / m_left, (1 - q_right) / m_right
                    by_m, by_q = 1 / (1 - r + r * q), 1 / max(q, 1e-300)
                    for lane in range(lanes):
                        s, chance = meets[last, lane], reach[up, lane]
                        s_left = s & goes_left[lane]
                        s_right = s ^ s_left
                        chance *= by_m if s else by_q
                        lent = r if s else 1.0
                        reach[left, lane] = chance * (m_left if s_left else lent * q_left)
                        reach[right, lane] = chance * (m_right if s_right else lent * q_right)
                        meets[left, lane], meets[right, lane] = s_left, s_right
                for done in range(end - first):
                    split = end - done - uint64(1)
                    bar = uint64(bars[uint64(slots[split])])
                    up, last = uint64(above[split]), uint64(before[split])
                    left = lefts[split - first]
                    right = left + uint64(1)
                    unmet = -1 / max(redraws[bar], 1e-300)
                    rate, rate_left, rate_right = rates[last], rates[left], rates[right]
                    value_left, value_right = (
                        values[split + split],
                        values[split + split + uint64(1)],
                    )
                    for lane in range(lanes):
                        so_far = rate if meets[last, lane] else unmet
                        change_left = (rate_left if meets[left, lane] else unmet) - so_far
                        change_right = (rate_right if meets[right, lane] else unmet) - so_far
                        on_left = reach[left, lane] * value_left
                        on_right = reach[right, lane] * value_right
                        reach[up, lane] = on_left + on_right
                        sums[bar, row + uint64(lane)] += (
                            on_left * change_left + on_right * change_right
                        )
                for lane in range(lanes):
                    sums[-1, row + uint64(lane)] += reach[0, lane]

    return weigh


weigh_one, weigh_many = _weigh(1), _weigh(LANES)


@compiled(*TREES, TABLE, view(types.uint8, 2, "C"), TABLE, _BYTES, types.uint16[::1], MATRIX)
def walk_samples(
    firsts, above, before, depths, slots, sets, thresholds, missing_left, members,
    trees, values, bars, drawn, is_kept, inputs, lent_left, places, sums,
):  # fmt: skip
    """Add to ``sums`` (rows by samples) the score of each row with some bars from ``drawn``.

    No sample is built. Where a drawn value goes is found once for all rows, and where a kept one
    goes once for all samples. Each split then moves on the samples whose place is just above it.
    """
    n_samples, own_left = uint64(len(places)), lent_left[-1]
    for tree in trees:
        first, end = firsts[tree], firsts[tree + 1]
        for split in range(first, end):
            decide(
                drawn[slots[split]], 0, n_samples, thresholds[split], missing_left[split], members,
                sets[split], lent_left[split - first],
            )  # fmt: skip
        for row in range(inputs.shape[1]):
            for at in range(n_samples):
                places[at] = 0
            for split in range(first, end):
                decide(
                    inputs[slots[split]], row, 1, thresholds[split], missing_left[split], members,
                    sets[split], own_left,
                )  # fmt: skip
                kept, lent, own = is_kept[bars[slots[split]]], lent_left[split - first], own_left[0]
                up, right = uint16(above[split]), uint16(2 * (split - first) + 3)
                for at in range(n_samples):
                    goes_left = uint8(lent[at] ^ (kept[at] & (lent[at] ^ own)))
                    places[at] = uint16(right - goes_left) if places[at] == up else places[at]
            line, leaves = sums[row], values[2 * first :]
            for at in range(n_samples):
                line[at] += leaves[uint64(places[at]) - uint64(2)]
