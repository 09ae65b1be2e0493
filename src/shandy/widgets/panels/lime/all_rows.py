"""LIME's weights for all rows, which fill in as they come."""

from dataclasses import replace
from typing import TypeAlias, TypedDict

import numpy as np
import pandas as pd

from shandy.core.arrays import Floats, Ints
from shandy.core.parameters import Parameters, parameter
from shandy.core.rules import Whole
from shandy.core.steps import Progress, Steps, part, relay
from shandy.data.labels import feature_title
from shandy.methods.lime import LimeAllResult, NeighborhoodParameters, compute_lime_all
from shandy.render.summaries import FEWEST
from shandy.widgets.panels.focus import PLOTTED_ROWS, TableView
from shandy.widgets.panels.lime.bars import LIME
from shandy.widgets.panels.lime.swarms import Swarm, shared_swarm, swarm
from shandy.widgets.panels.rows.names import Rows, rows_view
from shandy.widgets.panels.rows.points import Points
from shandy.widgets.panels.rows.scatter import plotted_column
from shandy.widgets.runtime.controls import Controls
from shandy.widgets.runtime.settings import keyed, keys_of
from shandy.widgets.runtime.wire import F64, RowName
from shandy.widgets.terms import Terms

MOST_SWARMS = 24
PICKED_AMONG = 500
STAGES = (16, 100, 500, 4000, PLOTTED_ROWS)
"""The rows that are done after each stage. A small stage has small blocks, so it shows early."""
FEWEST_SAMPLES, SAMPLES_PER_FEATURE = 128, 8
"""What a row needs for useful weights, when a budget must be shared among the rows."""

Stages: TypeAlias = tuple[LimeAllResult, ...]


@keyed("all_rows")
class AllRowsSettings(Parameters):
    most_sampled: int = parameter(
        PLOTTED_ROWS, Whole(1, PLOTTED_ROWS), "Rows", "How many, unless trees give exact weights."
    )


ALL_ROWS_CONTROLS = Controls(
    AllRowsSettings,
    is_public=False,
    # An export explains the rows anew, which is quick only for trees.
    for_file=lambda board, _: {
        keys_of(AllRowsSettings).most_sampled: 500 if board.model.has_trees else 100
    },
)


class Swarms(TypedDict):
    """Of ``count`` dots in each swarm the first are ``rows``, and any others are a crowd.

    With row weights, ``amounts`` says how much each of ``rows`` counts in a mean.
    """

    title: str
    swarms: list[Swarm]
    n_others: int
    rows: Rows
    amounts: F64 | None
    count: int
    has_crowd: bool
    is_exact: bool
    is_shapley: bool
    picks: list[RowName]


class AllRows(TableView[Stages, Swarms]):
    slot = "all_rows"
    switch = LIME.overview
    is_background = True
    goes_last = True

    parameters: NeighborhoodParameters
    limit: AllRowsSettings

    def compute(self) -> Steps[Stages]:
        """Each stage extends a random sample, so that the rows so far stand for the table."""
        seed = self.parameters.random_state
        total = len(self.table.sample(PLOTTED_ROWS, seed))
        stages: Stages = ()
        done: Ints = np.arange(0)
        sizes: tuple[int, ...] = STAGES
        most = self.limit.most_sampled
        if self.model.budget.is_set:  # one stage spends it all
            each = max(FEWEST_SAMPLES, SAMPLES_PER_FEATURE * len(self.table.features))
            most = self.model.budget.afford(most, least=0, each=each) or 1
            sizes = (most,)
        for size in sizes:
            is_by_trees = self.model.has_trees and bool(stages) and stages[0].is_exact
            if len(done) == total or (size > most and not is_by_trees):
                break
            if is_by_trees and stages[0].background is None and size < total:
                continue  # drawing a draft would take longer than finding the rest
            yield Progress(len(done) / total, stages or None)
            sample = self.table.sample(size, seed)
            rows = np.random.default_rng(seed).permutation(np.setdiff1d(sample, done))
            steps = self._explain(rows)
            stages = yield from _after(stages, steps, len(done) / total, len(sample) / total)
            done = sample
        return stages

    def present(self, result: Stages) -> Swarms:
        rows, weights = _joined(result)
        span, sizes = float(np.ptp(np.append(weights, 0))), self._sizes(rows, weights)
        bars = _leading(sizes)
        swarms = [
            swarm(self._points(result[0], bar, rows, weights), span, sizes[bar]) for bar in bars
        ]
        view = self._view(result, rows, bars, swarms)
        return {**view, "amounts": self._amounts(rows), "picks": self._picks(result)}

    def share(self, terms: Terms) -> Steps[Swarms | None]:
        if terms.keeps_plotted:
            return {**self.payload, "picks": []}
        rows, weights = _joined(self.result)
        is_summarised = ~terms.is_traced(rows)
        if terms.hides_columns or is_summarised.sum() < FEWEST:
            return None
        rows, weights, own = rows[is_summarised], weights[is_summarised], weights[:0]
        if len(terms.rows):
            own = (yield from part(self._explain(terms.rows), 0, 0.2)).weights.to_numpy()
        span, sizes = float(np.ptp(np.append(weights, 0))), self._sizes(rows, weights)
        bars, swarms, amounts = _leading(sizes), list[Swarm](), self._amounts(rows)
        for bar in bars:
            crowd = self._points(self.result[0], bar, rows, weights)
            held = self._points(self.result[0], bar, terms.rows, own)
            swarms.append(shared_swarm(crowd, held.places, span, sizes[bar], terms, amounts))
            yield Progress(0.2 + 0.8 * len(swarms) / len(bars))
        view = self._view(self.result, terms.rows, bars, swarms)
        return {**view, "count": len(rows) + len(own), "has_crowd": True}

    def _explain(self, rows: Ints) -> Steps[LimeAllResult]:
        parameters = replace(self.parameters, n_features=None)
        return compute_lime_all(self.model, parameters, rows, sums_words=True)

    def _sizes(self, rows: Ints, weights: Floats) -> Floats:
        """Each bar's mean size, in which a row counts for as much as it stands for."""
        return np.asarray(np.average(np.abs(weights), axis=0, weights=self._amounts(rows)))

    def _amounts(self, rows: Ints) -> Floats | None:
        """Rows are drawn by weight, so all but the heaviest stand for the same amount."""
        if self.table.weights is None:
            return None
        sample = self.table.weighted_sample(len(rows), self.parameters.random_state)
        assert sample.weights is not None
        return np.asarray(np.maximum(self.table.weights[rows], sample.weights.min()))

    def _points(self, result: LimeAllResult, bar: int, rows: Ints, weights: Floats) -> Points:
        """Weights against values. A group has the values of its first member."""
        name = result.weights.columns[bar]
        key = self.position(result.groups.get(name, (name,))[0])
        axis, values = plotted_column(self.model, 0, key, rows, None)
        up = axis | {"title": feature_title(name), "scale": "number", "labels": []}
        return Points([key, key], [axis, up], rows, np.column_stack([values, weights[:, bar]]))

    def _view(self, result: Stages, rows: Ints, bars: list[int], swarms: list[Swarm]) -> Swarms:
        first = result[0]
        mixed = f"{self.model.outputs.response.capitalize()} of the predicted class"
        is_one = all(each.output_title == first.output_title for each in result)
        return {
            "title": first.output_title if is_one else mixed,
            "swarms": swarms,
            "n_others": len(first.importance) - len(bars),
            "rows": rows_view(self.table, rows),
            "amounts": None,
            "count": len(rows),
            "has_crowd": False,
            "is_exact": all(each.is_exact for each in result),
            "is_shapley": first.background is not None,
            "picks": [],
        }

    def _picks(self, result: Stages) -> list[RowName]:
        """Representative rows, among the first few hundred."""
        rows, weights = _joined(result)
        rows, frame = rows[:PICKED_AMONG], pd.DataFrame(weights[:PICKED_AMONG])
        picked = (
            replace(result[0], rows=rows, weights=frame, sample_weight=None).pick().index.to_numpy()
        )
        labels = self.table.row_labels(picked)
        return [{"row": int(row), "label": text} for row, text in zip(picked, labels, strict=True)]


def _after(stages: Stages, steps: Steps[LimeAllResult], start: float, end: float) -> Steps[Stages]:
    """Run one more stage. Its drafts come with the stages before it."""

    def rewrite(now: Progress) -> Progress:
        draft = now.draft and (lambda: (*stages, now.draft()))
        return Progress(start + (end - start) * now.share, draft)

    return (*stages, (yield from relay(steps, rewrite)))


def _joined(stages: Stages) -> tuple[Ints, Floats]:
    """The rows, and their weights by bars."""
    rows = np.concatenate([each.rows for each in stages])
    return rows, np.vstack([each.weights.to_numpy() for each in stages])


def _leading(sizes: Floats) -> list[int]:
    order = np.argsort(-sizes, kind="stable")
    return [int(bar) for bar in order[:MOST_SWARMS]]
