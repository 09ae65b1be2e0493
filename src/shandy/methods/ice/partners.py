"""A feature's interaction partners, by Friedman's H."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import Floats, Ints, distinct_rows
from shandy.core.errors import ShandyError, shorten
from shandy.core.parameters import takes
from shandy.core.steps import Progress, Steps, part, run
from shandy.data.labels import feature_title, number_text
from shandy.data.table.feature import Feature
from shandy.methods.effects import explained_features
from shandy.methods.effects.choice import screen
from shandy.methods.ice.parameters import InteractionParameters
from shandy.methods.ice.shapes import rounding
from shandy.methods.result import Result
from shandy.models.changes import Change
from shandy.models.parameters import TableOptions
from shandy.models.table_model import TableModel


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class InteractionResult(Result):
    """How strongly other features interact with one, the strongest first.

    Attributes
    ----------
    feature : hashable
    strength : Series
        The standard deviation of the part of each pair's partial dependence that is not the sum of
        the two features' own, in the output's units.
    h : Series
        Friedman's H: ``strength`` over the standard deviation of the pair's partial dependence.
        It can be large for two features that hardly matter, so it does not set the order.
    n_rows : int
        The rows that were used.
    n_skipped : int
        The features that were not measured.
    """

    feature: Hashable
    strength: "pd.Series[float]"
    h: "pd.Series[float]"
    n_rows: int
    n_skipped: int

    def to_frame(self) -> pd.DataFrame:
        """A row per partner."""
        return pd.DataFrame({"strength": self.strength, "h": self.h})

    def __repr__(self) -> str:
        leaders = ", ".join(
            f"{shorten(feature_title(name), 30)} {number_text(strength, 3)} (H {h:.2f})"
            for name, strength, h in self.to_frame().head(5).itertuples(name=None)
        )
        name = shorten(feature_title(self.feature))
        return f"<Interactions of {name} on {self.output_title}: {leaders or 'no partners'}>"


@takes(InteractionParameters, TableOptions)
def interactions(model: Any, X: Any, feature: Any = None, **keywords: Any) -> InteractionResult:
    """Rank the features that change the effect of ``feature``.

    Parameters
    ----------
    model : estimator or callable
    X : table
    feature : name, optional
        The default is the most important feature.

    Returns
    -------
    InteractionResult
    """
    opened, parameters = TableModel.open(
        model, X, {**keywords, "feature": feature}, InteractionParameters
    )
    return run(compute_interactions(opened, parameters), "Interactions")


def compute_interactions(
    model: TableModel, parameters: InteractionParameters
) -> Steps[InteractionResult]:
    """Each partner adds to a draft."""
    feature, *second = yield from explained_features(model, parameters, parameters.feature)
    if second:
        raise ShandyError("Interaction partners belong to one feature; give one name, not a pair.")
    table, outputs, seed = model.table, model.outputs, parameters.random_state
    output = outputs.find(parameters.output)
    rows = table.sample(parameters.n_rows, seed)
    partners = [each for each in table.features if each is not feature]
    if len(partners) > parameters.n_partners:
        search = screen(model, output, seed, parameters.n_partners, feature.position)
        partners = [table.features[at] for at in (yield from part(search, 0, 0))]
    measured: list[tuple[Hashable, float, float]] = []

    def result() -> InteractionResult:
        ranked = sorted(measured, key=lambda each: -each[1])
        index = pd.Index([each[0] for each in ranked], name="feature", tupleize_cols=False)
        return InteractionResult(
            output=outputs.labels[output],
            output_title=outputs.title(output),
            feature=feature.name,
            strength=pd.Series([each[1] for each in ranked], index, float, "strength"),
            h=pd.Series([each[2] for each in ranked], index, float, "h"),
            n_rows=len(rows),
            n_skipped=len(table.features) - 1 - len(ranked),
        )

    for done, partner in enumerate(partners):
        start, end = done / len(partners), (done + 1) / len(partners)
        strength, h = yield from part(_measure(model, output, rows, (feature, partner)), start, end)
        measured.append((partner.name, strength, h))
        yield Progress(end, draft=result())
    return result()


def _measure(
    model: TableModel, output: int, rows: Ints, pair: Sequence[Feature]
) -> Steps[tuple[float, float]]:
    """Partial dependences at the rows' own values, each averaged over the same rows."""
    points = np.column_stack([feature.coordinates(rows) for feature in pair])
    points = points[~np.isinf(points).any(axis=1)]
    if not len(points):
        return 0.0, 0.0
    changes, groups = [], []
    for columns in ([0, 1], [0], [1]):
        values: Floats = np.ascontiguousarray(points[:, columns])
        first, group = distinct_rows(values)
        positions = tuple(pair[at].position for at in columns)
        changes.append(Change(rows, positions, values[first][None]))
        groups.append(group)
    answers = yield from model.sweep(changes, output)
    joint, own, other = (
        answer.mean(axis=0)[group] for answer, group in zip(answers, groups, strict=True)
    )
    strength = float((joint - own - other).std())
    if strength <= rounding(answers[0]):
        return 0.0, 0.0
    return strength, strength / max(float(joint.std()), strength)
