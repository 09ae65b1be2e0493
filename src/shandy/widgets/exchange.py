"""Between a session and a browser: requests in, packed state out."""

import traceback
from collections.abc import Callable, Mapping
from itertools import groupby
from typing import Any

import numpy as np

from shandy.core.errors import ModelError, ShandyError, shorten
from shandy.export.packing import Packet, pack
from shandy.widgets import wire
from shandy.widgets.controllers.base import Changes, Translation
from shandy.widgets.job import Views
from shandy.widgets.session import Session


def translations(session: Session) -> dict[str, Translation]:
    return {key: each for one in session.controllers for key, each in one.translations().items()}


def apply(session: Session, changes: Mapping[str, Any]) -> None:
    """In the order in which they were made; new values that follow each other count as one."""
    session.change({})
    for are_values, keys in groupby(changes, session.settings.specs.__contains__):
        if are_values:
            known = translations(session)
            session.change(
                {
                    key: known[key].from_browser(changes[key]) if key in known else changes[key]
                    for key in keys
                }
            )
        else:
            for name in keys:
                session.change(_action(session, name)(changes[name]))


def _action(session: Session, name: str) -> Callable[[Any], Changes]:
    for controller in session.controllers:
        if action := controller.actions().get(name):
            return action
    raise ShandyError(f"This widget has no setting {shorten(repr(name))}.")


def browser_values(session: Session) -> dict[str, Any]:
    """A value that no control shows, such as a grid or a tokenizer, stays in Python."""
    known = translations(session)
    values = {}
    for key, value in session.settings.values.items():
        if key in known:
            values[key] = known[key].to_browser(value)
        elif isinstance(value, str | int | float | np.number | None) and key != "text":
            values[key] = value
    return values


def views(session: Session) -> dict[str, Any]:
    slots: dict[str, Any] = {}
    for slot, job in session.jobs.items():
        view = job.view()
        slots |= view if isinstance(view, Views) else {slot: view}
    return {slot: view for slot, view in slots.items() if slot in wire.State.__annotations__}


def status(session: Session, values: dict[str, Any]) -> wire.Status:
    due = session.due(background=False)
    error, trace = _explain(session.problem) if session.problem else (None, None)
    return {
        "values": values,
        "applied": {},
        "stale": [job.slot for job in due],
        "has_work": bool(due or session.due(background=True)),
        "progress": due[0].progress if due else 1.0,
        "error": error,
        "traceback": trace,
        "notice": session.notice,
        "named": None,
        "code": "",
        "shared": "",
        "offline": False,
    }


def _explain(problem: BaseException) -> tuple[str, str | None]:
    if isinstance(problem, KeyboardInterrupt):
        return "Interrupted, so the last change was not made.", None
    if isinstance(problem, ShandyError):
        cause = problem.__cause__ if isinstance(problem, ModelError) else None
        return str(problem), "".join(traceback.format_exception(cause)) if cause else None
    text = shorten(f"{type(problem).__name__}: {problem}", 300)
    return text, "".join(traceback.format_exception(problem))


class Packer:
    """Packs only the views that are new."""

    def __init__(self) -> None:
        self._last: dict[str, Any] = {}

    def fresh(self, slots: Mapping[str, Any]) -> dict[str, Packet]:
        changed = {
            slot: view for slot, view in slots.items() if view is not self._last.get(slot, self)
        }
        self._last = dict(slots)
        return {slot: pack(view) for slot, view in changed.items()}
