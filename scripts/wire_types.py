"""Print the TypeScript types of the widgets' slots, jobs, settings and actions."""

import types
import typing
from collections import defaultdict

import numpy as np

from shandy.core.rules import Choice
from shandy.widgets import media, tables
from shandy.widgets.explainer import Explainer
from shandy.widgets.runtime.view import controls_of, slots_of, views_of
from shandy.widgets.runtime.wire import Command, Link, Request, Status

SIMPLE = {
    str: "string",
    int: "number",
    float: "number",
    bool: "boolean",
    type(None): "null",
    typing.Any: "unknown",
}
found = {}
"""The TypedDicts that have been named, by name."""


def typescript(hint):
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Union, types.UnionType):
        return " | ".join(dict.fromkeys(map(typescript, arguments)))
    if origin is typing.Literal:
        return " | ".join(f'"{each}"' for each in arguments)
    if origin is list:
        return f"{typescript(arguments[0])}[]"
    if origin is tuple:
        return f"[{', '.join(map(typescript, arguments))}]"
    if origin is dict:
        return f"Record<string, {typescript(arguments[1])}>"
    if origin is np.ndarray:
        return f"{np.dtype(typing.get_args(arguments[1])[0]).name.capitalize()}Array"
    if origin is not None and origin.__name__ == "NDArray":
        return f"{np.dtype(arguments[0]).name.capitalize()}Array"
    if not typing.is_typeddict(hint):
        return SIMPLE[hint]
    if found.setdefault(hint.__name__, hint) is not hint:
        raise TypeError(f"Two payloads are named {hint.__name__}; rename one.")
    return hint.__name__


def interface(name, forms, optional=()):
    def member(key):
        if "#" in key:
            return f"[key: `{key.replace('#', '${number}')}`]"
        return (key if key.isidentifier() else f'"{key}"') + "?" * (key in optional)

    body = "".join(f"  {member(key)}: {typescript(form)};\n" for key, form in forms.items())
    return f"export interface {name} {{\n{body}}}"


def values(all_controls):
    forms = defaultdict(list)
    for controls in all_controls:
        rules = {controls.keys[name]: spec.rule for name, spec in controls.kind.specs().items()}
        for key, form in controls.forms.items():
            is_choice = form is str and type(rules.get(key)) is Choice
            forms[key].append(typing.Literal[*rules[key].options] if is_choice else form)
    return {key: typing.Union[*each] for key, each in forms.items()}


def declarations(parts):
    controls = controls_of(parts)
    actions = {name: action.form for each in controls for name, action in each.actions.items()}
    commands = {f"do.{name}": form for name, form in typing.get_type_hints(Command).items()}
    jobs = sorted({view.slot for view in views_of(parts)})
    yield interface("State", {"status": Status, "link": Link, **slots_of(parts)})
    yield interface("Values", values(controls))
    yield interface("Actions", commands | actions)
    yield "export type Job =" + "".join(f'\n  | "{job}"' for job in jobs) + ";"
    typescript(Request)
    done = set()
    while waiting := sorted(found.keys() - done):
        done.update(waiting)
        for name in waiting:
            yield interface(name, typing.get_type_hints(found[name]), found[name].__optional_keys__)


if __name__ == "__main__":
    named = [*vars(tables).values(), *vars(media).values()]
    widgets = [each for each in named if isinstance(each, type) and issubclass(each, Explainer)]
    header = "// Generated from src/shandy/widgets by `make bundles`."
    print(header, *declarations([part for each in widgets for part in each._parts]), sep="\n\n")
