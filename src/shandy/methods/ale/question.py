"""All that one feature's curve needs from the model, worked out before any of it is asked."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.data.table.feature import Feature
from shandy.data.table.table import Table
from shandy.data.table.weights import Sample
from shandy.methods.ale.bin_effects import Inside
from shandy.methods.ale.filling import THIN_ROWS, filled
from shandy.methods.ale.parameters import AleAllParameters
from shandy.methods.ale.plan import Plan, shuffled_by_cell
from shandy.models.changes import Change

PDP_ROWS = 1000
ROWS_PER_POINT = 12
INSIDE_ROWS = 512
"""The bins that have inner points share this many rows, and get more if they have many points."""
FEWEST_ROWS, USUAL_ROWS, MOST_ROWS = 24, 128, 256
SMALL_GRID = 150
"""Bins with no more rows times inner points are asked together, since a change has a cost too."""


class Question:
    """Rows with their cells, and the changes that move them across those and inside bins.

    The rows are the sample, and then more for the cells in which it has too few.
    """

    def __init__(self, plan: Plan, sample: Sample, *, with_pdp: bool = False) -> None:
        self.plan, column, size = plan, plan.column, len(sample)
        self.coordinates = column[sample.rows]
        self.pdp: tuple[Change, Floats | None] | None = None
        """The change that gives the partial dependence, and the weights of its rows."""
        if not len(plan.cells):
            self.sample = sample.counted()
            return
        everyone, self.cell = filled(plan, sample, plan.locate(self.coordinates))
        self.rows, more = everyone.rows, everyone.rows[size:]
        self.sample = everyone.counted(sample)
        self.is_own = np.ones(len(everyone), dtype=bool)
        if len(more):
            self.coordinates = column[self.rows]
            self.is_own[size:] = plan.locate(column[more]) == self.cell[size:]
        self.visits = plan.visits(self.cell, min(size, round(sample.effective_size)))
        settings = plan.cells.points.take(self.visits)
        if plan.feature.summary.n_missing or len(plan.unplotted[0]):  # such rows end as they are
            np.copyto(settings[:, -1], self.coordinates, where=self.cell >= plan.gap)
        # The sample is a change of its own, so that all features share the work on its rows.
        self._across = [self._change(sample.rows, settings[:size])]
        if len(more):
            self._across.append(self._change(more, settings[size:]))
        self._inside: dict[Change, slice | Ints] = {}
        """Where each change's answers go among the measurements of `Inside`."""
        if len(plan.cells.points) > len(plan.cells.edges):
            self._ask_inside()
        if with_pdp and plan.cells.n_steps:
            n_rows = min(size, PDP_ROWS)
            if plan.most_rows:  # it gets about as much of a budget as the curve
                n_rows = min(n_rows, max(2, 2 * plan.most_rows // len(plan.cells.points)))
            some = plan.table.weighted_sample(n_rows, plan.seed)
            self.pdp = self._change(some.rows, plan.cells.points[None]), some.weights

    @property
    def changes(self) -> list[Change]:
        """None for a column with one value, which can have no effect."""
        cells, has_gaps = self.plan.cells, self.plan.feature.summary.n_missing
        return [*self._across, *self._inside] if cells.n_steps or (len(cells) and has_gaps) else []

    @property
    def cost(self) -> int:
        """The most inputs that it gives the model."""
        return sum(change.n_cells for change in self.changes) + (
            self.pdp[0].n_cells if self.pdp else 0
        )

    def read(self, answers: Mapping[Change, Floats]) -> tuple[Floats, Inside | None]:
        """Rows by how much each move from their first point changes the output; and the inside."""
        if not self.changes:
            return np.zeros((len(self.rows), 1)), None
        found = [answers[change] for change in self._across]
        outputs = np.concatenate(found) if len(found) > 1 else found[0]
        starts = outputs[:, 0]
        effects = outputs[:, 1:] - starts[:, None]
        if not self._inside:
            return effects, None
        members, heights = self._members.rows, np.empty(len(self._members))
        for change, places in self._inside.items():
            heights[places] = answers[change].T.ravel()
        rises = heights - starts[members]
        return effects, Inside(self._sizes, self._members, rises, effects[:, 0][members])

    def _ask_inside(self) -> None:
        """Move a random few of each bin's rows to each of its inner points."""
        cells = self.plan.cells
        order, firsts, held = shuffled_by_cell(
            np.where(self.is_own, self.cell, -1), len(cells), self.plan.seed
        )
        n_points = cells.edges[1:] - cells.edges[:-1] - 1
        fewest = min(max(INSIDE_ROWS // int(np.count_nonzero(n_points)), FEWEST_ROWS), USUAL_ROWS)
        n_rows = np.minimum(
            np.minimum(held, MOST_ROWS), np.maximum(ROWS_PER_POINT * n_points, fewest)
        )
        if self.plan.most_rows:  # the inner points get at most about as much as the edges
            n_rows = np.minimum(n_rows, max(THIN_ROWS, self.plan.most_rows // int(n_points.sum())))
        self._sizes = sizes = n_rows[cells.inner_bins]
        ends = sizes.cumsum()
        places = (firsts[cells.inner_bins] - ends + sizes).repeat(sizes) + np.arange(ends[-1])
        self._members = Sample(order[places])
        if self.sample.weights is not None:
            by_bin = replace(self.sample, rows=np.arange(len(self.rows)))[order]
            chosen = {
                at: by_bin[firsts[at] :][: held[at]].thinned(n_rows[at], self.plan.seed)
                for at in n_points.nonzero()[0]
            }
            self._members = Sample.joined([chosen[at] for at in cells.inner_bins])
        rows, values = self.rows[self._members.rows], cells.points[cells.inner].repeat(sizes)
        n_cells = n_rows * n_points
        is_small = n_cells <= SMALL_GRID
        if len(small := is_small.repeat(n_cells).nonzero()[0]):
            self._inside[self._change(rows[small], values[small, None])] = small
        for at in (~is_small).nonzero()[0].tolist():
            start, height = n_cells[:at].sum(), n_rows[at]
            own = slice(start, start + n_cells[at])
            self._inside[self._change(rows[own][:height], values[own][None, ::height])] = own

    def _change(self, rows: Ints, settings: Floats) -> Change:
        return Change(rows, (self.plan.feature.position,), settings[..., None])


def ask(
    table: Table,
    feature: Feature,
    parameters: AleAllParameters,
    most_rows: int | None,
    given: Floats | None = None,
    *,
    with_pdp: bool = False,
) -> Question:
    """The question of one feature, from at most so many rows, or from all that are wanted."""
    plan = Plan.choose(table, feature, parameters, given, most_rows)
    plan.require_rows()
    return Question(plan, parameters.sample(table, most_rows), with_pdp=with_pdp)
