"""What is being explained: a model with its data, and the answers it has given so far."""

from collections.abc import Hashable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np

from shandy.core.arrays import Ints
from shandy.core.errors import ShandyError, refuse_unknown
from shandy.data.table.table import Table
from shandy.data.table.targets import open_targets
from shandy.models.execution.batching import Runner
from shandy.models.execution.predictor import Batch, ModelChanged, Predictor
from shandy.models.parameters import ModelParameters, OutputOptions, TableOptions, TableParameters
from shandy.models.table_model import TableModel

P = TypeVar("P", bound=ModelParameters)
Options = TypeVar("Options", bound=OutputOptions)

PROBE_ROWS = 16


def split_keywords(
    keywords: Mapping[str, Any], fixed: type[Options], live: type[P]
) -> tuple[Options, P]:
    """A user's keywords as those that are fixed at the start and those that may change."""
    refuse_unknown(keywords, fixed.specs() | live.specs())
    return (
        fixed(**{name: keywords[name] for name in keywords.keys() & fixed.specs().keys()}),
        live(**{name: keywords[name] for name in keywords.keys() & live.specs().keys()}),
    )


class Subject:
    """Subclasses hold the data, and give a `probe` of it or open the model themselves."""

    def __init__(self, model: Any, output_names: Sequence[Hashable] | None) -> None:
        self.model = model
        self.output_names = output_names
        self._runners: dict[str, Runner] = {}
        self.is_paced = False
        self.is_hurried = False

    def __getstate__(self) -> dict[str, Any]:
        # Workers get no answers, and nobody waits between their steps.
        return {**self.__dict__, "_runners": {}, "is_paced": False}

    def probe(self) -> Batch:
        """A small batch that reads the same backwards."""
        raise NotImplementedError

    def _open_model(self, parameters: ModelParameters) -> Predictor:
        return Predictor(self.model, parameters.response_method, self.probe, self.output_names)

    def runner(self, parameters: ModelParameters) -> Runner:
        method = parameters.response_method
        if method not in self._runners:
            self.verify()
            self._runners[method] = Runner(self._open_model(parameters))
        runner = self._runners[method]
        runner.batch_size, runner.n_jobs = parameters.batch_size, parameters.n_jobs
        runner.is_paced, runner.is_hurried = self.is_paced, self.is_hurried
        return runner

    @property
    def is_random(self) -> bool:
        return any(runner.predictor.is_random for runner in self._runners.values())

    def resume(self, *, paced: bool) -> None:
        """Take up work after a pause. A model that is quick to check is checked again."""
        self.is_paced = paced
        for runner in self._runners.values():
            runner.is_paced = paced
            if runner.is_check_due:
                runner.distrust()

    @property
    def is_refitted(self) -> bool:
        """Whether that shows without a call to the model."""
        return not all(runner.predictor.is_same_fit for runner in self._runners.values())

    def distrust(self) -> None:
        """The user has had a chance to refit the model: check before its next answer is used."""
        for runner in self._runners.values():
            runner.distrust()

    def verify(self) -> None:
        """Raises `ModelChanged`. All scales come from one model, so one of them tells."""
        if self.is_refitted:
            raise ModelChanged
        for runner in list(self._runners.values())[:1]:
            runner.verify()

    def lighten(self) -> None:
        """Drop what can be read from the data again without the model."""

    def forget(self) -> None:
        """Drop everything that the model has said."""
        self._runners.clear()


class TableSubject(Subject):
    def __init__(self, model: Any, X: Any, options: TableOptions) -> None:
        super().__init__(model, options.output_names)
        self.train = Table.open(
            X, options.feature_names, options.categorical_features, options.feature_groups
        )
        self.test = None if options.X_test is None else self.train.like(options.X_test)

    @classmethod
    def open(
        cls, model: Any, X: Any, keywords: Mapping[str, Any], kind: type[P]
    ) -> tuple["TableSubject", P]:
        """The subject and the checked parameters of a call to a public function."""
        options, parameters = split_keywords(keywords, TableOptions, kind)
        subject = cls(model, X, options)
        if options.y_test is not None:
            if subject.test is None:
                raise ShandyError("y_test needs its rows; pass X_test too.")
            open_targets(options.y_test, subject.test, "y_test", "X_test")
        return subject, parameters

    def lighten(self) -> None:
        for table in filter(None, (self.train, self.test)):
            table.cache.clear()

    def table(self, parameters: TableParameters) -> Table:
        """The rows being explained."""
        if not parameters.use_test:
            return self.train
        if self.test is None:
            raise ShandyError("use_test needs test rows; pass X_test.")
        return self.test

    def ask(self, parameters: TableParameters) -> TableModel:
        return TableModel(self.runner(parameters), self.table(parameters))

    def _open_model(self, parameters: ModelParameters) -> Predictor:
        size = min(2 * PROBE_ROWS, parameters.batch_size or 2 * PROBE_ROWS)
        spread = np.unique(np.linspace(0, self.train.n_rows - 1, max(1, size // 2)).astype(np.intp))
        rows = np.append(spread, spread[::-1])[:size]
        return Predictor(
            self.model,
            parameters.response_method,
            partial(self._batch, rows),
            self.output_names,
            partial(self._batch, rows[:3]),
        )

    def _batch(self, rows: Ints) -> Batch:
        table = self.train
        return Batch(
            table.changed_batch(rows, {}),
            len(rows),
            lambda at: f"row {rows[at]} ({table.describe(table.points(rows[at, None])[0])})",
        )
