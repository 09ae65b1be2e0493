"""Results as Altair charts. Each carries its own data and touches no global setting.

To add one, put a function marked with `draws` in any module of this folder.
"""

import importlib
import inspect
import pkgutil

from shandy.methods.result import Result
from shandy.render.altair.figure import CHARTS, Figure, first_panel

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")


def chart(result: Result, distribution: bool) -> Figure:
    draw = next(CHARTS[kind] for kind in type(result).__mro__ if kind in CHARTS)
    has_histogram = "distribution" in inspect.signature(draw).parameters
    whole = draw(result, distribution=distribution) if has_histogram else draw(result)
    return whole if distribution else first_panel(whole)
