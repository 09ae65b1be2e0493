"""Results as Altair charts. Each carries its own data and touches no global setting.

To add one, put a function marked with `draws` in any module under this folder.
"""

import importlib
import pkgutil
from dataclasses import replace
from pathlib import Path

from shandy.core.errors import ShandyError
from shandy.methods.result import Result
from shandy.render.altair.figure import Figure, draw, first_panel
from shandy.render.spacing import Spacing

PRINT_PPI = 300

for _module in pkgutil.walk_packages(__path__, f"{__name__}."):
    importlib.import_module(_module.name)


def chart(result: Result, distribution: bool, **axes: str) -> Figure:
    spacing = Spacing(**axes)
    if spacing.output_axis == "auto" and not distribution:  # a linear axis takes in any layer
        spacing = replace(spacing, output_axis="linear")
    whole = draw(result, distribution=distribution, spacing=spacing)
    return whole if distribution else first_panel(whole)


def save(result: Result, path: Path, **axes: str) -> None:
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
    figure = chart(result, distribution=True, **axes)
    figure.save(path, format=kind, **({"ppi": PRINT_PPI} if kind == "png" else {}))
