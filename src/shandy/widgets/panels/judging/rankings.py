"""The features by the loss that shuffling them adds, and the pairs by interaction."""

from collections.abc import Hashable
from typing import Any, TypedDict

from shandy.core.steps import Steps
from shandy.data.labels import feature_title
from shandy.methods.diagnostics.outcomes import has_test_outcomes
from shandy.methods.diagnostics.parameters import PermutationParameters
from shandy.methods.diagnostics.permutation import PermutationResult, compute_permutation_importance
from shandy.methods.ice import InteractionParameters, InteractionResult, compute_interactions
from shandy.models.parameters import TableParameters
from shandy.render.summaries import FEWEST
from shandy.widgets.panels.focus import PLOTTED_ROWS, TableView
from shandy.widgets.panels.judging.base import JudgingView
from shandy.widgets.panels.lime.bars import LIME
from shandy.widgets.panels.ranking import PAID_ROWS
from shandy.widgets.runtime.view import setting
from shandy.widgets.terms import Terms

MOST_LISTED = 200
SHUFFLED_CELLS, FEWEST_SHUFFLED = 2**28, 100
"""A row costs its width once for each feature, so a wide table has fewer rows shuffled."""


class Scored(TypedDict):
    """A feature or a group with a standard error, or a pair with Friedman's H."""

    name: str | None
    features: list[int]
    score: float
    error: float | None
    h: float | None


class ScoreList(TypedDict):
    items: list[Scored]
    notes: list[str]


class LossRanking(JudgingView[ScoreList | str]):
    slot = "losses"
    is_tab = is_background = True

    feature_groups: Any = setting(LIME.feature_groups)

    def judge(self) -> Steps[ScoreList]:
        """Only test rows show that a feature is overfitted, so they are used wherever given."""
        use_test = self.parameters.use_test or has_test_outcomes(self.model)
        size = max(FEWEST_SHUFFLED, SHUFFLED_CELLS // len(self.table.features) ** 2)
        size = min(size, PLOTTED_ROWS if self.model.is_local else PAID_ROWS)
        arguments = self.arguments(
            PermutationParameters,
            use_test=use_test,
            sample_size=size,
            feature_groups=self.feature_groups,
        )
        found = yield from compute_permutation_importance(*arguments)
        self._n_rows = found.n_rows
        rows = f"{found.n_rows:,} {'test ' * found.is_test}rows"
        notes = [f"Rise in {found.loss_name} when shuffled, on {rows}.", *found.notes]
        if len(found.importance) > MOST_LISTED:
            notes.append(f"The first {MOST_LISTED} of {len(found.importance):,} features.")
        items: list[Scored] = [
            {
                "name": feature_title(name, self.table.noun),
                "features": [self._opened(name, found)],
                "score": rise,
                "error": error,
                "h": None,
            }
            for name, rise, error in found.to_frame().head(MOST_LISTED).itertuples(name=None)
        ]
        return {"items": items, "notes": notes}

    def _opened(self, name: Hashable, found: PermutationResult) -> int:
        """What a click opens: a whole variable, or else a group's first feature."""
        is_variable = any(each.name == name for each in self.table.variables)
        return self.position(name if is_variable else found.groups.get(name, (name,))[0])

    def summary(self, terms: Terms) -> ScoreList | str:
        is_safe = self._n_rows >= len(terms.rows) + FEWEST
        return self.payload if is_safe else "Too few rows have a known y to share this ranking."


class PairRanking(TableView[InteractionResult, ScoreList]):
    slot = "pairs"
    is_tab = is_background = is_shared_whole = True

    parameters: TableParameters

    def compute(self) -> Steps[InteractionResult]:
        return compute_interactions(self.model, InteractionParameters.shared_with(self.parameters))

    def present(self, result: InteractionResult) -> ScoreList:
        items: list[Scored] = [
            {
                "name": None,
                "features": [*map(self.position, pair)],
                "score": strength,
                "error": None,
                "h": h,
            }
            for pair, strength, h in result.to_frame().head(MOST_LISTED).itertuples(name=None)
            if strength > 0
        ]
        n_measured = len(result.strength)
        pairs = f"{n_measured:,} of {n_measured + result.n_skipped:,} pairs"
        scope = pairs if result.n_skipped else "all pairs"
        return {"items": items, "notes": [f"Interaction of {scope}, on {result.n_rows:,} rows."]}
