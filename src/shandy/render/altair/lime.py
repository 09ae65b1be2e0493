"""LIME's weights as signed bars, and the change that flips a prediction."""

from collections.abc import Iterator
from typing import Any

import altair as alt
import numpy as np

from shandy.data.labels import feature_title, number_text
from shandy.methods.flip import FlipResult
from shandy.methods.lime import LimeResult
from shandy.render.altair import neighborhood, sequences
from shandy.render.altair.bars import MOST_BARS, bars, value_texts
from shandy.render.altair.figure import Figure, draws, figure
from shandy.render.altair.passage import passage
from shandy.render.altair.style import brief
from shandy.render.captions import caption, fit_figures, row_name
from shandy.render.theme import LINE, LOWERS, MUTED, RAISES, ROW


@draws
def lime_chart(result: LimeResult) -> Figure:
    notes, panels = fit_notes(result), [weights(result)]
    if result.texts:
        pages, cuts = zip(*_passages(result), strict=True)
        notes, panels = [*notes, caption("signs"), max(cuts)], [*pages, *panels]
    if result.sequence:
        panels.append(sequences.heat_map(result.sequence))
        notes.append(f"Lines are the row’s series, each on its own scale. {caption('signs')}")
    if result.rules:
        notes.append("The row's path: " + "; ".join(brief(rule.text) for rule in result.rules))
    if result.view is not None:
        panels.append(neighborhood.samples(result.view))
        notes.append(f"Violet dot: the row. Line: {caption('boundary')}. Size: a sample's weight.")
    if result.width_path is not None:
        panels.append(neighborhood.width_path(result.width_path))
    return figure(lime_title(row_name(result.row_label)), notes, panels)


def _passages(result: LimeResult) -> Iterator[tuple[Any, str]]:
    """Each text under its column's name. Words that are small beside the bars stay pale."""
    sizes = [each.all_weights.abs().max() for each in result.texts.values()]
    top = max(*sizes, result.weights.abs().max() / 3) or 1
    for name, each in result.texts.items():
        page, note = passage(
            each.text, each.spans, each.all_weights.to_numpy(np.float64) / float(top)
        )
        title = alt.Title(brief(feature_title(name)), anchor="start", color=MUTED, fontSize=11)
        yield page.properties(title=title), note


def lime_title(subject: str) -> str:
    return f"{caption('LIME', subject)} (LIME)"


def fit_notes(result: LimeResult) -> list[str]:
    figures, basis = fit_figures(result), f"{result.n_samples:,} samples; lines are 95% intervals."
    if result.is_exact:
        basis = "The weights are exact."
    elif result.is_unclear.head(MOST_BARS).any():
        basis += " Pale bars cannot be told from zero."
    if result.background is None:
        figures += f", intercept {number_text(result.intercept)}"
    else:
        basis = f"Shapley values against {len(result.background):,} background rows. {basis}"
    return [f"{figures}.", basis, *result.notes]


def weights(result: LimeResult, width: int = 340) -> Any:
    """The largest weights, and one bar for all that the rest add to the surrogate."""
    parts = zip(result.label_prefixes, result.label_names, result.label_values, strict=True)
    labels = [
        brief(prefix, 24) + brief(name, 32) + brief(value, 32) for prefix, name, value in parts
    ]
    labels = labels[:MOST_BARS]
    values = np.asarray(result.weights, np.float64)[:MOST_BARS]
    margins = np.asarray(result.half_widths, np.float64)[:MOST_BARS]
    colors = np.where(values > 0, RAISES, LOWERS)
    opacities = np.where(result.is_unclear.head(MOST_BARS), 0.3, 1)
    if n_others := result.n_others + len(result.weights) - len(values):
        others = result.others + result.weights.mask(result.is_slope, 0).iloc[MOST_BARS:].sum()
        labels.append(f"{n_others:,} other{'s' * (n_others > 1)}")
        values, margins = np.append(values, others), np.append(margins, 0)
        colors, opacities = np.append(colors, LINE), np.append(opacities, 1)
    texts = value_texts(values)
    for at in np.flatnonzero(result.is_constant.head(MOST_BARS)):
        texts[at] = "0 (constant)"
    start = None if result.background is None else result.intercept
    title = caption("weight", result.output_title) if start is None else result.output_title
    return bars(
        labels,
        values,
        colors,
        title,
        width,
        margins=margins,
        opacities=opacities,
        texts=texts,
        start=start,
    )


@draws
def flip_chart(result: FlipResult) -> Figure:
    labels, values = ["As it is"], [result.prediction]
    if result.changes:
        labels.append("Changed")
        values.append(result.new_prediction)
    outputs = bars(labels, np.array(values), [ROW, LINE][: len(values)], result.output_title)
    return figure(
        f"The smallest change found for {row_name(result.row_label)}", [result.sentence], [outputs]
    )
