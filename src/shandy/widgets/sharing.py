"""Steps a board of its own through the rows and features that an exported file will offer.

A view gets into the file only through its export rule, `View.share`.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar, cast

import numpy as np

from shandy.core.errors import ShandyError
from shandy.core.rules import Text, one_or_many
from shandy.core.steps import Progress, Steps, part
from shandy.methods.row import RowParameters
from shandy.models.media_models import ImageModel
from shandy.models.parameters import TableParameters
from shandy.models.table_model import TableModel
from shandy.render.page import OfflinePage, report_code
from shandy.render.summaries import FEWEST
from shandy.widgets.panels.focus import FEATURE, ROW, Edited, FeatureSettings, Focus, Pinned
from shandy.widgets.panels.header import Header, HeaderSettings
from shandy.widgets.panels.judging.metrics import grouped_rows
from shandy.widgets.panels.judging.segments import WeakSegments
from shandy.widgets.panels.ranking import FeatureRanking
from shandy.widgets.panels.report import OF_EACH_MODEL, closed_tabs, smaller_samples
from shandy.widgets.panels.rows.opening import ColumnOrder
from shandy.widgets.panels.rows.scores import WorstRows
from shandy.widgets.panels.selection import SelectionSettings
from shandy.widgets.runtime import exchange
from shandy.widgets.runtime.board import Board
from shandy.widgets.runtime.job import Job
from shandy.widgets.runtime.models import CHOICE, M, ModelChoice
from shandy.widgets.runtime.session import Session
from shandy.widgets.runtime.settings import as_key
from shandy.widgets.runtime.view import View, as_steps
from shandy.widgets.terms import Terms

T = TypeVar("T")
MOST_ROWS = 1000
USUALLY_REPORTED, MOST_REPORTED = 4, 50
"""How many rows the report explains: by default, and of those that the user names."""
LEADING_FEATURES = 8
USUAL_BYTES = 800_000
"""No more features are added to a file that would grow past this."""
ABSENT = {
    "row": "This file does not hold that row’s record, so it cannot explain it.",
    "feature": "This file holds only the leading features.",
}


def shared_summary(board: Board[M]) -> str:
    """What an export with default arguments holds in full, for its button."""
    if not isinstance(board.model, TableModel):
        return "this image" if isinstance(board.model, ImageModel) else "this text"
    count = len(_default_rows(board)) + (not isinstance(board.read(Edited).row, int | None))
    return f"{count or 'no'} row{'s' * (count != 1)}"


def export_steps(
    live: Session[M], code: str, name: str, rows: Any, columns: Any, title: str | None = None
) -> Steps[str]:
    """The file's text, from the settings as they are at this call."""
    board = Board(live.board.models, live.board.parts, live.settings.values)
    title = Text(none="untitled").check("title", title) or board.read(HeaderSettings).title
    page = OfflinePage(report_code() if board.job(WeakSegments) else code, name, title)
    return _rising(_export(board, page, rows, columns))


def _export(board: Board[M], page: OfflinePage, rows: Any, columns: Any) -> Steps[str]:
    board.models.verify()
    unshared = [job.kind for job in board.jobs.values() if not job.kind.has_export_rule()]
    switches = [as_key(kind.switch) for kind in unshared if kind.switch]
    board.change({key: board.settings.specs[key].default for key in switches})
    yield from part(board.finishing(*board.deciding(), board.job(WorstRows)), 0, 0.05)
    if isinstance(board.model, TableModel):
        tables = cast(Board[TableModel], board)
        export = _TableExport(tables, _terms(tables, rows, columns), page)
        return (yield from part(export.steps(), 0.05, 1))
    if not (rows is None or _wants_all(rows)) or columns is not None:
        raise ShandyError("rows and columns apply to tables; this file holds one instance.")
    jobs = [job for job in board.jobs.values() if job.kind.is_shared_whole or job.kind is Header]
    yield from part(board.finishing(*jobs), 0.05, 1)
    page.add({}, exchange.payloads(board))
    status = exchange.resting_status(exchange.browser_values(board), offline=True)
    return page.html(status, ABSENT, f"This file holds {shared_summary(board)} and no other.")


def _rising(steps: Steps[T]) -> Steps[T]:
    """With progress that never falls."""
    share = 0.0
    try:
        while True:
            yield Progress(share := max(share, next(steps).share))
    except StopIteration as done:
        return cast(T, done.value)


def _wants_all(rows: object) -> bool:
    return isinstance(rows, str) and rows == "all"


def _default_rows(board: Board[M]) -> list[int]:
    marked, worst = (board.read(Edited).row, board.read(Pinned).pinned), board.view(WorstRows)
    rows = [each for each in marked if isinstance(each, int)]
    if not worst or board.model.budget.is_set:
        return list(dict.fromkeys(rows))
    # A mean over fewer than five other rows would give those away.
    counted, n_rows = list(dict.fromkeys(rows + worst.result.tolist())), worst.table.n_rows
    return counted if len(counted) == n_rows else counted[: max(len(set(rows)), n_rows - FEWEST)]


def _terms(board: Board[TableModel], rows: Any, columns: Any) -> Terms:
    """From the arguments of ``to_html``."""
    table, row = board.model.table, board.read(Edited).row
    names = table.names if columns is None else one_or_many(columns)
    shared = list(dict.fromkeys(at for name in names for at in table.schema.find_all(name)))
    if not shared:
        raise ShandyError("columns is empty; name at least one feature to show.")
    is_whole, are_chosen = len(shared) == len(table.names), not (rows is None or _wants_all(rows))
    if are_chosen:
        counted = list(dict.fromkeys(table.positions(rows, "rows").tolist()))
        if len(counted) > MOST_ROWS or (not counted and board.has(RowParameters)):
            raise ShandyError(
                f"rows has {len(counted):,} positions; give from 1 to {MOST_ROWS:,}, or 'all'."
            )
    else:  # which rows are the worst depends on all their columns
        counted = _default_rows(board) if is_whole else [row] * isinstance(row, int)
    keeps_plotted = is_whole and (_wants_all(rows) or len(counted) == table.n_rows)
    n_others = table.n_rows - len(counted) * is_whole
    if n_others < FEWEST and not keeps_plotted and board.has(FeatureSettings):
        raise ShandyError(
            f"A chart of {n_others} rows would show each of them; to share it anyway, "
            "export with rows='all' and all columns."
        )
    selection = np.array(board.read(SelectionSettings).selection, dtype=np.intp)
    held, is_test = np.array(counted, dtype=np.intp), board.read(TableParameters).use_test
    terms = Terms(table, held, shared, selection, are_chosen, keeps_plotted, is_test)
    others = np.setdiff1d(np.arange(table.n_rows), held)
    is_safe = terms.selected_among(others).any() or np.isin(selection, held).all()
    return terms if keeps_plotted or (is_whole and is_safe) else replace(terms, selection=held[:0])


class _TableExport:
    def __init__(self, board: Board[TableModel], terms: Terms, page: OfflinePage) -> None:
        self._board, self._terms, self._table = board, terms, terms.table
        self._page = page

    def steps(self) -> Steps[str]:
        board, page = self._board, self._page
        opened = closed_tabs(board)
        board.change(dict.fromkeys(opened, True))
        for controls in board.controls:
            board.change(controls.for_file(board, self._terms))
        yield from part(
            board.finishing(board.job(Header), board.job(FeatureRanking), board.job(ColumnOrder)),
            0,
            0.15,
        )
        features, foci = self._leading_features(), self._foci()
        if features:
            board.change({FEATURE.feature: features[0]})
            self._terms = replace(self._terms, feature=self._table.pick(features[0])[0].position)
        traced = [] if self._terms.hides_columns else foci
        self._terms = replace(self._terms, traced=traced, groups=grouped_rows(board))
        jobs = [job for job in board.jobs.values() if job.kind.has_export_rule()]
        by_feature = [job for job in jobs if FEATURE.feature in job.keys]
        yield from part(
            self._add_all([job for job in jobs if job not in by_feature], {}), 0.15, 0.5
        )
        yield from part(self._add_other_models(), 0.5, 0.6)
        values, offered = exchange.browser_values(board) | dict.fromkeys(opened, False), list[int]()
        for done, feature in enumerate(features):
            before, shares = page.mark(), 0.6 + 0.4 * np.array([done, done + 1]) / len(features)
            board.change({FEATURE.feature: feature, **(smaller_samples(board) if done else {})})
            when = {"feature": exchange.browser_values(board)["feature"]}
            yield from part(self._add_all(by_feature, when), *shares)
            if not done:
                for view in (job.view for job in jobs if job.view):
                    values |= view.file_values(self._terms)
            elif page.size > USUAL_BYTES:
                page.undo(before)
                break
            offered += [each.position for each in self._table.pick(feature)]
        if header := board.view(Header):
            exported = [{"row": focus.position, "label": focus.name} for focus in foci]
            choices = {"offered": list(dict.fromkeys(offered)), "exported": exported, "context": []}
            n_reported = MOST_REPORTED if self._terms.are_chosen else USUALLY_REPORTED
            self._put({}, Header, {**header.payload, **choices, "n_reported": n_reported})
        return page.html(
            exchange.resting_status(values, offline=True), ABSENT, self._terms.contents()
        )

    def _add_other_models(self) -> Steps[None]:
        """Their metrics, segments and losses. The shown model's views hold their curves."""
        board, shown = self._board, self._board.read(ModelChoice).model_name
        others = [name for name in board.models.names if name != shown]
        for done, name in enumerate(others):
            # On a board of its own, so that the shown model's views stay finished.
            self._board = Board(board.models, board.parts, board.settings.values)
            self._board.change({CHOICE.model_name: name})
            jobs = [*filter(None, map(self._board.job, OF_EACH_MODEL))]
            steps = self._add_all(jobs, {as_key(CHOICE.model_name): name})
            yield from part(steps, done / len(others), (done + 1) / len(others))
        self._board = board

    def _foci(self) -> list[Focus]:
        """The counted rows, after the current one."""
        current = self._board.read(Edited)
        foci = [] if current.row is None else [current.focus(self._table)]
        first = foci[0].position if foci else None
        return foci + [Focus.of(self._table, at) for at in self._terms.rows.tolist() if at != first]

    def _leading_features(self) -> list[Hashable]:
        board, table, shared = self._board, self._table, self._terms.columns
        if not board.has(FeatureSettings):
            return []
        ranked = shared if self._terms.hides_columns else []
        if ranking := board.view(FeatureRanking):
            leaders = sorted(ranking.payload["items"], key=lambda item: -item["importance"])
            ranked = [item["feature"] for item in leaders if item["feature"] in shared] + ranked
        current = board.read(FeatureSettings).feature
        names = [current, *(each.name for each in table.pick(current))]
        held = {at for each in table.pick(current) for at in table.schema.find_all(each.name)}
        if not held <= set(shared):
            names = []
        most = 1 if board.model.budget.is_set else LEADING_FEATURES
        return list(dict.fromkeys(names + [table.names[at] for at in ranked]))[:most]

    def _add_all(self, jobs: list[Job[Any]], when: Mapping[str, object]) -> Steps[None]:
        # Views of the row come last, since they take the board through other rows.
        for done, job in enumerate(sorted(jobs, key=lambda job: ROW.row in job.own_keys)):
            yield from part(self._add(job, when), done / len(jobs), (done + 1) / len(jobs))

    def _add(self, job: Job[Any], when: Mapping[str, object]) -> Steps[None]:
        is_by_row = ROW.row in job.own_keys and job.kind.is_wanted(self._board.settings)
        payload = None if is_by_row else (yield from self._shared(job))
        self._put(when, job.kind, payload)
        if is_by_row and self._terms.traced:
            payloads = yield from self._shared_by_row(job)
            for focus, each in zip(self._terms.traced, payloads, strict=False):
                self._put({**when, "row": focus.position}, job.kind, each)

    def _put(self, when: Mapping[str, object], kind: type[View[Any, Any]], payload: object) -> None:
        self._page.add(when, exchange.in_slots(kind, self._terms.without_rare_names(payload)))

    def _shared(self, job: Job[Any]) -> Steps[object]:
        yield from self._board.finishing(job)
        view = job.shown(self._board.settings).view
        return (yield from as_steps(view and view.share(self._terms)))

    def _shared_by_row(self, job: Job[Any]) -> Steps[Sequence[object]]:
        board, traced, payloads = self._board, self._terms.traced, []
        if job.kind.share_rows is not View.share_rows:
            yield from board.finishing(*job.after)
            return cast(Sequence[object], (yield from job.build().share_rows(self._terms)))
        start = board.settings
        for done, focus in enumerate(traced):
            board.change({ROW.row: focus.position} if done else {})
            shares = done / len(traced), (done + 1) / len(traced)
            payloads.append((yield from part(self._shared(job), *shares)))
        board.change({key: start[key] for key in board.settings.changed_since(start)})
        return payloads
