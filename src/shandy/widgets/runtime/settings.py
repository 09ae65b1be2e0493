"""The current value of every parameter in a widget. Traits and controls both read from here."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from shandy.core.errors import ShandyError
from shandy.core.parameters import Parameters, Spec
from shandy.models.parameters import TableParameters

P = TypeVar("P", bound=Parameters)

SHARED = frozenset(TableParameters.specs()) | {
    *("feature", "row", "selection", "edits", "pinned", "pinned_edits", "what_if"),
    *("index", "text", "hidden", "height"),
}
"""Parameters that have one value in a whole widget. Any other belongs to one controller."""

_stamps = itertools.count()


def key_of(prefix: str, name: str) -> str:
    return name if name in SHARED else f"{prefix}.{name}"


def keys_of(prefix: str, kind: type[Parameters]) -> tuple[str, ...]:
    """The keys that a result with these parameters depends on."""
    names = (name for name in kind.specs() if name not in ("batch_size", "n_jobs"))
    return tuple(key_of(prefix, name) for name in names)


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
    _built: dict[Any, Any] = field(default_factory=dict, repr=False)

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

    def get(self, key: str) -> Any:
        return self.values.get(key)

    def replace(self, changes: Mapping[str, Any]) -> "Settings":
        values, stamps = dict(self.values), dict(self.stamps)
        for key, value in changes.items():
            if key not in self.specs:
                raise ShandyError(f"This widget has no setting {key!r}.")
            checked = self.specs[key].rule.check(key.rpartition(".")[2], value)
            if not is_same(checked, values[key]):
                values[key], stamps[key] = checked, next(_stamps)
        return self if stamps == self.stamps else Settings(self.specs, values, stamps)

    def stamp(self, keys: Iterable[str]) -> tuple[int, ...]:
        return tuple(self.stamps[key] for key in keys if key in self.stamps)

    def changed_since(self, before: "Settings") -> set[str]:
        return {key for key, stamp in self.stamps.items() if before.stamps[key] != stamp}

    def parameters(self, prefix: str, kind: type[P]) -> P:
        if (prefix, kind) not in self._built:
            keys = {name: key_of(prefix, name) for name in kind.specs()}
            given = {name: self.values[key] for name, key in keys.items() if key in self.values}
            self._built[prefix, kind] = kind(**given)
        built: P = self._built[prefix, kind]
        return built
