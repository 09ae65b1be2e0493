"""Long work as generators, so that a script can run it through and a widget can pause it."""

import time
from collections.abc import Callable, Generator
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from shandy.core.progress import progress_bar

T = TypeVar("T")
PATIENCE = 1.0


@dataclass(frozen=True)
class Progress:
    """The share of the work that is done, and an early result if there is a new one."""

    share: float
    draft: Any = None
    can_wait: bool = False
    """Whether the draft will do for a first view, because the rest has to wait for numba."""


Steps: TypeAlias = Generator[Progress, None, T]


class Scheduler:
    """Says how work is to be cut into steps. Nobody waits on this one's, so it cuts nothing."""

    def step_size(self, work: object, first: int = 1) -> int | None:
        """How many inputs of this ``work`` the next step should take, or None for any number."""
        return None

    def note(self, work: object, size: int, seconds: float) -> None:
        """Hear how long some inputs took."""

    def puts_off_compiling(self, seconds_without: float) -> bool:
        """Whether slower code that is ready should answer, in this time, before any is compiled."""
        return False


scheduler = ContextVar("scheduler", default=Scheduler())  # noqa: B039


def relay(steps: Steps[T], rewrite: Callable[[Progress], Progress]) -> Steps[T]:
    """Run ``steps``, and pass each progress on as ``rewrite`` gives it."""
    while True:
        try:
            progress = next(steps)
        except StopIteration as done:
            result: T = done.value
            return result
        yield rewrite(progress)


def part(steps: Steps[T], start: float, end: float) -> Steps[T]:
    """Run ``steps`` as the stretch from ``start`` to ``end`` of a larger job, without drafts."""
    return relay(steps, lambda progress: Progress(start + (end - start) * progress.share))


def in_stretches(
    count: int, limit: int, work: Callable[[slice], Steps[None]], kind: object, first: int
) -> Steps[None]:
    """Work through ``count`` things, at most ``limit`` at a time and fewer if someone is waiting.

    The `Scheduler` knows the work as ``kind``, and begins with ``first`` things.
    """
    done = 0
    while done < count:
        stop = min(count, done + min(limit, scheduler.get().step_size(kind, first) or limit))
        started, longest = time.perf_counter(), 0.0
        # The work may have steps of its own, and the pauses between them do not count.
        for progress in part(work(slice(done, stop)), done / count, stop / count):
            longest = max(longest, time.perf_counter() - started)
            yield progress
            started = time.perf_counter()
        scheduler.get().note(kind, stop - done, max(longest, time.perf_counter() - started))
        done = stop
        yield Progress(done / count)


def run(steps: Steps[T], title: str | None = "Explaining") -> T:
    """Run to the end, with a progress bar once a second has passed, unless ``title`` is None."""
    started, bar = time.monotonic(), None
    try:
        while True:
            percent = min(99, int(100 * next(steps).share))
            if title and bar is None and percent < 99 and time.monotonic() > started + PATIENCE:
                bar = progress_bar(title)
            if bar is not None:
                bar.show(percent)
    except StopIteration as done:
        result: T = done.value
        return result
    finally:
        if bar is not None:
            bar.close()
