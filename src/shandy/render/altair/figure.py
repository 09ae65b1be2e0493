"""The top level of every chart: a title, notes, and HTML in which users' text stays text."""

import inspect
import json
import textwrap
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar, cast, get_type_hints

import altair as alt

from shandy.core.errors import ShandyError
from shandy.methods.ale import AleResult
from shandy.methods.ice import IceResult
from shandy.render.altair.style import OWN_COLORS, brief, lines_of
from shandy.render.altair.warped import fit_size, on_one_spacing
from shandy.render.altair.zoom import is_zoomable, zoomable
from shandy.render.captions import axis_notes, effect_question
from shandy.render.theme import INK, MUTED

TITLE_WIDTH, NOTE_WIDTH = 72, 100
CHARTS: dict[type, Callable[..., "Figure"]] = {}
_Draw = TypeVar("_Draw", bound=Callable[..., "Figure"])


def draws(chart: _Draw) -> _Draw:
    """Makes a function the chart of the type of result that its first parameter declares.

    One that adds a histogram also takes ``distribution``, and leaves it out if that is false.
    One whose axes follow the data takes ``spacing``.
    """
    CHARTS[next(iter(get_type_hints(chart).values()))] = chart
    return chart


def draw(result: Any, **options: Any) -> "Figure":
    """A result's chart, with those of the ``options`` that it takes."""
    found = next(CHARTS[kind] for kind in type(result).__mro__ if kind in CHARTS)
    taken = inspect.signature(found).parameters
    return found(result, **{name: value for name, value in options.items() if name in taken})


class _ScriptSafe(json.JSONEncoder):
    def encode(self, o: Any) -> str:
        return super().encode(o).replace("<", "\\u003c")


class Figure(alt.TopLevelMixin):
    """Altair pastes JSON into a script element as it is, so "</script>" in a name would end it."""

    def interactive(self, name: str | None = None, bind_x: bool = True, bind_y: bool = True) -> Any:
        """A copy that zooms with the wheel, pans by dragging, and resets on a double click."""
        return zoomable(self, name, ["x"] * bind_x + ["y"] * bind_y)

    def to_html(self, *args: Any, **keywords: Any) -> str:
        return super().to_html(*args, **_script_safe(keywords))

    def save(self, *args: Any, **keywords: Any) -> None:
        super().save(*args, **_script_safe(keywords))

    def _repr_mimebundle_(self, *args: Any, **keywords: Any) -> Any:
        bundle = super()._repr_mimebundle_(*args, **keywords)
        if isinstance(bundle, dict) and "text/html" in bundle:
            spec = self.to_dict(validate=False, context={"pre_transform": False})
            safe = _ScriptSafe().encode(spec)
            bundle["text/html"] = bundle["text/html"].replace(json.dumps(spec), safe)
        return bundle


class _Stacked(Figure, alt.VConcatChart): ...


class _Layered(Figure, alt.LayerChart):
    """Altair's own ``+`` leaves a size on the inner chart, where Vega-Lite refuses it."""

    def __add__(self, other: Any) -> Any:
        if is_zoomable(self) or is_zoomable(other):  # the layers would not move together
            raise ShandyError("Layer the charts first, and then zoom: (a + b).interactive().")
        return _Layered(layer=on_one_spacing(self, other))

    def __radd__(self, other: Any) -> Any:
        return _Layered(layer=[other, self])

    __iadd__ = __add__

    def properties(self, **changes: Any) -> Any:
        chart = super().properties(**changes)
        if {"width", "height"} & set(changes):
            chart = chart.copy(deep=True, ignore=["data"])
            fit_size(chart)
        return chart


def _script_safe(keywords: dict[str, Any]) -> dict[str, Any]:
    return keywords | {"json_kwds": {"cls": _ScriptSafe, **(keywords.get("json_kwds") or {})}}


def figure(title: str, notes: Iterable[str], panels: Sequence[Any]) -> Figure:
    """Panels from top to bottom, under a title and the notes that are not empty."""
    heading = alt.TitleParams(
        lines_of(title, TITLE_WIDTH),
        subtitle=[line for note in notes for line in textwrap.wrap(brief(note, 600), NOTE_WIDTH)]
        or "",
        anchor="start",
        color=INK,
        fontSize=14,
        offset=12,
        subtitleColor=MUTED,
        subtitleFontSize=11,
    )
    return _Stacked(vconcat=panels, title=heading, spacing=8, resolve=OWN_COLORS)


def effect_figure(result: IceResult | AleResult, notes: list[str], panels: list[Any]) -> Figure:
    question, method = effect_question(result, 2 * TITLE_WIDTH)
    return figure(f"{question} ({method})", [*notes, *axis_notes(result.axes)], panels)


def first_panel(whole: Any) -> Figure:
    """The main panel under the figure's title, which ``+`` can layer. A grid stays whole."""
    parents = [whole, whole.vconcat[0]]
    parents += parents[-1].hconcat[:1] if isinstance(parents[-1], alt.HConcatChart) else []
    main = parents[-1]
    if not isinstance(main, alt.LayerChart):
        return cast(Figure, whole)
    fit_size(main)
    kept = {key: main[key] for key in ("layer", "width", "height", "view", "resolve")}
    # Altair moves data that all of a chart's parts share up to that chart.
    held = (each.data for each in reversed(parents) if each.data is not alt.Undefined)
    return _Layered(title=whole.title, data=next(held, alt.Undefined), **kept)
