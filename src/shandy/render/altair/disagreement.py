"""The segments in which two models differ, and why they do on one row."""

import altair as alt
import numpy as np

from shandy.data.labels import number_text
from shandy.methods.comparing.disagreement import DisagreementResult
from shandy.render.altair.bars import rule_bars, value_texts
from shandy.render.altair.figure import Figure, draws, figure
from shandy.render.altair.lime.table import weights
from shandy.render.altair.style import (
    brief,
)
from shandy.render.captions import row_name
from shandy.render.theme import INK, LOWERS, RAISES


@draws
def disagreement_chart(result: DisagreementResult) -> Figure:
    title, panels = f"Mean of {brief(result.subtraction)}", []
    notes = [f"{brief(result.output_title)}: {number_text(result.mean_size, 3)} apart on average."]
    if result.segments:
        means = np.array([each.bias for each in result.segments])
        rules, colors = [each.rule for each in result.segments], np.where(means > 0, RAISES, LOWERS)
        pairs = zip(value_texts(means), result.segments, strict=True)
        texts = [f"{text} in {each.size:,} rows" for text, each in pairs]
        panels.append(rule_bars(rules, means, colors, texts, title))
    else:
        notes.append("No group of rows was confirmed to differ more than the rest.")
    if why := result.explanation:
        gap = number_text(why.prediction, 3)
        text = f"Why they differ by {gap} on {row_name(why.row_label)} (LIME)"
        heading = alt.TitleParams(brief(text, 90), color=INK, fontSize=11, anchor="start")
        panels.append(weights(why).properties(title=heading))
    return figure("Where do they disagree?", notes, panels)
