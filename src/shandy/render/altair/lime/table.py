"""LIME's weights as signed bars, and the change that flips a prediction."""

from collections.abc import Iterator
from typing import Any

import altair as alt
import numpy as np

from shandy.core.arrays import Floats
from shandy.data.labels import feature_title, number_text
from shandy.methods.flip import FlipResult
from shandy.methods.lime import LimeResult
from shandy.render.altair.bars import MOST_BARS, bars, value_texts
from shandy.render.altair.figure import Figure, draws, figure
from shandy.render.altair.lime import neighborhood, sequences
from shandy.render.altair.lime.passage import passage
from shandy.render.altair.style import brief
from shandy.render.captions import bar_labels, caption, fit_figures, row_name, weight_title
from shandy.render.level_names import shorten_apart
from shandy.render.samples import boundary, samples_note
from shandy.render.theme import LINE, LOWERS, MUTED, RAISES, ROW

LONGEST_ON_AXIS = 40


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
        notes.append(
            "The path through the tree: "
            + "; ".join(shorten_apart([rule.text for rule in result.rules], 140))
            + "."
        )
    if result.view is not None:
        panels.append(neighborhood.samples(result.view))
        across, up = result.view.x.title, result.view.y.title
        if max(len(across), len(up)) > LONGEST_ON_AXIS:
            notes.append(f"Across: {across}. Up: {up}.")
        line = f" The dashed line is the {caption('boundary')}." * bool(boundary(result.view).size)
        notes.append(f"{samples_note(result.view, result.output_title)} Violet is the row.{line}")
    if result.width_path is not None:
        panels.append(neighborhood.width_path(result.width_path))
    return figure(lime_title(row_name(result.row_label)), notes, panels)


def _passages(result: LimeResult) -> Iterator[tuple[Any, str]]:
    """Each text under its column's name. Words that are small beside the bars stay pale."""
    sizes = [each.all_weights.abs().max() for each in result.texts.values()]
    top = max(*sizes, result.weights.abs().max() / 3) or 1
    for name, each in result.texts.items():
        page, note = passage(each.text, each.spans, np.asarray(each.all_weights / top, np.float64))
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
    # The tree gives no weight to features that its rules do not test, and these come last.
    count = min(MOST_BARS, int(np.count_nonzero(result.weights)) if result.rules else MOST_BARS)
    labels = bar_labels(result, count, 100)
    values = np.asarray(result.weights, np.float64)[:count]
    margins = np.asarray(result.half_widths, np.float64)[:count]
    colors = np.where(values > 0, RAISES, LOWERS)
    opacities = np.where(result.is_unclear.head(count), 0.3, 1)
    n_others = result.n_others + len(result.weights) - len(values)
    others = result.others + result.weights.mask(result.is_slope, 0).iloc[count:].sum()
    if n_others and (others or not result.rules):
        labels.append(f"{n_others:,} other{'s' * (n_others > 1)}")
        values, margins = np.append(values, others), np.append(margins, 0)
        colors, opacities = np.append(colors, LINE), np.append(opacities, 1)
    texts = _signed_texts(values)
    for at in np.flatnonzero(result.is_constant.head(count)):
        texts[at] = "0 (constant)"
    start = None if result.background is None else result.intercept
    title = weight_title(result.output_title) if start is None else result.output_title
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


def _signed_texts(values: Floats) -> list[str]:
    """As in the widget: all with the decimals that give the largest three digits."""
    largest = np.abs(values).max(initial=0)
    if not 1e-4 <= largest < 1e9:
        return value_texts(values)
    decimals = max(0, 2 - int(np.floor(np.log10(largest))))
    texts = [f"{value:+,.{decimals}f}".replace("-", "−") for value in values]
    return [text if text.strip("+−0.") else text[1:] for text in texts]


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
