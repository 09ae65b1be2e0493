"""What all explainer classes share: the comm, the requests, display and closing."""

import os
import uuid
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Self

import anywidget
import traitlets
from IPython.display import publish_display_data

from shandy.core.errors import ShandyError
from shandy.core.progress import is_in_notebook
from shandy.core.steps import Steps, run
from shandy.methods.result import Result
from shandy.models.execution.predictor import AT_RANDOM
from shandy.models.model import Model
from shandy.models.resuming import offering_resume
from shandy.render.packing import pack
from shandy.render.preview import preview
from shandy.render.preview.lime import Lead
from shandy.render.stand_in import stand_in
from shandy.widgets.code import Call, python_code
from shandy.widgets.panels.focus import FEATURE, ROW
from shandy.widgets.panels.lime.outcome import lead_of
from shandy.widgets.panels.spacing import SpacingSettings
from shandy.widgets.runtime import exchange
from shandy.widgets.runtime.board import Board
from shandy.widgets.runtime.connection import Connection
from shandy.widgets.runtime.models import Models, Read
from shandy.widgets.runtime.session import Session
from shandy.widgets.runtime.settings import as_key
from shandy.widgets.runtime.traits import Panel
from shandy.widgets.runtime.view import Part, View, slots_of
from shandy.widgets.runtime.wire import Link, Request, check_form
from shandy.widgets.sharing import export_steps

STATIC = Path(__file__).parent.parent / "static"
_OPENING = (as_key(ROW.row), as_key(FEATURE.feature))


class Explainer(Panel, anywidget.AnyWidget):
    """Subclasses name their bundle and their parts, and say how to open the model."""

    _parts: ClassVar[Sequence[Part]] = ()
    _shown: ClassVar[Sequence[type[View[Any, Any]]]]
    """The views whose results are in the static preview."""

    _status = traitlets.Any().tag(sync=True)
    _link = traitlets.Any().tag(sync=True)

    def __init_subclass__(cls, **keywords: Any) -> None:
        """Each slot is a synced trait, with an underscore before its name."""
        super().__init_subclass__(**keywords)
        for slot in slots_of(cls._parts):
            trait = traitlets.Any().tag(sync=True)
            trait.class_init(cls, f"_{slot}")
            setattr(cls, f"_{slot}", trait)

    def _open(
        self,
        read: Read[Model[Any]],
        values: Mapping[str, Any],
        call: Call,
        layout: Any,
    ) -> None:
        self._start(Board(Models(read), self._parts, values), call, layout)

    def _start(self, board: Board[Model[Any]], call: Call, layout: Any) -> Self:
        with offering_resume(lambda: self._start(board, call, layout)):
            session = Session(board, may_draft=len(self._shown) > 1)
        session.notice = AT_RANDOM if session.board.models.is_random else None
        self._call = call
        self._connection = Connection(session, self._code, self._export, self._deliver)
        self._attach(session)
        model_id = uuid.uuid4().hex
        self._link = pack(Link(model_id=model_id, outdates=exchange.outdated_by(session.board)))
        self._publish()
        bundle = type(self)._esm
        self._owns_layout = not hasattr(layout, "comm")
        given = {} if layout is None else {"layout": layout}
        anywidget.AnyWidget.__init__(self, model_id=model_id, **given)
        if not os.environ.get("ANYWIDGET_HMR"):
            bundle.changed.disconnect()  # or the class would keep every instance alive
        self.on_msg(type(self)._answer)
        session.listeners.insert(0, self._publish)
        return self

    def refresh(self) -> None:
        """Compute everything again, from the model and the data as they are now."""
        self._session.refresh()
        with offering_resume(self._session.try_again):
            self._session.finish()

    def to_code(self) -> str:
        """The Python that reproduces the current view, given the same model and data."""
        self._await_defaults(_OPENING)
        return self._code()

    def to_html(
        self,
        path: str | os.PathLike[str],
        *,
        title: str | None = None,
        rows: Any = None,
        columns: Any = None,
    ) -> None:
        """Save the current view as one HTML file that works offline.

        The file holds single rows only where it counts them. All else in it describes five rows
        or more: densities, means and histograms. An Explorer's file is also a report that prints.

        Parameters
        ----------
        path : str or path
        title : str, optional
            The file's heading. The default is the trait ``title``.
        rows : list of positions or "all", optional
            The rows whose records and explanations the file holds. By default the current row, a
            pinned row and, in an Explorer with y, the 20 worst. "all" adds every plotted row's
            line and point, so that brushing works; a reader can then rebuild those rows' values.
        columns : list of names, optional
            The only features to show. Whatever depends on a row's other values is left out too:
            its prediction, its explanation, its line and the selection. By default all.
        """
        again = partial(self.to_html, path, title=title, rows=rows, columns=columns)
        with offering_resume(again), self._session.lock:
            self._await_defaults(_OPENING)
            self._session.finish()
            page = run(self._export(rows, columns, title), "Export")
        Path(path).write_text(page, encoding="utf-8")

    def close(self) -> None:
        """Remove the widget, and let go of the model and the data."""
        if self.comm is not None:
            if self._owns_layout:
                self.layout.close()
            self._session.close()
            del self._connection
            self._told_results = {}
        super().close()
        for slot in ("status", "link", *slots_of(self._parts)):
            self._trait_values.pop(f"_{slot}", None)

    def get_state(self, *arguments: Any, **keywords: Any) -> Any:
        self._is_syncing = True
        try:
            return super().get_state(*arguments, **keywords)
        finally:
            self._is_syncing = False

    def set_state(self, sync_data: Mapping[str, Any]) -> None:
        try:
            super().set_state(sync_data)
        except ShandyError:  # the view shows why; a linked control gets the old value back
            self.send_state(list(sync_data))

    def __repr__(self) -> str:
        if self.comm is None:
            return (
                f"<closed {self._call.name}>" if hasattr(self, "_call") else object.__repr__(self)
            )
        results = self._shown_results()
        return "\n".join(
            [self._call.name, *filter(None, [self._draft_note()]), *map(repr, results)]
        )

    def _repr_mimebundle_(self, **keywords: Any) -> Any:
        bundle = super()._repr_mimebundle_(**keywords)
        if bundle is not None:
            bundle[0]["text/plain"] = repr(self)  # older anywidgets cut it short
            spacing = self._session.settings.read(SpacingSettings)
            picture = preview(self._pictured_results(), spacing, self._draft_note(), self._lead())
            bundle[0].update(picture)
            if is_in_notebook():
                publish_display_data({"text/html": stand_in(picture)})  # type: ignore[no-untyped-call]
        return bundle

    def _draft_note(self) -> str:
        """For a reader who has no live widget to say so."""
        board = self._session.board
        if not any(board.jobs[kind.slot].has_first_draft for kind in self._shown):
            return ""
        count = board.models.n_inputs
        return f"Drafts from {count:,} inputs. Read .ice.result first to show finished views."

    def _shown_results(self) -> list[Result]:
        return [self._session.result(kind, as_shown=True) for kind in self._shown]

    def _pictured_results(self) -> list[Result]:
        return self._shown_results()

    def _lead(self) -> Lead | None:
        for kind in (each for each in self._shown if each.slot == "lime"):
            payload = self._session.view(kind, as_shown=True).payload
            return lead_of(payload["lime"] if kind.has_many_slots else payload)
        return None

    def _publish(self) -> None:
        with self.hold_sync():
            for slot, packet in self._connection.news().items():
                setattr(self, f"_{slot}", packet)

    def _answer(self, request: Request, _: object) -> None:
        session = self._session
        try:
            check_form("A request", request, Request)
            if self._connection.is_repeat(request):
                self.send_state([key for key in self.keys if key != "_esm"])
                return
            with session.attempt(paced=True):
                self._connection.serve(request)
        except (Exception, KeyboardInterrupt) as problem:
            # An exception in a handler reaches no cell, so the view shows it.
            if session.problem is not problem:
                session.problem = problem
                self._publish()

    def _code(self) -> str:
        with self._session.lock:
            return python_code(self._call, self._session.board)

    def _export(self, rows: Any, columns: Any = None, title: str | None = None) -> Steps[str]:
        return export_steps(self._session, self._esm, self._call.name, rows, columns, title)

    def _deliver(self, client: str, text: str, ending: str) -> None:
        name = f"shandy-{self._call.name}.{ending}".lower()
        self.send({"client": client, "name": name}, [text.encode()])
