"""Weak segments, each of which a click selects."""

from typing import TypedDict

import numpy as np

from shandy.core.arrays import Ints
from shandy.core.steps import Steps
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


def _is_shareable(segment: Segment, judged: Ints, terms: Terms) -> bool:
    # The losses of two sets of rows give that of the judged rows in which they differ.
    others = [judged[:0], judged, terms.selection, np.setdiff1d(judged, terms.selection)]
    return terms.allows_rule(segment.rule, segment.features) and all(
        is_untelling(np.setxor1d(segment.rows, np.intersect1d(rows, judged)), terms)
        for rows in [*others, *terms.groups]
    )


class WeakSegments(JudgingView[SegmentList | str]):
    slot = "segments"
    is_tab = is_background = True

    def judge(self) -> Steps[SegmentList]:
        found = yield from compute_weak_segments(*self.arguments(SegmentParameters))
        self._segments, self._judged = found.segments, found.judged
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
            {
                **listed,
                "rule": terms.rounded_rule(segment.rule, segment.features),
                "key": "",
                "worst_row": None,
            }
            for listed, segment in zip(live["segments"], self._segments, strict=True)
            if _is_shareable(segment, self._judged, terms)
        ]
        notes = live["notes"] + [LEFT_OUT] * (len(kept) < len(self._segments))
        loss = live["loss"] if live["count"] >= len(terms.rows) + FEWEST else np.nan
        return {**live, "segments": kept, "loss": loss, "notes": notes}
