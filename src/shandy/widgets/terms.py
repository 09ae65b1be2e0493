"""What a shared file may hold of single rows.

The rule is the same for all views. A file holds single rows only where it counts them
(`Terms.rows`); all else in it describes five rows or more, in no order.
"""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from shandy.core.arrays import Bools, Floats, Ints
from shandy.core.errors import shorten
from shandy.data.labels import number_text, read_duration, whole_name
from shandy.data.table.codecs import time_axis
from shandy.data.table.feature import Feature
from shandy.data.table.table import Table
from shandy.render.rounding import position_text, round_step
from shandy.render.summaries import FEWEST, is_safe_cut

if TYPE_CHECKING:
    from shandy.widgets.panels.focus import Focus

FLAGS = {("0",), ("0", "1"), ("False",), ("False", "True")}
"""The levels that a dummy column can have."""
NAMES, SENTENCES = {"features", "title", "name"}, {"notes", "note", "rule", "text", "labels"}
"""The keys under which payloads hold a feature's name: on its own, and among other words."""
_NUMBER = r"-?\d[\d,]*\.?\d*(?:e[-+]\d+)?"
_CLOCK = r"\d\d:\d\d(?::\d\d(?:\.\d+)?)?"
_DATE, _DURATION = rf"\d{{4}}-\d\d-\d\d(?: {_CLOCK})?", rf"-?(?:\d+ days(?: {_CLOCK})?|{_CLOCK})"
_VALUE = f"(?:{_DATE}|{_DURATION}|{_NUMBER})"
_BOUND = re.compile(rf"(?<=[≤>≥] ){_VALUE}(?![^\s)])|(?<![^\s(]){_VALUE}(?= <)")


@dataclass(frozen=True, eq=False)
class Terms:
    """The file counts ``rows``, and holds their values in ``columns``.

    With ``keeps_plotted`` every line and point stays as it is, and no rule applies.
    """

    table: Table
    rows: Ints
    columns: list[int]
    selection: Ints
    are_chosen: bool
    keeps_plotted: bool
    is_test: bool
    traced: Sequence["Focus"] = ()
    """The rows whose views the file holds, with the one that it opens on first."""
    feature: int = 0
    """The position of the feature that it opens on."""
    groups: Sequence[Ints] = ()
    """The groups of rows whose metrics it holds."""

    @property
    def hides_columns(self) -> bool:
        return len(self.columns) < len(self.table.features)

    def is_traced(self, rows: Ints) -> Bools:
        """Whose predictions the file may hold. These depend on all of a row's columns."""
        return np.isin(rows, self.rows) & (not self.hides_columns)

    def selected_among(self, rows: Ints) -> Bools:
        """Which of some summarised rows are shown as selected: none, if that would be telling."""
        is_selected = np.isin(rows, self.selection)
        return is_selected & is_safe_cut(is_selected)

    def allows_rule(self, rule: str, features: Sequence[Hashable]) -> bool:
        """Whether a rule on these features names no hidden column and no rare level."""
        for feature in map(self.table.column, features):
            levels, counts = feature.unweighted.distinct()
            rare = feature.labels(levels[counts < FEWEST]) if feature.is_categorical else []
            is_hidden = feature.position not in self.columns
            if is_hidden or any(whole_name(label) in rule for label in rare):
                return False
        return True

    def allows_naming(self, column: Feature, levels: Floats) -> bool:
        """Whether a rule may name a column and these levels. Only numbers can be rounded."""
        held = (self.table.columns[at] for at in self.columns)
        if not any(each.column is column.column for each in held):
            return False
        values, counts = column.unweighted.distinct()
        # The name of a column of two values may itself be a level.
        is_named = np.isin(values, levels) | (len(values) <= 2)
        return column.scale in ("number", "category") and bool((counts[is_named] >= FEWEST).all())

    def rounded_rule(self, rule: str, features: Sequence[Hashable]) -> str:
        """A bound that is the value of under five rows is rounded."""
        columns = list(map(self.table.column, features))
        return _BOUND.sub(lambda bound: _rounded(bound[0], columns), rule)

    def without_rare_names(self, payload: object, key: str = "") -> object:
        """The name of a dummy column is a level, and may be a rare one."""
        if isinstance(payload, dict):
            return {key: self.without_rare_names(each, key) for key, each in payload.items()}
        if isinstance(payload, list):
            return [self.without_rare_names(each, key) for each in payload]
        if not isinstance(payload, str) or not self._rare_names:
            return payload
        if key in SENTENCES:
            for name in filter(payload.__contains__, self._rare_names):
                payload = re.sub(
                    rf"(?<!\w){re.escape(name)}(?!\w)", self._rare_names[name], payload
                )
        return self._rare_names.get(payload, payload) if key in NAMES else payload

    @cached_property
    def _rare_names(self) -> dict[str, str]:
        """What stands in for each, and for its shortened forms. A held record keeps its own."""
        names, held = dict[str, str](), self.rows[self.is_traced(self.rows)]
        for feature in () if self.keeps_plotted else self.table.features:
            values, counts = feature.unweighted.distinct()
            if tuple(feature.labels(values[:3])) not in FLAGS or counts[1:].sum() >= FEWEST:
                continue
            if not np.isin(feature.coordinates(held), values[1:]).any():
                forms = (feature.title, shorten(feature.title, 30), whole_name(feature.title))
                names |= dict.fromkeys(forms, f"(rare level {feature.position + 1})")
        return names

    def contents(self) -> str:
        """What the file holds, for its reader."""
        source = f"From {self.table.n_rows:,} {'test rows' if self.is_test else 'rows'}. This file"
        count = len(self.rows)
        rows = f"{count:,} row{'s' * (count > 1)}" if count else "no single row"
        if self.keeps_plotted:
            return f"{source} holds every plotted row{f', and {rows} in full' * bool(count)}."
        held = f"holds {rows}{' in full' * bool(count)}"
        if self.hides_columns:
            width = f"{len(self.columns):,} of {len(self.table.features):,} columns"
            held = f"is limited to {width} and {rows}, without predictions for single rows"
        rest = "All else describes five rows or more, so axes leave out lone extremes."
        return f"{source} {held}. {rest}"


def _rounded(bound: str, columns: Sequence[Feature]) -> str:
    """A number to three digits; a time to about a hundredth of its column's range."""
    is_date, is_number = re.fullmatch(_DATE, bound), re.fullmatch(_NUMBER, bound)
    scale = "number" if is_number else "date" if is_date else "duration"
    for column in (each for each in columns if each.scale == scale):
        values, counts = column.unweighted.distinct()
        places = column.axis(values)
        if is_number:
            value = float(bound.replace(",", ""))
            near = float(f"{value:.3g}")
            if near != value and value in places[counts < FEWEST]:
                return f"about {number_text(near)}"
        elif len(places) > 1 and bound not in column.labels(values[counts >= FEWEST]):
            moment: Any = pd.Timestamp(bound) if is_date else read_duration(bound)
            (value,) = time_axis(pd.array([moment]))
            if places[0] - 1000 <= value <= places[-1] + 1000:  # a label may drop a fraction
                step = round_step(np.ptp(places) / 100, scale)
                return f"about {position_text(round(value / step) * step, scale)}"
    return bound
