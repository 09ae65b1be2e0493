"""The compiled walks. Each is compiled, or loaded from disk, when it is first asked for.

Rows go down a tree together, as a stretch of ``order`` that each split rearranges in place. So a
node is read once for all of them, and the inner loops have no branch to mispredict. The walks
allocate nothing, which also keeps them quick to compile. See `Grove` for the trees' arrays.
"""

# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators

from contextlib import suppress
from functools import cache, partial

from numba import njit, types, uint64
from numba.extending import register_jitable

# Without numba's runtime (_nrt), passing an array to a helper counts no references.
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def view(dtype, ndim=1, layout="A"):
    return types.Array(dtype, ndim, layout, readonly=True)


GROVE = (
    *[view(types.intp)] * 6,  # roots, targets, left, right, reads, sets
    view(types.float64),  # thresholds
    view(types.uint8),  # missing_left
    view(types.uint8, 2, "C"),  # members
    view(types.float64, 2),  # values
)
_INTS, _ORDER, _STACK = types.intp[::1], types.uint32[::1], types.intp[:, ::1]
_FLAGS, _MATRIX, _CUBE = types.uint8[:, ::1], types.float64[:, ::1], types.float64[:, :, ::1]


def compiled(*arguments):
    """Make a walk into a function that returns it compiled, or None if numba cannot do that."""

    def compile_now(walk):
        signature = types.void(*arguments)
        jit = partial(njit, nogil=True, **OPTIONS)
        with suppress(Exception):
            return jit(signature, cache=True)(walk)
        with suppress(Exception):  # the files on disk may be damaged; this discards them
            jit(cache=True)(walk).recompile()
            return jit(signature, cache=True)(walk)
        with suppress(Exception):  # neither the package nor the home folder may be writable
            return jit(signature)(walk)
        return None

    return lambda walk: cache(partial(compile_now, walk))


@register_jitable(**OPTIONS)
def _goes_left(x, threshold, missing_left, members, level_set):
    if level_set < 0:
        return not x > threshold if missing_left else x <= threshold
    if 0 <= x < members.shape[1] - 1:
        return members[uint64(level_set), uint64(x)] != 0
    return missing_left if x != x else members[level_set, -1] != 0


@register_jitable(**OPTIONS)
def partition(order, start, stop, column, threshold, missing_left, members, level_set):
    """Move the items that go left to the front of the stretch, and return where they end."""
    middle = uint64(start)
    for at in range(uint64(start), uint64(stop)):
        item = order[at]
        order[at] = order[middle]
        order[middle] = item
        middle += uint64(_goes_left(column[item], threshold, missing_left, members, level_set))
    return types.intp(middle)


@register_jitable(**OPTIONS)
def _push(stack, top, node, start, stop, first, second):
    stack[top, 0] = node
    stack[top, 1] = start
    stack[top, 2] = stop
    stack[top, 3] = first
    stack[top, 4] = second
    return top + (start < stop)


@compiled(*GROVE, _INTS, _INTS, _MATRIX, _MATRIX, _ORDER, _ORDER, _INTS, _STACK, _CUBE)
def grid_walk(
    roots, targets, left, right, reads, sets, thresholds, missing_left, members, values,
    slots, is_swept, inputs, settings, order, grid, seen, stack, steps,
):  # fmt: skip
    """Every row in ``order`` at every setting in ``grid``.

    A split on a swept input divides the settings, and any other divides the rows. A leaf adds its
    value to ``steps`` (scores by settings by rows) where a run of its settings starts, and takes it
    back where the run ends, so that a running sum gives the scores.
    """
    n_settings = len(grid)
    for tree in range(len(roots)):
        root = roots[tree]
        top = _push(
            stack, types.intp(0), root, types.intp(0), len(order), types.intp(0), n_settings
        )
        while top:
            top -= 1
            node, start, stop = stack[top, 0], stack[top, 1], stack[top, 2]
            low, high = stack[top, 3], stack[top, 4]
            if left[node] > 0:
                slot = slots[reads[node]]
                swept = is_swept[slot] != 0
                middle = partition(
                    grid if swept else order, low if swept else start, high if swept else stop,
                    settings[slot] if swept else inputs[slot],
                    thresholds[node], missing_left[node] != 0, members, sets[node],
                )  # fmt: skip
                if swept:
                    top = _push(stack, top, root + right[node], start, stop, middle, high)
                    top -= middle == high
                    top = _push(stack, top, root + left[node], start, stop, low, middle)
                    top -= middle == low
                else:
                    top = _push(stack, top, root + right[node], middle, stop, low, high)
                    top = _push(stack, top, root + left[node], start, middle, low, high)
                continue
            for at in range(low, high):
                seen[grid[at] + 1] = 1
            for at in range(low, high):
                for end in range(2):
                    place = grid[at] + end
                    if seen[place + end] or place == n_settings:
                        continue
                    for score in range(values.shape[1]):
                        value = values[node, score] * (1 - 2 * end)
                        line = steps[targets[tree] + score, place]
                        for row in range(uint64(start), uint64(stop)):
                            line[order[row]] += value
            for at in range(low, high):
                seen[grid[at] + 1] = 0


@compiled(*GROVE, _INTS, _INTS, _CUBE, _FLAGS, types.intp, _ORDER, _ORDER, _FLAGS, _STACK, _CUBE)
def layer_walk(
    roots, targets, left, right, reads, sets, thresholds, missing_left, members, values,
    slots, changes, layers, moves, n_rows, order, own_leaves, has_forked, stack, scores,
):  # fmt: skip
    """The first ``n_rows`` rows in ``order``, and all their variants, in one walk.

    A variant of a row takes the inputs of one change from a later layer, and the rest from layer 0.
    It follows its row for free until a split sends it the other way; then it joins the end of
    ``order``, and walks alone once the row has reached its leaf. ``scores`` is scores by variants
    by rows: variant 0 is the row, and the others hold their difference from it. ``moves`` says for
    each input and later layer whether any row's value can rise, and whether any can fall.
    """
    n_settings = len(layers) - 1
    zero = types.intp(0)
    for tree in range(len(roots)):
        root = roots[tree]
        end = n_rows
        top = _push(stack, zero, root, zero, n_rows, zero, zero)
        while top:
            top -= 1
            node, start, stop = stack[top, 0], stack[top, 1], stack[top, 2]
            layer, change = stack[top, 3], stack[top, 4]
            if left[node] <= 0:
                variant = change * n_settings + layer
                forked = has_forked[variant]
                for score in range(uint64(values.shape[1])):
                    value, sums = values[node, score], scores[targets[tree] + score, variant]
                    for at in range(uint64(start), uint64(stop)):
                        row = order[at]
                        if layer:
                            sums[row] += value - values[own_leaves[row], score]
                            forked[row] = 0
                        else:
                            sums[row] += value
                            own_leaves[row] = node
                continue
            slot = slots[reads[node]]
            threshold, gaps_left, level_set = thresholds[node], missing_left[node] != 0, sets[node]
            column = layers[layer if changes[slot] == change else 0, slot]
            middle = partition(order, start, stop, column, threshold, gaps_left, members, level_set)
            for fork in range(0 if layer or changes[slot] < 0 else 2 * n_settings):
                if not moves[slot, fork] and level_set < 0:
                    continue
                later, was_right = 1 + (fork >> 1), fork & 1 != 0
                first, last = (middle, stop) if was_right else (start, middle)
                column, turned = layers[later, slot], uint64(end)
                for at in range(uint64(first), uint64(last)):
                    row = order[turned] = order[at]
                    is_left = _goes_left(column[row], threshold, gaps_left, members, level_set)
                    turned += uint64(is_left == was_right)
                # Those that forked at an earlier split are not here.
                forked, begin = has_forked[changes[slot] * n_settings + later], end
                for at in range(uint64(begin), turned):
                    row = order[uint64(end)] = order[at]
                    end += 1 - forked[row]
                    forked[row] = 1
                child = left[node] if was_right else right[node]
                top = _push(stack, top, root + child, begin, end, later, changes[slot])
            top = _push(stack, top, root + right[node], middle, stop, layer, change)
            top = _push(stack, top, root + left[node], start, middle, layer, change)
