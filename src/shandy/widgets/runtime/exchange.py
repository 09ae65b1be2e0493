"""Between a session and a browser: gestures in, views and their status out."""

import traceback
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from shandy.core.errors import ModelError, ShandyError, shorten
from shandy.widgets import wire
from shandy.widgets.controllers.base import Changes, Translation
from shandy.widgets.runtime.job import Job, Views
from shandy.widgets.runtime.session import Session
from shandy.widgets.runtime.settings import Settings

ACTED_ON = "edits"
"""The setting that controllers' actions change."""


def translations(session: Session[Any]) -> dict[str, Translation]:
    return {key: each for one in session.controllers for key, each in one.translations().items()}


def apply(session: Session[Any], changes: Mapping[str, Any], seen: Settings | None) -> None:
    """Take one gesture. ``seen`` are the settings that the view under the pointer answers."""
    values = {key: value for key, value in changes.items() if key in session.settings.specs}
    actions = [(_action(session, name), changes[name]) for name in changes if name not in values]
    if seen:
        _return_to(session, seen, {*values, *[ACTED_ON] * bool(actions)})
    session.seen, known = seen or session.settings, translations(session)
    session.change(
        {
            key: known[key].from_browser(each) if key in known else each
            for key, each in values.items()
        }
    )
    for action, argument in actions:
        session.change(action(argument))


def _return_to(session: Session[Any], seen: Settings, keys: set[str]) -> None:
    """A value means something only under the settings that reset it: a word in its own text."""
    changed = session.settings.changed_since(seen)
    causes = {cause for cause in changed & session.resets.keys() if session.resets[cause] & keys}
    if causes := causes - keys:
        session.change({key: seen[key] for key in _with_resets(session, causes) & changed})


def _with_resets(session: Session[Any], keys: set[str]) -> set[str]:
    return keys.union(*(session.resets.get(key, ()) for key in keys))


def _action(session: Session[Any], name: str) -> Callable[[Any], Changes]:
    for controller in session.controllers:
        if action := controller.actions().get(name):
            return action
    raise ShandyError(f"This widget has no setting {shorten(repr(name))}.")


def browser_values(session: Session[Any]) -> dict[str, Any]:
    """A value that no control shows, such as a grid or a tokenizer, stays in Python."""
    known = translations(session)
    values = {}
    for key, value in session.settings.values.items():
        if key in known:
            values[key] = known[key].to_browser(value)
        elif isinstance(value, str | int | float | np.number | None) and key != "text":
            values[key] = value
    return values


def outdated_by(session: Session[Any]) -> dict[str, list[str]]:
    """For each setting, the jobs that a change to it outdates, so that a view knows at once."""
    return {
        key: [
            slot
            for slot, job in session.jobs.items()
            if not _with_resets(session, {key}).isdisjoint(job.keys)
        ]
        for key in session.settings.specs
    }


def views(session: Session[Any]) -> dict[str, Any]:
    slots: dict[str, Any] = {}
    for slot, job in session.jobs.items():
        view = job.shown(session.settings).view
        slots |= view if isinstance(view, Views) else {slot: view}
    return {slot: view for slot, view in slots.items() if slot in wire.State.__annotations__}


def status(session: Session[Any], values: dict[str, Any]) -> wire.Status:
    """What only a live widget knows is left blank."""
    settings = session.settings
    pending = [job for job in session.jobs.values() if job.is_pending(settings)]
    error, trace = _explain(session) if session.problem else (None, None)
    return {
        "revision": 0,
        "values": values,
        "applied": {},
        "answers": {},
        "pending": {job.slot: _pending(job, settings) for job in pending},
        "stale": [job.slot for job in pending if _is_stale(job, settings)],
        "has_work": any(job.is_due(settings) for job in pending),
        "exporting": None,
        "error": error,
        "traceback": trace,
        "notice": session.notice,
        "named": None,
        "code": "",
        "shared": "",
        "offline": False,
    }


def _pending(job: Job, settings: Settings) -> wire.Pending:
    return {
        "share": job.progress,
        "is_draft": job.draft(settings) is not None,
        "is_halted": not job.is_due(settings),
    }


def _is_stale(job: Job, settings: Settings) -> bool:
    """A background job that has nothing older to replace does not make a widget out of date."""
    return not job.is_background or (job.result is not None and job.is_due(settings))


def _explain(session: Session[Any]) -> tuple[str, str | None]:
    problem = session.problem
    if isinstance(problem, KeyboardInterrupt):
        return halted("Interrupted", session), None
    if isinstance(problem, ShandyError):
        cause = problem.__cause__ if isinstance(problem, ModelError) else None
        return str(problem), "".join(traceback.format_exception(cause)) if cause else None
    text = shorten(f"{type(problem).__name__}: {problem}", 300)
    return text, "".join(traceback.format_exception(problem))


def halted(verb: str, session: Session[Any]) -> str:
    return f"{verb}, so the last change was not made." if session.has_gone_back else f"{verb}."
