"""Between a session and a browser: gestures in, views and their status out."""

import traceback
from collections import ChainMap
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from shandy.core.errors import ModelError, ShandyError, shorten
from shandy.core.rules import Rule
from shandy.widgets.runtime.board import Board
from shandy.widgets.runtime.controls import Translation
from shandy.widgets.runtime.job import Job, W
from shandy.widgets.runtime.models import M
from shandy.widgets.runtime.session import Session
from shandy.widgets.runtime.settings import Settings, as_key
from shandy.widgets.runtime.view import V, View
from shandy.widgets.runtime.wire import Pending, Status, check_form


def apply(session: Session[M], changes: Mapping[str, object], seen: Settings | None) -> None:
    """Take one gesture. ``seen`` are the settings that the view under the pointer answers."""
    board, known = session.board, _translations(session.board)
    values = {key: value for key, value in changes.items() if key in board.settings.specs}
    for key, value in values.items():
        _check_setting(board, key, value)
    actions = [_action(board, name, changes[name]) for name in changes if name not in values]
    if seen:
        _return_to(session, seen, {*values, *(key for key, _ in actions)})
    board.seen = seen or board.settings
    session.change(
        values
        | {key: known[key].from_browser(board, values[key]) for key in values if key in known}
    )
    for key, new_value in actions:
        session.change({key: new_value()})


def _translations(board: Board[M]) -> dict[object, Translation]:
    return {key: each for one in board.controls for key, each in one.translations.items()}


def _check_setting(board: Board[M], key: str, value: object) -> None:
    form = ChainMap(*(each.forms for each in board.controls)).get(key)
    if form is None:
        raise ShandyError(f"{key} can be set only from Python.")
    # A rule that knows its type has better words for a refusal.
    if key in _translations(board) or type(board.settings.specs[key].rule) is Rule:
        check_form(key, value, form)


def _action(board: Board[M], name: str, argument: object) -> tuple[str, Callable[[], object]]:
    """The key that it changes, and what gives the new value."""
    stem, _, number = name.rpartition(".")
    numbers = [int(number)] if number.isdecimal() else []
    for each in board.controls:
        if "#" not in name and (action := each.actions.get(f"{stem}.#" if numbers else name)):
            check_form(name, argument, action.form)
            return as_key(action.changes), partial(action.run, board, argument, *numbers)
    raise ShandyError(f"This widget has no setting {shorten(repr(name))}.")


def _return_to(session: Session[M], seen: Settings, keys: set[str]) -> None:
    """A value means something only under the settings that reset it: a word in its own text."""
    with_resets, changed = session.board.with_resets, session.settings.changed_since(seen)
    if causes := {cause for cause in changed - keys if with_resets([cause]) & keys}:
        session.change({key: seen[key] for key in with_resets(causes) & changed})


def browser_values(board: Board[M]) -> dict[str, object]:
    """A value that no control shows, such as a grid or a tokenizer, stays in Python."""
    known, values = _translations(board), {}
    for key, value in board.settings.values.items():
        if key in known:
            values[key] = known[key].to_browser(board, value)
        elif isinstance(value, str | int | float | np.number | None):
            values[key] = value
    return values


def outdated_by(board: Board[M]) -> dict[str, list[str]]:
    """For each setting and action, the jobs that it outdates, so that a view knows at once."""
    changes = {key: key for key in board.settings.specs}
    for each in board.controls:
        changes |= {name: as_key(action.changes) for name, action in each.actions.items()}
    return {
        name: [slot for slot, job in board.jobs.items() if board.with_resets([key]) & job.keys]
        for name, key in changes.items()
    }


def payloads(board: Board[M]) -> dict[str, object]:
    """By slot; None for a view that is not wanted."""
    found: dict[str, object] = {}
    for job in board.jobs.values():
        view = job.shown(board.settings).view
        found |= in_slots(job.kind, view and view.payload)
    return found


def in_slots(kind: type[View[Any, V]], payload: V | None) -> dict[str, object]:
    if kind.has_many_slots and isinstance(payload, dict):
        return payload
    return dict.fromkeys(kind.slots(), payload)


def resting_status(values: dict[str, object], *, offline: bool) -> Status:
    """With no work and no message."""
    return {
        "revision": 0,
        "values": values,
        "applied": {},
        "answers": {},
        "pending": {},
        "stale": [],
        "has_work": False,
        "n_inputs": 0,
        "is_local": True,
        "exporting": None,
        "error": None,
        "traceback": None,
        "can_retry": False,
        "notice": None,
        "named": None,
        "code": "",
        "shared": "",
        "offline": offline,
    }


def status(session: Session[M], values: dict[str, object]) -> Status:
    settings = session.settings
    jobs = session.board.jobs
    pending = {
        slot: job for slot, job in jobs.items() if job.is_pending(settings) and not job.can_wait
    }
    error, trace = _explain(session) if session.problem else (None, None)
    return {
        **resting_status(values, offline=False),
        "pending": {slot: _pending(job, settings) for slot, job in pending.items()},
        "stale": [slot for slot, job in pending.items() if _is_stale(job, settings)],
        "has_work": any(job.is_due(settings) for job in jobs.values()),
        "n_inputs": session.board.models.n_inputs,
        "is_local": session.board.models.are_local,
        "error": error,
        "traceback": trace,
        "can_retry": isinstance(session.problem, ModelError | KeyboardInterrupt),
        "notice": session.notice,
    }


def _pending(job: Job[W], settings: Settings) -> Pending:
    return {
        "share": job.progress,
        "is_draft": job.draft(settings) is not None,
        "is_halted": not job.is_due(settings),
    }


def _is_stale(job: Job[W], settings: Settings) -> bool:
    """A background job that has nothing older to replace does not make a widget out of date."""
    return not job.kind.is_background or (job.view is not None and job.is_due(settings))


def _explain(session: Session[M]) -> tuple[str, str | None]:
    problem = session.problem
    if isinstance(problem, KeyboardInterrupt):
        return halted("Interrupted", session), None
    if isinstance(problem, ShandyError):
        cause = problem.__cause__ if isinstance(problem, ModelError) else None
        return str(problem), "".join(traceback.format_exception(cause)) if cause else None
    text = shorten(f"{type(problem).__name__}: {problem}", 300)
    return text, "".join(traceback.format_exception(problem))


def halted(verb: str, session: Session[M]) -> str:
    return f"{verb}, so the last change was not made." if session.has_gone_back else f"{verb}."
