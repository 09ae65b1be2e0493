"""Selected rows that get an ICE line of their own, since the sample has too few of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.data.table.table import Table
from shandy.data.table.weights import Sample

FEWEST_SELECTED_LINES = 30


class Added(NamedTuple):
    """``weights`` are for the means of the selection and the rest: the sample's, then these."""

    rows: Ints
    weights: Floats | None


def added_lines(table: Table, selection: Sequence[int] | Ints, sample: Sample, seed: int) -> Added:
    lacking = np.setdiff1d(np.array(selection, dtype=np.intp), sample.rows)
    room = FEWEST_SELECTED_LINES - (len(selection) - len(lacking))
    more = table.weighted_rows(lacking).thinned(room, seed) if room > 0 else sample[:0]
    if table.weights is None or sample.weights is None or more.weights is None or not len(more):
        return Added(more.rows, sample.weights)
    # The added rows stand for all that the sample lacks, so its own stand for themselves.
    own = np.where(np.isin(sample.rows, selection), table.weights[sample.rows], sample.weights)
    return Added(more.rows, np.append(own, more.weights))
