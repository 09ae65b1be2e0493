"""A call that fails or is interrupted can be made again without paying twice for any answer.

Methods are pure, so a second try asks the same questions. It takes over the first try's runners,
which remember their answers.
"""

import copy
import functools
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import tee
from typing import Any, TypeVar, cast

from shandy.core.errors import ModelError
from shandy.models.execution.batching import Runner
from shandy.models.parameters import ModelParameters

Function = TypeVar("Function", bound=Callable[..., Any])
HOW_TO_RESUME = (
    "To go on without paying again for the answers so far, call this error's resume(); "
    "in a notebook, sys.last_value.resume()."
)


class _Resume:
    def __init__(self, again: Callable[[], Any]) -> None:
        self._again = again

    def __call__(self) -> Any:
        return self._again()

    def __reduce__(self) -> tuple[Any, ...]:
        # An error must still cross from one process to another. The answers stay behind.
        return type(None), ()


@contextmanager
def offering_resume(again: Callable[[], Any]) -> Iterator[None]:
    """An error of the model, or an interrupt, gets a ``resume()`` that calls ``again``."""
    try:
        yield
    except (ModelError, KeyboardInterrupt) as problem:
        if "resume" not in vars(problem):
            problem.add_note(HOW_TO_RESUME)
        vars(problem)["resume"] = _Resume(again)
        raise


class _Call:
    """One call by the user, through all its tries."""

    def __init__(self, work: Callable[[], Any]) -> None:
        self._work = work
        self.runners: dict[Hashable, Runner] = {}

    def __call__(self) -> Any:
        outer = _current.set((dict(self.runners), self.runners))
        try:
            with offering_resume(self):
                return self._work()
        finally:
            _current.reset(outer)


_current = ContextVar[tuple[dict[Hashable, Runner], dict[Hashable, Runner]]]("runners")
"""The runners that earlier tries have left, and those to leave to the next."""


def runner_for(purpose: Hashable, open_new: Callable[[], Runner]) -> Runner:
    """An earlier try's runner, unless there is none or the model has since been refitted."""
    inherited, opened = _current.get(({}, {}))
    runner = inherited.pop(purpose, None)
    if runner is None or not runner.predictor.is_same_fit:
        runner = opened[purpose] = open_new()
    return runner


def resumable(function: Function) -> Function:
    """Let the errors and interrupts of a public function be resumed."""

    @functools.wraps(function)
    def first_try(*arguments: Any, **keywords: Any) -> Any:
        # Every try must see the same items and the same seed.
        listed = [_rereadable(each) for each in arguments]
        if "random_state" in keywords:
            seed = ModelParameters(random_state=keywords["random_state"]).random_state
            keywords["random_state"] = seed
        named = {name: _rereadable(each) for name, each in keywords.items()}

        def work() -> Any:
            return function(*(each() for each in listed), **{key: named[key]() for key in named})

        return _Call(work)()

    return cast(Function, first_try)


def _rereadable(argument: Any) -> Callable[[], Any]:
    """A function that gives the argument afresh. An iterator is read no further than needed."""
    if isinstance(argument, Iterator) and not hasattr(argument, "read"):
        return functools.partial(copy.copy, tee(argument, 1)[0])
    return lambda: argument
