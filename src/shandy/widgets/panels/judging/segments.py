"""Weak segments, each of which a click selects."""

import re
from typing import TypedDict

import numpy as np

from shandy.core.errors import shorten
from shandy.core.steps import Steps
from shandy.data.table.feature import Feature
from shandy.methods.diagnostics.parameters import SegmentParameters
from shandy.methods.diagnostics.segments import Segment, compute_weak_segments
from shandy.render.summaries import FEWEST
from shandy.widgets.panels.judging.base import JudgingView, is_untelling
from shandy.widgets.terms import Terms

LEFT_OUT = "Segments that name a hidden column or tell of under five rows are left out."


class WeakSegment(TypedDict):
    """``bias`` is given where it was confirmed."""

    rule: str
    key: str
    count: int
    loss: float
    bias: float | None
    worst_row: int | None


class SegmentList(TypedDict):
    """``loss`` and ``count`` are those of all rows."""

    segments: list[WeakSegment]
    loss_name: str
    loss: float
    count: int
    notes: list[str]


def _is_shareable(segment: Segment, terms: Terms) -> bool:
    for feature in map(terms.table.column, segment.features):
        levels, counts = feature.unweighted.distinct()
        rare = feature.labels(levels[counts < FEWEST]) if feature.is_categorical else []
        if feature.position not in terms.columns or any(
            shorten(each, 30) in segment.rule for each in rare
        ):
            return False
        if feature.scale == "number" and _names_a_record(segment, feature.unweighted):
            return False
    # The losses of two sets of rows give that of the rows in which they differ.
    everyone = np.arange(terms.table.n_rows)
    others = [everyone[:0], everyone, terms.selection, np.setdiff1d(everyone, terms.selection)]
    return all(
        is_untelling(np.setxor1d(segment.rows, rows), terms) for rows in [*others, *terms.groups]
    )


def _names_a_record(segment: Segment, feature: Feature) -> bool:
    """Whether a bound of the rule is no round number, but the value of very few rows."""
    values, counts = feature.distinct()
    rare = feature.axis(values[counts < FEWEST])
    bounds = [each.replace(",", "") for each in re.findall(r"-?\d[\d,]*\.?\d*", segment.rule)]
    return any(float(each) in rare for each in bounds if len(each.replace(".", "").strip("-0")) > 3)


class WeakSegments(JudgingView[SegmentList | str]):
    slot = "segments"
    is_tab = is_background = True

    def judge(self) -> Steps[SegmentList]:
        found = yield from compute_weak_segments(*self.arguments(SegmentParameters))
        self._segments = found.segments
        return {
            "segments": [*map(self._listed, found.segments)],
            "loss_name": found.loss_name,
            "loss": found.loss,
            "count": found.n_rows,
            "notes": list(found.notes),
        }

    def _listed(self, segment: Segment) -> WeakSegment:
        return {
            "rule": segment.rule,
            "key": self.offer(segment.rows),
            "count": segment.size,
            "loss": segment.loss,
            "bias": segment.bias if segment.kind == "bias" else None,
            "worst_row": segment.worst_row,
        }

    def share(self, terms: Terms) -> SegmentList | str:
        """Even a file with every plotted row has no column that the model is not given."""
        live = self.payload
        if isinstance(live, str):
            return live
        kept: list[WeakSegment] = [
            {**listed, "key": "", "worst_row": None}
            for listed, segment in zip(live["segments"], self._segments, strict=True)
            if _is_shareable(segment, terms)
        ]
        notes = live["notes"] + [LEFT_OUT] * (len(kept) < len(self._segments))
        loss = live["loss"] if live["count"] >= len(terms.rows) + FEWEST else np.nan
        return {**live, "segments": kept, "loss": loss, "notes": notes}
