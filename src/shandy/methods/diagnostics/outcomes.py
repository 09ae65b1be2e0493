"""What happened to each row beside what the model said: all that judging a model starts from."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from shandy.core.arrays import Bools, Floats, Ints
from shandy.core.errors import ShandyError
from shandy.core.steps import Steps
from shandy.data.table.table import Table
from shandy.methods.diagnostics.pairing import pair
from shandy.methods.diagnostics.scores import predict_and_decide
from shandy.models.outputs import Outputs, TargetClass
from shandy.models.parameters import TableParameters
from shandy.models.table_model import TableModel

LEAST_PROBABILITY = float(np.finfo(np.float64).eps)
"""As in scikit-learn, so that one confident mistake does not make the log loss infinite."""


def row_weights(table: Table) -> Floats:
    """How many rows each row counts for. Every sum in this package takes its weights from here."""
    return np.ones(table.n_rows)


@dataclass(frozen=True)
class Target:
    """One column of y, and how the model's outputs answer it."""

    outputs: Outputs
    output: int
    classes: tuple[Hashable, ...]
    """Empty for an amount."""
    is_overall: bool
    """Whether there are many classes, and the user has named none."""

    @property
    def names(self) -> dict[str, Any]:
        """The fields that every result has."""
        outputs = self.outputs
        return {"output": outputs.labels[self.output], "output_title": outputs.title(self.output)}

    @property
    def has_probabilities(self) -> bool:
        return bool(self.classes) and self.outputs.response == "probability"

    @property
    def is_yes_or_no(self) -> bool:
        """Whether the output answers alone, with no column for its opposite."""
        has_no_rivals = not self.outputs.rivals(self.output)
        return bool(self.classes) and (has_no_rivals or self.outputs.decision.label_cut is not None)

    @property
    def positive(self) -> int:
        """The output's place among the classes."""
        label = self.outputs.labels[self.output]
        if self.is_yes_or_no:
            return 1
        return self.classes.index(label.label) if isinstance(label, TargetClass) else self.output

    @property
    def loss_name(self) -> str:
        if not self.classes:
            return "squared error"
        return "log loss" if self.has_probabilities else "error rate"

    def own_answers(self, answers: Floats) -> Floats:
        """From inputs by all outputs to inputs by classes, or by the one amount."""
        own = answers[:, self.output, None]
        if self.is_yes_or_no:
            return np.hstack([2 * (self.outputs.middle or 0) - own, own])
        return self.outputs.contest(answers, self.output) if self.classes else own

    def decisions(self, standings: Floats) -> Ints:
        """Each input's predicted class, by its place among the classes."""
        has_rivals = self.outputs.rivals(self.output)
        contest = self.outputs.contest(standings, self.output) if has_rivals else None
        return np.asarray((self.own_answers(standings) if contest is None else contest).argmax(1))

    def losses(self, truth: Floats, answers: Floats) -> Floats:
        """For inputs by all outputs, where the model's known rule decides."""
        if not self.classes:
            return np.square(answers[:, self.output] - truth)
        if not self.has_probabilities:
            return _ones_where(self.decisions(self.outputs.decision.standings(answers)) != truth)
        return _log_losses(truth, self.own_answers(answers))


def _log_losses(truth: Floats, probabilities: Floats) -> Floats:
    given = probabilities[np.arange(len(truth)), truth.astype(np.intp)]
    return np.asarray(-np.log(given.clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)))


def _ones_where(flags: Bools) -> Floats:
    return flags.astype(np.float64)


@dataclass(frozen=True)
class Outcomes:
    """The judged rows: those whose y is known. Each array has an entry per such row."""

    target: Target
    rows: Ints
    weights: Floats
    truth: Floats
    """The amount, or the true class's place among the classes."""
    answers: Floats
    """Rows by all outputs."""
    decisions: Ints
    """The predicted class's place among the classes."""
    notes: tuple[str, ...]
    """Which rows were left out, and why."""

    def take(self, places: Any) -> Self:
        arrays = ("rows", "weights", "truth", "answers", "decisions")
        return replace(self, **{name: getattr(self, name)[places] for name in arrays})

    @property
    def actual(self) -> Floats:
        """The amount, or 1 where the row is of the output's class."""
        return (
            _ones_where(self.truth == self.target.positive) if self.target.classes else self.truth
        )

    @property
    def predicted(self) -> Floats:
        """On the scale of `actual`: a classifier with no probabilities gives its decisions."""
        target = self.target
        if target.classes and not target.has_probabilities:
            return _ones_where(self.decisions == target.positive)
        return self.answers[:, target.output]

    @property
    def losses(self) -> Floats:
        if self.target.classes and not self.target.has_probabilities:
            return _ones_where(self.decisions != self.truth)
        return self.target.losses(self.truth, self.answers)

    def mean(self, values: Floats) -> float:
        return float(np.average(values, weights=self.weights))


def on_scale_of_y(model: TableModel, parameters: TableParameters, *, use_test: bool) -> TableModel:
    """The model as it is judged: y is not on a link scale, and labels hide probabilities."""
    method = parameters.response_method
    if method == "decision_function" or model.outputs.response == "label":
        method = "auto"
    if method == parameters.response_method and model.table is model.data.table(use_test=use_test):
        return model
    shared = TableParameters.shared_with(parameters, response_method=method, use_test=use_test)
    return model.variant(shared)


def find_outcomes(
    model: TableModel, output: Any, rows: Ints | None = None, asked: Ints | None = None
) -> Steps[Outcomes]:
    """The outcomes of ``rows``, which are some or all of those that the model is ``asked`` about.

    ``asked`` is ascending, and by default all rows. Another selection of them costs no prediction.
    """
    table, outputs = model.table, model.outputs
    if model.targets is None:
        name = "y" if table is model.data.train else "y_test"
        raise ShandyError(f"Judging a model needs the true outcomes; pass {name}.")
    position, everyone = outputs.find(output), np.arange(table.n_rows)
    pairing = pair(model.targets, outputs, position)
    if not pairing.has_errors:
        raise ShandyError(pairing.doubt)
    classes = outputs.rivals(position)
    if pairing.classes is None:
        truth = pairing.amounts(everyone)
        if outputs.response == "probability" and np.isin(truth[~np.isnan(truth)], (0, 1)).all():
            classes = (0, 1)
    else:
        truth = pairing.true_classes(everyone).astype(np.float64)
        truth[truth < 0] = np.nan
    weights = row_weights(table)
    asked = everyone if asked is None else asked
    chosen = asked if rows is None else np.unique(rows)
    known = chosen[np.isfinite(truth[chosen])]
    notes = [pairing.doubt] if pairing.doubt else []
    if len(known) < len(chosen):
        notes.append(f"{len(chosen) - len(known):,} of {len(chosen):,} rows have no usable y.")
    known = known[weights[known] > 0]
    if not len(known):
        raise ShandyError("None of these rows has a known y; give or select some that have one.")
    answers, standings = yield from predict_and_decide(model, asked)
    places = np.searchsorted(asked, known)
    target = Target(outputs, position, classes, is_overall=output is None and len(classes) > 2)
    decisions = target.decisions(standings[places])
    return Outcomes(
        target, known, weights[known], truth[known], answers[places], decisions, tuple(notes)
    )
