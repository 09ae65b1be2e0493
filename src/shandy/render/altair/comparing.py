"""Several results in one chart: curves overlaid, bars in pairs, and metrics side by side."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from shandy.core.cache import Later
from shandy.data.labels import feature_title, name_text, number_text
from shandy.methods.ale import AleAllResult, AleResult
from shandy.methods.comparing.comparison import Comparison
from shandy.methods.diagnostics.metrics import MetricsResult
from shandy.methods.diagnostics.permutation import PermutationResult
from shandy.methods.effects import Axis
from shandy.methods.ice import IceResult, InteractionResult
from shandy.methods.lime import LimeAllResult, LimeResult
from shandy.render.altair.bars import MOST_BARS, value_texts
from shandy.render.altair.features import GAP_OFFSET, Ruler, gap_label
from shandy.render.altair.figure import Figure, draw, draws, effect_figure, figure
from shandy.render.altair.judging import metric_dots
from shandy.render.altair.lime.table import lime_title
from shandy.render.altair.style import (
    HEIGHT,
    OWN_COLORS,
    brief,
    data,
    group_color,
    named_lines,
    number_axis,
    panel,
    zero_line,
)
from shandy.render.altair.warped import heights
from shandy.render.captions import caption, effect_title, row_name, weight_title
from shandy.render.heights import heights_of
from shandy.render.level_names import shorten_apart
from shandy.render.spacing import Spacing
from shandy.render.theme import GROUPS, INK

LABEL_HEIGHT = 13
BAR_HEIGHT = 12


@draws
def comparison_chart(results: Comparison, spacing: Spacing) -> Figure:  # type: ignore[type-arg]
    first = next(iter(results.values()))
    if isinstance(first, AleResult | IceResult) and not first.is_pair:
        return _curves(results, spacing)
    together = _TOGETHER.get(type(first))
    return together(results) if together else _one_under_another(results, spacing)


def _one_under_another(results: Mapping[str, Any], spacing: Spacing | None = None) -> Figure:
    parts = []
    for name, result in results.items():
        whole: Any = draw(result, distribution=True, spacing=spacing)
        title = whole.title.copy()
        first, *others = [title.text] if isinstance(title.text, str) else title.text
        first = brief(f"{name}: {first}")
        title.text = [first, *others] if others else first
        parts.append(
            alt.VConcatChart(
                data=whole.data, vconcat=whole.vconcat, title=title, resolve=OWN_COLORS
            )
        )
    return figure("", [], parts).properties(spacing=28)


def _curves(results: Mapping[str, AleResult | IceResult], spacing: Spacing) -> Figure:
    first = next(iter(results.values()))
    ruler = Ruler.wide(
        _joint_axis([each.axes[0] for each in results.values()]), spacing.feature_axis
    )
    is_ale = isinstance(first, AleResult)
    title = first.value_title if isinstance(first, IceResult) else effect_title(first.output_title)
    gaps = {
        name: np.mean(each.missing) for name, each in results.items() if each.missing is not None
    }
    drawn: list[Any] = [
        *(each.values for each in results.values()),
        list(gaps.values()),
        [0] * is_ale,
    ]
    for each in results.values():
        drawn += [each.lower, each.upper] if isinstance(each, AleResult) else []
    every = np.concatenate(drawn)
    room = 0.04 * (np.ptp(every) or 1)
    low, high = float(every.min() - room), float(every.max() + room)
    warp = None if first.ratio else heights_of(first, every).warp(spacing.output_axis)
    x, (y, tails) = (
        ruler.along(),
        heights(title, every, warp, first.ratio, domain=[low, high], nice=False, zero=False),
    )
    ends = np.array([each.values[-1] if len(each.values) else 0 for each in results.values()])
    shares = (
        warp.over(every.min(), every.max()).share(ends) if warp else (ends - low) / (high - low)
    )
    places = _apart(HEIGHT * (1 - shares))
    right = ruler.length + (GAP_OFFSET + 14 if gaps else 8)
    layers = [*ruler.tails(x), *tails, *[zero_line("y")] * is_ale]
    short_names = _model_names(results)
    for at, (name, result) in enumerate(results.items()):
        own, color = Ruler(result.axes[0], ruler.length), GROUPS[at % len(GROUPS)]
        xs = own.points if ruler.has_slots else ruler.convert(own.axis.positions)
        shift = 9 * (at - (len(results) - 1) / 2)
        if isinstance(result, AleResult):
            band = data(x=xs, y=result.lower, y2=result.upper)
            mark = (
                band.mark_rule(color=color, xOffset=shift)
                if ruler.has_slots
                else band.mark_area(color=color, opacity=0.18)
            )
            layers.append(mark.encode(x, y, y2="y2:Q"))
        curve = data(x=xs, y=result.values)
        dots = curve.mark_circle(color=color, opacity=1, size=55, xOffset=shift)
        layers.append((dots if ruler.has_slots else curve.mark_line(color=color)).encode(x, y))
        if name in gaps:
            dot = data(y=[gaps[name]]).mark_circle(color=color, opacity=1, size=55)
            layers.append(dot.encode(y, x=alt.value(ruler.length + GAP_OFFSET)))
        label = data(text=[short_names[at]]).mark_text(align="left", color=color, fontWeight="bold")
        layers.append(label.encode(x=alt.value(right), y=alt.value(places[at]), text="text:N"))
    layers += [gap_label(ruler.length, HEIGHT)] * bool(gaps)
    note = f"{'Whiskers' if ruler.has_slots else 'Bands'}: {caption('band')} of the effect."
    notes = [note if is_ale else "Each is the mean of the rows' own curves."]
    return effect_figure(first, notes, [panel(layers, ruler.length)])


def _joint_axis(axes: Sequence[Axis]) -> Axis:
    """With the points of all, since other rows may have other levels or another range."""
    if axes[0].scale == "category":
        labels = tuple(dict.fromkeys(label for axis in axes for label in axis.labels))
        if len(labels) <= len(axes[0]):
            return axes[0]
        positions = np.arange(float(len(labels)))
    else:
        every = np.concatenate([axis.positions for axis in axes])
        positions, first = np.unique(every, return_index=True)
        labels = tuple(np.concatenate([axis.labels for axis in axes])[first].tolist())
    return replace(
        axes[0], coordinates=positions, positions=positions, make_labels=Later(lambda: labels)
    )


def _apart(pixels: Any) -> list[float]:
    """Heights for labels, moved down until none covers another."""
    floor, places = -np.inf, np.zeros(len(pixels))
    for at in np.argsort(pixels, kind="stable"):
        places[at] = floor = max(pixels[at], floor + LABEL_HEIGHT)
    return list(map(float, places - max(0, floor - HEIGHT)))


def _grouped(
    scores: Mapping[str, "pd.Series[float]"], label: Callable[[Any], str], title: str
) -> Any:
    """A bar for each model under each name that any of them scores, the largest first."""
    sizes: dict[Hashable, float] = {}
    for key, score in (item for each in scores.values() for item in each.items()):
        sizes[key] = max(sizes.get(key, 0), abs(score))
    keys = sorted(sizes, key=lambda key: -sizes[key])[: MOST_BARS // 2]
    values = np.array(
        [[each.to_dict().get(key, np.nan) for each in scores.values()] for key in keys]
    )
    at, group = np.indices((len(keys), len(scores))).reshape(2, -1)
    values, width = values.ravel(), 340
    texts = np.where(np.isnan(values), "–", value_texts(np.nan_to_num(values)))
    rows = data(y=_places(at, group, len(scores)), value=values, group=group, text=texts)
    y = named_lines([label(key) for key in keys], grid=False)
    layers = [
        rows.mark_bar(size=BAR_HEIGHT - 2, orient="horizontal").encode(
            y,
            alt.X("value:Q", axis=number_axis(title, values, tickCount=5), stack=None),
            _colors(scores),
        ),
        rows.mark_text(align="left", color=INK, fontSize=10).encode(
            y, x=alt.value(width + 10), text="text:N"
        ),
        zero_line("x"),
    ]
    return panel(layers, width, _height(len(keys), len(scores)))


def _places(line: Any, group: Any, n_groups: int) -> Any:
    return line + (group - (n_groups - 1) / 2) / (n_groups + 0.8)


def _height(n_lines: int, n_groups: int) -> float:
    return BAR_HEIGHT * (n_groups + 0.8) * max(1, n_lines)


def _model_names(names: Iterable[str]) -> list[str]:
    return [brief(name) for name in shorten_apart(list(names), 36)]


def _colors(names: Iterable[str]) -> alt.Color:
    return group_color(_model_names(names), None, orient="top")


def _feature(name: Hashable) -> str:
    return brief(feature_title(name))


def _lime(results: Mapping[str, LimeResult]) -> Figure:
    first = next(iter(results.values()))
    labels = {
        key: text for each in reversed([*results.values()]) for key, text in each.labels.items()
    }
    scores = {name: each.weights for name, each in results.items()}
    chart = _grouped(scores, lambda key: brief(labels[key]), weight_title(first.output_title))
    answers = ", ".join(
        f"{brief(name)} {number_text(each.prediction)}" for name, each in results.items()
    )
    has_gaps = any(len(each) < len(labels) for each in scores.values())
    notes = [
        f"Predictions: {answers}.",
        "A dash: not among that model's features with a bar." * has_gaps,
    ]
    return figure(lime_title(row_name(first.row_label)), notes, [chart])


def _importances(results: Mapping[str, AleAllResult | LimeAllResult]) -> Figure:
    first = next(iter(results.values()))
    method, title = (
        ("ALE", "Importance")
        if isinstance(first, AleAllResult)
        else ("LIME", caption("mean weight"))
    )
    chart = _grouped({name: each.importance for name, each in results.items()}, _feature, title)
    return figure(f"{caption('ranking')} ({method})", [f"{brief(first.output_title)}."], [chart])


def _losses(results: Mapping[str, PermutationResult]) -> Figure:
    loss, *others = {each.loss_name for each in results.values()}
    if others:
        return _one_under_another(results)
    scores = {name: each.importance for name, each in results.items()}
    return figure(
        "What matters, by loss?", [], [_grouped(scores, _feature, f"Rise in {loss} when shuffled")]
    )


def _interactions(results: Mapping[str, InteractionResult]) -> Figure:
    scores = {name: each.strength.set_axis(each.labels) for name, each in results.items()}
    first = next(iter(results.values()))
    subject = (
        "Which features interact?"
        if first.feature is None
        else f"What changes the effect of {_feature(first.feature)}"
    )
    return figure(
        subject, [], [_grouped(scores, brief, f"Interaction strength: {first.output_title}")]
    )


def _metrics(results: Mapping[str, MetricsResult]) -> Figure:
    """A panel for each metric, with a line for each group and side, and a dot for each model."""
    marks: list[tuple[str, str, int, float, float, float]] = []
    for group, whole in enumerate(results.values()):
        for side, result in (
            {"Train": whole, "Test": whole.test} if whole.test else {"": whole}
        ).items():
            frame = replace(result, test=None).to_frame()
            for key, value, lower, upper in frame.itertuples(name=None):
                part, metric = ("", key) if result.by is None else (name_text(key[0]), key[1])
                line = ", ".join(filter(None, (brief(part), side)))
                marks.append((metric, line, group, value, lower, upper))
    table = pd.DataFrame(marks, columns=["metric", "line", "group", "value", "lower", "upper"])
    every = list(dict.fromkeys(table["line"]))
    lines, metrics = every[: MOST_BARS // 2], list(dict.fromkeys(table["metric"]))
    columns, panels = 2 if len(metrics) == 4 else 3, []
    for at, metric in enumerate(metrics):
        some = table[(table["metric"] == metric) & table["line"].isin(lines)]
        dots = data(
            y=_places(some["line"].map(lines.index), some["group"], len(results)),
            text=["n/a" if np.isnan(each) else number_text(each, 3) for each in some["value"]],
            **{name: some[name] for name in ("group", "value", "lower", "upper")},
        )
        y = named_lines(lines, labels=not at % columns, grid=False)
        height = _height(len(lines), len(results))
        panels.append(metric_dots(metric, dots, some["value"], y, _colors(results), height))
    first = next(iter(results.values()))
    notes = [
        f"{brief(first.output_title)}. Whiskers: 95% interval.",
        f"The first {len(lines)} of {len(every):,} lines." * (len(lines) < len(every)),
        *dict.fromkeys(note for each in results.values() for note in each.notes),
    ]
    return figure(
        "Which model is better?",
        notes,
        [alt.ConcatChart(concat=panels, columns=columns, spacing=20)],
    )


_TOGETHER: dict[type, Callable[[Any], Figure]] = {
    LimeResult: _lime,
    AleAllResult: _importances,
    LimeAllResult: _importances,
    PermutationResult: _losses,
    InteractionResult: _interactions,
    MetricsResult: _metrics,
}
