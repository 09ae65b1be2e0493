"""Settings, controllers and jobs: all of a widget but its comm."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from shandy.core.errors import ShandyError
from shandy.core.steps import Progress, Steps, run
from shandy.data.table import Table
from shandy.models.pace import STEP_SECONDS
from shandy.models.parameters import ModelParameters, TableParameters
from shandy.models.predictor import ModelChanged
from shandy.widgets.job import Job
from shandy.widgets.settings import Settings, key_of

if TYPE_CHECKING:
    from shandy.widgets.controllers.base import Controller

BRIEF_SECONDS = 0.035
REFITTED = "The model has changed, so every view was computed again."


class Session:
    """A change is all or nothing: if it is refused or fails, the last good settings come back."""

    def __init__(
        self, subject: Any, kinds: Sequence[type["Controller[Any]"]], values: Mapping[str, Any]
    ) -> None:
        self._subject = subject
        self.kinds = kinds
        self.lock = threading.RLock()
        self.listeners: list[Callable[[], None]] = []
        """Told after every change and every stretch of work."""
        self.problem: BaseException | None = None
        self.notice: str | None = None
        specs = {
            key_of(kind.prefix, name): spec
            for kind in kinds
            for name, spec in kind.kind.specs().items()
        }
        self.settings = self._good = Settings.defaults(specs).replace(values)
        self.controllers: list[Controller[Any]] = []
        self.jobs: dict[str, Job] = {}
        for kind in kinds:
            self.controllers.append(kind(self))
            self.jobs |= {job.slot: job for job in self.controllers[-1].jobs()}
        self._settle(set(specs))
        self._good = self.settings

    @property
    def subject(self) -> Any:
        if self._subject is None:
            raise ShandyError("This widget is closed; create a new one.")
        return self._subject

    @property
    def table(self) -> Table:
        """The rows being explained, where the subject is a table."""
        table: Table = self.subject.table(self.settings.parameters("", TableParameters))
        return table

    def due(self, *, background: bool) -> list[Job]:
        jobs = (job for job in self.jobs.values() if job.is_background == background)
        return [job for job in jobs if job.is_due(self.settings)]

    def assign(self, changes: Mapping[str, Any]) -> None:
        """Take the changes, and work for one step's time."""
        with self.attempt(paced=True):
            self.change(changes)
            self.work()

    def change(self, changes: Mapping[str, Any]) -> None:
        before = self.settings
        self.problem = self.notice = None
        try:
            self.settings = before.replace(changes)
            changed = self.settings.changed_since(before)
            for controller in self.controllers:
                for cause in changed & controller.resets.keys():
                    stale = set(controller.resets[cause]) & before.specs.keys() - changes.keys()
                    self.settings = self.settings.replace(
                        {key: before.specs[key].default for key in stale}
                    )
            self._settle(self.settings.changed_since(before))
        except BaseException:
            self.settings = before
            raise
        for job in self.jobs.values():
            job.retry()

    def work(self, *, background: bool = False, eager: bool = False) -> None:
        """For one step's time. If ``eager``, an early result cuts that short."""
        jobs = self.due(background=background)
        started = time.perf_counter()
        while jobs:
            self._step(jobs[0])
            is_brief = background or (eager and jobs[0].has_new_draft)
            is_late = time.perf_counter() - started > (BRIEF_SECONDS if is_brief else STEP_SECONDS)
            jobs = [] if is_late else self.due(background=background)

    def finish(self, *slots: str) -> None:
        """Run these jobs, and all but the background ones, to their end."""

        def steps() -> Steps[None]:
            asked = [self.jobs[slot] for slot in slots]
            for job in asked:
                job.retry()
            while jobs := self.due(background=False) + [
                job for job in asked if not job.is_done(self.settings)
            ]:
                self._step(jobs[0])
                yield Progress(jobs[0].progress)

        with self.attempt(paced=False):
            run(steps())

    def result(self, slot: str) -> Any:
        with self.lock:
            if self._subject is None or not self.jobs[slot].is_done(self.settings):
                self.finish(slot)
            return self.jobs[slot].result

    def refresh(self) -> None:
        self.subject.forget()
        for job in self.jobs.values():
            job.forget()

    def catch_up(self) -> None:
        """Finish all views, with the model as it is now, before their results are put to use."""
        with self.attempt(paced=False):
            runner = self.subject.runner(self.settings.parameters("", ModelParameters))
            try:
                runner.predictor.verify()
            except ModelChanged:
                self._start_again()
            self.finish()

    def go_back(self) -> None:
        self.settings = self._good
        for job in self.jobs.values():
            job.abandon()

    @contextmanager
    def attempt(self, *, paced: bool) -> Iterator[None]:
        """Keep whatever goes wrong for the view to show, and raise it too."""
        with self.lock:
            self.subject.resume(paced=paced)
            try:
                yield
            except BaseException as problem:
                self.problem = problem
                raise
            finally:
                if not self.due(background=False):
                    self._good = self.settings
                for listener in self.listeners:
                    listener()

    def close(self) -> None:
        self._subject = self.problem = None
        self.jobs, self.controllers, self.listeners = {}, [], []

    def _settle(self, changed: set[str]) -> None:
        for controller in self.controllers:
            try:
                more = controller.settle(changed)
            except ModelChanged:
                self._start_again()
                more = controller.settle(changed)
            self.settings = self.settings.replace(more)

    def _start_again(self) -> None:
        self.refresh()
        self.notice = REFITTED

    def _step(self, job: Job) -> None:
        try:
            job.step(self.settings)
        except ModelChanged:
            self._start_again()
        except BaseException:
            job.give_up(self.settings)
            if not job.is_background:
                self.go_back()
            raise
