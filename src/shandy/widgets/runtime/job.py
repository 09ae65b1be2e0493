"""One view's work: what it depends on, how far it has got, and what it last gave."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from shandy.core.steps import Steps
from shandy.widgets.runtime.settings import Settings

WORK_PER_DRAFT = 8
"""Between two drafts, the work gets this many times what building the last one took."""


class Views(dict[str, Any]):
    """What a job presents if it fills several slots, which must change together."""


@dataclass(frozen=True)
class Outcome:
    """A result or a draft, its view, and the settings that they answer."""

    settings: Settings | None = None
    result: Any = None
    view: Any = None


@dataclass(eq=False)
class Job:
    """Runs ``steps`` again whenever a setting in ``keys`` changes.

    ``present`` turns its result, or a draft, into the state in ``slot``. A job waits for the one
    it comes ``after``, and is run again with it. ``then`` turns its result into new settings.
    """

    slot: str
    keys: tuple[str, ...]
    steps: Callable[[], Steps[Any]]
    present: Callable[[Any], Any] = lambda result: result
    after: "Job | None" = None
    is_wanted: Callable[[], object] = lambda: True
    is_background: bool = False
    then: Callable[[Any], dict[str, Any]] | None = None

    def __post_init__(self) -> None:
        self.keys += self.after.keys if self.after else ()
        self.progress = 0.0
        self._outcome = self._fallback = Outcome()
        self._draft: Outcome | None = None
        self._unbuilt_draft: Any = None
        self._next_draft_time = 0.0
        self._running: tuple[Settings, Steps[Any]] | None = None
        self._halted: Settings | None = None

    @property
    def result(self) -> Any:
        return self._outcome.result

    @property
    def has_new_draft(self) -> bool:
        return self._unbuilt_draft is not None

    def draft(self, settings: Settings) -> Any:
        """The early result that is shown, if it answers these settings."""
        is_current = self._draft and self._agree(self._draft.settings, settings)
        return self._draft.result if self._draft and is_current else None

    def is_done(self, settings: Settings) -> bool:
        return self._agree(self._outcome.settings, settings)

    def is_pending(self, settings: Settings) -> bool:
        return bool(self.is_wanted()) and not self.is_done(settings)

    def is_due(self, settings: Settings) -> bool:
        if self.after and not (self.after.is_done(settings) or self.after.is_due(settings)):
            return False
        return self.is_pending(settings) and not self._agree(self._halted, settings)

    def is_ready(self, settings: Settings) -> bool:
        """Whether it has all that it needs from other jobs."""
        return self.after is None or self.after.is_done(settings)

    def step(self, settings: Settings) -> None:
        if self._running is None or not self._agree(self._running[0], settings):
            self._running = (settings, self.steps())
            self._next_draft_time = 0.0
        try:
            progress = next(self._running[1])
        except StopIteration as done:
            self._outcome = Outcome(settings, done.value, self.present(done.value))
            self._abandon()
        else:
            self.progress = progress.share
            if progress.draft is not None:
                self._unbuilt_draft = progress.draft

    def shown(self, settings: Settings) -> Outcome:
        """The newest thing to show. A draft is built only here, if it is ever going to be seen."""
        if not self.is_wanted():
            return Outcome()
        started = time.perf_counter()
        if self.has_new_draft and started >= self._next_draft_time:
            draft, self._unbuilt_draft = self._unbuilt_draft, None
            result = draft() if callable(draft) else draft
            self._draft = Outcome(settings, result)  # `present` may ask whether this is a draft
            self._draft = Outcome(settings, result, self.present(result))
            now = time.perf_counter()
            self._next_draft_time = now + WORK_PER_DRAFT * (now - started)
        return self._draft or self._outcome

    def follow(self, settings: Settings) -> None:
        """Drop any work on other settings, and be willing to try again."""
        self._halted = None
        if self._running and not self._agree(self._running[0], settings):
            self._running = self._unbuilt_draft = None
            self.progress = 0.0

    def halt(self, settings: Settings) -> None:
        """Do not go on with these settings unasked. Only a draft that answers them stays."""
        draft = self._draft if self.draft(settings) is not None else None
        self._abandon()
        self._draft, self._halted = draft, settings
        if self.is_background and not self.is_done(settings):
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
        self._outcome = self._fallback = Outcome(None, self.result, self._outcome.view)
        self._halted = None

    def _abandon(self) -> None:
        self._running = self._draft = self._unbuilt_draft = None
        self.progress = 0.0

    def _agree(self, one: Settings | None, other: Settings) -> bool:
        return one is other or (one is not None and one.stamp(self.keys) == other.stamp(self.keys))
