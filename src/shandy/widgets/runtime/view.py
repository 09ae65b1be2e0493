"""What a view is: its inputs, its work, its payload and its export rule."""

from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass, field, fields
from functools import cache
from types import NoneType
from typing import (
    TYPE_CHECKING,
    Any,
    ClassVar,
    Generic,
    TypeAlias,
    TypeVar,
    cast,
    dataclass_transform,
    get_args,
    get_origin,
    get_type_hints,
)

from shandy.core.parameters import Parameters, Spec, parameter
from shandy.core.rules import Flag
from shandy.core.steps import Steps
from shandy.widgets.runtime.controls import Changes, Controls
from shandy.widgets.runtime.settings import Key, Settings, as_key, keyed, keys_of

if TYPE_CHECKING:
    from shandy.widgets.terms import Terms

T = TypeVar("T")
R = TypeVar("R")
V = TypeVar("V")


def setting(key: T, absent: T | None = None) -> T:
    """Declare a view's field that holds one setting, or ``absent`` in a widget without it."""
    return cast(T, field(default=absent, metadata={"key": as_key(key)}))


def as_steps(work: Steps[T] | T) -> Steps[T]:
    if isinstance(work, Generator):
        return cast(T, (yield from work))
    return work


class Specs(dict[str, Spec]):
    """What each of a widget's settings may be."""


@dataclass_transform(kw_only_default=True, eq_default=False)
class View(Generic[R, V]):
    """Computes a result of type R, and presents it to the browser as a payload of type V.

    Its fields are all that it can read, and it is made anew when one of them changes. A field is
    filled by its type: `Parameters`, the `Model`, another `View` once that is finished, `Scales`
    or `Specs`; or it is one `setting`. The payload travels in ``slot``, unless V is None.
    """

    slot: ClassVar[str]
    has_many_slots: ClassVar[bool] = False
    """Whether each key of V is a slot, for views that must change together."""
    switch: ClassVar[object] = None
    """The key of a setting that must be on, or hold something, for the view to be computed."""
    is_tab: ClassVar[bool] = False
    """Whether it gets a switch of its own, "<slot>.is_open"."""
    is_background: ClassVar[bool] = False
    goes_last: ClassVar[bool] = False
    """Whether it may take minutes, so that other work soon comes first, and Stop pauses it."""
    decides: ClassVar[tuple[object, ...]] = ()
    """The keys of settings whose values are its result. Views that read them wait for it."""
    is_shared_whole: ClassVar[bool] = False
    """Whether a file holds the payload as it is, since it tells nothing of an uncounted row."""
    controls: ClassVar[Controls | None] = None

    result: R
    payload: V

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        dataclass(cls, kw_only=True, eq=False, repr=False)
        if cls.is_tab:

            @keyed(cls.slot)
            class Tab(Parameters):
                is_open: bool = parameter(False, Flag(), "Open", "Compute and show this tab.")

            cls.switch, cls.controls = keys_of(Tab).is_open, Controls(Tab, is_public=False)

    def compute(self) -> Steps[R] | R:
        """Whatever asks the model goes in steps."""
        raise NotImplementedError

    def present(self, result: R) -> V:
        """Also for a draft."""
        return cast(V, result)

    def share(self, terms: "Terms") -> Steps[V | None] | V | None:
        """The export rule: ``payload`` as a file may hold it. A view with none is not exported."""
        return self.payload if self.is_shared_whole else None

    def share_rows(self, terms: "Terms") -> Steps[Sequence[V]]:
        """In place of `share`, for a view of the row that does all ``terms.traced`` at once."""
        raise NotImplementedError

    def file_values(self, terms: "Terms") -> Changes:
        """The browser's form of settings that must be another in a file."""
        return {}

    @classmethod
    def is_wanted(cls, settings: Settings) -> bool:
        value = cls.switch is None or settings[as_key(cls.switch)]
        return not (value is None or value is False or value == ())

    @classmethod
    def has_export_rule(cls) -> bool:
        is_default = (cls.share, cls.share_rows) == (View.share, View.share_rows)
        return cls.is_shared_whole or not is_default

    @classmethod
    def sources(cls) -> dict[str, Key | type]:
        """What fills each field."""
        hints = get_type_hints(cls)
        return {
            each.name: each.metadata.get("key") or get_origin(hints[each.name]) or hints[each.name]
            for each in fields(cast(Any, cls))
        }

    @classmethod
    @cache
    def slots(cls) -> dict[str, object]:
        """The type of each."""
        payload = get_args(cast(Any, cls).__orig_bases__[0])[-1]
        if cls.has_many_slots:
            return get_type_hints(payload)
        return {} if payload is NoneType else {cls.slot: payload}


Part: TypeAlias = Controls | type[View[Any, Any]]
"""A widget is a list of these. A view comes after those that it reads."""


def views_of(parts: Iterable[Part]) -> list[type[View[Any, Any]]]:
    return [each for each in parts if not isinstance(each, Controls)]


def controls_of(parts: Iterable[Part]) -> list[Controls]:
    found = (each if isinstance(each, Controls) else each.controls for each in parts)
    return [each for each in found if each]


def slots_of(parts: Iterable[Part]) -> dict[str, object]:
    return {slot: form for view in views_of(parts) for slot, form in view.slots().items()}
