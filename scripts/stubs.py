"""Write src/shandy/_interface.pyi, so that editors and type checkers see every keyword and trait.

Both are made at run time from the `Parameters` classes, so they are read from the live package.
"""

import inspect
import re
import textwrap
from collections import defaultdict
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

import ipywidgets
import numpy as np
import pandas as pd
import traitlets
from scipy.special import softmax

import shandy
from shandy.core.parameters import Parameters
from shandy.core.rules import Choice, Seed
from shandy.models.adapters.wrappers import METHODS

STUB = Path(__file__).resolve().parent.parent / "src/shandy/_interface.pyi"
SEED = "int | numpy.random.Generator | numpy.random.RandomState | None"
IMPORTS = defaultdict(set)
ONE_MODEL = " | ".join(["Callable[..., Any]", *(f"_Has_{name}" for name in METHODS)])
MODEL_TYPES = [
    *(
        f"class _Has_{name}(Protocol):\n    @property\n    def {name}(self) -> Any: ..."
        for name in METHODS
    ),
    f'_One = TypeVar("_One", bound={ONE_MODEL})',
    '_Several = TypeVar("_Several", bound=Mapping[str, Any])',
]
"""They are type variables for the sake of untyped models, such as scikit-learn's.

Such a model fits both overloads. With plain types mypy calls that ambiguous, and the result Any.
With variables both overloads come to take Any, so the first one wins.
"""


class Trait(NamedTuple):
    name: str
    gives: str
    accepts: str | None
    """None if it is read-only."""
    doc: str


def spell(annotation):
    """A type as source text, whose names are added to the stub's imports."""

    def shorten(found):
        if not found[1]:
            return found[0]
        IMPORTS[found[1]].add(found[2])
        return found[2]

    if not isinstance(annotation, str):
        annotation = inspect.formatannotation(annotation)
    annotation = re.sub(r"(?<![\w.'])(Any|Literal|Optional|Union)\b", r"typing.\1", annotation)
    return re.sub(r"'[^']*'|(\w+(?:\.\w+)*)\.(\w+)", shorten, annotation).replace(
        "NoneType", "None"
    )


def gives(field):
    rule = field.metadata["spec"].rule
    if type(rule) is Choice:
        return spell(f"Literal{list(rule.options)}" + (" | None" if rule.none else ""))
    return spell(field.type)


def accepts(field):
    rule = type(field.metadata["spec"].rule)
    if rule is Seed:
        return spell(SEED)
    # A method's own rule may turn anything into the field's type.
    return gives(field) if rule.__module__ == Seed.__module__ else spell(Any)


def all_fields(kind=Parameters):
    yield from fields(kind)
    for subclass in kind.__subclasses__():
        yield from all_fields(subclass)


def traits_of(owner):
    """The traits that shandy adds to an open widget, or to one of its panels."""
    declared = {(each.name, each.metadata["spec"].doc): each for each in all_fields()}
    for name, trait in sorted(owner.traits().items()):
        if name.startswith("_") or hasattr(ipywidgets.DOMWidget, name):
            continue
        doc = trait.help or inspect.getdoc(type(trait))
        if field := declared.get((name, doc)):
            yield Trait(name, gives(field), accepts(field), doc)
        elif trait.read_only and (value := getattr(owner, name)) is not None:
            yield Trait(name, spell(type(value)), None, doc)
        else:
            yield Trait(name, spell(Any), None if trait.read_only else spell(Any), doc)


def open_widget(kind):
    """A widget on tiny data, since its panels and results exist only once it is open."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(20, 2)), columns=["a", "b"])
    examples = {
        "X": (lambda rows: softmax(rows.to_numpy(), axis=1), X),
        "images": (lambda images: np.mean(images, axis=(1, 2, 3)), rng.random((16, 16, 3))),
        "texts": (lambda texts: [len(text) for text in texts], "a few words"),
    }
    _, _, data, *others = inspect.signature(kind.__init__).parameters
    return kind(*examples[data], **({"y": np.arange(20) % 2} if "y" in others else {}))


def define(name, function, more=None, signature=None):
    """A function with all its keywords, and ``more``: a type for each further keyword."""
    signature = signature or inspect.signature(function)
    keywords = getattr(function, "keyword_fields", {})
    parts = []
    for each in signature.parameters.values():
        if each.kind == each.KEYWORD_ONLY and "*" not in parts:
            parts.append("*")
        text = each.name
        if each.name in keywords:
            text += f": {accepts(keywords[each.name])}"
        elif each.annotation is not each.empty:
            text += f": {spell(each.annotation)}"
        if each.default is not each.empty:
            is_plain = isinstance(each.default, str | int | float | None)
            text += f" = {each.default!r}" if is_plain else " = ..."
        parts.append(text)
    parts += [
        f"{key}: {kind} = ..."
        for key, kind in (more or {}).items()
        if key not in signature.parameters
    ]
    # Lines break only between parameters.
    listed = ", ".join(part.replace(" ", "\0") for part in parts)
    returns = spell(signature.return_annotation).replace(" ", "\0")
    head = textwrap.wrap(
        f"def\0{name}({listed})\0->\0{returns}:",
        96,
        subsequent_indent=" " * 8,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return [*(line.replace("\0", " ") for line in head), f"    {inspect.getdoc(function)!r}"]


def define_overloads(name, function):
    """A function of a table's model, which gives a `Comparison` for a dict of models."""
    signature = inspect.signature(function)
    model, *others = signature.parameters.values()
    result = spell(signature.return_annotation)
    lines = []
    for kind, returns in (("_One", result), ("_Several", f"Comparison[{result}]")):
        parameters = [model.replace(annotation=kind), *others]
        typed = signature.replace(parameters=parameters, return_annotation=returns)
        lines += ["@overload", *define(name, function, signature=typed)]
    return lines


def declare(trait):
    if trait.accepts == trait.gives:
        return [f"{trait.name}: {trait.gives}", repr(trait.doc)]
    lines = ["@property", f"def {trait.name}(self) -> {trait.gives}: {trait.doc!r}"]
    if trait.accepts:
        setter = f"def {trait.name}(self, value: {trait.accepts}) -> None: ..."
        lines += [f"@{trait.name}.setter", setter]
    return lines


def define_class(name, bases, body):
    head = f"class {name}({', '.join(bases)}):" if bases else f"class {name}:"
    return [head, *(f"    {line}" for line in body or ["..."])]


def widget_classes(name, kind):
    """For the widget and each of its panels: the class's name, base, traits and other lines."""
    widget = open_widget(kind)
    own, keywords, attributes = list(traits_of(widget)), defaultdict(dict), []
    for key, panel in sorted(vars(widget).items()):
        if isinstance(panel, traitlets.HasTraits) and not key.startswith("_"):
            panel_name, traits = f"_{key.title().replace('_', '')}Panel", list(traits_of(panel))
            yield panel_name, spell("traitlets.HasTraits"), traits, []
            attributes += [f"{key}: {panel_name}", repr(f"The traits and the result of {key}.")]
            keywords[key][spell("collections.abc.Mapping[str, Any]")] = None
            for trait in (each for each in traits if each.accepts):
                keywords[trait.name][trait.accepts] = None
    widget.close()
    more = {key: " | ".join(kinds) for key, kinds in keywords.items()} | {"layout": spell(Any)}
    IMPORTS[kind.__module__].add(f"{name} as _{name}")
    doc = repr(inspect.getdoc(kind.__init__))
    yield name, f"_{name}", own, [doc, *attributes, *define("__init__", kind.__init__, more)]


def define_classes(classes):
    """Traits that the same classes share are written once, in a base of them all."""
    owners, shared = defaultdict(list), defaultdict(list)
    for name, (_, traits, _) in classes.items():
        for trait in traits:
            owners[trait].append(name)
    for trait, names in owners.items():
        shared[tuple(names)] += declare(trait)
    mixins = {names: f"_Shared{at}" for at, names in enumerate(n for n in shared if len(n) > 1)}
    for names, mixin in mixins.items():
        yield define_class(mixin, [], shared[names])
    for name, (base, _, body) in classes.items():
        bases = [mixin for names, mixin in mixins.items() if name in names]
        yield define_class(name, [*bases, base], [*body, *shared.get((name,), [])])


def stub():
    public = {name: getattr(shandy, name) for name in shandy.__all__}
    blocks, classes = [MODEL_TYPES], {}
    IMPORTS["typing"] |= {"Protocol", "TypeVar", "overload"}
    IMPORTS["collections.abc"] |= {"Callable", "Mapping"}
    for name, each in public.items():
        if hasattr(each, "keyword_fields"):
            given = inspect.signature(each).parameters
            is_for_tables = "X" in given and given["model"].annotation is Any
            blocks.append((define_overloads if is_for_tables else define)(name, each))
        elif inspect.isclass(each) and issubclass(each, ipywidgets.Widget):
            classes |= {key: rest for key, *rest in widget_classes(name, each)}
        else:
            IMPORTS[each.__module__].add(name)
    blocks += define_classes(classes)
    head = [
        "# Generated by scripts/stubs.py: run `make bundles`, and do not edit.",
        *(f"from {at} import {', '.join(sorted(names))}" for at, names in sorted(IMPORTS.items())),
        "__version__: str",
        *textwrap.wrap(f"__all__ = {shandy.__all__}", 100, subsequent_indent="    "),
    ]
    return "\n\n".join("\n".join(block) for block in [head, *blocks]) + "\n"


if __name__ == "__main__":
    STUB.write_text(stub(), encoding="utf-8", newline="\n")
