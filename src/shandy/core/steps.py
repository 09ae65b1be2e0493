"""Long work as generators, so that a script can run it through and a widget can pause it."""

import time
from collections.abc import Generator
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")
PATIENCE = 1.0


@dataclass(frozen=True)
class Progress:
    """The share of the work that is done, and an early result if there is a new one."""

    share: float
    draft: Any = None


Steps: TypeAlias = Generator[Progress, None, T]


def part(steps: Steps[T], start: float, end: float) -> Steps[T]:
    """Run ``steps`` as the stretch from ``start`` to ``end`` of a larger job, without drafts."""
    while True:
        try:
            progress = next(steps)
        except StopIteration as done:
            result: T = done.value
            return result
        yield Progress(start + (end - start) * progress.share)


def run(steps: Steps[T], title: str | None = "Explaining") -> T:
    """Run to the end, with a progress bar once a second has passed, unless ``title`` is None."""
    started, bar = time.monotonic(), None
    try:
        while True:
            percent = min(99, int(100 * next(steps).share))
            if title and bar is None and percent < 99 and time.monotonic() > started + PATIENCE:
                # Only now, because in a notebook the bar is a widget of its own.
                from tqdm.auto import tqdm

                layout = "{desc} {bar} {percentage:.0f}%"
                bar = tqdm(total=100, initial=percent, desc=title, leave=False, bar_format=layout)
            if bar is not None:
                bar.update(percent - bar.n)
    except StopIteration as done:
        result: T = done.value
        return result
    finally:
        if bar is not None:
            bar.update(100 - bar.n)
            bar.close()
