"""Steps a private session through the rows and features that an exported file will offer.

A view gets into the file only through its rule in `shandy.widgets.shared`.
"""

from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.errors import ShandyError
from shandy.core.steps import Progress, Steps, part, run
from shandy.models.media_models import ImageModel
from shandy.models.table_model import TableModel
from shandy.render.page import OfflinePage
from shandy.render.summaries import FEWEST
from shandy.widgets.controllers.ale import AleController
from shandy.widgets.controllers.focus import Focus
from shandy.widgets.controllers.ice import IceController
from shandy.widgets.controllers.ranking import RankingController
from shandy.widgets.controllers.rows import MOST_COLUMNS, RowsController
from shandy.widgets.controllers.scatter import ScatterController
from shandy.widgets.payloads.table import POSITION, PREDICTION
from shandy.widgets.runtime import exchange
from shandy.widgets.runtime.session import Session
from shandy.widgets.shared.effects import shared_ale, shared_ranking
from shandy.widgets.shared.ice import coarser, shared_ice
from shandy.widgets.shared.rows import shared_lime, shared_points, shared_selection, shared_table
from shandy.widgets.shared.terms import Terms, default_rows, wants_all

C = TypeVar("C")
LEADING_FEATURES = 8
USUAL_BYTES = 800_000
"""No more features are added to a file that would grow past this."""
LIVE_ONLY = {
    "what_if": False,
    "flip.visible": False,
    "ice.interactions": False,
    "lime.overview": False,
    "rows.search": "",
    "brush.asked": None,
}
ABSENT = {
    "row": "This file does not hold that row’s record, so it cannot explain it.",
    "feature": "This file holds only the leading features.",
}


def shared_summary(session: Session[Any]) -> str:
    """What an export with default arguments holds in full, for its button."""
    if not isinstance(session.model, TableModel):
        return "this image" if isinstance(session.model, ImageModel) else "this text"
    count = len(default_rows(session)) + (not isinstance(session.settings["row"], int | None))
    return f"{count or 'no'} row{'s' * (count != 1)}"


def offline_page(live: Session[Any], code: str, title: str, rows: Any, columns: Any) -> str:
    with live.lock:
        live.catch_up()
        return run(export_steps(live, code, title, rows, columns), "Export")


def export_steps(live: Session[Any], code: str, title: str, rows: Any, columns: Any) -> Steps[str]:
    """The file's text, from the settings as they are at the first step."""
    live.models.verify()
    values = dict(live.settings.values)
    values |= {key: LIVE_ONLY[key] for key in LIVE_ONLY.keys() & values}
    session = Session(live.models, live.kinds, values, is_borrowing=True)
    if isinstance(live.model, TableModel):
        yield from part(_finishing(session, "worst"), 0, 0.05)
        export = _TableExport(session, Terms.of(session, rows, columns), code, title)
        return (yield from part(export.steps(), 0.05, 1))
    if not (rows is None or wants_all(rows)) or columns is not None:
        raise ShandyError("rows and columns apply to tables; this file holds one instance.")
    yield from _finishing(session, *session.jobs)
    page = OfflinePage(code, title, f"This file holds {shared_summary(session)} and no other.")
    page.add({}, exchange.views(session) | {"gallery": None})
    return page.html(_status(session), ABSENT)


def _finishing(session: Session[Any], *slots: str) -> Steps[None]:
    """Only these jobs, where the widget has and wants them, and those that they come after."""
    jobs = session.jobs
    wanted = [jobs[slot] for slot in slots if slot in jobs and jobs[slot].is_wanted()]
    needed = {job.slot: job for each in wanted for job in (each.after, each) if job}
    for done, (slot, job) in enumerate(needed.items()):
        session.jobs, share = {slot: job}, 0.0
        for progress in session.finishing(slot):
            share = max(share, progress.share)
            yield Progress((done + share) / len(needed))
    session.jobs = jobs


def _status(session: Session[Any]) -> Any:
    status = exchange.status(session, exchange.browser_values(session))
    return {
        **status,
        "pending": {},
        "stale": [],
        "has_work": False,
        "notice": None,
        "offline": True,
    }


class _TableExport:
    def __init__(self, session: Session[Any], terms: Terms, code: str, title: str) -> None:
        self._session, self._terms, self._table = session, terms, terms.table
        self._page = OfflinePage(code, title, terms.contents())
        self._center: Any = None

    def steps(self) -> Steps[str]:
        session, terms, page = self._session, self._terms, self._page
        yield from part(_finishing(session, "ranking"), 0, 0.15)
        features = self._leading_features()
        session.change(self._first_settings(features))
        if "scatter" in session.jobs and not terms.keeps_plotted:
            yield from part(_finishing(session, "scatter"), 0.15, 0.15)
            session.change(self._scatter_settings(features[0]))
        yield from part(_finishing(session, "about", "selected", "scatter", "pinned"), 0.15, 0.2)
        start = session.settings
        foci = [] if start["row"] is None else [Focus.current(self._table, start)]
        first = foci[0].position if foci else None
        foci += [Focus.of(self._table, row) for row in terms.rows.tolist() if row != first]
        traced = [] if terms.hides_columns else foci
        about = exchange.views(session)["about"]
        yield from part(self._add_fixed(traced), 0.2, 0.25)
        yield from part(self._add_explanations(traced), 0.25, 0.6)
        session.change({key: start[key] for key in ("row", "edits") if key in start.specs})
        status, offered = _status(session), list[int]()
        for done, feature in enumerate(features):
            before, shares = page.mark(), 0.6 + 0.4 * np.array([done, done + 1]) / len(features)
            yield from part(self._add_feature(feature, traced), *shares)
            if not done:
                status = _status(session)
                status["values"] |= {} if terms.keeps_plotted else {"ice.center": self._center}
            elif page.size > USUAL_BYTES:
                page.undo(before)
                break
            offered += [each.position for each in self._table.pick(feature)]
        exported = [{"row": focus.position, "label": focus.name} for focus in foci]
        about |= {"offered": list(dict.fromkeys(offered)), "exported": exported}
        page.add({}, {"about": about})
        return page.html(status, ABSENT)

    def _controller(self, kind: type[C]) -> C | None:
        return next((each for each in self._session.controllers if isinstance(each, kind)), None)

    def _leading_features(self) -> list[Any]:
        session, table, shared = self._session, self._table, self._terms.columns
        if "feature" not in session.settings.specs:
            return []
        ranked = shared if self._terms.hides_columns else []
        if "ranking" in session.jobs:
            items = session.jobs["ranking"].result["items"]
            leaders = sorted(items, key=lambda item: -item["importance"])
            ranked = [item["feature"] for item in leaders if item["feature"] in shared] + ranked
        current = session.settings["feature"]
        names = [current, *(each.name for each in table.pick(current))]
        if any(each.position not in shared for each in table.pick(current)):
            names = []
        return list(dict.fromkeys(names + [table.names[at] for at in ranked]))[:LEADING_FEATURES]

    def _first_settings(self, features: list[Any]) -> dict[str, Any]:
        settings, terms = self._session.settings, self._terms
        changes: dict[str, Any] = {"feature": features[0]} if features else {}
        if terms.are_chosen:
            is_held = isinstance(settings["row"], int) and settings["row"] in terms.rows
            changes |= {} if is_held else {"row": next(iter(terms.rows.tolist()), None)}
        if terms.are_chosen or terms.hides_columns:
            changes |= {"pinned": None, "pinned_edits": {}}
        if len(terms.selection) < len(settings.get("selection") or ()):
            changes["selection"] = ()
        if not terms.keeps_plotted and (settings.get("ice.sample_size") or FEWEST) < FEWEST:
            changes["ice.sample_size"] = FEWEST
        return {key: value for key, value in changes.items() if key in settings.specs}

    def _scatter_settings(self, feature: Any) -> dict[str, int]:
        """Other axes in place of hidden columns, and of positions, which give the rows' order."""
        keys = self._session.jobs["scatter"].result.keys
        spare = self._table.pick(feature)[0].position, PREDICTION
        is_shared = [key < POSITION or key in self._terms.columns for key in keys]
        x, y = np.where(is_shared, keys, spare if keys[0] != PREDICTION else spare[::-1]).tolist()
        return {"rows.x": x, "rows.y": y}

    def _add_fixed(self, traced: list[Focus]) -> Steps[None]:
        terms, page, views = self._terms, self._page, exchange.views(self._session)
        is_live = terms.keeps_plotted
        page.add({}, {"pinned": views.get("pinned") and shared_lime(views["pinned"])})
        if selected := views.get("selected"):
            page.add({}, {"selected": selected if is_live else shared_selection(selected, terms)})
        if ranker := self._controller(RankingController):
            ranking = views["ranking"]
            page.add(
                {},
                {"ranking": ranking if is_live else shared_ranking(ranking, ranker.effects, terms)},
            )
        if lister := self._controller(RowsController):
            columns = terms.columns if terms.hides_columns else terms.columns[:MOST_COLUMNS]
            listed = yield from lister.page_of(terms.rows, columns, "")
            page.add({}, {"table": shared_table(listed, terms)})
        if scatter := self._controller(ScatterController):
            yield from self._add_scatter(scatter, traced)

    def _add_scatter(self, scatter: ScatterController, traced: list[Focus]) -> Steps[None]:
        terms, points = self._terms, self._session.jobs["scatter"].result
        rows = np.sort(terms.rows[terms.is_traced(terms.rows)])
        found: list[Floats] = []
        for focus in [*traced, *(Focus.of(self._table, row) for row in rows.tolist())]:
            found.append((yield from scatter.place_of(focus)))  # noqa: PERF401
        own, crowd = np.reshape(found, (-1, 2)), None
        if not terms.keeps_plotted:
            points, own, crowd = shared_points(points, own, terms)
            points = replace(points, rows=rows, places=own[len(traced) :])
        self._page.add({}, {"scatter": {**scatter.view(points), "crowd": crowd}})
        for focus, place in zip(traced, own, strict=False):
            self._page.add({"row": focus.position}, {"spot": points.units(place)})

    def _add_explanations(self, traced: list[Focus]) -> Steps[None]:
        session = self._session
        for done, focus in enumerate(traced if "lime" in session.jobs else []):
            session.change({"row": focus.position} if done else {})
            yield from part(
                _finishing(session, "lime"), done / len(traced), (done + 1) / len(traced)
            )
            lime = exchange.views(session)["lime"]
            lime = lime if self._terms.keeps_plotted else shared_lime(lime)
            self._page.add({"row": focus.position}, {"lime": lime})

    def _add_feature(self, feature: Any, traced: list[Focus]) -> Steps[None]:
        session, terms = self._session, self._terms
        session.change({"feature": feature})
        yield from part(_finishing(session, "ice", "ice_added", "ale"), 0, 0.8)
        views = exchange.views(session)
        when = {"feature": exchange.browser_values(session)["feature"]}
        marks: Any
        if ice := self._controller(IceController):
            view, added = views["ice"], views["ice_added"]
            marks = (yield from part(ice.marks(traced), 0.8, 0.9)) if traced else []
            if terms.keeps_plotted:
                view = coarser(view)
            else:
                view, marks, self._center = shared_ice(
                    view, session.jobs["ice"].result, added, marks, terms
                )
                added = None
            self._add_marked(
                when, {"ice": view, "ice_added": added, "ice_marks": None}, traced, marks
            )
        if ale := self._controller(AleController):
            view = views["ale"]
            marks = (yield from part(ale.marks(traced), 0.9, 1)) if traced else []
            if not terms.keeps_plotted:
                view, marks = shared_ale(view, session.jobs["ale"].result, marks, terms)
            self._add_marked(when, {"ale": view, "ale_marks": None}, traced, marks)

    def _add_marked(self, when: Any, views: dict[str, Any], foci: list[Focus], marks: Any) -> None:
        """The last of ``views`` is the slot of the marks."""
        self._page.add(when, views)
        for focus, mark in zip(foci, marks, strict=False):
            self._page.add({**when, "row": focus.position}, {[*views][-1]: mark})
