"""The rows that a model is explained on."""

import copy
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from shandy.core.errors import ShandyError
from shandy.core.parameters import Parameters, parameter
from shandy.core.rules import Rule
from shandy.data.table.context import add_context, narrow, taken_columns
from shandy.data.table.given_weights import is_column_name, read_weights
from shandy.data.table.sequences.padding import PadValue
from shandy.data.table.sequences.table import SequenceTable, open_table
from shandy.data.table.sources import Source, open_source
from shandy.data.table.table import Table
from shandy.data.table.targets import open_targets


@dataclass(frozen=True, kw_only=True, eq=False)
class DatasetOptions(Parameters):
    """Fixed when the table is opened."""

    categorical_features: Any = parameter(
        None,
        Rule(),
        "Categorical features",
        "Numeric columns to treat as levels, by name, by position or as a mask. Strings, "
        "categories, booleans and columns of 0 and 1 always are.",
    )
    feature_names: Any = parameter(
        None,
        Rule(),
        "Feature names",
        "A name for each column of X, or each variable of a sequence.",
    )
    feature_groups: Any = parameter(
        None,
        Rule(),
        "Feature groups",
        "Maps a new feature's name to the dummy columns that encode it. By default such columns "
        "are recognised; {} groups nothing.",
    )
    context_features: Any = parameter(
        None,
        Rule(),
        "Context features",
        "Columns that the model is not given, by name, by position or as a mask. They serve to "
        "search, colour and group rows. The default is those that a model with known feature "
        "names was not fitted on.",
    )
    sample_weight: Any = parameter(
        None,
        Rule(),
        "Row weights",
        "How much each row counts: a value per row, or a column's name. Whole weights count as "
        "repeated rows, and 0 leaves a row out.",
    )
    padding: Any = parameter(
        "auto",
        PadValue(none="off"),
        "Padding",
        "For sequences: the value that all variables have at the steps that only fill a row up to "
        "the common length. By default it is recognised; None takes every step as real.",
    )
    X_test: Any = parameter(None, Rule(), "Test rows", "Held-out rows with the columns of X.")
    y_test: Any = parameter(None, Rule(), "Test targets", "The targets of X_test.")
    sample_weight_test: Any = parameter(
        None,
        Rule(),
        "Test weights",
        "The weights of X_test. The default is the column that sample_weight names, if it does.",
    )


class Dataset:
    """X, its test rows, and the outcomes and weights of both. Any number of models can share one.

    Each reads it through `for_inputs`, which opens the tables.
    """

    def __init__(self, X: Any, y: Any, options: DatasetOptions) -> None:
        # Some are read more than once.
        lists = {
            name: list(each) for name, each in vars(options).items() if isinstance(each, Iterator)
        }
        self._X, self._y, self._options = X, y, replace(options, **lists)
        self._by_columns: dict[tuple[int, ...], Dataset] = {}

    def for_inputs(self, inputs: Sequence[Hashable]) -> "Dataset":
        """As a model sees it that was fitted on these columns; all others are context."""
        options, whole, source = self._options, None, open_source(self._X)
        taken: tuple[int, ...] = ()
        if inputs or options.context_features is not None:
            whole = open_table(
                source, options.feature_names, options.categorical_features, {}, None
            )
            taken = taken_columns(whole, options.context_features, inputs)
        if whole and len(taken) == len(whole.names):
            whole, taken = None, ()
        if isinstance(whole, SequenceTable):
            raise ShandyError(
                "A model gets all of a sequence or a dict of arrays, so there can be no "
                "context_features; leave out of X what it does not take."
            )
        if taken not in self._by_columns:
            seen = copy.copy(self)
            seen._open(source, whole, taken)
            self._by_columns[taken] = seen
        return self._by_columns[taken]

    def _open(self, source: Source, whole: Table | None, taken: Sequence[int]) -> None:
        y, options = self._y, self._options
        if whole:
            self.train = narrow(whole, taken, options.feature_groups)
        else:
            names, levels = options.feature_names, options.categorical_features
            self.train = open_table(source, names, levels, options.feature_groups, options.padding)
        self.test = None if options.X_test is None else self.train.like(options.X_test)
        if whole:
            add_context(whole, self.train, self.test, options.X_test)
        self._weigh(options.sample_weight, options.sample_weight_test)
        self._targets = {} if y is None else {self.train: open_targets(y, self.train, "y", "X")}
        if options.y_test is not None:
            if self.test is None:
                raise ShandyError("y_test needs its rows; pass X_test too.")
            self._targets[self.test] = open_targets(options.y_test, self.test, "y_test", "X_test")

    def _weigh(self, given: Any, given_for_test: Any) -> None:
        if given is not None:
            self.train.weigh(read_weights(given, self.train, "sample_weight", "X"))
        if given_for_test is not None:
            if self.test is None:
                raise ShandyError("sample_weight_test needs its rows; pass X_test too.")
            self.test.weigh(read_weights(given_for_test, self.test, "sample_weight_test", "X_test"))
        elif self.test and is_column_name(given, self.train):
            self.test.weigh(read_weights(given, self.test, "sample_weight in X_test", "X_test"))

    def with_train(self, table: Table) -> "Dataset":
        """With another table in place of the training rows. It has no targets."""
        other = copy.copy(self)
        other.train = table
        return other

    def table(self, *, use_test: bool) -> Table:
        if not use_test:
            return self.train
        if self.test is None:
            raise ShandyError("use_test needs test rows; pass X_test.")
        return self.test

    def targets(self, table: Table) -> Table | None:
        """The true outcomes of the training or the test rows, with a column per target."""
        return self._targets.get(table)

    @property
    def target_names(self) -> list[Any]:
        return next((targets.names for targets in self._targets.values()), [])

    def drop_larger(self, most_bytes: int) -> None:
        """Forget what is large and can be read from X again."""
        for table in filter(None, (self.train, self.test)):
            table.cache.drop_larger(most_bytes)
