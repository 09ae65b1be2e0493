"""Importance by loss: how much worse the model gets when a feature is shuffled."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from shandy.core.arrays import Floats, Ints, distinct_rows
from shandy.core.cache import MEGABYTE, cached
from shandy.core.errors import ShandyError, shorten
from shandy.core.parameters import takes
from shandy.core.steps import Steps, part, run
from shandy.data.labels import feature_title, number_text
from shandy.data.table.feature import Feature
from shandy.data.table.sequences.table import SequenceTable
from shandy.data.table.table import Table
from shandy.data.table.weights import Sample, draw
from shandy.methods.diagnostics.estimates import mean
from shandy.methods.diagnostics.groups import members
from shandy.methods.diagnostics.outcomes import (
    Outcomes,
    affordable_rows,
    find_outcomes,
    has_test_outcomes,
    on_scale_of_y,
)
from shandy.methods.diagnostics.parameters import PermutationParameters
from shandy.methods.lime.grouping import find_grouping
from shandy.methods.lime.parameters import NeighborhoodParameters
from shandy.methods.result import Result
from shandy.models.changes import Change
from shandy.models.parameters import TableOptions
from shandy.models.table_model import TableModel

Block: TypeAlias = tuple[int, ...]
"""The positions of features that take their values from the same row."""

CHUNK_BYTES = 48 * MEGABYTE
FEWEST_ROWS, MANY_ROWS, MOST_COPIES = 5, 2000, 20_000
SAME_LOSS = 1e-11
"""Losses that differ by less than this share differ only by rounding."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class PermutationResult(Result):
    """How much the loss rises when each feature is shuffled, the largest rise first.

    Attributes
    ----------
    importance : Series of shape (n_features,)
    errors : Series of shape (n_features,)
        Standard errors, for the sampling of both the rows and the shuffles.
    groups : mapping
        The features of each entry that has several.
    loss_name : {"squared error", "log loss", "error rate"}
        The last is for a classifier with no probabilities.
    loss : float
        The mean loss before any shuffle.
    n_rows : int
    is_test : bool
        Whether the rows are test rows.
    notes : tuple of str

    Examples
    --------
    >>> import numpy as np, shandy
    >>> X = np.arange(20.0).reshape(10, 2)
    >>> shandy.permutation_importance(lambda X: X[:, 0], X, X[:, 0]).loss_name
    'squared error'
    """

    importance: "pd.Series[float]"
    errors: "pd.Series[float]"
    groups: Mapping[Hashable, tuple[Hashable, ...]]
    loss_name: str
    loss: float
    n_rows: int
    is_test: bool
    notes: tuple[str, ...]

    def to_frame(self) -> pd.DataFrame:
        """A row per feature."""
        return pd.DataFrame({"importance": self.importance, "error": self.errors})

    def __repr__(self) -> str:
        leaders = ", ".join(
            f"{shorten(feature_title(name), 30)} {number_text(rise, 3)}"
            for name, rise in self.importance.head(5).items()
        )
        rows = f"{self.n_rows:,} {'test ' * self.is_test}rows"
        more = ", …" if len(self.importance) > 5 else ""
        return f"<Rise in {self.loss_name} when shuffled, on {rows}: {leaders}{more}>"


@takes(PermutationParameters, TableOptions)
def permutation_importance(model: Any, X: Any, y: Any, **keywords: Any) -> PermutationResult:
    """Rank the features by the rise in squared error, or in log loss, when each is shuffled.

    The columns of a group move together, and so do the steps of a sequence's variable.
    Test rows are used if they are given.

    Parameters
    ----------
    model : estimator or callable
    X : table of shape (n_rows, n_columns)
    y : array-like of shape (n_rows,) or (n_rows, n_targets)

    Returns
    -------
    PermutationResult

    Examples
    --------
    >>> import pandas as pd, shandy
    >>> X = pd.DataFrame({"unused": [5.0, 1.0, 3.0], "x": [1.0, 2.0, 4.0]})
    >>> shandy.permutation_importance(lambda X: X["x"], X, X["x"]).importance.round(2).to_dict()
    {'x': 3.11, 'unused': 0.0}
    """
    opened, parameters = TableModel.open(model, X, keywords, PermutationParameters, y)
    return run(compute_permutation_importance(opened, parameters), "Permutation importance")


def compute_permutation_importance(
    model: TableModel, parameters: PermutationParameters
) -> Steps[PermutationResult]:
    if parameters.use_test is None:
        parameters = replace(parameters, use_test=has_test_outcomes(model))
    grouped = NeighborhoodParameters.shared_with(parameters)
    grouping = yield from find_grouping(model.data.train, grouped)
    blocks = tuple(
        tuple(grouping.groups.get(bar, first[None]).tolist())
        for bar, first in enumerate(grouping.leaders)
    )
    width, most, seed = len(blocks), parameters.sample_size, parameters.random_state
    # Under a budget, another row tells more than another shuffle of the same ones.
    rows = affordable_rows(
        model, parameters, FEWEST_ROWS, most, width * (parameters.n_repeats or 1)
    )
    spare = model.budget.allowance - len(rows) * (1 + model.deciding_cost)
    model = on_scale_of_y(model, parameters)
    judged = yield from part(find_outcomes(model, parameters.output, rows), 0, 0.05)
    most_copies = min(most or MOST_COPIES, spare // (width * (parameters.n_repeats or 1)))
    outcomes = _as_shuffled(judged, model.table, most_copies)
    if len(outcomes.rows) < 2:
        raise ShandyError("One row cannot be shuffled; give or select more rows with a known y.")
    target, size = outcomes.target, len(outcomes.rows)
    n_repeats = parameters.n_repeats or min(2 if size >= MANY_ROWS else 3, spare // (size * width))

    @cached
    def all_rises(model: TableModel, *_: Hashable) -> Steps[Floats]:
        return (yield from _all_rises(model, outcomes, blocks, n_repeats, seed))

    # An error rate depends on the threshold.
    asked = parameters.output, blocks, len(rows), size, n_repeats, seed, model.threshold
    found = yield from part(all_rises(model, *asked), 0.05, 1)
    index = pd.Index(grouping.names, name="feature", tupleize_cols=False)
    frame = pd.DataFrame(found, index, ["importance", "error"])
    frame = frame.sort_values("importance", ascending=False, kind="stable")
    return PermutationResult(
        **target.names,
        importance=frame["importance"],
        errors=frame["error"],
        groups=grouping.members(model.table),
        loss_name=target.loss_name,
        loss=outcomes.mean(outcomes.losses),
        n_rows=len(judged.rows),
        is_test=parameters.use_test,
        notes=outcomes.notes,
    )


def _as_shuffled(outcomes: Outcomes, table: Table, most: int) -> Outcomes:
    """Whole weights as repeated rows, if at most so many. Else a row's copies share their luck."""
    weights = outcomes.sample.weights
    if weights is None:
        return outcomes
    if not table.has_whole_weights or table.total > most:
        return replace(outcomes, sample=Sample(outcomes.rows, weights, weights**2))
    copies = outcomes.take(np.repeat(np.arange(len(weights)), weights.astype(np.intp)))
    return replace(copies, sample=Sample(copies.rows))


def _all_rises(
    model: TableModel, outcomes: Outcomes, blocks: Sequence[Block], n_repeats: int, seed: int
) -> Steps[Floats]:
    """Blocks by the mean rise and its standard error."""
    features, rows, weights = model.table.features, outcomes.sample, outcomes.weights
    strata = _same_padding(model.table, rows.rows)
    block_bytes = 8 * len(rows) * n_repeats * (3 + len(model.outputs))
    size = max(1, CHUNK_BYTES // block_bytes)
    found = []
    for start in range(0, len(blocks), size):
        some = blocks[start : start + size]
        donors = [_donors(features[block[0]], rows, strata, n_repeats, seed) for block in some]
        steps = _rises(model, outcomes, some, donors)
        rises = yield from part(steps, start / len(blocks), (start + len(some)) / len(blocks))
        for rise, donor in zip(rises, donors, strict=True):
            taken = rise.mean(axis=1)
            # A row sways the mean twice: it takes values, and it lends its own.
            lent = np.bincount(donor.ravel(), (rise * weights[:, None]).ravel(), len(rows))
            error = np.sqrt(mean(taken + lent / (n_repeats * weights), rows).variance())
            found.append((outcomes.mean(taken), error))
    return np.array(found)


def _same_padding(table: Table, rows: Ints) -> list[Ints]:
    """Sets of places that may swap values. Sequences of other lengths would swap padding too."""
    if not isinstance(table, SequenceTable) or not table.pad_values:
        return [np.arange(len(rows))]
    first, kinds = distinct_rows(table.padded(table.points(rows)).astype(np.float64))
    return members(kinds, len(first))


def _donors(feature: Feature, rows: Sample, strata: list[Ints], n_repeats: int, seed: int) -> Ints:
    """Rows by repeats: whose value a row takes. Each repeat is a shuffle of each stratum.

    A row's donors are evenly spaced in the order of their values, so most of their luck cancels.
    """
    rng, values = np.random.default_rng([seed, feature.position]), feature.coordinates(rows.rows)
    donors = np.empty((len(rows), n_repeats), np.intp)
    for places in strata:
        size, order = len(places), places[np.argsort(values[places], kind="stable")]
        ranks = (rng.permutation(size)[:, None] + np.arange(n_repeats) * size // n_repeats) % size
        if rows.weights is not None:
            ranks = draw(rows.weights[order], (ranks + rng.random()) / size)
        donors[places] = order[ranks]
    return donors


def _rises(
    model: TableModel, outcomes: Outcomes, blocks: Sequence[Block], donors: Sequence[Ints]
) -> Steps[Floats]:
    """Blocks by rows by repeats: the loss with the donor's value, less the row's own."""
    target, (n_rows, n_repeats) = outcomes.target, donors[0].shape
    features = model.table.features
    values = [
        np.column_stack([features[at].coordinates(outcomes.rows) for at in block])
        for block in blocks
    ]
    rises = np.empty((len(blocks), n_rows, n_repeats))
    n_numbers = max(len(blocks) * len(model.outputs), sum(map(len, blocks)))
    size = max(1, CHUNK_BYTES // (8 * n_repeats * n_numbers))
    for start in range(0, n_rows, size):
        stretch = slice(start, min(start + size, n_rows))
        rows = outcomes.rows[stretch]
        changes = [
            Change(rows, block, own[donor[stretch]])
            for block, own, donor in zip(blocks, values, donors, strict=True)
        ]
        answers = yield from part(
            model.sweep_outputs(changes), start / n_rows, stretch.stop / n_rows
        )
        truth = outcomes.truth[stretch]
        before = target.losses(truth, outcomes.answers[stretch])
        for rise, answer in zip(rises, answers, strict=True):
            for repeat in range(n_repeats):
                change = target.losses(truth, answer[:, repeat]) - before
                rise[stretch, repeat] = change * (np.abs(change) > SAME_LOSS * before)
    return rises
