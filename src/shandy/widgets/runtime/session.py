"""Keeps a live widget's board sound through slow work, failures, interrupts and refits."""

import math
import threading
import time
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, Generic, cast

from shandy.core.cache import MEGABYTE
from shandy.core.errors import ShandyError
from shandy.core.steps import PATIENCE, Progress, Steps, run, scheduler
from shandy.models.execution.predictor import ModelChanged
from shandy.models.resuming import offering_resume
from shandy.widgets.runtime.board import Board
from shandy.widgets.runtime.cells import Cells
from shandy.widgets.runtime.first_views import check_budget, draft_views, is_costly
from shandy.widgets.runtime.job import Job
from shandy.widgets.runtime.models import M
from shandy.widgets.runtime.pace import STEP_SECONDS, WidgetScheduler
from shandy.widgets.runtime.settings import COMMON, Settings
from shandy.widgets.runtime.view import R, View

BRIEF_SECONDS = 0.035
MOST_IDLE_BYTES = MEGABYTE
REFITTED = "The model has changed, so every view was computed again."


class Session(Generic[M]):
    """A change is all or nothing: if it is refused or fails, the last good settings come back."""

    def __init__(self, board: Board[M], *, may_draft: bool = False) -> None:
        """Compute the first views at once, since Run All has no browser to ask for steps.

        If ``may_draft``, a model that may be paid for gives only drafts before the user sees Stop.
        """
        self.board, self._models = board, board.models
        self.lock = threading.RLock()
        self.listeners: list[Callable[[], None]] = []
        """Told after every change and every stretch of work."""
        self.problem: BaseException | None = None
        self.notice: str | None = None
        self.has_gone_back = False
        """Whether the last problem or stop undid a change."""
        self._scheduler, self._cells = WidgetScheduler(), Cells()
        self._undone: Mapping[Any, Any] = {}
        """The changes that the last failure or stop has taken back."""
        self._good, self._is_in_use = board.settings, False
        for job in self._jobs:  # an earlier try may have failed
            job.resume()
        # A background job, which runs while the user first looks, can wait for numba.
        self._scheduler.is_hurried = bool(board.due(background=True))
        with self.attempt(paced=False):
            check_budget(board, board.settings)
            board.settle(board.settings.specs)
            board.begin_request()
            has_drafts = may_draft and not (board.model.budget.is_set or self._models.are_local)
            run(self._finishing(partial(self._due_at_opening, has_drafts=has_drafts)))
            if has_drafts:
                run(draft_views(board))
        self._good = board.settings
        self._scheduler.is_hurried = False
        self._cells.watch(self._after_cell)

    @property
    def settings(self) -> Settings:
        return self.board.settings

    def assign(self, changes: Mapping[str, Any]) -> None:
        """From Python: take the changes, fill in any defaults, and work for one step's time."""
        with offering_resume(self.try_again), self.attempt(paced=True):
            self._models.distrust()
            self.change(changes)
            run(self._finishing(self.board.deciding))
            self.work()

    def change(self, changes: Mapping[Any, Any]) -> None:
        self.problem = self.notice = None
        self.has_gone_back, self._undone = False, changes
        self._models.begin_request(None)  # until the change is made, only probes are asked
        try:
            if COMMON.budget in changes:
                check_budget(self.board, self.settings.replace(changes))
            self.board.change(changes)
        except ModelChanged:
            self._start_again()
            self.board.change(changes)
        finally:
            self.board.begin_request()
        self._is_in_use, self._undone = True, {}

    def work(self, *, background: bool = False, eager: bool = False) -> None:
        """For one step's time. If ``eager``, an early result cuts that short."""
        started = time.perf_counter()
        while jobs := self.board.due(background=background):
            # What the user touched last comes first.
            job = max(
                (job for job in jobs if self.board.first_for(job) is job),
                key=lambda job: (
                    job.can_wait,
                    job.rank(self.settings),
                    max(self.settings.stamp(job.keys), default=math.inf),
                ),
                default=self.board.first_for(jobs[0]),
            )
            self._step(job)
            is_brief = background or (eager and job.has_new_draft)
            if time.perf_counter() - started > (BRIEF_SECONDS if is_brief else STEP_SECONDS):
                break

    def finish(self, *asked: Job[Any]) -> None:
        """Run these jobs, and all but the background ones, with the model as it is now."""

        def unfinished() -> list[Job[Any]]:
            undone = [job for job in asked if not job.is_done(self.settings)]
            return self.board.due(background=False) + undone

        with self.attempt(paced=False):
            self._models.distrust()
            self.board.begin_request()
            try:
                self._models.verify()
            except ModelChanged:
                self._start_again()
            run(self._finishing(unfinished))

    def result(self, kind: type[View[R, Any]], *, as_shown: bool = False) -> R:
        """If ``as_shown``, a draft that stands for the result will do."""
        return self.view(kind, as_shown=as_shown).result

    def view(self, kind: type[View[R, Any]], *, as_shown: bool = False) -> View[R, Any]:
        """With its `result` and its payload."""
        with self.lock:
            if self._models.is_refitted:
                self._start_again()
            job = self.board.jobs[kind.slot]
            draft = (
                job.draft(self.settings)
                if as_shown and (job.can_wait or job.has_first_draft)
                else None
            )
            if not (draft or job.is_done(self.settings)):
                with offering_resume(lambda: self.try_again(kind)):
                    self.finish(job)
            return cast(View[R, Any], draft or job.view)

    def glimpse(self, kind: type[View[R, Any]]) -> R | None:
        """What a wanted view has after a second's work at most, for a picture that cannot wait."""
        job, deadline = self.board.jobs[kind.slot], time.perf_counter() + PATIENCE
        if job.is_due(self.settings):
            with suppress(ShandyError), self.attempt(paced=True):  # the widget shows a failure
                while job.is_due(self.settings) and time.perf_counter() < deadline:
                    self._step(self.board.first_for(job))
        with self.lock:
            view = job.shown(self.settings).view
            is_current = job.is_done(self.settings) or job.draft(self.settings)
        return cast(R, view.result) if view and is_current else None

    def refresh(self) -> None:
        """Every view is out of date, and the next step reads the model and the data again."""
        self._models.forget()
        for job in self._jobs:
            job.forget()

    def stop(self) -> None:
        """End all work: keep the drafts that can be kept, or else undo what is unfinished."""
        if not any(job.is_due(self.settings) for job in self._jobs):
            return
        kept = ChainMap(*(dict(each.on_stop(self.board)) for each in self.board.controls))
        if kept:
            self.change(kept)
        else:
            self._go_back()
        for job in self._jobs:
            if job.kind.goes_last:
                job.pause(self.settings)
            elif job.is_background or not kept:
                job.halt(self.settings)

    def resume(self) -> None:
        self.change({})
        for job in self._jobs:
            job.resume()

    def retry(self) -> None:
        """After a failure or an interrupt, make again the change that it undid."""
        self.change(self._undone)
        for job in self._jobs:
            job.resume()

    def try_again(self, kind: type[View[Any, Any]] | None = None) -> Any:
        """From Python: `retry` and finish. Gives the result of a view, if one is named."""
        with offering_resume(lambda: self.try_again(kind)):
            with self.attempt(paced=False):
                self.retry()
                run(self._finishing(lambda: self.board.due(background=False)))
            return kind and self.result(kind)

    @contextmanager
    def attempt(self, *, paced: bool) -> Iterator[None]:
        """Keep whatever goes wrong for the view to show, and raise it too."""
        with self.lock, self._cells.surroundings():
            self._models.distrust(only_if_cheap=True)
            was_paced, self._scheduler.is_paced = self._scheduler.is_paced, paced
            outer = scheduler.set(self._scheduler)
            if self._cells.have_run:
                self._models.distrust()
                self.board.begin_request()
                self._models.must_check, self._cells.have_run = True, False
            try:
                yield
            except BaseException as problem:
                self.problem = problem
                raise
            finally:
                if not self._has_unfinished_change():
                    self._good = self.settings
                    for job in self._jobs:
                        job.keep()
                try:
                    for listener in self.listeners:
                        listener()
                finally:
                    scheduler.reset(outer)
                    self._scheduler.is_paced = was_paced
                self._shed()

    def close(self) -> None:
        self._cells.close()
        self._models.close()
        self.problem, self.listeners = None, []
        self.board.jobs = {slot: Job(job.kind, job.build) for slot, job in self.board.jobs.items()}

    @property
    def _jobs(self) -> Iterable[Job[Any]]:
        return self.board.jobs.values()

    def _due_at_opening(self, *, has_drafts: bool) -> list[Job[Any]]:
        jobs = self.board.due(background=False)
        return [job for job in jobs if not has_drafts or job.kind.decides or not is_costly(job)]

    def _after_cell(self) -> None:
        self._is_in_use = False
        self._shed()

    def _shed(self) -> None:
        """Jupyter keeps the widget of every earlier run of a cell, and must not fill up with X."""
        if not (self._is_in_use or self.board.due(background=True)):
            self._models.drop_larger(MOST_IDLE_BYTES)

    def _has_unfinished_change(self) -> bool:
        return any(job.is_pending(self.settings) for job in self._jobs if not job.is_background)

    def _start_again(self) -> None:
        self.refresh()
        self.notice = REFITTED

    def _finishing(self, unfinished: Callable[[], list[Job[Any]]]) -> Steps[None]:
        while jobs := unfinished():
            self._step(job := self.board.first_for(jobs[0]))
            yield Progress(job.progress)

    def _step(self, job: Job[Any]) -> None:
        try:
            self.board.step(job)
        except ModelChanged:
            self._start_again()
        except BaseException as problem:
            is_interrupt = not isinstance(problem, Exception)
            if is_interrupt or not job.is_background:
                self._go_back()
            for each in self._jobs if is_interrupt else [job]:
                each.halt(self.settings)
            raise

    def _go_back(self) -> None:
        self.has_gone_back = self._has_unfinished_change() and self.settings is not self._good
        if self.has_gone_back:
            self._undone = {
                key: self.settings[key] for key in self.settings.changed_since(self._good)
            }
            self.board.settings = self._good
            for job in self._jobs:
                job.go_back(self.settings)
