"""Results as Altair charts. Each carries its own data and touches no global setting.

To add one, put a function marked with `draws` in any module of this folder.
"""

import importlib
import inspect
import pkgutil
from pathlib import Path

from shandy.core.errors import ShandyError
from shandy.methods.result import Result
from shandy.render.altair.figure import CHARTS, Figure, first_panel

PRINT_PPI = 300

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")


def chart(result: Result, distribution: bool) -> Figure:
    draw = next(CHARTS[kind] for kind in type(result).__mro__ if kind in CHARTS)
    has_histogram = "distribution" in inspect.signature(draw).parameters
    whole = draw(result, distribution=distribution) if has_histogram else draw(result)
    return whole if distribution else first_panel(whole)


def save(result: Result, path: Path) -> None:
    kind = path.suffix.lower().removeprefix(".")
    if kind not in ("pdf", "svg", "png"):
        raise ShandyError(f"Cannot save a figure as {path.name!r}: end it in .pdf, .svg or .png.")
    try:
        importlib.import_module("vl_convert")
    except ImportError as error:
        raise ImportError(
            "Saving a figure needs vl-convert: run `pip install vl-convert-python`, or where that "
            "has no build, use result.to_altair().save('figure.html')."
        ) from error
    result.to_altair().save(path, format=kind, **({"ppi": PRINT_PPI} if kind == "png" else {}))
