"""Features in order of a score."""

import altair as alt
import numpy as np

from shandy.data.labels import feature_title, number_text
from shandy.methods.ice import InteractionResult
from shandy.methods.lime import LimeAllResult
from shandy.render.altair.bars import MOST_BARS, STEP, bars
from shandy.render.altair.figure import Figure, draws, figure
from shandy.render.altair.style import (
    brief,
    data,
    evenly,
    number_axis,
    panel,
    side_by_side,
    zero_line,
)
from shandy.render.captions import caption
from shandy.render.theme import LINE, LOWERS, RAISES

MOST_FEATURES = 15
MOST_ROWS = 150


@draws
def interactions_chart(result: InteractionResult) -> Figure:
    shown = result.to_frame().head(MOST_BARS)
    ranking = bars(
        [brief(feature_title(name), 40) for name in shown.index],
        shown["strength"].to_numpy(),
        LINE,
        f"Interaction strength: {result.output_title}",
        texts=[f"{number_text(strength, 3)}  (H {h:.2f})" for strength, h in shown.to_numpy()],
    )
    left_out = result.n_skipped + len(result.strength) - len(shown)
    notes = [
        f"From {result.n_rows:,} rows. H is the interaction's size relative to the pair's effect.",
        f"{left_out:,} more features are left out." if left_out else "",
    ]
    title = f"What changes the effect of {brief(feature_title(result.feature))}"
    return figure(title, notes, [ranking])


@draws
def lime_all_chart(result: LimeAllResult) -> Figure:
    leaders = result.importance.head(MOST_FEATURES)
    labels = [brief(feature_title(name), 40) for name in leaders.index]
    rows = evenly(len(result.rows), MOST_ROWS)
    columns = result.weights.columns.get_indexer(leaders.index)
    weights = result.weights.to_numpy()[np.ix_(rows, columns)].ravel()
    ticks = data(
        at=np.tile(np.arange(len(labels)), len(rows)),
        weight=weights,
        color=np.select([weights > 0, weights < 0], [RAISES, LOWERS], LINE),
    )
    strips = ticks.mark_tick(opacity=0.5, size=STEP - 7).encode(
        alt.Y("at:O", axis=None),
        alt.X("weight:Q", axis=number_axis("Each row's weight", weights)),
        alt.Color("color:N", scale=None),
    )
    both = side_by_side(
        bars(labels, np.asarray(leaders, np.float64), LINE, caption("mean weight"), width=160),
        panel([zero_line("x"), strips], 280, STEP * len(labels)),
    )
    notes = [
        f"{brief(result.output_title)}. Drawn: {len(labels)} of {len(result.importance):,} "
        f"features, and the weights of {len(rows)} of {len(result.rows):,} rows."
    ]
    return figure("What drives the predictions across rows (LIME)", notes, [both])
