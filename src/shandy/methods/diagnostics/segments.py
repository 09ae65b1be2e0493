"""Weak segments: groups of rows, named by a short rule, on which the model does badly."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from shandy.core.arrays import Bools, Floats, Ints
from shandy.core.parameters import takes
from shandy.core.steps import Progress, Steps, part, run
from shandy.data.labels import MISSING, number_text
from shandy.data.table.feature import Feature
from shandy.methods.diagnostics.estimates import mean
from shandy.methods.diagnostics.groups import weighted_quantiles
from shandy.methods.diagnostics.outcomes import Outcomes, find_outcomes, on_scale_of_y
from shandy.methods.diagnostics.parameters import SegmentParameters
from shandy.methods.diagnostics.rules import Binned, Search
from shandy.methods.ice.cuts import rule_text
from shandy.methods.result import Result
from shandy.models.parameters import TableOptions
from shandy.models.table_model import TableModel

Kind = Literal["loss", "bias"]

FEWEST_ROWS = 10
MOST_SEARCHED = 50_000
MOST_CHANCE = 0.01
"""How likely random rows may be to look as weak as a segment's held-out rows do."""
LEAST_EXCESS = 0.2
"""A segment's extra error, or its bias, is at least this share of the usual error."""
MOST_OVERLAP = 0.5
"""The share of the smaller of two segments that may also lie in the other."""
TAIL = 0.002
"""Scores are clipped at this share from each end, so that no few rows make a segment."""
TOO_FEW = "There are too few rows to find a segment in one half and confirm it in the other."


@dataclass(frozen=True, eq=False)
class Segment:
    """The rows that meet a rule.

    Attributes
    ----------
    rule : str
        The conditions in words, such as "region = north and 20 < age ≤ 30".
    features : tuple
        The feature of each condition.
    kind : {"loss", "bias"}
        What was confirmed: large errors, or errors of one sign.
    rows : ndarray of shape (size,)
        The positions of the rows, ascending.
    worst_row : int
        The position of the one with the largest loss.
    loss, bias : float
        Their mean loss, and their mean of predicted minus actual.
    held_out_loss : float
        The mean loss of those that the search did not see, which its choice cannot inflate.
    share : float
        Their share of all judged rows.
    """

    rule: str
    features: tuple[Hashable, ...]
    kind: Kind
    rows: Ints
    worst_row: int
    loss: float
    bias: float
    held_out_loss: float
    share: float

    def __post_init__(self) -> None:
        self.rows.flags.writeable = False

    @property
    def size(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        bias = f", bias {number_text(self.bias, 3)}" * (self.kind == "bias")
        return f"<{self.rule}: {self.size:,} rows, loss {number_text(self.loss, 3)}{bias}>"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class SegmentsResult(Result):
    """Where a model is weak.

    Attributes
    ----------
    segments : tuple of Segment
        The highest loss first; empty if none was confirmed.
    loss_name : {"squared error", "log loss", "error rate"}
        The last is for a classifier with no probabilities.
    loss : float
        The mean loss of all rows.
    n_rows : int
    notes : tuple of str

    Examples
    --------
    >>> import numpy as np, shandy
    >>> X = np.arange(100.0)[:, None]
    >>> shandy.weak_segments(lambda X: X[:, 0], X, X[:, 0]).segments
    ()
    """

    segments: tuple[Segment, ...]
    loss_name: str
    loss: float
    n_rows: int
    notes: tuple[str, ...]

    def to_frame(self) -> pd.DataFrame:
        """A row per segment."""
        names = ["rule", "kind", "size", "share", "loss", "held_out_loss", "bias", "worst_row"]
        return pd.DataFrame({name: [getattr(s, name) for s in self.segments] for name in names})

    def __repr__(self) -> str:
        whole = f"{self.n_rows:,} rows with {self.loss_name} {number_text(self.loss, 3)}"
        heading = f"{'Weak segments' if self.segments else 'No weak segment'} among {whole}"
        return "\n".join([heading, *(f"  {each!r}" for each in self.segments), *self.notes])


@takes(SegmentParameters, TableOptions)
def weak_segments(model: Any, X: Any, y: Any, **keywords: Any) -> SegmentsResult:
    """Find groups of rows with a high loss or a steady bias, by rules on up to three features.

    Rules are found on one half of the rows, and kept only if the other half confirms them.

    Parameters
    ----------
    model : estimator or callable
    X : table of shape (n_rows, n_columns)
    y : array-like of shape (n_rows,) or (n_rows, n_targets)

    Returns
    -------
    SegmentsResult

    Examples
    --------
    >>> import numpy as np, pandas as pd, shandy
    >>> X = pd.DataFrame({"age": np.arange(1000) % 50 + 20})
    >>> y = X["age"] + 10.0 * (X["age"] > 60)
    >>> shandy.weak_segments(lambda X: 1.0 * X["age"], X, y).segments[0].rule
    'age > 60'
    """
    opened, parameters = TableModel.open(model, X, keywords, SegmentParameters, y)
    return run(compute_weak_segments(opened, parameters), "Weak segments")


def compute_weak_segments(
    model: TableModel, parameters: SegmentParameters, rows: Ints | None = None
) -> Steps[SegmentsResult]:
    """Within a selection of ``rows``, or among all."""
    model = on_scale_of_y(model, parameters, use_test=parameters.use_test)
    outcomes = yield from part(find_outcomes(model, parameters.output, rows), 0, 0.2)
    is_enough = outcomes.weights.sum() >= 4 * FEWEST_ROWS and len(outcomes.rows) > 1
    segments: list[Segment] = []
    if is_enough:
        segments = yield from part(_find(model.table.features, outcomes, parameters), 0.2, 1)
    return SegmentsResult(
        **outcomes.target.names,
        segments=tuple(segments),
        loss_name=outcomes.target.loss_name,
        loss=outcomes.mean(outcomes.losses),
        n_rows=len(outcomes.rows),
        notes=outcomes.notes + (() if is_enough else (TOO_FEW,)),
    )


def _find(
    features: Sequence[Feature], outcomes: Outcomes, parameters: SegmentParameters
) -> Steps[list[Segment]]:
    """Each half is searched for each kind until a rule fails, so noise gets four tries at most."""
    weights, judged, most = outcomes.weights, outcomes.rows, parameters.n_segments
    order = np.random.default_rng(parameters.random_state).permutation(len(judged))
    halves = np.array_split(order, 2)
    binned = []
    for feature in features:
        binned.append(Binned.of(feature, judged, weights))
        yield Progress(0.1 * len(binned) / len(features))
    errors = _errors(outcomes)
    usual = outcomes.mean(np.abs(errors.get("bias", errors["loss"])))
    least = {"loss": LEAST_EXCESS * outcomes.mean(errors["loss"]), "bias": LEAST_EXCESS * usual}
    is_left = np.ones(len(judged), dtype=bool)
    turns = [(kind, 0) for kind in errors]
    found, kept, to_do = list[Segment](), list[Segment](), 0.9
    while turns and len(kept) < most and len(found) < 2 * most:
        kind, half = turns.pop(0)
        searched, held_out = np.sort(halves[half][:MOST_SEARCHED]), halves[1 - half]
        smallest = max(FEWEST_ROWS, parameters.min_share * weights[searched].sum())
        seen, unseen = searched[is_left[searched]], held_out[is_left[held_out]]
        if not len(seen):
            continue
        scores, ideal = _standardise(errors[kind], weights, seen)
        search = Search(binned, judged, seen, weights, scores, ideal, smallest)
        rule = yield from part(search.best_rule(), 1 - to_do, 1 - 0.75 * to_do)
        to_do *= 0.75
        is_inside = np.logical_and.reduce([np.ones_like(is_left), *rule.values()])
        signed = errors[kind] * np.sign((weights * scores * is_inside)[seen].sum())
        if _is_confirmed(signed[unseen], weights[unseen], is_inside[unseen], least[kind]):
            found.append(_describe(outcomes, rule, is_inside, kind, held_out))
            kept = _apart(found)
            is_left &= ~is_inside
            turns.append((kind, half))
        elif not half:
            turns.append((kind, 1))
    return kept[:most]


def _errors(outcomes: Outcomes) -> dict[Kind, Floats]:
    """What each kind of search scores a row by. Squares would let a few rows decide."""
    target, actual = outcomes.target, outcomes.actual
    residuals = outcomes.predicted - actual
    if target.is_overall:
        return {"loss": outcomes.losses}
    if target.classes:
        return {"loss": outcomes.losses, "bias": residuals}
    rounding = 1e-6 * actual.std() + 1e-13 * np.abs(actual).max()
    residuals = residuals * (np.abs(residuals) > rounding)
    return {"loss": np.abs(residuals), "bias": residuals}


def _standardise(errors: Floats, weights: Floats, rows: Ints) -> tuple[Floats, float]:
    """Scores with mean 0 and variance 1 on ``rows``, and the score of no error at all."""
    own, weights = errors[rows], weights[rows]
    low, high = weighted_quantiles(own, weights, np.array([TAIL, 1 - TAIL]))
    if low == high:
        return np.zeros(len(errors)), 0.0
    clipped = errors.clip(low, high)
    centre = np.average(clipped[rows], weights=weights)
    spread = np.sqrt(np.average(np.square(clipped[rows] - centre), weights=weights))
    return (clipped - centre) / spread, float(-centre / spread)


def _is_confirmed(errors: Floats, weights: Floats, is_inside: Bools, least: float) -> bool:
    """Whether the errors inside are above 0, and above the others, by much and beyond doubt."""
    if is_inside.all() or weights[is_inside].sum() < FEWEST_ROWS / 2:
        return False
    inside, outside = (mean(errors[side], weights[side]) for side in (is_inside, ~is_inside))
    if inside.value - max(outside.value, 0) < least:
        return False
    if inside.value < 1.5 * inside.margin(weights[is_inside]):
        return False
    # Chernoff's bound holds for errors of any shape, where a normal test fails on rare ones.
    scores = _standardise(errors, weights, np.arange(len(errors)))[0]
    tilts = np.geomspace(0.005, 5, 20)
    growths = np.array([logsumexp(tilt * scores, b=weights / weights.sum()) for tilt in tilts])
    log_chances = inside.size * growths - tilts * (weights[is_inside] @ scores[is_inside])
    return bool(log_chances.min() < np.log(MOST_CHANCE))


def _describe(
    outcomes: Outcomes, rule: Mapping[Feature, Bools], is_inside: Bools, kind: Kind, held_out: Ints
) -> Segment:
    inside, unseen = outcomes.take(is_inside), outcomes.take(held_out[is_inside[held_out]])
    features = sorted(rule, key=lambda feature: feature.position)
    texts = [rule_text(each, each.coordinates(outcomes.rows), rule[each]) for each in features]
    if len(texts) > 1:
        texts = [f"({text})" if text.endswith(f" or {MISSING}") else text for text in texts]
    return Segment(
        rule=" and ".join(texts),
        features=tuple(feature.name for feature in features),
        kind=kind,
        rows=inside.rows,
        worst_row=int(inside.rows[inside.losses.argmax()]),
        loss=inside.mean(inside.losses),
        bias=inside.mean(inside.predicted - inside.actual),
        held_out_loss=unseen.mean(unseen.losses),
        share=float(inside.weights.sum() / outcomes.weights.sum()),
    )


def _apart(segments: Sequence[Segment]) -> list[Segment]:
    """The worst first, without any that overlaps a worse one much."""
    kept: list[Segment] = []
    for one in sorted(segments, key=lambda segment: -segment.loss):
        shared = (np.isin(one.rows, old.rows).sum() / min(one.size, old.size) for old in kept)
        if max(shared, default=0) <= MOST_OVERLAP:
            kept.append(one)
    return kept
