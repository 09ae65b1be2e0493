"""What goes into an exported file. Sharing a view must not share the table."""

from typing import Any

import numpy as np

from shandy.core.errors import ShandyError
from shandy.core.rules import one_or_many
from shandy.core.steps import Steps, part, run
from shandy.export.html import OfflinePage
from shandy.models.subject import TableSubject
from shandy.widgets import exchange
from shandy.widgets.controllers.ale import AleController
from shandy.widgets.controllers.focus import Focus
from shandy.widgets.controllers.ice import IceController
from shandy.widgets.controllers.rows import MOST_COLUMNS, RowsController
from shandy.widgets.controllers.what_if import COMMON
from shandy.widgets.payloads.ice import ice_view
from shandy.widgets.session import Session

MOST_ROWS = 1000
LEADING_FEATURES = 8
USUAL_BYTES = 800_000
"""No more features are added to a file that would grow past this."""
SHAPE_LEVELS = 1023
LIVE_ONLY = {
    "what_if": False,
    "flip.visible": False,
    "ice.interactions": False,
    "lime.overview": False,
    "rows.search": "",
}
NAMES_OTHER_VALUES = {
    "ice.color_by": None,
    "ice.split": False,
    "lime.view_features": None,
    "lime.width_path": False,
    "pinned": None,
    "rows.x": None,
    "rows.y": None,
}
FIXED = {"scatter", "selected", "pinned", "ranking"}
BY_ROW = ("lime", "scatter", "spot")
BY_FEATURE = ("ice", "ale")
ABSENT = {
    "row": "This file does not hold that row’s record, so it cannot explain it.",
    "feature": "This file holds only the leading features.",
}


def shared_summary(session: Session) -> str:
    """What an export with default arguments holds in full, for its button."""
    if not isinstance(session.subject, TableSubject):
        return "this image" if hasattr(session.subject, "images") else "this text"
    if "lime" not in session.jobs:
        return "no full rows"
    count = len(_default_rows(session)) + (_position(session.settings["row"]) is None)
    width = len(session.subject.train.features)
    return f"{count} row{'s' * (count > 1)}, {width:,} column{'s' * (width > 1)}"


def offline_page(live: Session, code: str, title: str, rows: Any, columns: Any) -> str:
    with live.lock:
        live.catch_up()
        return run(export_steps(live, code, title, rows, columns), "Export")


def export_steps(live: Session, code: str, title: str, rows: Any, columns: Any) -> Steps[str]:
    """The file's text, from the settings as they are at the first step."""
    values = dict(live.settings.values)
    rows = None if isinstance(rows, str) and rows == "all" else rows
    quiet = LIVE_ONLY | (NAMES_OTHER_VALUES if columns is not None else {})
    if rows is not None:
        quiet = quiet | {"pinned": None}
    session = Session(
        live.subject, live.kinds, values | {key: quiet[key] for key in quiet.keys() & values}
    )
    if isinstance(live.subject, TableSubject):
        export = _TableExport(session, columns)
        yield from part(export.prepare(rows), 0, 0.2)
        return (yield from export.page(code, title))
    if rows is not None or columns is not None:
        raise ShandyError("rows and columns apply to tables; this file holds one instance.")
    yield from _finishing(session)
    page = OfflinePage(code, title)
    page.add({}, exchange.views(session) | {"gallery": None})
    return page.html(_status(session), ABSENT)


def _status(session: Session) -> Any:
    status = exchange.status(session, exchange.browser_values(session))
    return {**status, "has_work": False, "notice": None, "offline": True}


def _rows_controller(session: Session) -> RowsController | None:
    return next((each for each in session.controllers if isinstance(each, RowsController)), None)


def _default_rows(session: Session) -> list[int]:
    row = session.settings["row"]
    worst = session.jobs["worst"].result.tolist() if "worst" in session.jobs else []
    marked = [each for each in (row, session.settings.get("pinned")) if isinstance(each, int)]
    return list(dict.fromkeys([*marked, *worst]))


class _TableExport:
    """Steps a private session through the rows and features that the file will offer."""

    def __init__(self, session: Session, columns: Any) -> None:
        self._session = session
        self._table = session.table
        self._is_limited = columns is not None
        names = self._table.names if columns is None else one_or_many(columns)
        self._columns = [self._table.feature(name).position for name in names]
        if not self._columns:
            raise ShandyError("columns is empty; name at least one feature to show.")

    def prepare(self, rows: Any) -> Steps[None]:
        session = self._session
        yield from part(_finishing(session, *session.jobs.keys() & {"ranking"}), 0, 0.9)
        self._rows = (
            _default_rows(session)
            if rows is None
            else list(dict.fromkeys(self._table.positions(rows, "rows").tolist()))
        )
        if len(self._rows) > MOST_ROWS or (
            not self._rows and rows is not None and "lime" in session.jobs
        ):
            raise ShandyError(
                f"rows has {len(self._rows):,} positions; give from 1 to {MOST_ROWS:,}."
            )
        if rows is not None and _position(session.settings["row"]) not in self._rows:
            session.change({"row": next(iter(self._rows), None)})
        session.change(dict.fromkeys(self._revealing_settings()))
        self._features = self._leading_features()
        if self._features:
            session.change({"feature": self._features[0]})
        yield from part(_finishing(session), 0.9, 1)

    def page(self, code: str, title: str) -> Steps[str]:
        session, page = self._session, OfflinePage(code, title)
        status, shown = _status(session), exchange.views(session)
        views = {slot: shown[slot] for slot in shown.keys() & FIXED}
        if controller := _rows_controller(session):
            rows = np.array(self._rows, dtype=np.intp)
            columns = self._columns if self._is_limited else self._columns[:MOST_COLUMNS]
            note = (
                f"This file holds the records of {len(rows):,} of the {self._table.n_rows:,} rows."
            )
            views["table"] = yield from part(controller.page_of(rows, columns, note), 0.2, 0.2)
        page.add({}, views)
        start, jobs = session.settings, session.jobs
        foci = [] if start["row"] is None else [Focus.current(self._table, start)]
        foci += [Focus.of(self._table, row) for row in self._rows if row != _position(start["row"])]
        if "lime" in jobs:
            session.jobs = {slot: jobs[slot] for slot in BY_ROW if slot in jobs}
            yield from part(self._add_rows(page, foci), 0.2, 0.6)
        session.settings = start
        session.jobs = {slot: jobs[slot] for slot in BY_FEATURE if slot in jobs}
        offered = yield from part(self._add_features(page, foci), 0.6, 1)
        exported = [{"row": focus.position, "label": focus.name} for focus in foci]
        page.add({}, {"about": {**shown["about"], "offered": offered, "exported": exported}})
        return page.html(status, ABSENT)

    def _add_rows(self, page: OfflinePage, foci: list[Focus]) -> Steps[None]:
        session = self._session
        for done, focus in enumerate(foci):
            if done:
                session.change({"row": focus.position})
                yield from part(_finishing(session), done / len(foci), done / len(foci))
            views = exchange.views(session)
            page.add(
                {"row": focus.position},
                {"lime": self._masked(views["lime"]), "spot": views.get("spot")},
            )

    def _add_features(self, page: OfflinePage, foci: list[Focus]) -> Steps[list[int]]:
        """Give the positions of the features that fitted."""
        session, offered = self._session, list[int]()
        for done, feature in enumerate(self._features):
            share = done / len(self._features)
            before = page.mark()
            session.change({"feature": feature})
            yield from part(_finishing(session), share, share)
            views = exchange.views(session)
            when = {"feature": exchange.browser_values(session)["feature"]}
            if "ice" in views:
                views["ice"] = ice_view(session.result("ice"), self._table, SHAPE_LEVELS)
                if offered and views["ice"]["lines"]:
                    # A row's bars in many histograms would add up to its record.
                    views["ice"]["lines"]["bars"] = None
            page.add(when, views)
            for controller in session.controllers:
                if isinstance(controller, IceController | AleController) and foci:
                    steps: Steps[Any] = controller.marks(foci)
                    marks = yield from part(steps, share, share)
                    for focus, mark in zip(foci, marks, strict=True):
                        page.add(
                            {**when, "row": focus.position}, {f"{controller.prefix}_marks": mark}
                        )
            if offered and page.size > USUAL_BYTES:
                page.undo(before)
                break
            offered += [each.position for each in self._table.pick(feature)]
        return list(dict.fromkeys(offered))

    def _masked(self, lime: Any) -> Any:
        """A feature that is not shared keeps its bar, but not its value."""
        if not self._is_limited:
            return lime
        bars = [
            bar if bar["feature"] in self._columns else {**bar, "prefix": "", "value": ""}
            for bar in lime["bars"]
        ]
        return {**lime, "bars": bars, "rules": None, "notes": []}

    def _leading_features(self) -> list[Any]:
        session, table = self._session, self._table
        current = session.settings.get("feature")
        if "feature" not in session.settings.specs:
            return []
        ranked = self._columns
        if "ranking" in session.jobs:
            items = sorted(session.result("ranking")["items"], key=lambda item: -item["importance"])
            ranked = [item["feature"] for item in items if item["feature"] in self._columns]
        elif not self._is_limited:
            ranked = []
        others = [table.names[at] for at in ranked if self._is_limited or not self._identifies(at)]
        is_shared = all(each.position in self._columns for each in table.pick(current))
        names = (
            [current] * is_shared + [each.name for each in table.pick(current)] * is_shared + others
        )
        return list(dict.fromkeys(names or [table.names[self._columns[0]]]))[:LEADING_FEATURES]

    def _revealing_settings(self) -> list[str]:
        """Those that would plot rare levels, or other rows' exact values, on the side."""
        settings, values = self._session.settings, exchange.browser_values(self._session)
        keys = [
            key
            for key in ("ice.color_by", "lime.view_features", "rows.x", "rows.y")
            if values.get(key) is not None
            and any(at >= 0 and self._identifies(at) for at in np.ravel(values[key]))
        ]
        return keys + ["lime.view_features"] * (settings.get("lime.neighborhood") == "nearest")

    def _identifies(self, position: int) -> bool:
        """Whether plotting a feature would name a value that only a few rows have."""
        feature = self._table.features[position]
        return feature.is_categorical and bool(feature.distinct()[1].min(initial=COMMON) < COMMON)


def _position(row: Any) -> int | None:
    return row if isinstance(row, int) else None


def _finishing(session: Session, *slots: str) -> Steps[None]:
    yield from ()
    session.finish(*slots)
