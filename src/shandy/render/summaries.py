"""Many rows as groups of at least five, which depend on neither their order nor their names."""

import numpy as np

from shandy.core.arrays import Floats, Ints

FEWEST = 5
"""No number in a shared file describes fewer rows, unless the file counts them."""
CELLS = 256
"""How finely a density divides an axis."""
NARROW_RUN = 2


def in_fives(values: Floats) -> tuple[Floats, Ints]:
    """In each column, the means of the lowest five values, the next five and so on; and how
    many each mean is of, since the last takes what is left over."""
    starts = np.arange(0, len(values) - FEWEST + 1, FEWEST)
    sizes = np.diff(starts, append=len(values))
    return (np.add.reduceat(np.sort(values, axis=0), starts).T / sizes).T, sizes


def neighbors_in_fives(points: Floats) -> list[Floats]:
    """Cut points into compact groups of five to nine, or of more if they coincide.

    Each cut goes across the longer side, where it parts the two halves' means best.
    """
    count, sides = len(points), np.ptp(points, axis=0)
    if count < 2 * FEWEST or not sides.any():
        return [points] if count >= FEWEST else []
    longer = int(sides.argmax())
    ordered = points[np.lexsort((points[:, 1 - longer], points[:, longer]))]
    cuts = np.arange(FEWEST, count - FEWEST + 1)
    pulls = np.cumsum(ordered[:, longer] - ordered[:, longer].mean())[cuts - 1]
    cut = cuts[np.argmax(pulls**2 / cuts / (count - cuts))]
    return neighbors_in_fives(ordered[:cut]) + neighbors_in_fives(ordered[cut:])


def cell_of(values: Floats, low: float, high: float) -> Ints:
    cells: Ints = np.rint((values - low) / (high - low or 1) * (CELLS - 1)).astype(np.intp)
    return cells


def pooled_runs(counts: Floats) -> tuple[Ints, Floats]:
    """Join neighbouring bars until each has five rows: the edges that stay, and the counts.

    A long stretch with too few counts as empty, so that it does not smear a full bar.
    """
    edges, total = [0], 0.0
    for end, count in enumerate(counts, 1):
        total += count
        is_last = end == len(counts)
        is_long = end - edges[-1] > NARROW_RUN or not total
        if total >= FEWEST or (is_long and (is_last or counts[end] >= FEWEST)):
            edges.append(end)
            total = 0
        elif is_last:
            edges[max(1, len(edges) - 1) :] = [end]
    totals = np.add.reduceat(counts, edges[:-1])
    return np.array(edges), np.where(totals >= FEWEST, totals, 0.0)


def pooled_levels(counts: Floats) -> Ints:
    """Each level's new place. The rare ones share the last, or get -1 if even that is rare."""
    is_common = counts >= FEWEST
    pool = is_common.sum() if counts[~is_common].sum() >= FEWEST else -1
    return np.where(is_common, np.cumsum(is_common) - 1, pool)


def is_safe_cut(is_inside: np.ndarray) -> bool:
    """Whether both a group and the rest are large enough to describe; the rest may be empty."""
    inside = int(is_inside.sum())
    return inside >= FEWEST and not 0 < len(is_inside) - inside < FEWEST
