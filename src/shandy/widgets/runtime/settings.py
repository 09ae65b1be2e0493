"""The current value of every parameter in a widget. Traits and controls both read from here."""

import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any, TypeVar, cast, dataclass_transform

from shandy.core.errors import ShandyError
from shandy.core.parameters import Parameters, Spec
from shandy.methods.effects.ratios import RatioParameters
from shandy.models.parameters import TableParameters

P = TypeVar("P", bound=Parameters)

SHARED = frozenset(RatioParameters.specs()) | {"feature", "row", "index", "text", "hidden"}
"""Methods' parameters that have one value in a whole widget, and so no prefix."""

_stamps = itertools.count()
_prefixes: dict[type, str] = {TableParameters: ""}


class Key(str):
    """A setting's name. Panels get it from `keys_of`, so it cannot be misspelt."""


@dataclass_transform(kw_only_default=True, frozen_default=True, eq_default=False)
def keyed(prefix: str = "") -> Callable[[type[P]], type[P]]:
    """Make a class of parameters into settings, with keys such as "ice.grid" for its own fields
    and for those of its bases."""

    def declare(kind: type[P]) -> type[P]:
        for base in kind.__mro__:
            _prefixes.setdefault(base, prefix)
        return dataclass(frozen=True, kw_only=True, eq=False)(kind)

    return declare


def prefix_of(kind: type[Parameters]) -> str:
    return _prefixes[kind]


def keys_by_name(kind: type[Parameters]) -> Mapping[str, Key]:
    prefix = prefix_of(kind)
    return {
        name: Key(name if name in SHARED or not prefix else f"{prefix}.{name}")
        for name in kind.specs()
    }


def keys_of(kind: type[P]) -> P:
    """Each attribute is a `Key`. To mypy it is the parameter, whose name and type it checks."""
    return cast(P, SimpleNamespace(**keys_by_name(kind)))


COMMON = keys_of(TableParameters)


def as_key(key: object) -> Key:
    if not isinstance(key, Key):
        raise TypeError(f"Name a setting through keys_of, not as {key!r}.")
    return key


def is_same(one: object, other: object) -> bool:
    """False where it cannot be told cheaply, and for a list that may have changed in place."""
    if type(one) is not type(other):
        return False
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        is_safe = isinstance(one, tuple) or one is not other
        return is_safe and len(one) == len(other) and all(map(is_same, one, other))
    if isinstance(one, dict):
        return not one and not other
    return isinstance(one, str | int | float | None) and one == other


@dataclass(frozen=True)
class Settings:
    """Immutable, so that going back to the last good settings is an assignment.

    A value's stamp changes with it, which lets any value, even a table, be compared.
    """

    specs: Mapping[str, Spec]
    values: Mapping[str, Any]
    stamps: Mapping[str, int]
    _built: dict[type, Any] = field(default_factory=dict, repr=False)
    _stamped: dict[frozenset[str], tuple[int, ...]] = field(default_factory=dict, repr=False)

    @classmethod
    def defaults(cls, specs: Mapping[str, Spec]) -> "Settings":
        values = {key: spec.default for key, spec in specs.items()}
        return cls(specs, values, {key: next(_stamps) for key in specs})

    @property
    def serial(self) -> int:
        """Tells these settings from all others."""
        return max(self.stamps.values())

    def __getitem__(self, key: str) -> Any:
        return self.values[key]

    def replace(self, changes: Mapping[str, Any]) -> "Settings":
        values, stamps = dict(self.values), dict(self.stamps)
        for key, value in changes.items():
            if key not in self.specs:
                raise ShandyError(f"This widget has no setting {key!r}.")
            checked = self.specs[key].rule.check(key.rpartition(".")[2], value)
            if not is_same(checked, values[key]):
                values[key], stamps[key] = checked, next(_stamps)
        return self if stamps == self.stamps else Settings(self.specs, values, stamps)

    def stamp(self, keys: frozenset[str]) -> tuple[int, ...]:
        if keys not in self._stamped:
            self._stamped[keys] = tuple(self.stamps[key] for key in sorted(keys & set(self.stamps)))
        return self._stamped[keys]

    def changed_since(self, before: "Settings") -> set[str]:
        return {key for key, stamp in self.stamps.items() if before.stamps[key] != stamp}

    def read(self, kind: type[P]) -> P:
        """A parameter that this widget lacks has its default."""
        if kind not in self._built:
            keys = keys_by_name(kind).items()
            self._built[kind] = kind(**{name: self[key] for name, key in keys if key in self.specs})
        return cast(P, self._built[kind])
