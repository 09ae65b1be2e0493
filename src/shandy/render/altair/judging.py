"""How good a model is, where it is weak, and which features its accuracy needs."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from shandy.data.labels import feature_title, name_text, number_text
from shandy.methods.diagnostics.estimates import NORMAL_REACH
from shandy.methods.diagnostics.measures import TITLES
from shandy.methods.diagnostics.metrics import MetricsResult, amount_text
from shandy.methods.diagnostics.permutation import PermutationResult
from shandy.methods.diagnostics.segments import SegmentsResult
from shandy.render.altair.bars import MOST_BARS, STEP, bars, rule_bars
from shandy.render.altair.figure import Figure, draws, figure
from shandy.render.altair.style import brief, data, named_lines, number_axis, panel
from shandy.render.theme import EDGE, GROUPS, INK, LINE, RAISES, RULE

SMALL_WIDTH = 150


@draws
def metrics_chart(result: MetricsResult) -> Figure:
    sides = [result, result.test] if result.test else [result]
    notes = [f"{brief(result.output_title)}. Whiskers: 95% interval."]
    if result.by is None:
        amount = amount_text(result.counts, result.is_weighted)
        labels = ["Train", "Test"] if result.test else [amount]
        marks = [(at, at, each.to_frame()) for at, each in enumerate(sides)]
    else:
        sizes = pd.concat([each.counts for each in sides], axis=1, sort=False).sum(axis=1)
        shown = sizes.index[np.sort(np.argsort(-sizes.to_numpy(), kind="stable")[:MOST_BARS])]
        labels = [name_text(group) for group in shown]
        marks = [
            (at, side, _group_frame(each, place))
            for side, each in enumerate(sides)
            for at, place in enumerate(each.values.index.get_indexer(shown))
            if place >= 0
        ]
        notes[0] += " In each pair, train is above test." if result.test else ""
        if len(shown) < len(sizes):
            notes.append(f"The {len(shown)} largest of {len(sizes):,} groups.")
    is_paired = result.by is not None and result.test is not None
    names = marks[0][2].index
    columns = 2 if len(names) == 4 else 3
    panels = [
        _metric_panel(name, marks, labels, is_paired=is_paired, is_labelled=not at % columns)
        for at, name in enumerate(names)
    ]
    by = "" if result.by is None else f", by {brief(feature_title(result.by))}"
    grid = alt.ConcatChart(concat=panels, columns=columns, spacing=20)
    return figure(f"How good is the model{by}?", [*notes, *result.notes], [grid])


def _group_frame(result: MetricsResult, place: int) -> pd.DataFrame:
    columns = {"value": result.values, "lower": result.lower, "upper": result.upper}
    return pd.DataFrame({name: each.iloc[place] for name, each in columns.items()})


def _metric_panel(
    name: str,
    marks: list[tuple[int, int, pd.DataFrame]],
    labels: list[str],
    *,
    is_paired: bool,
    is_labelled: bool,
) -> Any:
    """Each mark is a line's place, 0 for train or 1 for test, and metrics with their intervals."""
    places, sides, frames = zip(*marks, strict=True)
    value, lower, upper = np.array([frame.loc[name].to_numpy()[:3] for frame in frames]).T
    dots = data(
        y=np.array(places) + is_paired * (np.array(sides) - 0.5) * 0.42,
        value=value,
        lower=lower,
        upper=upper,
        color=[(LINE, GROUPS[0])[side] for side in sides],
        text=["n/a" if np.isnan(each) else number_text(each, 3) for each in value],
    )
    y = named_lines(labels, labels=is_labelled, gridColor=RULE)
    height = (STEP + 8 * is_paired) * len(labels)
    return metric_dots(name, dots, value, y, alt.Color("color:N", scale=None), height)


def metric_dots(name: str, dots: Any, values: Any, y: alt.Y, color: Any, height: float) -> Any:
    """One metric's small panel. ``dots`` has the fields "value", "lower", "upper" and "text"."""
    axis = number_axis(None, values, tickCount=3, grid=False, domain=True)
    x = alt.X("value:Q", scale=alt.Scale(zero=False, padding=6), axis=axis)
    layers = [
        dots.mark_circle(size=45, opacity=1).encode(x, y, color),
        dots.mark_rule(strokeWidth=1.5).encode(y, color, x="lower:Q", x2="upper:Q"),
        dots.mark_text(align="left", color=INK, fontSize=10).encode(
            y, x=alt.value(SMALL_WIDTH + 6), text="text:N"
        ),
    ]
    heading = alt.TitleParams(TITLES[name], color=INK, fontSize=11, anchor="start", frame="group")
    return panel(layers, SMALL_WIDTH, height, title=heading)


@draws
def segments_chart(result: SegmentsResult) -> Figure:
    segments = result.segments
    losses = np.array([*(each.loss for each in segments), result.loss])
    details = [
        f"{each.size:,} rows" + f", bias {number_text(each.bias, 3)}" * (each.kind == "bias")
        for each in segments
    ]
    details.append(f"{result.n_rows:,} rows")
    ranking = rule_bars(
        [*(each.rule for each in segments), "All rows"],
        losses,
        [RAISES] * len(segments) + [EDGE],
        [f"{number_text(x, 3)} in {text}" for x, text in zip(losses, details, strict=True)],
        f"Mean {result.loss_name}",
    )
    note = "Each rule was found on half of the rows and confirmed on the others."
    if not segments:
        note = "No group of rows was confirmed to be weaker than the rest."
    notes = [f"{brief(result.output_title)}. {note}", *result.notes]
    return figure("Where is the model weak?", notes, [ranking])


@draws
def permutation_chart(result: PermutationResult) -> Figure:
    shown = result.to_frame().head(MOST_BARS)
    ranking = bars(
        [feature_title(name) for name in shown.index],
        shown["importance"].to_numpy(),
        LINE,
        f"Rise in {result.loss_name} when shuffled",
        margins=NORMAL_REACH * shown["error"].to_numpy(),
    )
    left_out = len(result.importance) - len(shown)
    notes = [
        f"{brief(result.output_title)}. On {result.n_rows:,} {'test ' * result.is_test}rows with "
        f"{result.loss_name} {number_text(result.loss, 3)}. Whiskers: 95% interval.",
        f"{left_out:,} more features are left out." if left_out else "",
        *result.notes,
    ]
    return figure("What matters, by loss?", notes, [ranking])
