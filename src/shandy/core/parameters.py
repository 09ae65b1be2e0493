"""Parameters, each written once: keywords, traits, controls and their docs all come from here."""

import inspect
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any, Self, TypeVar

from shandy.core.rules import Rule

Documented = TypeVar("Documented", bound=Callable[..., Any])


@dataclass(frozen=True)
class Spec:
    default: Any
    rule: Rule
    label: str
    doc: str


def parameter(default: Any, rule: Rule, label: str, doc: str) -> Any:
    """Declare a field of a `Parameters` class. ``label`` names its control."""
    return field(default=default, metadata={"spec": Spec(default, rule, label, doc)})


@dataclass(frozen=True, kw_only=True, eq=False)
class Parameters:
    """A checked, frozen set of keywords."""

    def __post_init__(self) -> None:
        for name, spec in self.specs().items():
            object.__setattr__(self, name, spec.rule.check(name, getattr(self, name)))

    @classmethod
    def specs(cls) -> dict[str, Spec]:
        return {each.name: each.metadata["spec"] for each in fields(cls)}

    @classmethod
    def shared_with(cls, other: "Parameters", **more: Any) -> Self:
        """Build from the keywords that ``other`` has too."""
        names = cls.specs().keys() & other.specs().keys()
        return cls(**{**{name: getattr(other, name) for name in names}, **more})


def takes(*kinds: type[Parameters]) -> Callable[[Documented], Documented]:
    """Spell out a callable's ``**keywords`` in its signature and its docstring."""

    def document(target: Documented) -> Documented:
        signature = inspect.signature(target)
        own = [each for each in signature.parameters.values() if each.kind != each.VAR_KEYWORD]
        keywords = {
            each.name: each
            for kind in kinds
            for each in fields(kind)
            if each.name not in signature.parameters
        }
        specs = {name: each.metadata["spec"] for name, each in keywords.items()}
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=spec.default)
            for name, spec in specs.items()
        ]
        entries = (
            f"{name} : default {spec.default!r}\n"
            + textwrap.indent(textwrap.fill(spec.doc, 84), "    ")
            for name, spec in specs.items()
        )
        text, heading, examples = inspect.cleandoc(target.__doc__ or "").partition("\n\nExamples\n")
        others = "\n\nOther Parameters\n----------------\n" + "\n".join(entries)
        target.__doc__ = text + others + heading + examples
        vars(target).update(
            __signature__=signature.replace(parameters=[*own, *added]),
            keyword_fields=keywords,  # scripts/stubs.py reads their types
        )
        return target

    return document
