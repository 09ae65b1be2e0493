"""Refusals: one sentence that names the cause and the cure."""

import difflib
from collections.abc import Callable, Collection, Iterable
from typing import Any


class ShandyError(ValueError):
    """A request that shandy refuses.

    Examples
    --------
    >>> import shandy
    >>> shandy.ice(lambda rows: rows[:, 0], [[1.0], [2.0]], kind="centred")
    Traceback (most recent call last):
    shandy.core.errors.ShandyError: kind cannot be 'centred': did you mean 'centered'?
    """


class InputTypeError(ShandyError, TypeError):
    """An argument of a kind that shandy cannot use."""


class UnknownName(ShandyError, KeyError):
    """A `KeyError` too, as a mapping's ``in`` and ``get`` require."""

    __str__ = ShandyError.__str__


class ModelError(ShandyError):
    """The model raised, or gave an answer that cannot be explained.

    Attributes
    ----------
    resume : callable
        Goes on with the call that failed and returns its result, without asking the model again
        for what it has answered. A `KeyboardInterrupt` from shandy has it too.

    Examples
    --------
    >>> import shandy
    >>> shandy.ice(lambda rows: 1 / 0, [[1.0], [2.0]])
    Traceback (most recent call last):
    shandy.core.errors.ModelError: The model raised ZeroDivisionError: division by zero...
    """

    resume: Callable[[], Any]


def shorten(text: str, limit: int = 60) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def did_you_mean(wanted: object, known: Iterable[object]) -> str:
    """The question for the nearest known name; empty if none is near."""
    by_text = {str(name).lower(): name for name in known}
    nearest = difflib.get_close_matches(str(wanted).lower(), by_text, n=1)
    return f"did you mean {shorten(repr(by_text[nearest[0]]))}?" if nearest else ""


def suggestion(wanted: object, known: Iterable[object]) -> str:
    """The end of a refusal: the nearest known name, or else the first few."""
    names = list(dict.fromkeys(known))
    if question := did_you_mean(wanted, names):
        return question
    shown = ", ".join(shorten(repr(name), 30) for name in names[:8])
    return f"choose from {shown}{', …' if len(names) > 8 else '.'}"


def refuse_unknown(keywords: Iterable[str], known: Collection[str]) -> None:
    for name in keywords:
        if name not in known:
            raise InputTypeError(f"There is no keyword {name!r}: {suggestion(name, known)}")
