"""What happened to each row beside what the model said: all that judging a model starts from."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from shandy.core.arrays import Bools, Floats, Ints
from shandy.core.errors import ShandyError
from shandy.core.steps import Steps
from shandy.data.table.table import Table
from shandy.data.table.weights import Sample
from shandy.methods.diagnostics.estimates import masses, mean
from shandy.methods.diagnostics.pairing import pair
from shandy.methods.diagnostics.scores import predict_and_decide
from shandy.models.outputs import Outputs, TargetClass
from shandy.models.parameters import TableParameters
from shandy.models.table_model import TableModel

LEAST_PROBABILITY = float(np.finfo(np.float64).eps)
"""As in scikit-learn, so that one confident mistake does not make the log loss infinite."""
MANY_ZEROS = 0.05
MANY_COPIES = 10
UNWEIGHTED_TEST = "The test rows all count the same, unlike those of X; see sample_weight_test."
AS_COPIES = (
    "Whole weights count as repeated rows, so any intervals are those of {:,.0f} rows; "
    "divide survey weights, days or amounts by their mean."
)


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
    """The judged rows: those with a known y and some weight. Each array has an entry for each."""

    target: Target
    sample: Sample
    unit: float
    """What a weight of 1 is in the weights that the user gave."""
    truth: Floats
    """The amount, or the true class's place among the classes."""
    answers: Floats
    """Rows by all outputs."""
    decisions: Ints
    """The predicted class's place among the classes."""
    notes: tuple[str, ...]
    """Which rows were left out and why, and how the others count."""
    event_size: float = 0.0
    """Where y is often 0 and never negative, about what one event adds to its weighted sum."""

    def take(self, places: Any) -> Self:
        arrays = ("sample", "truth", "answers", "decisions")
        return replace(self, **{name: getattr(self, name)[places] for name in arrays})

    @property
    def rows(self) -> Ints:
        return self.sample.rows

    @property
    def weights(self) -> Floats:
        """In the user's unit, such as years of exposure."""
        return masses(self.sample)[0] * self.unit

    @property
    def is_weighted(self) -> bool:
        return self.sample.weights is not None or self.unit != 1

    @property
    def worst_row(self) -> int:
        """By weight times error. A rate from a small exposure is far off, but matters little."""
        errors = self.losses if self.target.classes else np.abs(self.predicted - self.actual)
        return int(self.rows[(self.weights * errors).argmax()])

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

    @property
    def lump(self) -> float:
        """About what one more event would add to the mean of y; 0 unless y is made of events."""
        return self.event_size / self.sample.total if len(self.rows) else 0.0

    def mean(self, values: Floats) -> float:
        return float(np.average(values, weights=self.weights))


def has_test_outcomes(model: TableModel) -> bool:
    return model.data.test is not None and model.data.targets(model.data.test) is not None


def scale_of_y(model: TableModel, method: str) -> str:
    """The scale on which it is judged: y is not on a link scale, and labels hide probabilities."""
    return "auto" if method == "decision_function" or model.outputs.response == "label" else method


def on_scale_of_y(model: TableModel, parameters: TableParameters) -> TableModel:
    method, use_test = scale_of_y(model, parameters.response_method), parameters.use_test
    if method == parameters.response_method and model.table is model.data.table(use_test=use_test):
        return model
    shared = TableParameters.shared_with(parameters, response_method=method)
    return model.variant(shared)


def affordable_rows(
    model: TableModel,
    parameters: TableParameters,
    least: int = 2,
    most: int | None = None,
    more: int = 0,
) -> Sample:
    """All rows, or a sample, where each is predicted and decided and costs ``more`` inputs.

    It comes before any call to the model, so that a budget that is too small costs nothing.
    """
    table = model.data.table(use_test=parameters.use_test)
    wanted = min(most or table.n_rows, len(table.weighted_rows()))
    size = model.budget.afford(wanted, least, 1 + model.deciding_cost + more)
    return table.weighted_sample(size, parameters.random_state)


def find_outcomes(model: TableModel, output: Any, asked: Sample) -> Steps[Outcomes]:
    """The outcomes of some ascending rows."""
    table, outputs = model.table, model.outputs
    if model.targets is None:
        name = "y" if table is model.data.train else "y_test"
        raise ShandyError(f"Judging a model needs the true outcomes; pass {name}.")
    position = outputs.find(output)
    pairing = pair(model.targets, outputs, position)
    if not pairing.has_errors:
        raise ShandyError(pairing.doubt)
    classes = outputs.rivals(position)
    if pairing.classes is None:
        amounts = pairing.amounts(np.arange(table.n_rows))
        is_yes_or_no = np.isin(amounts[~np.isnan(amounts)], (0, 1)).all()
        classes = (0, 1) if outputs.response == "probability" and is_yes_or_no else classes
        truth = amounts[asked.rows]
    else:
        truth = pairing.true_classes(asked.rows).astype(np.float64)
        truth[truth < 0] = np.nan
    known = np.flatnonzero(np.isfinite(truth))
    notes = [*filter(None, [pairing.doubt]), *_weight_notes(table, model.data.train)]
    if len(asked) < (n_rows := len(table.weighted_rows())):
        notes.append(f"From a sample of {len(asked):,} of the {n_rows:,} rows.")
    if len(known) < len(asked):
        notes.append(f"{len(asked) - len(known):,} of {len(asked):,} rows have no usable y.")
    if not len(known):
        needs = "a known y" if table.weights is None else "a known y and a weight above 0"
        raise ShandyError(f"None of these rows has {needs}; give or select some that do.")
    answers, standings = yield from predict_and_decide(model, asked.rows)
    target = Target(outputs, position, classes, is_overall=output is None and len(classes) > 2)
    decisions = target.decisions(standings)
    every = Outcomes(target, asked, table.weight_unit, truth, answers, decisions, tuple(notes))
    judged = every if len(known) == len(asked) else every.take(known)
    return replace(judged, event_size=_event_size(judged))


def _event_size(outcomes: Outcomes) -> float:
    """The variance of the sum of y over that sum, which is one claim for Poisson counts."""
    actual, sample = outcomes.actual, outcomes.sample
    if outcomes.target.classes or actual.min() < 0 or outcomes.mean(actual == 0) < MANY_ZEROS:
        return 0.0
    whole = mean(actual, sample)
    return sample.total * whole.variance() / (whole.value or 1)


def _weight_notes(table: Table, train: Table) -> list[str]:
    """Ways of reading the weights that the user may not expect."""
    if table.has_whole_weights and table.total > MANY_COPIES * table.n_counted:
        return [AS_COPIES.format(table.total)]
    return [UNWEIGHTED_TEST] * (table.weights is None and train.weights is not None)
