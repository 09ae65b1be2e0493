"""Traits that read and write a session's settings, generated from the parameters."""

from collections.abc import Iterable
from typing import Any

from traitlets import HasTraits, TraitType
from traitlets.utils.bunch import Bunch

from shandy.models.model import Model
from shandy.widgets.runtime.session import Session
from shandy.widgets.runtime.view import Part, View, controls_of


def _if_plain(value: Any, _: object) -> Any:
    return value if isinstance(value, str | int | float) else None


class SettingTrait(TraitType[Any, Any]):
    """A plain value is also synced under its own name, so that ``jslink`` can drive it."""

    def __init__(self, key: str, doc: str) -> None:
        super().__init__(help=doc)
        self.key, self.__doc__ = key, doc
        self.tag(sync=True, to_json=_if_plain)

    def get(self, obj: Any, cls: Any = None) -> Any:
        if not obj._is_syncing:
            obj._await_defaults([self.key])
        value = obj._session.settings[self.key]
        # A change in place would alter the setting and nothing that depends on it.
        return value.copy() if isinstance(value, list | dict) else value

    def set(self, obj: Any, value: Any) -> None:
        obj._session.assign({self.key: value})


class ResultTrait(TraitType[Any, Any]):
    """The result for the current parameters. Reading it finishes any work that is left."""

    def __init__(self, kind: type[View[Any, Any]]) -> None:
        super().__init__(read_only=True)
        self.kind = kind

    def get(self, obj: Any, cls: Any = None) -> Any:
        obj._await_defaults(obj._session.board.jobs[self.kind.slot].keys)
        return obj._session.result(self.kind)


class Panel(HasTraits):
    """Tells its observers when the session's settings or result have changed."""

    _session: Session[Model[Any]]
    _is_syncing = False
    """Whether traits are being read for the browser, which must not wait for their last values."""

    def _attach(self, session: Session[Model[Any]]) -> None:
        self._session = session
        self._told = session.settings
        self._told_results = self._results()
        session.listeners.append(self._tell)

    def _await_defaults(self, keys: Iterable[str]) -> None:
        """Finish any background work that may still change one of these settings."""
        session = self._session
        for job in list(session.board.jobs.values()) if session.listeners else ():  # unless closed
            may_change = job.is_background and set(job.kind.decides).intersection(keys)
            if may_change and job.is_due(session.settings):
                session.finish(job)

    def _results(self) -> dict[str, object]:
        traits, find = self.traits().items(), self._session.board.view
        views = {name: find(each.kind) for name, each in traits if isinstance(each, ResultTrait)}
        return {name: view and view.result for name, view in views.items()}

    def _tell(self) -> None:
        before, now = self._told, self._session.settings
        results_before, results = self._told_results, self._results()
        self._told, self._told_results = now, results
        changed = now.changed_since(before)
        news = [
            (name, before[trait.key], now[trait.key])
            for name, trait in self.traits().items()
            if isinstance(trait, SettingTrait) and trait.key in changed
        ]
        news += [
            (name, results_before[name], result)
            for name, result in results.items()
            if result is not results_before[name]
        ]
        for name, old, new in news:
            self.notify_change(Bunch(name=name, old=old, new=new, owner=self, type="change"))


def traits_of(*parts: Part, result: type[View[Any, Any]] | None = None) -> Any:
    """A base class with a trait for each public setting, and one for a view's ``result``."""
    traits: dict[str, object] = {
        name: SettingTrait(controls.keys[name], spec.doc)
        for controls in reversed(controls_of(parts))
        for name, spec in controls.kind.specs().items()
        if controls.is_public
    }
    if result:
        traits["result"] = ResultTrait(result)
    return type(f"{(result.slot if result else 'shared').capitalize()}Traits", (Panel,), traits)
