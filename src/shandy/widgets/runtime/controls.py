"""How a widget's settings behave when a user changes them."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, get_type_hints

from shandy.core.errors import ShandyError
from shandy.core.parameters import Parameters
from shandy.widgets.runtime.settings import Key, as_key, keys_by_name

if TYPE_CHECKING:
    from shandy.widgets.runtime.board import Board
    from shandy.widgets.terms import Terms

T = TypeVar("T")
Changes: TypeAlias = Mapping[object, object]
"""New values, by `Key`."""
HasChanged: TypeAlias = Callable[..., bool]
"""Says whether any of some keys is part of the change that is being made."""


@dataclass(frozen=True)
class Translation:
    """Between a setting's value in Python and its form in the browser, whose type is ``form``."""

    form: object
    to_browser: Callable[["Board[Any]", Any], object]
    from_browser: Callable[["Board[Any]", Any], object]


@dataclass(frozen=True)
class Action:
    """``run`` turns an argument of type ``form`` into the new value of the setting ``changes``.

    A "#" in an action's name stands for a number, which ``run`` is given too.
    """

    changes: object
    form: object
    run: Callable[..., object]


@dataclass(frozen=True, eq=False)
class Controls:
    """The settings of one `keyed` class, and their rules. Each is named through `keys_of`."""

    kind: type[Parameters]
    is_public: bool = True
    """Whether they are keywords and traits, and not only the state of a view."""
    is_copied: bool = True
    """Whether copied code sets those that are not public, in the keyword ``view``."""
    resets: Mapping[object, tuple[object, ...]] = field(default_factory=dict)
    """For a setting, those that go back to their defaults when it changes."""
    inputs: tuple[object, ...] = ()
    """Settings that ask for new numbers, and not for another look at the same ones."""
    translations: Mapping[object, Translation] = field(default_factory=dict)
    actions: Mapping[str, Action] = field(default_factory=dict)
    settle: Callable[["Board[Any]", HasChanged], Changes] = lambda *_: {}
    """Refuses settings that do not fit the data, and gives others their plain form."""
    on_stop: Callable[["Board[Any]"], Changes] = lambda _: {}
    """Settings that a draft on show answers in full, for when the user stops the work."""
    for_file: Callable[["Board[Any]", "Terms"], Changes] = lambda *_: {}
    """Settings that a shared file must start from."""

    def __post_init__(self) -> None:
        acted_on = (action.changes for action in self.actions.values())
        named = (self.resets, *self.resets.values(), self.inputs, self.translations, acted_on)
        for key in itertools.chain(*named):
            as_key(key)

    @property
    def keys(self) -> Mapping[str, Key]:
        return keys_by_name(self.kind)

    @cached_property
    def forms(self) -> dict[str, object]:
        """The type in which the browser knows each setting; it knows none that is untyped."""
        hints = get_type_hints(self.kind)
        plain: dict[str, object] = {
            key: hints[name] for name, key in self.keys.items() if hints[name] is not Any
        }
        return plain | {as_key(key): each.form for key, each in self.translations.items()}


def pick(items: Sequence[T], position: int) -> T:
    """The item that the browser names by its position."""
    if not 0 <= position < len(items):
        raise ShandyError(f"{position} is not one of the choices; choose again.")
    return items[position]
