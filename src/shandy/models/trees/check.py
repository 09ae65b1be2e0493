"""The model confirms some answers of each walk, or loses its trees.

The audit covers the splits. This covers the rest: the way from a batch to the trees' inputs, the
leaves' values and the link. Most rows are chosen by the data alone, since a misread model may well
look calm where it is wrong.
"""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import NoReturn

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.steps import Steps, part
from shandy.data.table.table import Table
from shandy.models.changes import Cells, Change, by_rows
from shandy.models.execution.batching import Runner
from shandy.models.execution.predictor import Batch
from shandy.models.execution.sweeps import predict_cells
from shandy.models.trees.audit import reaches_same_leaves
from shandy.models.trees.ensemble import Ensemble, Unsupported

logger = logging.getLogger("shandy.trees")

CHECKED_ROWS = 96
MOST_SEARCHED = 2**17
"""Of more rows times features than this, only evenly spaced rows are searched for odd ones."""


@dataclass(frozen=True)
class Check:
    """Its methods raise `Unsupported` where the model disagrees."""

    runner: Runner
    table: Table
    ensemble: Ensemble

    def splits(self, walk: Callable[[Ensemble, Floats], Floats]) -> None:
        try:
            is_right = self.ensemble.cache.get(
                ("audit", self.ensemble.signature), lambda: reaches_same_leaves(self.ensemble, walk)
            )
        except Exception as error:  # the libraries' insides may change
            self._drop(repr(error))
        if not is_right:
            self._drop("the library finds other leaves")

    def rows(
        self,
        points: Callable[[Ints], Floats],
        build: Callable[[Ints], Batch],
        answers: Floats,
        kept: slice,
    ) -> Steps[None]:
        some = np.union1d(self._odd_rows(len(answers), points), _ends(answers[:, 0]))
        row_bytes = self.table.source.row_bytes
        expected = self.runner.run(len(some), lambda stretch: build(some[stretch]), row_bytes, kept)
        yield from self._confirm(answers[some], expected)

    def sweep(self, answers: Mapping[Change, Floats], kept: slice) -> Steps[None]:
        """Each change gets a share of the odd rows, spread over its settings, and its two ends."""
        cells, walked = [], []
        checked: set[tuple[int, ...]] = set()
        for changes in sorted(by_rows(answers), key=lambda each: -len(each[0].rows)):
            # ALE's small changes only add detail to a large one of the same features.
            if checked.issuperset(change.features for change in changes):
                continue
            checked.update(change.features for change in changes)
            rows = changes[0].rows
            odd = self._odd_rows(len(rows), partial(_points, self.table, rows))
            shape = (len(changes), -(-len(odd) // len(changes)))
            shares = np.resize(np.random.default_rng(0).permutation(odd), shape)
            spread = np.linspace(0, 1, shape[1])
            for change, share in zip(changes, shares, strict=True):
                answer = answers[change]
                # Transposed, as a walk lays them out, so that nothing is copied.
                end_settings, end_rows = np.divmod(_ends(answer[..., 0].T), len(rows))
                some = np.concatenate([share, end_rows])
                settings = (spread * (change.size - 1)).astype(np.intp)
                settings = np.concatenate([settings, end_settings])
                cells.append(Cells(change, some * change.size + settings))
                walked.append(answer[some, settings])
        expected = predict_cells(self.runner, self.table, cells, kept)
        yield from self._confirm(np.concatenate(walked), expected)

    def _odd_rows(self, n_rows: int, points: Callable[[Ints], Floats]) -> Ints:
        """Rows at the ends of each feature or with a gap in it, and then evenly spaced ones."""
        searched = np.arange(0, n_rows, -(-n_rows * len(self.table.features) // MOST_SEARCHED))
        columns = points(searched).T
        gaps = np.isnan(columns)
        ends = [np.where(gaps, -np.inf, side).argmax(axis=1) for side in (columns, -columns)]
        odd = searched[np.unique([*ends, gaps.argmax(axis=1)])]
        odd = odd[:: -(-3 * len(odd) // (2 * CHECKED_ROWS))]
        return np.append(odd, np.linspace(0, n_rows - 1, CHECKED_ROWS - len(odd)).astype(np.intp))

    def _confirm(self, walked: Floats, asking: Steps[Floats]) -> Steps[None]:
        runner, expected = self.runner, (yield from part(asking, 1, 1))
        scale = max(np.abs(expected).max(), np.abs(runner.predictor.probe_answers).max())
        if runner.outputs.response == "log-odds":  # it magnifies the rounding of a probability
            scale *= 10
        if np.abs(walked - expected).max() > self.ensemble.tolerance * scale:
            self._drop("the model gives other answers")

    def _drop(self, reason: str) -> NoReturn:
        logger.debug("The trees are dropped: %s", reason)
        self.runner.ensemble = None
        raise Unsupported(reason)


def _points(table: Table, rows: Ints, places: Ints) -> Floats:
    return table.points(rows[places])


def _ends(answers: Floats) -> Ints:
    """The flat places of the lowest and the highest, where a wrong link would show."""
    return np.array([answers.argmin(), answers.argmax()])
