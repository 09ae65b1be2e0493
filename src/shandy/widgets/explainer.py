"""What all explainer classes share: the comm, the requests, display and closing."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar
from weakref import WeakSet

import anywidget
import traitlets

from shandy.core.errors import ShandyError, refuse_unknown
from shandy.core.parameters import Parameters
from shandy.export.packing import pack
from shandy.export.preview import preview
from shandy.models.predictor import AT_RANDOM
from shandy.models.subject import Subject
from shandy.widgets import exchange, wire
from shandy.widgets.code import Call, python_code
from shandy.widgets.controllers.base import Controller
from shandy.widgets.session import Session
from shandy.widgets.settings import key_of
from shandy.widgets.sharing import offline_page, shared_summary
from shandy.widgets.traits import Panel

STATIC = Path(__file__).parent.parent / "static"
MOST_CLIENTS = 16

_subjects: WeakSet[Subject] = WeakSet()

_Slots: Any = type(
    "Slots",
    (traitlets.HasTraits,),
    {f"_{slot}": traitlets.Any().tag(sync=True) for slot in wire.State.__annotations__},
)


class Explainer(Panel, _Slots, anywidget.AnyWidget):  # type: ignore[misc]
    """Subclasses name their bundle and their controllers, and open the subject."""

    _controllers: ClassVar[Sequence[type[Controller[Any]]]]
    _shown: ClassVar[Sequence[str]]
    """The slots of the results in the static preview."""

    _request = traitlets.Any().tag(sync=True, echo_update=False)

    @classmethod
    def _sort_keywords(
        cls, keywords: Mapping[str, Any], fixed: type[Parameters]
    ) -> tuple[Any, dict[str, Any]]:
        """The options that are fixed from now on, and the first values of the settings."""
        values = {
            key_of(kind.prefix, name): keywords[name]
            for kind in cls._controllers
            for name in kind.kind.specs().keys() & keywords.keys()
            if kind.is_public
        }
        public = [name for kind in cls._controllers if kind.is_public for name in kind.kind.specs()]
        refuse_unknown(keywords.keys() - {"layout"}, [*public, *fixed.specs()])
        return fixed(
            **{name: keywords[name] for name in fixed.specs().keys() & keywords.keys()}
        ), values

    def _open(self, subject: Any, values: Mapping[str, Any], call: Call, layout: Any) -> None:
        # Jupyter keeps the widget of every earlier run of a cell, with all that it read from X.
        for earlier in _subjects:
            earlier.lighten()
        _subjects.add(subject)
        session = Session(subject, self._controllers, values)
        # Run All has no browser to ask for steps.
        session.finish()
        session.notice = AT_RANDOM if subject.is_random else None
        self._call = call
        self._packer = exchange.Packer()
        self._applied: dict[str, int] = {}
        self._replies: dict[str, Any] = {}
        self._attach(session)
        self._publish()
        bundle = type(self)._esm
        self._owns_layout = not hasattr(layout, "comm")
        anywidget.AnyWidget.__init__(self, **({} if layout is None else {"layout": layout}))
        if not os.environ.get("ANYWIDGET_HMR"):
            bundle.changed.disconnect()  # or the class would keep every instance alive
        session.listeners.insert(0, self._publish)

    def refresh(self) -> None:
        """Compute everything again, such as after the model has been refitted."""
        self._session.refresh()
        self._session.finish()

    def to_code(self) -> str:
        """The Python that reproduces the current view, given the same model and data."""
        return python_code(self._call, self._session)

    def to_html(
        self, path: str | os.PathLike[str], *, rows: Any = None, columns: Any = None
    ) -> None:
        """Save the current view as one HTML file that works offline.

        Parameters
        ----------
        path : str or path
        rows : list of positions, optional
            The rows whose full records and explanations the file holds. By default the current
            row and, in an Explorer with y, the 20 worst. Others give only what is plotted of them.
        columns : list of names, optional
            The only features whose values the file may hold. By default all.
        """
        page = offline_page(self._session, self._esm, self._call.name, rows, columns)
        Path(path).write_text(page, encoding="utf-8")

    def close(self) -> None:
        """Remove the widget, and let go of the model and the data."""
        if self.comm is not None:
            if self._owns_layout:
                self.layout.close()
            self._session.close()
            self._packer = exchange.Packer()
            self._told_results = {}
        super().close()
        for slot in wire.State.__annotations__:
            self._trait_values.pop(f"_{slot}", None)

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
        return "\n".join(
            [self._call.name, *(repr(self._session.result(slot)) for slot in self._shown)]
        )

    def _repr_mimebundle_(self, **keywords: Any) -> Any:
        bundle = super()._repr_mimebundle_(**keywords)
        if bundle is not None:
            bundle[0]["text/plain"] = repr(self)  # older anywidgets cut it short
            bundle[0].update(preview([self._session.result(slot) for slot in self._shown]))
        return bundle

    def _publish(self) -> None:
        session = self._session
        packets = self._packer.fresh(exchange.views(session))
        # A refitted model may have lost the chosen class. The view must still get its answer.
        with suppress(ShandyError):
            self._values = exchange.browser_values(session)
        status = exchange.status(session, self._values)
        status |= {"applied": self._applied, "shared": shared_summary(session), **self._replies}  # type: ignore[typeddict-item]
        with self.hold_sync():
            for slot, packet in packets.items():
                setattr(self, f"_{slot}", packet)
            self._status = pack(status)

    @traitlets.observe("_request")
    def _answer(self, change: Any) -> None:
        request: wire.Request = change.new
        try:
            with self._session.attempt(paced=True):
                self._applied.pop(request["client"], None)
                self._applied[str(request["client"])] = request["serial"]
                self._applied = dict(list(self._applied.items())[-MOST_CLIENTS:])
                self._serve(request["client"], dict(request["changes"]))
        except (Exception, KeyboardInterrupt) as problem:
            # An exception in a handler reaches no cell, so the view shows it.
            if self._session.problem is not problem:
                self._session.problem = problem
                self._publish()

    def _serve(self, client: str, changes: dict[str, Any]) -> None:
        session = self._session
        asked = {
            name: changes.pop(name)
            for name in ("do.name", "do.code", "do.export")
            if name in changes
        }
        if changes:
            changes.pop("do.dismiss", None)
            self._replies = {}
            exchange.apply(session, changes)
        if "do.name" in asked:
            table = session.table
            (label,) = table.row_labels(table.positions(asked["do.name"]))
            self._replies["named"] = {"row": asked["do.name"], "label": label}
        if "do.code" in asked:
            self._replies["code"] = self.to_code()
        if "do.export" in asked:
            page = offline_page(session, self._esm, self._call.name, None, None)
            self.send(
                {"client": client, "name": f"shandy-{self._call.name}.html".lower()},
                [page.encode()],
            )
        session.work(
            background=not (changes or asked or session.due(background=False)), eager=bool(changes)
        )
