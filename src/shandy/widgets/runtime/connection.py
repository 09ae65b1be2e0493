"""A live widget's talk with its views in the browser."""

from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Generic, NamedTuple, get_type_hints

from cachetools import LRUCache

from shandy.core.errors import ShandyError
from shandy.core.steps import Steps
from shandy.models.table_model import TableModel
from shandy.render.packing import Packet, pack
from shandy.widgets.panels.rows.spreadsheet import table_as_csv
from shandy.widgets.panels.rows.table import RowOrder
from shandy.widgets.runtime import exchange
from shandy.widgets.runtime.job import Job
from shandy.widgets.runtime.models import M
from shandy.widgets.runtime.session import Session
from shandy.widgets.runtime.settings import Settings
from shandy.widgets.runtime.view import View
from shandy.widgets.runtime.wire import Command, Gesture, Request, check_form
from shandy.widgets.sharing import shared_summary

MOST_CLIENTS = 16
MOST_REMEMBERED = 256


class Order(NamedTuple):
    """A view's wish for a file, and the work on it. ``choice`` is "default", "all" or "table"."""

    client: str
    choice: str
    steps: Steps[str]


class Export(View[None, None]):
    """Builds the files that views have asked for, and sends each to its view."""

    slot = "export"
    is_background = True

    orders: deque[Order]
    deliver: Callable[[str, str, str], None]

    def compute(self) -> Steps[None]:
        while self.orders:
            order = self.orders[0]
            ending = "csv" if order.choice == "table" else "html"
            self.deliver(order.client, (yield from order.steps), ending)
            self.orders.popleft()


class Connection(Generic[M]):
    """``export`` builds a file with these ``rows``, and ``deliver`` sends it to a client."""

    def __init__(
        self,
        session: Session[M],
        code: Callable[[], str],
        export: Callable[[str | None], Steps[str]],
        deliver: Callable[[str, str, str], None],
    ) -> None:
        self._session, self._code, self._export, self._deliver = session, code, export, deliver
        self._applied: LRUCache[str, int] = LRUCache(MOST_CLIENTS)
        self._answered: LRUCache[int, Settings] = LRUCache(MOST_REMEMBERED)
        self._replies: dict[str, object] = {}
        self._values: dict[str, object] = {}
        self._payloads: Mapping[str, object] = {}
        self._orders: deque[Order] = deque()
        self._failed_orders: list[Order] = []
        self._revision = 0

    def is_repeat(self, request: Request) -> bool:
        """A view asks again when an answer seems lost."""
        return request["serial"] == self._applied.get(request["client"])

    def serve(self, request: Request) -> None:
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
        session.work(
            background=not (is_asked or session.board.due(background=False)), eager=is_asked
        )

    def news(self) -> dict[str, Packet]:
        """The views that have changed since the last call, and always a new status."""
        session, board = self._session, self._session.board
        export = board.job(Export)
        if export and not export.is_due(session.settings):
            del board.jobs[Export.slot]
            self._failed_orders = list(self._orders)
            self._orders.clear()
            export = None
        if not session.problem:
            self._failed_orders = []
        views, known = exchange.payloads(board), self._payloads
        packets = {
            slot: pack(view) for slot, view in views.items() if view is not known.get(slot, 0)
        }
        self._payloads = views
        # A refitted model may have lost the chosen class. The view must still get its answer.
        with suppress(ShandyError):
            self._values = exchange.browser_values(board)
        shown = {slot: job.shown(session.settings).settings for slot, job in board.jobs.items()}
        answered = {slot: settings for slot, settings in shown.items() if settings}
        self._answered.update({settings.serial: settings for settings in answered.values()})
        self._revision += 1
        status = {
            **exchange.status(session, self._values),
            "revision": self._revision,
            "applied": dict(self._applied),
            "answers": {slot: settings.serial for slot, settings in answered.items()},
            "exporting": export and export.progress,
            "shared": shared_summary(board),
            **self._replies,
        }
        return {**packets, "status": pack(status)}

    def _order(self, client: str, choice: str) -> None:
        self._session.board.begin_request()
        if choice == "table" and (table := self._session.board.job(RowOrder)):
            steps = table_as_csv(table.build())
        else:
            steps = self._export("all" if choice == "all" else None)
        self._orders.append(Order(client, choice, steps))
        export = partial(Export, orders=self._orders, deliver=self._deliver)
        self._session.board.jobs.setdefault(Export.slot, Job(Export, export))

    def _take(self, client: str, gesture: Gesture) -> None:
        session, changes = self._session, gesture["changes"]
        for name, form in get_type_hints(Command).items():
            if f"do.{name}" in changes:
                check_form(f"do.{name}", changes[f"do.{name}"], form)
        match list(changes.items()):
            case [("do.name", row)] if isinstance(model := session.board.model, TableModel):
                (label,) = model.table.row_labels(model.table.positions(row))
                self._replies["named"] = {"row": row, "label": label}
            case [("do.code", _)]:
                self._replies["code"] = self._code()
            case [("do.export", choice)]:
                self._order(client, choice)
            case [("do.retry", _)]:
                session.retry()
                for order in self._failed_orders:
                    self._order(order.client, order.choice)
            case [("do.stop", _)]:
                session.stop()
                session.notice = (
                    exchange.halted("Stopped", session) if session.has_gone_back else None
                )
            case [("do.resume", _)]:
                session.resume()
            case [("do.dismiss", _)]:
                session.problem = session.notice = None
            case _:
                self._replies = {}
                exchange.apply(session, changes, self._answered.get(gesture["seen"] or -1))
