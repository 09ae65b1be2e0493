"""Features in order of a score."""

from shandy.data.labels import feature_title, number_text
from shandy.methods.ice import InteractionResult
from shandy.render.altair.bars import MOST_BARS, bars
from shandy.render.altair.figure import Figure, draws, figure
from shandy.render.altair.style import brief
from shandy.render.theme import LINE


@draws
def interactions_chart(result: InteractionResult) -> Figure:
    shown = result.to_frame().head(MOST_BARS)
    ranking = bars(
        result.labels[:MOST_BARS],
        shown["strength"].to_numpy(),
        LINE,
        f"Interaction strength: {result.output_title}",
        texts=[f"{number_text(strength, 3)}  (H {h:.2f})" for strength, h in shown.to_numpy()],
    )
    left_out = result.n_skipped + len(result.strength) - len(shown)
    notes = [
        f"From {result.n_rows:,} rows. H is the interaction's size relative to the pair's effect.",
        f"{left_out:,} more pairs are left out." if left_out else "",
    ]
    title = f"What changes the effect of {brief(feature_title(result.feature))}"
    if result.feature is None:
        title = "Which features act together?"
    return figure(title, notes, [ranking])
