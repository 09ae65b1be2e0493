"""A live widget's talk with its views in the browser."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from cachetools import LRUCache

from shandy.core.errors import ShandyError
from shandy.core.steps import Steps
from shandy.render.packing import Packet, pack
from shandy.widgets import wire
from shandy.widgets.runtime import exchange
from shandy.widgets.runtime.job import Job
from shandy.widgets.runtime.session import Session
from shandy.widgets.runtime.settings import Settings
from shandy.widgets.sharing import shared_summary

MOST_CLIENTS = 16
MOST_REMEMBERED = 256
EXPORT = "export"


class Connection:
    """``export`` builds the file that a view asks for, and ``deliver`` sends it to that view."""

    def __init__(
        self,
        session: Session[Any],
        code: Callable[[], str],
        export: Callable[[Any], Steps[str]],
        deliver: Callable[[str, str], None],
    ) -> None:
        self._session, self._code, self._export, self._deliver = session, code, export, deliver
        self._applied: LRUCache[str, int] = LRUCache(MOST_CLIENTS)
        self._answered: LRUCache[int, Settings] = LRUCache(MOST_REMEMBERED)
        self._replies: dict[str, Any] = {}
        self._values: dict[str, Any] = {}
        self._views: Mapping[str, Any] = {}
        self._revision = 0

    def is_repeat(self, request: wire.Request) -> bool:
        """A view asks again when an answer seems lost."""
        return request["serial"] == self._applied.get(request["client"])

    def serve(self, request: wire.Request) -> None:
        """Take the gestures in order, so that one that is refused loses no other; then work."""
        session, refusal = self._session, None
        self._applied[request["client"]] = request["serial"]
        for gesture in request["gestures"]:
            try:
                self._take(request["client"], gesture)
            except ShandyError as problem:
                refusal = problem
        if refusal:
            raise refusal
        is_asked = bool(request["gestures"])
        session.work(background=not (is_asked or session.due(background=False)), eager=is_asked)

    def news(self) -> dict[str, Packet]:
        """The views that have changed since the last call, and always a new status."""
        session = self._session
        export = session.jobs.get(EXPORT)
        if export and not export.is_due(session.settings):
            del session.jobs[EXPORT]
            export = None
        views, known = exchange.views(session), self._views
        packets = {
            slot: pack(view) for slot, view in views.items() if view is not known.get(slot, 0)
        }
        self._views = views
        # A refitted model may have lost the chosen class. The view must still get its answer.
        with suppress(ShandyError):
            self._values = exchange.browser_values(session)
        shown = {slot: job.shown(session.settings).settings for slot, job in session.jobs.items()}
        answered = {slot: settings for slot, settings in shown.items() if settings}
        self._answered.update({settings.serial: settings for settings in answered.values()})
        self._revision += 1
        status = {
            **exchange.status(session, self._values),
            "revision": self._revision,
            "applied": dict(self._applied),
            "answers": {slot: settings.serial for slot, settings in answered.items()},
            "exporting": export and export.progress,
            "shared": shared_summary(session),
            **self._replies,
        }
        return {**packets, "status": pack(status)}

    def _take(self, client: str, gesture: wire.Gesture) -> None:
        session = self._session
        match list(gesture["changes"].items()):
            case [("do.name", row)]:
                (label,) = session.model.table.row_labels(session.model.table.positions(row))
                self._replies["named"] = {"row": row, "label": label}
            case [("do.code", _)]:
                self._replies["code"] = self._code()
            case [("do.export", choice)]:
                session.jobs[EXPORT] = Job(
                    EXPORT,
                    (),
                    lambda: self._export(choice),
                    lambda page: self._deliver(client, page),
                    is_background=True,
                )
            case [("do.stop", _)]:
                session.stop()
                session.notice = (
                    exchange.halted("Stopped", session) if session.has_gone_back else None
                )
            case [("do.resume", _)]:
                session.change({})
            case [("do.dismiss", _)]:
                session.problem = session.notice = None
            case _:
                self._replies = {}
                exchange.apply(
                    session, gesture["changes"], self._answered.get(gesture["seen"] or -1)
                )
