"""What a file may hold of single rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from shandy.core.arrays import Bools, Ints
from shandy.core.errors import ShandyError
from shandy.core.rules import one_or_many
from shandy.data.table.table import Table
from shandy.render.summaries import FEWEST, is_safe_cut
from shandy.widgets.runtime.session import Session

MOST_ROWS = 1000


def wants_all(rows: Any) -> bool:
    return isinstance(rows, str) and rows == "all"


def default_rows(session: Session[Any]) -> list[int]:
    settings = session.settings
    worst = session.jobs["worst"].result if "worst" in session.jobs else None
    marked = [each for each in (settings["row"], settings.get("pinned")) if isinstance(each, int)]
    return list(dict.fromkeys([*marked, *([] if worst is None else worst.tolist())]))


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

    @classmethod
    def of(cls, session: Session[Any], rows: Any, columns: Any) -> "Terms":
        """From the arguments of ``to_html``."""
        table, settings = session.model.table, session.settings
        names = table.names if columns is None else one_or_many(columns)
        shared = list(dict.fromkeys(table.feature(name).position for name in names))
        if not shared:
            raise ShandyError("columns is empty; name at least one feature to show.")
        is_whole, are_chosen = (
            len(shared) == len(table.names),
            not (rows is None or wants_all(rows)),
        )
        if are_chosen:
            counted = list(dict.fromkeys(table.positions(rows, "rows").tolist()))
            if len(counted) > MOST_ROWS or (not counted and "lime" in session.jobs):
                raise ShandyError(
                    f"rows has {len(counted):,} positions; give from 1 to {MOST_ROWS:,}, or 'all'."
                )
        elif is_whole:
            counted = default_rows(session)
        else:  # which rows are the worst depends on all their columns
            counted = [settings["row"]] * isinstance(settings["row"], int)
        keeps_plotted = is_whole and (wants_all(rows) or len(counted) == table.n_rows)
        if table.n_rows < FEWEST and not keeps_plotted and "feature" in settings.specs:
            raise ShandyError(
                f"A chart of {table.n_rows} rows would show each of them; to share it anyway, "
                "export with rows='all' and all columns."
            )
        selection = np.array(settings.get("selection") or [], dtype=np.intp)
        terms = cls(
            table,
            np.array(counted, dtype=np.intp),
            shared,
            selection,
            are_chosen,
            keeps_plotted,
            settings["use_test"],
        )
        others = np.setdiff1d(np.arange(table.n_rows), terms.rows)
        is_safe = terms.selected_among(others).any() or np.isin(selection, terms.rows).all()
        if keeps_plotted or (is_whole and is_safe):
            return terms
        return replace(terms, selection=selection[:0])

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
