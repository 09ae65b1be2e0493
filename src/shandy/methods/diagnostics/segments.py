"""Weak segments: groups of rows, named by a short rule, on which the model does badly."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import Bools, Ints
from shandy.core.parameters import takes
from shandy.core.steps import Progress, Steps, part, run
from shandy.data.labels import number_text
from shandy.data.table.feature import Feature
from shandy.methods.diagnostics.outcomes import (
    Outcomes,
    affordable_rows,
    find_outcomes,
    on_scale_of_y,
)
from shandy.methods.diagnostics.parameters import SegmentParameters
from shandy.methods.diagnostics.rules import Binned, Search
from shandy.methods.diagnostics.trials import (
    FEWEST_ROWS,
    FEWEST_SEARCHED,
    Errors,
    Kind,
    Trial,
    as_evidence,
    standardise,
)
from shandy.methods.ice.cuts import all_of, rule_text
from shandy.methods.result import Result
from shandy.models.parameters import TableOptions
from shandy.models.table_model import TableModel

MOST_SEARCHED = 50_000
LEAST_EXCESS = 0.2
"""A segment's extra error, or its bias, is at least this share of the usual error."""
MOST_OVERLAP = 0.5
"""The share of the smaller of two segments that may also lie in the other."""
TOO_FEW = "There are too few rows to find a segment in one half and confirm it in the other."
CAPPED = (
    "Wild errors count in full in these figures, but were capped in the search. "
    "Capped, the loss of all rows is {}."
)
"""With no count of them, since an export carries the note, and they may be one row's."""
ONLY_BIASED = "A segment with no more loss than all rows is listed for its bias alone."
LOPSIDED = "1% of the rows have most of the error, which can hide segments. Check their y."
OUTWEIGHED = "Segments that were confirmed, but have no more loss than all rows, are left out."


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
        "bias" if the errors were confirmed to lean one way; else they are only large.
    rows : ndarray of shape (size,)
        The positions of the rows, ascending.
    worst_row : int
        The position of the one with the largest error, times its weight if it has one.
    loss, bias : float
        Their mean loss, and their mean of predicted minus actual.
    held_out_loss : float
        The mean loss of those that the search did not see, which its choice cannot inflate.
    share : float
        Their share of all judged rows, by weight.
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
    loss_name : {"absolute error", "log loss", "error rate"}
        The last is for a classifier with no probabilities.
    loss : float
        The mean loss of all rows.
    judged : ndarray of shape (n_rows,)
        The positions of the rows that have a known y and some weight.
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
    judged: Ints
    notes: tuple[str, ...]

    @property
    def n_rows(self) -> int:
        return len(self.judged)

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
    model: TableModel, parameters: SegmentParameters
) -> Steps[SegmentsResult]:
    rows = affordable_rows(model, parameters, FEWEST_SEARCHED)
    model = on_scale_of_y(model, parameters)
    outcomes = yield from part(find_outcomes(model, parameters.output, rows), 0, 0.2)
    errors, n_rows = Errors.of(outcomes), len(outcomes.rows)
    search = find_segments(model.table.columns, outcomes, errors, parameters)
    found = yield from part(search, 0.2, 1)
    usual = outcomes.mean(errors.tamed)

    def tamed(segment: Segment) -> float:
        is_inside = np.isin(outcomes.rows, segment.rows)
        return outcomes.take(is_inside).mean(errors.tamed[is_inside])

    weak = [each for each in found if each.kind == "bias" or tamed(each) > usual]
    segments = apart(weak, parameters.n_segments, tamed)
    shares = np.sort(errors.tamed * outcomes.weights)
    is_lopsided = shares[len(shares) - n_rows // 100 :].sum() > shares.sum() / 2
    notes = {
        TOO_FEW: n_rows < FEWEST_SEARCHED,
        CAPPED.format(number_text(usual, 3)): (errors.tamed < errors.losses).any(),
        ONLY_BIASED: any(tamed(each) <= usual for each in segments),
        LOPSIDED: is_lopsided and not segments and not outcomes.target.classes,
        OUTWEIGHED: len(weak) < len(found) and len(segments) < parameters.n_segments,
    }
    return SegmentsResult(
        **outcomes.target.names,
        segments=tuple(segments),
        loss_name=errors.loss_name,
        loss=outcomes.mean(errors.losses),
        judged=outcomes.rows,
        notes=(*outcomes.notes, *(note for note, applies in notes.items() if applies)),
    )


def find_segments(
    features: Sequence[Feature], outcomes: Outcomes, reported: Errors, parameters: SegmentParameters
) -> Steps[list[Segment]]:
    """Each half is searched for each kind until a rule fails, so noise gets four tries at most."""
    weights, judged = as_evidence(outcomes), outcomes.rows
    if len(judged) < FEWEST_SEARCHED:
        return []
    order = np.random.default_rng(parameters.random_state).permutation(len(judged))
    halves = np.array_split(order, 2)
    binned = []
    for feature in features:
        binned.append(Binned.of(feature, judged, weights))
        yield Progress(0.1 * len(binned) / len(features))
    errors = unexplained = reported.scores
    least = {kind: LEAST_EXCESS * outcomes.mean(np.abs(each)) for kind, each in errors.items()}
    turns, found = [(kind, 0) for kind in errors], list[Segment]()
    n_searches = 4 + 2 * max(5, parameters.n_segments)
    for done in range(n_searches):
        if not turns:
            break
        kind, half = turns.pop(0)
        seen, unseen = np.sort(halves[half][:MOST_SEARCHED]), halves[1 - half]
        smallest = max(FEWEST_ROWS, parameters.min_share * weights[seen].sum())
        scores, ideal = standardise(unexplained[kind], weights, seen)
        search = Search(binned, judged, seen, weights, scores, ideal, smallest)
        shares = 0.1 + 0.9 * np.array([done, done + 1]) / n_searches
        rule = yield from part(search.best_rule(), *shares)
        is_inside = np.logical_and.reduce([np.ones(len(judged), dtype=bool), *rule.values()])
        trial = Trial(weights, is_inside, seen[is_inside[seen]], unseen)
        if trial.confirms(unexplained[kind], least[kind]):
            # It may stand out only once other segments are explained, which is not weak.
            if kinds := [each for each in errors if trial.confirms(errors[each], least[each])]:
                found.append(_describe(outcomes, reported, rule, trial, kinds[-1]))
            unexplained = {each: trial.explain(unexplained[each], each) for each in errors}
            turns.append((kind, half))
        elif not half:
            turns.append((kind, 1))
    return found


def _describe(
    outcomes: Outcomes, errors: Errors, rule: Mapping[Feature, Bools], trial: Trial, kind: Kind
) -> Segment:
    inside = outcomes.take(trial.is_inside)
    unseen = trial.unseen[trial.is_inside[trial.unseen]]
    features = sorted(rule, key=lambda feature: feature.position)
    texts = [rule_text(each, each.coordinates(outcomes.rows), rule[each]) for each in features]
    return Segment(
        rule=all_of(texts),
        features=tuple(feature.name for feature in features),
        kind=kind,
        rows=inside.rows,
        worst_row=inside.worst_row,
        loss=inside.mean(errors.losses[trial.is_inside]),
        bias=inside.mean(errors.residuals[trial.is_inside]),
        held_out_loss=outcomes.take(unseen).mean(errors.losses[unseen]),
        share=float(inside.weights.sum() / outcomes.weights.sum()),
    )


def apart(
    segments: Sequence[Segment], most: int, badness: Callable[[Segment], float] = attrgetter("loss")
) -> list[Segment]:
    """The highest loss first, without any that overlaps a worse one much."""
    kept: list[Segment] = []
    for one in sorted(segments, key=badness, reverse=True):
        shared = (np.isin(one.rows, old.rows).sum() / min(one.size, old.size) for old in kept)
        if max(shared, default=0) <= MOST_OVERLAP:
            kept.append(one)
    return sorted(kept[:most], key=attrgetter("loss"), reverse=True)
