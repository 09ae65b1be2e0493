"""Which pairs of features interact, by Friedman's H."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import comb, isqrt
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import Floats, Ints, distinct_rows
from shandy.core.errors import ShandyError, shorten
from shandy.core.parameters import takes
from shandy.core.steps import Progress, Steps, part, run
from shandy.data.labels import feature_title, number_text, whole_name
from shandy.data.table.feature import Feature
from shandy.data.table.weights import Sample, mean, variance
from shandy.methods.effects.choice import screen, screen_size
from shandy.methods.ice.parameters import InteractionParameters
from shandy.methods.ice.shapes import rounding
from shandy.methods.result import Result
from shandy.models.changes import Change
from shandy.models.parameters import TableOptions
from shandy.models.table_model import TableModel

FEWEST_ROWS = 6


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class InteractionResult(Result):
    """How strongly pairs of features interact, the strongest first.

    Attributes
    ----------
    feature : hashable or None
        The feature whose partners index the scores. With None, pairs of names index them.
    strength : Series of shape (n_pairs,)
        The standard deviation of the part of each pair's partial dependence that is not the sum of
        the two features' own, in the output's units.
    h : Series of shape (n_pairs,)
        Friedman's H: ``strength`` over the standard deviation of the pair's partial dependence.
        It can be large for two features that hardly matter, so it does not set the order.
    n_rows : int
        The rows that were used.
    n_skipped : int
        The pairs that were not measured.

    Examples
    --------
    >>> import numpy as np, shandy
    >>> X = np.random.default_rng(0).normal(size=(30, 3))
    >>> shandy.interactions(lambda X: X[:, 0] * X[:, 2], X).labels[0]
    'column 0 × column 2'
    """

    feature: Hashable
    strength: "pd.Series[float]"
    h: "pd.Series[float]"
    n_rows: int
    n_skipped: int

    @property
    def labels(self) -> list[str]:
        """Each partner or pair as short text."""
        pairs = self.strength.index if self.feature is None else zip(self.strength.index)
        return [" × ".join(whole_name(feature_title(name)) for name in pair) for pair in pairs]

    def to_frame(self) -> pd.DataFrame:
        """A row per partner or pair."""
        return pd.DataFrame({"strength": self.strength, "h": self.h})

    def __repr__(self) -> str:
        leaders = ", ".join(
            f"{label} {number_text(strength, 3)} (H {h:.2f})"
            for label, strength, h in zip(self.labels[:5], self.strength, self.h, strict=False)
        )
        name = "all pairs" if self.feature is None else shorten(feature_title(self.feature))
        return f"<Interactions of {name} on {self.output_title}: {leaders or 'no partners'}>"


@takes(InteractionParameters, TableOptions)
def interactions(model: Any, X: Any, feature: Any = None, **keywords: Any) -> InteractionResult:
    """Rank all pairs of features by interaction, or those that change the effect of ``feature``.

    Parameters
    ----------
    model : estimator or callable
    X : table
    feature : name, optional
        The default is all pairs.

    Returns
    -------
    InteractionResult

    Examples
    --------
    >>> import numpy as np, pandas as pd, shandy
    >>> X = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 3)), columns=["a", "b", "c"])
    >>> shandy.interactions(lambda X: X["a"] * X["c"] + X["b"], X).strength.index[0]
    ('a', 'c')
    """
    opened, parameters = TableModel.open(
        model, X, {**keywords, "feature": feature}, InteractionParameters
    )
    return run(compute_interactions(opened, parameters), "Interactions")


def compute_interactions(
    model: TableModel, parameters: InteractionParameters, rows: Ints | None = None
) -> Steps[InteractionResult]:
    """Among a selection of ``rows``, or among all. Drafts hold the pairs measured so far."""
    table, seed = model.table, parameters.random_state
    named = () if parameters.feature is None else table.pick(parameters.feature)
    if len(named) > 1:
        raise ShandyError("Interaction partners belong to one feature; give one name, not a pair.")
    taken = {at for each in named for at in table.schema.find_all(each.name)}
    others = [each for each in table.features if each.position not in taken]
    n_free, n_kept = 2 - len(named), min(len(others), parameters.n_partners)
    n_pairs, n_rows = comb(len(others), n_free), min(parameters.n_rows, table.n_counted)
    # A pair takes three squares of rows by rows, of which two are shared with other pairs.
    n_squares = comb(n_kept, n_free) + n_kept + len(named)
    if model.budget.is_set and any(each.summary.n_infinite for each in table.features):
        n_squares = 3 * comb(n_kept, n_free)
    least, spent = n_squares * min(n_rows, FEWEST_ROWS) ** 2, 0
    if n_kept < len(others):
        _, spent = screen_size(model, n_kept, least, has_partner=bool(named))
    model.budget.afford(spent + least)
    n_rows = min(n_rows, isqrt((model.budget.allowance - spent) // max(1, n_squares)))
    sample = table.weighted_sample(n_rows, seed, None if rows is None else np.unique(rows))
    if not len(sample):
        raise ShandyError("The selected rows all have a weight of 0; select others.")
    outputs = model.outputs
    output = outputs.find(parameters.output)
    if n_kept < len(others):
        # A sequence's whole variable is screened by its last step.
        search = screen(model, output, seed, n_kept, max(taken, default=None), least)
        found = set((yield from part(search, 0, 0)).tolist())
        others = [each for each in others if each.position in found]
    choices = list(combinations(others, n_free))
    measured: list[tuple[Hashable, float, float]] = []

    def result() -> InteractionResult:
        ranked = sorted(measured, key=lambda each: -each[1])
        keys = [each[0] for each in ranked]
        index = pd.Index(keys, name="feature" if named else "pair", tupleize_cols=False)
        return InteractionResult(
            output=outputs.labels[output],
            output_title=outputs.title(output),
            feature=named[0].name if named else None,
            strength=pd.Series([each[1] for each in ranked], index, float, "strength"),
            h=pd.Series([each[2] for each in ranked], index, float, "h"),
            n_rows=len(sample),
            n_skipped=n_pairs - len(ranked),
        )

    for done, chosen in enumerate(choices):
        start, end = done / len(choices), (done + 1) / len(choices)
        strength, h = yield from part(_measure(model, output, sample, named + chosen), start, end)
        names = tuple(each.name for each in chosen)
        measured.append((names[0] if named else names, strength, h))
        # A draft sorts all the pairs so far, so a long ranking gets fewer.
        yield Progress(end, draft=None if done % (1 + len(choices) // 50) else result())
    return result()


def _measure(
    model: TableModel, output: int, sample: Sample, pair: Sequence[Feature]
) -> Steps[tuple[float, float]]:
    """Partial dependences at the rows' own values, each averaged over the same rows."""
    points = np.column_stack([feature.coordinates(sample.rows) for feature in pair])
    finite = np.flatnonzero(~np.isinf(points).any(axis=1))
    points, weights = points[finite], sample[finite].weights
    if not len(points):
        return 0.0, 0.0
    changes, groups = [], []
    for columns in ([0, 1], [0], [1]):
        values: Floats = np.ascontiguousarray(points[:, columns])
        first, group = distinct_rows(values)
        positions = tuple(pair[at].position for at in columns)
        changes.append(Change(sample.rows, positions, values[first][None]))
        groups.append(group)
    answers = yield from model.sweep(changes, output)
    joint, own, other = (
        mean(answer, sample.weights)[group] for answer, group in zip(answers, groups, strict=True)
    )
    strength = float(variance(joint - own - other, weights)) ** 0.5
    if strength <= rounding(answers[0]):
        return 0.0, 0.0
    return strength, strength / max(float(variance(joint, weights)) ** 0.5, strength)
