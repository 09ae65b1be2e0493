"""Print the TypeScript types of the synced state, from shandy.widgets.wire."""

import types
import typing

import numpy as np

from shandy.widgets import wire

SIMPLE = {
    str: "string",
    int: "number",
    float: "number",
    bool: "boolean",
    type(None): "null",
    typing.Any: "unknown",
}


def typescript(hint):
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Union, types.UnionType):
        return " | ".join(map(typescript, arguments))
    if origin is typing.Literal:
        return " | ".join(f'"{each}"' for each in arguments)
    if origin is list:
        return f"{typescript(arguments[0])}[]"
    if origin is dict:
        return f"Record<string, {typescript(arguments[1])}>"
    if origin is np.ndarray:
        return f"{np.dtype(typing.get_args(arguments[1])[0]).name.capitalize()}Array"
    if origin is not None and origin.__name__ == "NDArray":
        return f"{np.dtype(arguments[0]).name.capitalize()}Array"
    return hint.__name__ if typing.is_typeddict(hint) else SIMPLE[hint]


def interface(kind):
    fields = typing.get_type_hints(kind).items()
    body = "".join(f"  {name}: {typescript(hint)};\n" for name, hint in fields)
    return f"export interface {kind.__name__} {{\n{body}}}"


if __name__ == "__main__":
    header = "// Generated from src/shandy/widgets/wire by `make bundles`."
    print(header, *map(interface, filter(typing.is_typeddict, vars(wire).values())), sep="\n\n")
