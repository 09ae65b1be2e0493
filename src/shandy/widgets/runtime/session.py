"""Settings, controllers and jobs: all of a widget but its comm."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Generic

from shandy.core.cache import MEGABYTE
from shandy.core.errors import ShandyError
from shandy.core.steps import Progress, Steps, run, scheduler
from shandy.models.execution.predictor import ModelChanged
from shandy.models.parameters import TableParameters
from shandy.widgets.runtime.cells import Cells
from shandy.widgets.runtime.job import Job
from shandy.widgets.runtime.models import M, Models
from shandy.widgets.runtime.pace import STEP_SECONDS, WidgetScheduler
from shandy.widgets.runtime.settings import Settings, key_of

if TYPE_CHECKING:
    from shandy.widgets.controllers.base import Controller

BRIEF_SECONDS = 0.035
MOST_IDLE_BYTES = MEGABYTE
REFITTED = "The model has changed, so every view was computed again."
CHOOSE_INPUTS = frozenset({"row", "edits", "feature", "use_test", "index", "text", "hidden"})
"""A change to one of these asks for new numbers, and not for another look at the same ones."""


class Session(Generic[M]):
    """A change is all or nothing: if it is refused or fails, the last good settings come back.

    A session that borrows another's ``models`` leaves `ModelChanged` to its caller.
    """

    def __init__(
        self,
        models: Models[M],
        kinds: Sequence[type["Controller[Any]"]],
        values: Mapping[str, Any],
        *,
        is_borrowing: bool = False,
    ) -> None:
        self._models: Models[M] | None = models
        self._is_borrowing = is_borrowing
        self.scheduler = WidgetScheduler()
        self.kinds = kinds
        self.lock = threading.RLock()
        self.cells = Cells()
        self.listeners: list[Callable[[], None]] = []
        """Told after every change and every stretch of work."""
        self.problem: BaseException | None = None
        self.notice: str | None = None
        self.has_gone_back = False
        """Whether the last problem or stop undid a change."""
        self._must_check = self._is_in_use = False
        specs = {
            key_of(kind.prefix, name): spec
            for kind in kinds
            for name, spec in kind.kind.specs().items()
        }
        self.settings = self._good = Settings.defaults(specs).replace(values)
        self.seen = self.settings
        """While a click is taken: the settings that the clicked view answers."""
        self.controllers: list[Controller[Any]] = []
        self.jobs: dict[str, Job] = {}
        self.resets: dict[str, set[str]] = {}
        """For a setting, those that go back to their defaults when it changes."""
        for kind in kinds:
            self.controllers.append(kind(self))
            self.jobs |= {job.slot: job for job in self.controllers[-1].jobs()}
            for cause in kind.resets.keys() & specs.keys():
                self.resets.setdefault(cause, set()).update(specs.keys() & kind.resets[cause])
        if is_borrowing:
            self._settle(set(specs))
            self._good = self.settings

    def open(self) -> None:
        """Compute the first views at once, since Run All has no browser to ask for steps."""
        # A background job, which runs while the user first looks, can wait for numba.
        self.scheduler.is_hurried = any(
            job.is_background and job.is_wanted() for job in self.jobs.values()
        )
        with self.attempt(paced=False):
            self._settle(set(self.settings.specs))
            self._good = self.settings
            run(self.finishing())
        self.scheduler.is_hurried = False
        self.cells.watch(self._after_cell)

    @property
    def models(self) -> Models[M]:
        if self._models is None:
            raise ShandyError("This widget is closed; create a new one.")
        return self._models

    @property
    def model(self) -> M:
        """On the chosen scale and rows."""
        return self.models.get(self.settings.parameters("", TableParameters))

    def due(self, *, background: bool) -> list[Job]:
        jobs = (job for job in self.jobs.values() if job.is_background == background)
        return [job for job in jobs if job.is_due(self.settings)]

    def assign(self, changes: Mapping[str, Any]) -> None:
        """Take the changes, and work for one step's time."""
        with self.attempt(paced=True):
            self.models.distrust()
            self.change(changes)
            self.work()

    def change(self, changes: Mapping[str, Any]) -> None:
        before = self.settings
        self.problem = self.notice = None
        self.has_gone_back = False
        try:
            self.settings = before.replace(changes)
            for cause in self.settings.changed_since(before) & self.resets.keys():
                stale = self.resets[cause] - changes.keys()
                self.settings = self.settings.replace(
                    {key: before.specs[key].default for key in stale}
                )
            changed = self.settings.changed_since(before)
            self._settle(changed)
        except BaseException:
            self.settings = before
            raise
        self._is_in_use = True
        self._must_check |= bool(changed & CHOOSE_INPUTS)
        for job in self.jobs.values():
            job.follow(self.settings)

    def work(self, *, background: bool = False, eager: bool = False) -> None:
        """For one step's time. If ``eager``, an early result cuts that short."""
        started = time.perf_counter()
        while jobs := self.due(background=background):
            # What the user touched last comes first.
            job = max(
                (job for job in jobs if job.is_ready(self.settings)),
                key=lambda job: max(self.settings.stamp(job.keys), default=math.inf),
                default=jobs[0],
            )
            self._step(job)
            is_brief = background or (eager and job.has_new_draft)
            if time.perf_counter() - started > (BRIEF_SECONDS if is_brief else STEP_SECONDS):
                break

    def finishing(self, *slots: str) -> Steps[None]:
        """Run these jobs, and all but the background ones, to their end."""
        asked = [self.jobs[slot] for slot in slots]
        asked += [job.after for job in asked if job.after]
        while jobs := self.due(background=False) + [
            job for job in asked if not job.is_done(self.settings)
        ]:
            job = next(job for job in jobs if job.is_ready(self.settings))
            self._step(job)
            yield Progress(job.progress)

    def finish(self, *slots: str) -> None:
        with self.attempt(paced=False):
            self.models.distrust()
            run(self.finishing(*slots))

    def result(self, slot: str) -> Any:
        with self.lock:
            if self.models.is_refitted:
                self._start_again()
            if not self.jobs[slot].is_done(self.settings):
                self.finish(slot)
            return self.jobs[slot].result

    def refresh(self) -> None:
        """Every view is out of date, and the next step reads the model and the data again."""
        self.models.forget()
        for job in self.jobs.values():
            job.forget()

    def catch_up(self) -> None:
        """Finish all views, with the model as it is now, before their results are put to use."""
        with self.attempt(paced=False):
            self.models.distrust()
            try:
                self.models.verify()
            except ModelChanged:
                self._start_again()
            self.finish()

    def stop(self) -> None:
        """End all work: keep the drafts that can be kept, or else undo what is unfinished."""
        kept = {key: value for each in self.controllers for key, value in each.keep_draft().items()}
        if kept:
            self.change(kept)
        else:
            self._go_back()
        for job in self.jobs.values():
            if job.is_background or not kept:
                job.halt(self.settings)

    @contextmanager
    def attempt(self, *, paced: bool) -> Iterator[None]:
        """Keep whatever goes wrong for the view to show, and raise it too."""
        with self.lock, self.cells.surroundings():
            self.models.distrust(only_if_cheap=True)
            was_paced, self.scheduler.is_paced = self.scheduler.is_paced, paced
            outer = scheduler.set(self.scheduler)
            if self.cells.have_run:
                self.models.distrust()
                self._must_check, self.cells.have_run = True, False
            try:
                yield
            except BaseException as problem:
                self.problem = problem
                raise
            finally:
                if not self._has_unfinished_change():
                    self._good = self.settings
                    for job in self.jobs.values():
                        job.keep()
                try:
                    for listener in self.listeners:
                        listener()
                finally:
                    scheduler.reset(outer)
                    self.scheduler.is_paced = was_paced
                self._shed()

    def close(self) -> None:
        self.cells.close()
        self._models = self.problem = None
        self.jobs, self.controllers, self.listeners = {}, [], []

    def _after_cell(self) -> None:
        self._is_in_use = False
        self._shed()

    def _shed(self) -> None:
        """Jupyter keeps the widget of every earlier run of a cell, and must not fill up with X."""
        if self._models and not (self._is_in_use or self.due(background=True)):
            self._models.drop_larger(MOST_IDLE_BYTES)

    def _has_unfinished_change(self) -> bool:
        jobs = self.jobs.values()
        return any(job.is_pending(self.settings) for job in jobs if not job.is_background)

    def _settle(self, changed: set[str]) -> None:
        for controller in self.controllers:
            try:
                more = controller.settle(changed)
            except ModelChanged:
                self._start_again()
                more = controller.settle(changed)
            self.settings = self.settings.replace(more)

    def _start_again(self) -> None:
        if self._is_borrowing:
            raise ModelChanged
        self.refresh()
        self.notice = REFITTED

    def _step(self, job: Job) -> None:
        try:
            # Answers from the cache never reach the model, so they would not notice a refit.
            if self._must_check or self.models.is_refitted:
                self.models.verify()
                self._must_check = False
            job.step(self.settings)
            if job.then and job.is_done(self.settings):
                self.change(job.then(job.result))
        except ModelChanged:
            self._start_again()
        except BaseException as problem:
            is_interrupt = not isinstance(problem, Exception)
            if is_interrupt or not job.is_background:
                self._go_back()
            for each in self.jobs.values() if is_interrupt else [job]:
                each.halt(self.settings)
            raise

    def _go_back(self) -> None:
        self.has_gone_back = self._has_unfinished_change() and self.settings is not self._good
        if self.has_gone_back:
            self.settings = self._good
            for job in self.jobs.values():
                job.go_back(self.settings)
