"""What a parameter may be. A widget chooses the parameter's control from its rule."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from shandy.core.errors import InputTypeError, ShandyError, shorten, suggestion


@dataclass(frozen=True, kw_only=True)
class Rule:
    """Accepts anything; such a value is checked against the data or the model instead.

    ``none`` says what ``None`` means ("auto", "all"), where it is allowed.
    """

    none: str | None = None

    def check(self, name: str, value: Any) -> Any:
        """Return ``value`` in its plain Python form, or refuse it."""
        return None if value is None and self.none else self._check(name, value)

    def _check(self, name: str, value: Any) -> Any:
        return value


@dataclass(frozen=True)
class Number(Rule):
    """A number from ``low`` to ``high``. ``slider`` is the stretch that a control offers."""

    low: float
    high: float
    slider: tuple[float, float] | None = None

    def _check(self, name: str, value: Any) -> Any:
        if isinstance(value, bool) or not isinstance(value, Real):
            raise InputTypeError(f"{name} must be a number, not {shorten(repr(value))}.")
        if not (math.isfinite(value) and self.low <= float(value) <= self.high):
            raise ShandyError(f"{name} must be from {self.low:,} to {self.high:,}, not {value}.")
        return float(value)


class Whole(Number):
    def _check(self, name: str, value: Any) -> Any:
        if not super()._check(name, value).is_integer():
            raise InputTypeError(f"{name} must be a whole number, not {value}.")
        return int(value)


class Seed(Whole):
    """None, or a NumPy generator, gives a fresh seed, which then stays."""

    def _check(self, name: str, value: Any) -> Any:
        if isinstance(value, np.random.Generator):
            value = value.integers(int(self.high))
        elif value is None or isinstance(value, np.random.RandomState):
            # As in scikit-learn, None follows np.random.seed.
            value = (value or np.random).randint(int(self.high), dtype=np.int64)
        return super()._check(name, value)


class Workers(Rule):
    def _check(self, name: str, value: Any) -> Any:
        if not isinstance(value, Integral) or value == 0:
            raise ShandyError(f"{name} must be a number of workers, or -1 for all, not {value!r}.")
        return int(value)


@dataclass(frozen=True)
class Choice(Rule):
    """One of the keys of ``options``, whose values are the words that a control shows."""

    options: Mapping[str, str]

    def _check(self, name: str, value: Any) -> Any:
        if not isinstance(value, str) or value not in self.options:
            raise ShandyError(
                f"{name} cannot be {shorten(repr(value))}: {suggestion(value, self.options)}"
            )
        return value


class Flag(Rule):
    def _check(self, name: str, value: Any) -> Any:
        if not isinstance(value, bool | np.bool_):
            raise InputTypeError(f"{name} must be True or False, not {shorten(repr(value))}.")
        return bool(value)


class Text(Rule):
    def _check(self, name: str, value: Any) -> Any:
        if not isinstance(value, str):
            raise InputTypeError(f"{name} must be a string, not {shorten(repr(value))}.")
        return str(value)


class FeatureName(Rule):
    """A feature of the table."""


def one_or_many(names: Any) -> tuple[Any, ...]:
    """A name on its own counts as a list of one."""
    return (names,) if isinstance(names, str) or not isinstance(names, Iterable) else tuple(names)
