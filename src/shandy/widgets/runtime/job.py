"""One view's work: what it depends on, how far it has got, and what it last gave."""

import copy
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from shandy.core.steps import Steps
from shandy.widgets.runtime.settings import Settings
from shandy.widgets.runtime.view import View, as_steps

HEAD_START_SECONDS = 0.5
WORK_PER_DRAFT = 8
"""Between two drafts, the work gets this many times what building the last one took."""

W = TypeVar("W", bound=View[Any, Any])


@dataclass(frozen=True)
class Outcome(Generic[W]):
    """A view with its result or a draft, and the settings that it answers."""

    settings: Settings | None = None
    view: W | None = None


class Job(Generic[W]):
    """Builds and computes its view again whenever a setting in ``keys`` changes.

    It waits for the jobs that it comes ``after``, and is run again with them.
    """

    def __init__(
        self,
        kind: type[W],
        build: Callable[[], W],
        keys: Iterable[str] = (),
        after: Sequence["Job[Any]"] = (),
    ) -> None:
        self.kind, self.build, self.after = kind, build, after
        self.own_keys = frozenset(keys)
        self.keys: frozenset[str] = self.own_keys.union(*(job.keys for job in after))
        self.progress = self._seconds = 0.0
        self.can_wait = False
        """Whether its draft stands for the result, so that the rest is background work."""
        self.has_first_draft = False
        """Whether it has shown only drafts since the widget opened."""
        self._outcome = self._fallback = Outcome[W]()
        self._draft: Outcome[W] | None = None
        self._unbuilt_draft: object = None
        self._next_draft_time = 0.0
        self._running: tuple[Settings, W, Steps[object]] | None = None
        self._halted: Settings | None = None

    @property
    def view(self) -> W | None:
        """The last that was finished."""
        return self._outcome.view

    @property
    def is_background(self) -> bool:
        return self.kind.is_background or self.can_wait

    @property
    def has_new_draft(self) -> bool:
        return self._unbuilt_draft is not None

    def draft(self, settings: Settings) -> W | None:
        """The view with the early result that is shown, if it answers these settings."""
        is_current = self._draft and self._agree(self._draft.settings, settings)
        return self._draft.view if self._draft and is_current else None

    def is_done(self, settings: Settings) -> bool:
        return self._agree(self._outcome.settings, settings)

    def is_pending(self, settings: Settings) -> bool:
        return self.kind.is_wanted(settings) and not self.is_done(settings)

    def is_due(self, settings: Settings) -> bool:
        if not all(job.is_done(settings) or job.is_due(settings) for job in self.after):
            return False
        return self.is_pending(settings) and not self._agree(self._halted, settings)

    def rank(self, settings: Settings) -> int:
        """A view that may take minutes goes last, but only once it has not proved quick."""
        if not self.kind.goes_last:
            return 0
        is_running = self._running is not None and self._agree(self._running[0], settings)
        return -1 if is_running and self._seconds > HEAD_START_SECONDS else 1

    def step(self, settings: Settings) -> None:
        if self._running is None or not self._agree(self._running[0], settings):
            view = self.build()
            self._running = (settings, view, as_steps(view.compute()))
            self._next_draft_time = self._seconds = 0.0
        _, view, steps = self._running
        started = time.perf_counter()
        try:
            progress = next(steps)
        except StopIteration as done:
            self._outcome = Outcome(settings, _presenting(view, done.value))
            self.has_first_draft = False
            self._abandon()
        else:
            self._seconds += time.perf_counter() - started
            self.progress = progress.share
            self.can_wait |= progress.can_wait
            # A first draft stays: the work's own may be rougher, or the start of a list.
            if progress.draft is not None and not (self.has_first_draft and self.draft(settings)):
                self._unbuilt_draft = progress.draft

    def shown(self, settings: Settings) -> Outcome[W]:
        """The newest thing to show. A draft is built only here, if it is ever going to be seen."""
        if not self.kind.is_wanted(settings):
            return Outcome()
        started = time.perf_counter()
        if self._running and self.has_new_draft and started >= self._next_draft_time:
            draft, self._unbuilt_draft = self._unbuilt_draft, None
            view = _presenting(copy.copy(self._running[1]), draft() if callable(draft) else draft)
            self._draft = Outcome(settings, view)
            now = time.perf_counter()
            self._next_draft_time = now + WORK_PER_DRAFT * (now - started)
        return self._draft or self._outcome

    def start_from(self, draft: W, settings: Settings) -> None:
        """Show a rough view that was made elsewhere, and let clicks on it be understood."""
        self._outcome = self._fallback = Outcome(None, draft)
        self._draft, self.has_first_draft = Outcome(settings, draft), True

    def follow(self, settings: Settings) -> None:
        """Drop any work on other settings, and be willing to try again unless it is paused."""
        if self._running and not self._agree(self._running[0], settings):
            self._running = self._unbuilt_draft = None
            self.progress, self.can_wait = 0.0, False
        if not self._running:
            self.resume()

    def pause(self, settings: Settings) -> None:
        """Keep the work so far. It goes on at `resume`, or anew when its own settings change."""
        self._halted = settings

    def resume(self) -> None:
        self._halted = None

    def halt(self, settings: Settings) -> None:
        """Do not go on with these settings unasked. Only a draft that answers them stays."""
        draft = self._draft if self.draft(settings) is not None else None
        self._abandon()
        self._draft, self._halted = draft, settings
        if self.kind.is_background and not self.is_done(settings):
            self._outcome = Outcome()

    def keep(self) -> None:
        """The outcome is the one to go back to."""
        self._fallback = self._outcome

    def go_back(self, settings: Settings) -> None:
        if self._agree(self._fallback.settings, settings):
            self._outcome = self._fallback
            self._abandon()
        self.follow(settings)

    def forget(self) -> None:
        """What it shows answers no settings any more."""
        self._abandon()
        self._outcome = self._fallback = Outcome(None, self.view)
        self._halted = None

    def _abandon(self) -> None:
        self._running = self._draft = self._unbuilt_draft = None
        self.progress, self.can_wait = 0.0, False

    def _agree(self, one: Settings | None, other: Settings) -> bool:
        return one is other or (one is not None and one.stamp(self.keys) == other.stamp(self.keys))


def _presenting(view: W, result: object) -> W:
    view.result, view.payload = result, view.present(result)
    return view
