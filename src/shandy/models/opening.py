"""How an estimator is opened on a table: its rows, its columns, its scale and its threshold."""

import copy
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Self, TypeVar

import numpy as np

from shandy.core.arrays import Ints
from shandy.data.dataset import Dataset
from shandy.data.table.table import Table
from shandy.data.table.targets import is_yes_or_no
from shandy.models.adapters.adapter import Adapter
from shandy.models.adapters.answers import are_shares
from shandy.models.adapters.inputs import input_names
from shandy.models.decision import Decision
from shandy.models.execution.batching import Runner
from shandy.models.execution.predictor import Batch, Predictor
from shandy.models.model import Model
from shandy.models.outputs import AMOUNTS, Outputs
from shandy.models.parameters import (
    ModelParameters,
    OutputOptions,
    TableOptions,
    TableParameters,
    split_keywords,
)
from shandy.models.threshold import (
    at_threshold,
    is_binary,
    labels_at,
    open_probabilities,
)

P = TypeVar("P", bound=TableParameters)


class OpenedOnTable(Model[Dataset]):
    """``table`` is the training or the test rows. `TableModel` adds what can be asked of them."""

    def __init__(
        self, estimator: Any, data: Dataset, options: OutputOptions, parameters: TableParameters
    ) -> None:
        if not isinstance(estimator, Adapter):  # which is made to take the data as they are
            data = data.for_inputs(input_names(estimator))
        super().__init__(estimator, data, options, parameters)
        self.table = self.data.table(use_test=parameters.use_test)
        self.threshold = parameters.threshold
        self._taken, self._places = self.data, list[int]()
        """The estimator's own columns and, if ``data`` has more, their places there."""
        self._is_probability = False

    @classmethod
    def open(
        cls, estimator: Any, X: Any, keywords: Mapping[str, Any], kind: type[P], y: Any = None
    ) -> tuple[Self, P]:
        """The model and the checked parameters of a call to a public function."""
        options, parameters = split_keywords(keywords, TableOptions, kind)
        if isinstance(estimator, cls):  # one of several, which were opened together
            return estimator, parameters
        return cls(estimator, Dataset(X, y, options), options, parameters), parameters

    def variant(self, parameters: ModelParameters) -> Self:
        other, shared = super().variant(parameters), TableParameters.shared_with(parameters)
        other.table = self.data.table(use_test=shared.use_test)
        return other.with_threshold(shared.threshold)

    def with_threshold(self, threshold: float | None) -> Self:
        """The same model with another decision. It shares the answers, unless they are labels."""
        if threshold == self.threshold:
            return self
        shares_answers = self.predictor and self.predictor.outputs.response != "label"
        other = copy.copy(self) if shares_answers else self._blank_copy()
        other.threshold = threshold
        return other

    def widened(self, data: Dataset) -> Self:
        """The same model on a table with more columns, which have no effect."""
        other = self._blank_copy()
        other.data, other._identity = data, (self._identity, "widened")
        other.table = data.table(use_test=self.table is self.data.test)
        other._places = [_columns(data).index(at) for at in _columns(self._taken)]
        for purpose, runner in self._runners.items():
            other._runner_for(purpose, partial(other._fit, runner.predictor))
        return other

    def as_probability_of(self, label: Hashable) -> Self:
        """A model with one output, which is taken to answer for this class."""
        other = self._blank_copy()
        other._output_names, other._is_probability = (label,), True
        other._identity = (self._identity, label)
        return other

    @property
    def outputs(self) -> Outputs:
        own = self._runner.outputs
        if self.threshold is None or own.response == "label":
            return own
        return at_threshold(own, self._probabilities.outputs, self.threshold)

    @property
    def deciding_cost(self) -> int:
        return 1 if self.threshold is not None else super().deciding_cost

    @property
    def targets(self) -> Table | None:
        return self.data.targets(self.table)

    @property
    def _probabilities(self) -> Runner:
        """Asks for the probabilities that a threshold applies to."""
        own = self._runner
        if own.outputs.response == "probability" and is_binary(own.outputs):
            return own
        return self._runner_for(
            "probabilities", lambda: self._fit(self._as_probabilities(own.predictor))
        )

    def _open(self) -> Predictor:
        own = self._probe(self.estimator, self._parameters.response_method)
        if self.threshold is not None and own.outputs.response == "label":
            labels = labels_at(own.adapter, self._as_probabilities(own), self.threshold)
            own = self._probe(labels, "predict")
        return self._fit(own)

    def _as_probabilities(self, own: Predictor) -> Predictor:
        return open_probabilities(own, partial(self._probe, self.estimator))

    def _fit(self, predictor: Predictor) -> Predictor:
        """Let it take batches of the table, which may have more columns than the estimator."""
        return predictor.on_columns(self._places) if self._places else predictor

    def _probe(self, estimator: Any, response_method: str) -> Predictor:
        table, most = self._taken.train, self.budget.probe_size
        size = min(most, self._parameters.batch_size or most)
        spread = np.unique(np.linspace(0, table.n_counted - 1, max(1, size // 2)).astype(np.intp))
        if table.weights is not None:  # a row without exposure may have no finite answer
            spread = np.flatnonzero(table.weights)[spread]
        rows = np.append(spread, spread[::-1])[:size]
        predictor = Predictor(
            estimator,
            response_method,
            partial(rows_batch, table, rows),
            self.meter,
            self._output_names,
            partial(rows_batch, table, rows[: min(3, most // 4)]),
        )
        outputs = predictor.outputs
        # A regressor's outputs take the names of their targets.
        names = tuple(self.data.target_names)
        is_chance = response_method != "predict" and self._gives_chance_of_y(predictor)
        is_unnamed = outputs.labels == tuple(range(len(names)))
        takes_names = is_unnamed and (outputs.response in AMOUNTS or is_chance)
        if takes_names and all(isinstance(name, str) for name in names):
            outputs = replace(outputs, labels=names, are_positions=False)
        is_unknown = outputs.response == "prediction" and predictor.adapter.response is None
        if (self._is_probability or is_chance) and is_unknown:
            outputs = replace(outputs, response="probability")
        if is_chance:
            outputs = replace(outputs, decision=Decision(label_cut=outputs.middle))
        predictor.outputs = outputs
        return predictor

    def _gives_chance_of_y(self, predictor: Predictor) -> bool:
        """Whether a function's one number is a probability, since y says yes or no."""
        data, answers = self._taken, predictor.probe_answers
        targets = data.targets(data.train) or (data.test and data.targets(data.test))
        if predictor.adapter.response or len(predictor.outputs) > 1 or not targets:
            return False
        is_share = are_shares(answers) and not np.isin(answers, (0, 1)).all()
        is_chance = is_share or predictor.outputs.response in ("probability", "log-odds")
        return is_chance and len(targets.features) == 1 and is_yes_or_no(targets.features[0])


def rows_batch(table: Table, rows: Ints) -> Batch:
    def describe(at: int) -> str:
        return f"row {rows[at]} ({table.describe(table.points(rows[at, None])[0])})"

    return Batch(table.changed_batch(rows, {}), len(rows), describe)


def _columns(data: Dataset) -> Sequence[int]:
    """The positions in X of the columns that the model is given."""
    return data.train.schema.taken or range(data.train.source.n_columns)
