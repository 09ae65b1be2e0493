"""One view's work: what it depends on, how far it has got, and what it last gave."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from shandy.core.steps import Steps
from shandy.widgets.settings import Settings


class Views(dict[str, Any]):
    """What a job presents if it fills several slots, which must change together."""


@dataclass(eq=False)
class Job:
    """Runs ``steps`` again whenever a setting in ``keys`` changes.

    ``present`` turns its result, or a draft, into the state in ``slot``. A job waits for the one
    it comes ``after``, and is run again with it.
    """

    slot: str
    keys: tuple[str, ...]
    steps: Callable[[], Steps[Any]]
    present: Callable[[Any], Any] = lambda result: result
    after: "Job | None" = None
    is_wanted: Callable[[], object] = lambda: True
    is_background: bool = False

    def __post_init__(self) -> None:
        self.keys += self.after.keys if self.after else ()
        self.result: Any = None
        self.draft: Any = None
        """The early result that is shown."""
        self.progress = 0.0
        self._view: Any = None
        self._done: tuple[int, ...] | None = None
        self._failed: tuple[int, ...] | None = None
        self._running: tuple[tuple[int, ...], Steps[Any]] | None = None
        self._newer_draft: Any = None
        self._draft_view: Any = None

    @property
    def has_new_draft(self) -> bool:
        return self._newer_draft is not None

    def is_done(self, settings: Settings) -> bool:
        return self._done == settings.stamp(self.keys)

    def is_due(self, settings: Settings) -> bool:
        if self.after and not (self.after.is_done(settings) or self.after.is_due(settings)):
            return False
        return bool(self.is_wanted()) and settings.stamp(self.keys) not in (
            self._done,
            self._failed,
        )

    def step(self, settings: Settings) -> None:
        stamp = settings.stamp(self.keys)
        if self._running is None or self._running[0] != stamp:
            self._running = (stamp, self.steps())
            self.draft = self._newer_draft = None
        try:
            progress = next(self._running[1])
        except StopIteration as done:
            self.draft = None
            self._view = self.present(done.value)
            self.result, self._done = done.value, stamp
            self.abandon()
        else:
            self.progress = progress.share
            if progress.draft is not None:
                self._newer_draft = progress.draft

    def view(self) -> Any:
        """The newest thing to show. A draft is built only here, if it is ever going to be seen."""
        if self._newer_draft is not None:
            draft, self._newer_draft = self._newer_draft, None
            self.draft = draft() if callable(draft) else draft
            self._draft_view = self.present(self.draft)
        if not self.is_wanted():
            return None
        return self._view if self._draft_view is None else self._draft_view

    def abandon(self) -> None:
        self._running = self.draft = self._newer_draft = self._draft_view = None
        self.progress = 0.0

    def give_up(self, settings: Settings) -> None:
        """Do not try these settings again unasked."""
        self.abandon()
        self._failed = settings.stamp(self.keys)

    def retry(self) -> None:
        """The settings may have changed, and a draft must not be shown under the new ones."""
        self._failed = self._newer_draft = None

    def forget(self) -> None:
        self.abandon()
        self._done = self._failed = None
