"""The top level of every chart: a title, notes, and HTML in which users' text stays text."""

import json
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import altair as alt

from shandy.render.altair.style import INK, LINE, OWN_COLORS, brief

NOTE_WIDTH = 100


class _ScriptSafe(json.JSONEncoder):
    def encode(self, o: Any) -> str:
        return super().encode(o).replace("<", "\\u003c")


class Figure(alt.VConcatChart):
    """Altair pastes JSON into a script element as it is, so "</script>" in a name would end it."""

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


def _script_safe(keywords: dict[str, Any]) -> dict[str, Any]:
    return keywords | {"json_kwds": {"cls": _ScriptSafe, **(keywords.get("json_kwds") or {})}}


def figure(title: str, notes: Iterable[str], panels: Sequence[Any]) -> Figure:
    """Panels from top to bottom, under a title and the notes that are not empty."""
    heading = alt.TitleParams(
        brief(title, 90),
        subtitle=[line for note in notes for line in textwrap.wrap(brief(note, 600), NOTE_WIDTH)]
        or "",
        anchor="start",
        color=INK,
        fontSize=14,
        offset=12,
        subtitleColor=LINE,
        subtitleFontSize=11,
    )
    return Figure(vconcat=panels, title=heading, spacing=8, resolve=OWN_COLORS)
