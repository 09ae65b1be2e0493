"""Which setting each of a widget's keywords is for."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from shandy.core.errors import InputTypeError, refuse_unknown
from shandy.core.parameters import Parameters
from shandy.widgets.runtime.settings import prefix_of
from shandy.widgets.runtime.view import Part, controls_of

Options = TypeVar("Options", bound=Parameters)


def sort_keywords(
    keywords: Mapping[str, Any],
    fixed: type[Options],
    parts: Sequence[Part],
    panels: Sequence[str] = (),
) -> tuple[Options, dict[str, Any]]:
    """The options that are fixed from now on, and the first values of the settings.

    The name of one of the ``panels`` takes a dict of keywords for that method alone.
    """
    keys: dict[str, dict[str, str]] = {}
    for controls in (each for each in controls_of(parts) if each.is_public):
        for name, key in controls.keys.items():
            keys.setdefault(name, {})[prefix_of(controls.kind)] = key
    refuse_unknown(keywords.keys() - {"layout"}, [*keys, *fixed.specs(), *panels])
    given = {
        name: rereadable(each) if name in fixed.specs() else each for name, each in keywords.items()
    }
    values = {
        key: given[name]
        for name in keys.keys() & given.keys()
        for key in _meant(name, given[name], keys[name])
    }
    for prefix in given.keys() & panels:
        if not isinstance(given[prefix], Mapping):
            raise InputTypeError(f"{prefix} must be a dict of that method's keywords.")
        refuse_unknown(given[prefix], [name for name in keys if prefix in keys[name]])
        values |= {keys[name][prefix]: value for name, value in given[prefix].items()}
    return fixed(**{name: given[name] for name in fixed.specs().keys() & given.keys()}), values


def rereadable(argument: Any) -> Any:
    """A widget reads its arguments again when it is refreshed."""
    return list(argument) if isinstance(argument, Iterator) else argument


def _meant(name: str, value: Any, keys: Mapping[str, str]) -> list[str]:
    """A keyword is for every method that has it, unless it means something else to each."""
    if len(keys) > 1 and name == "spread":
        return [keys["ale" if isinstance(value, bool | np.bool_) else "lime"]]
    return [keys["ice"]] if len(keys) > 1 and name == "grid" else list(keys.values())
