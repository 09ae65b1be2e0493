"""The header's two metrics, and the table of all metrics by group."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, TypedDict

import numpy as np

from shandy.core.arrays import Ints
from shandy.core.errors import InputTypeError
from shandy.core.parameters import Parameters, parameter
from shandy.core.rules import Rule
from shandy.core.steps import Progress, Steps, part
from shandy.data.labels import name_text
from shandy.methods.diagnostics.groups import named_groups
from shandy.methods.diagnostics.measures import TITLES, decision_rates, measure
from shandy.methods.diagnostics.outcomes import (
    Outcomes,
    affordable_rows,
    find_outcomes,
    has_test_outcomes,
)
from shandy.models.parameters import TableParameters
from shandy.render.summaries import FEWEST
from shandy.widgets.panels.focus import BY_COLUMN, PLOTTED_ROWS, Tables
from shandy.widgets.panels.judging.base import (
    SMALL_GROUPS,
    JudgingView,
    is_untelling,
    key_of,
    or_refusal,
    untelling_parts,
)
from shandy.widgets.panels.selection import SelectionView
from shandy.widgets.runtime.controls import Changes, Controls, HasChanged
from shandy.widgets.runtime.settings import keyed, keys_of
from shandy.widgets.runtime.view import V, setting
from shandy.widgets.runtime.wire import F64
from shandy.widgets.terms import Terms

MOST_GROUPS = 50
SELECTED, REST = "Selected", "Rest"
OF_ALL_ROWS = {"rmse", "mae", "r2", "bias", "log_loss", "brier", "accuracy", "positive_rate"}
"""The other metrics rest on the rows of one class, or of one decision."""


class Measured(TypedDict):
    """Some rows' metrics, each as its value and the two ends of its interval."""

    label: str
    key: str
    count: int
    weight: float | None
    is_group: bool
    numbers: F64


class MetricTable(TypedDict):
    """``name`` is that of what groups the rows. ``selection`` is the key of the selected rows."""

    name: str
    titles: list[str]
    lines: list[Measured]
    selection: str
    has_classes: bool
    notes: list[str]


class MetricsView(JudgingView[V], SelectionView[V | str, V]):
    is_background = True

    def find_sets(self, most: int | None) -> Steps[Outcomes]:
        """With ``most``, of a sample of each. Gives the outcomes of the rows that are shown."""
        is_test = self.parameters.use_test
        has_other = is_test or has_test_outcomes(self.model)
        self._share = 1 / (1 + has_other + bool(self.selection))
        own = yield from part(self._outcomes(most, is_test), 0, 0.6)
        sides: dict[bool, Outcomes | str] = {is_test: own}
        is_sample = self._is_sample
        if has_other:
            other = self._outcomes(most, not is_test)
            sides[not is_test] = yield from part(or_refusal(other), 0.6, 0.9)
        names = ("Train", "Test") if self.model.data.test else ("Sample" if is_sample else "All",)
        sets = {names[side]: sides[side] for side in sorted(sides)}
        if self.selection:
            is_selected = np.isin(own.rows, self.selection)
            sets[SELECTED] = own.take(is_selected)
            if is_sample:  # the sample may lack a small group
                chosen = self._outcomes(most, is_test, np.unique(self.selection))
                sets[SELECTED] = yield from part(or_refusal(chosen), 0.9, 1)
            among = self.brush.among
            is_compared = np.ones_like(is_selected) if among is None else np.isin(own.rows, among)
            sets[REST], self._undrawn = own.take(is_compared & ~is_selected), own.rows[~is_compared]
        self._sets = {
            label: some
            for label, some in sets.items()
            if isinstance(some, Outcomes) and len(some.rows)
        }
        return own

    def _outcomes(
        self, most: int | None, use_test: bool, among: Ints | None = None
    ) -> Steps[Outcomes]:
        model, parameters = self.arguments(TableParameters, use_test=use_test)
        rows = affordable_rows(model.with_share(self._share), parameters, most=most)
        self._is_sample = len(rows) < len(model.table.weighted_rows())
        if among is not None:
            rows = model.table.weighted_sample(len(rows), parameters.random_state, among)
        return find_outcomes(model, parameters.output, rows)

    def tabulate(
        self, names: Sequence[str], groups: Mapping[str, Outcomes], notes: Sequence[str]
    ) -> Steps[MetricTable]:
        self._names, self._parts = names, list[Outcomes]()
        lines = list[Measured]()
        for is_group, parts in ((False, self._sets), (True, groups)):
            for label, some in parts.items():
                found = measure(some) | decision_rates(some)
                self._parts.append(some)
                lines.append(
                    {
                        "label": label,
                        "key": self.offer(some.rows) if is_group else "",
                        "count": len(some.rows),
                        "weight": some.weights.sum() if some.is_weighted else None,
                        "is_group": is_group,
                        "numbers": np.array([found[name] for name in names]).ravel(),
                    }
                )
                yield Progress(1)
        return {
            "name": "",
            "titles": [TITLES[name] for name in names],
            "lines": lines,
            "selection": key_of(self.selection),
            "has_classes": bool(self._parts[0].target.classes),
            "notes": [*filter(None, notes)],
        }

    def shared_table(self, live: MetricTable | str, terms: Terms) -> MetricTable | str:
        if isinstance(live, str):
            return live
        lines = list(zip(live["lines"], self._parts, strict=True))
        wholes = [each for each in lines if not each[0]["is_group"]]
        halves = [each for each in wholes if each[0]["label"] in (SELECTED, REST)]
        wholes, groups = wholes[: len(wholes) - len(halves)], lines[len(wholes) :]
        wholes = [each for each in wholes if len(each[1].rows) >= FEWEST]
        if terms.keeps_plotted:  # a reader's brush would leave the selection's numbers behind
            return {**live, "lines": [line for line, _ in wholes + groups], "selection": ""}
        kept = [each for each in wholes if is_untelling(each[1].rows, terms)]
        if halves and not is_untelling(self._undrawn, terms):  # the whole, less the two halves
            halves = []
        for parts in (halves, groups):
            is_kept = untelling_parts([some.rows for _, some in parts], terms)
            kept += [each for each, is_safe in zip(parts, is_kept, strict=True) if is_safe]
        return {
            **live,
            "lines": [self._untelling(*each) for each in kept],
            "selection": "",
            "notes": live["notes"] + [SMALL_GROUPS] * (len(kept) < len(lines)),
        }

    def _untelling(self, line: Measured, some: Outcomes) -> Measured:
        numbers, positive = line["numbers"], some.target.positive if some.target.classes else None
        sizes = [int((side == positive).sum()) for side in (some.truth, some.decisions)]
        if any(0 < size < FEWEST or 0 < line["count"] - size < FEWEST for size in sizes):
            is_kept = np.repeat([name in OF_ALL_ROWS for name in self._names], 3)
            numbers = np.where(is_kept | (positive is None), numbers, np.nan)
        return {**line, "key": "", "numbers": numbers}


class Headline(MetricsView[MetricTable | str]):
    """It measures the plotted rows, whose predictions the scatter has already asked for."""

    slot = "headline"

    def judge(self) -> Steps[MetricTable]:
        own = yield from self.find_sets(PLOTTED_ROWS)
        target, names = own.target, ["rmse", "r2"]
        if len(target.classes) > 2:  # these do not depend on which class is shown
            names = ["accuracy"] + ["log_loss"] * target.has_probabilities
        elif target.classes:
            names = ["recall" if target.outputs.response == "label" else "auc", "accuracy"]
        return (yield from self.tabulate(names, {}, own.notes))

    def share(self, terms: Terms) -> MetricTable | str:
        if 0 < self.table.n_rows - PLOTTED_ROWS < FEWEST:  # all rows less the sample would tell
            return SMALL_GROUPS
        return self.shared_table(self.payload, terms)


@keyed("groups")
class GroupSettings(Parameters):
    by: Any = parameter(None, Rule(), "By", "The column whose groups the tab Groups measures.")


GROUPS = keys_of(GroupSettings)


def _settle(board: Tables, has_changed: HasChanged) -> Changes:
    by = board.read(GroupSettings).by
    if by is None or not has_changed(GROUPS.by):
        return {}
    if not isinstance(by, Hashable):
        raise InputTypeError("by takes a column's name; add these values to X as a column.")
    return {GROUPS.by: board.model.table.column(by).name}


def _shared_grouping(board: Tables, terms: Terms) -> dict[object, None]:
    """The name of a range gives two values, which may be single rows' own."""
    by = board.read(GroupSettings).by
    if by is None:
        return {}
    feature = terms.table.column(by)
    reference = board.model.data.train.column(by)
    values, counts = reference.unweighted.distinct()
    groups = named_groups(feature, np.arange(terms.table.n_rows), reference)
    ends = [feature.coordinates(rows).max() for rows in groups.values()]
    is_rare = not feature.is_categorical and np.isin(ends[:-1], values[counts < FEWEST]).any()
    is_shared = feature.position in terms.columns and (terms.keeps_plotted or not is_rare)
    return {} if is_shared else {GROUPS.by: None}


def grouped_rows(board: Tables) -> list[Ints]:
    if (by := board.read(GroupSettings).by) is None:
        return []
    table, reference = board.model.table, board.model.data.train.column(by)
    return list(named_groups(table.column(by), np.arange(table.n_rows), reference).values())


GROUP_CONTROLS = Controls(
    GroupSettings,
    settle=_settle,
    translations={GROUPS.by: BY_COLUMN},
    for_file=_shared_grouping,
)


class GroupMetrics(MetricsView[MetricTable | str]):
    slot = "groups"
    is_tab = True

    by: Hashable = setting(GROUPS.by)

    def judge(self) -> Steps[MetricTable]:
        own = yield from self.find_sets(None)
        target, notes, groups = own.target, list(own.notes), dict[str, Outcomes]()
        if self.by is not None:
            reference = self.model.data.train.column(self.by)
            found = named_groups(self.table.column(self.by), own.rows, reference)
            weights = own.weights
            largest = set(sorted(found, key=lambda name: -weights[found[name]].sum())[:MOST_GROUPS])
            groups = {name_text(name): own.take(found[name]) for name in found if name in largest}
            if len(found) > MOST_GROUPS:
                notes.append(f"The {MOST_GROUPS} largest of {len(found):,} groups.")
        if target.classes:
            notes.insert(0, f"Positive means {name_text(target.classes[target.positive])}.")
        names = [*decision_rates(own), *measure(own)]
        table = yield from self.tabulate(names, groups, notes)
        return table if self.by is None else {**table, "name": self.table.column(self.by).title}

    def share(self, terms: Terms) -> MetricTable | str:
        return self.shared_table(self.payload, terms)
