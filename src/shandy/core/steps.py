"""Long work as generators, so that a script can run it through and a widget can pause it."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from tqdm import tqdm

T = TypeVar("T")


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


def run(steps: Steps[T], title: str = "shandy") -> T:
    """Run to the end, with a progress bar once a second has passed."""
    layout = "{desc} {percentage:3.0f}% |{bar}| {elapsed}<{remaining}"
    with tqdm(total=1.0, desc=title, delay=1, leave=False, bar_format=layout) as bar:
        while True:
            try:
                share = next(steps).share
            except StopIteration as done:
                result: T = done.value
                return result
            bar.update(max(0.0, min(share, 0.999) - bar.n))
