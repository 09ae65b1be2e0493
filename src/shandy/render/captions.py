"""Titles and notes for widgets, charts and previews. The browser also reads captions.json."""

import json
import re
from collections.abc import Sequence
from importlib.resources import files

import numpy as np

from shandy.core.errors import shorten
from shandy.data.labels import feature_title, in_sentence, number_text, whole_name
from shandy.methods.ale import AleResult
from shandy.methods.effects import Axis
from shandy.methods.ice import IceResult, Split
from shandy.methods.lime import LimeResult
from shandy.render.level_names import shorten_apart
from shandy.render.summaries import FEWEST

_TEXTS: dict[str, str] = json.loads(files("shandy.render").joinpath("captions.json").read_bytes())


def caption(name: str, *blanks: str) -> str:
    return _TEXTS[name].format(*blanks)


def printable(text: str) -> str:
    """Without control characters and lone surrogates, which SVG cannot hold."""
    return re.sub(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]", " ", text)


def effect_question(result: IceResult | AleResult, room: int) -> tuple[str, str]:
    """The question that a chart answers, with ``room`` letters for names; and its method."""
    names = shorten_apart([axis.title for axis in result.axes], room // len(result.axes))
    if isinstance(result, AleResult):
        return caption("ALE pair" if result.is_pair else "ALE", *names), "ALE"
    method = "PDP" if result.is_pair else "ICE"
    return caption(method, *names), method


def effect_title(output_title: str) -> str:
    return f"Effect on {in_sentence(output_title)}"


def weight_title(output_title: str) -> str:
    return caption("weight", in_sentence(output_title))


def row_name(label: str | None) -> str:
    return f"row {shorten(label, 40)}" if label else "this row"


def fit_figures(result: LimeResult, digits: int = 4) -> str:
    model, local = (number_text(x, digits) for x in (result.prediction, result.local_prediction))
    if result.background is not None:  # Shapley values add up exactly: there is no fit to judge
        return f"Model {model}, mean prediction {number_text(result.intercept, digits)}"
    fit = "" if np.isnan(result.r2) else f", R² {result.r2:.2f}"
    return f"Model {model}, surrogate {local}{fit}"


def bar_labels(result: LimeResult, count: int, limit: int) -> list[str]:
    """The first bars' labels in about ``limit`` characters. A name gives way before its value."""
    parts = result.label_prefixes, result.label_names, result.label_values
    prefixes, names, values = (list(each)[:count] for each in parts)
    values = shorten_apart(values, limit // 2)
    labels = []
    for at, (prefix, value) in enumerate(zip(prefixes, values, strict=True)):
        room = max(limit // 3, limit - len(prefix + value))
        labels.append(prefix + shorten_apart(names, room)[at] + value)
    return labels


def axis_notes(axes: Sequence[Axis]) -> list[str]:
    notes = []
    for axis in axes:
        name = whole_name(axis.title)
        if axis.is_constant:
            notes.append(f"{name} is constant, the same in every row, so its effect is exactly 0.")
        if axis.n_hidden_levels:
            notes.append(f"{axis.n_hidden_levels:,} levels of {name} are left out.")
        if len(axes) == 2 and axis.n_missing >= FEWEST:  # an export may hold this note
            notes.append(f"{name} has {axis.n_missing:,} gaps, which only its own chart shows.")
    return notes


def heat_notes(result: IceResult | AleResult) -> list[str]:
    """What the colours of a pair's heat map mean."""
    output = in_sentence(result.output_title)
    if isinstance(result, IceResult):
        return [f"Colour: mean {output}."]
    what = "their whole effect" if result.has_main_effects else "their interaction alone"
    note = f"Colour: {what}, on {output}."
    if np.ptp(result.values) == 0:
        note = "These two features do not interact: the effect is 0 everywhere."
    return [note, "Hatched cells have no rows."] if result.empty.any() else [note]


def related_notes(result: AleResult, most: int = 5) -> list[str]:
    pairs = [] if result.related is None else result.related.head(most).items()
    names = ", ".join(f"{whole_name(feature_title(name))} ({size:.2f})" for name, size in pairs)
    return [f"{caption('related')} {names}, so ICE and PDP may mislead."] if names else []


def split_note(split: Split) -> str:
    if not split.groups:
        return "No split: no other feature separates the lines’ shapes."
    return f"The groups explain {split.explained:.0%} of the spread in the lines’ shapes."
