"""Context: the columns of X that the model is not given."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.errors import ShandyError
from shandy.data.table.feature import Feature
from shandy.data.table.sources import open_source, select_columns
from shandy.data.table.table import Table


def taken_columns(whole: Table, context: Any, inputs: Sequence[Hashable]) -> tuple[int, ...]:
    """The positions of the model's columns, given the names that it was fitted on, if known."""
    every = range(whole.source.n_columns)
    places = {str(name): at for at, name in enumerate(whole.source.names or whole.names)}
    # LightGBM writes spaces as underscores.
    places = {name.replace(" ", "_"): at for name, at in places.items()} | places
    names = list(map(str, inputs))
    are_counted = names == list(map(str, range(len(names))))  # as CatBoost names an array's
    is_known = set(names) <= places.keys() and not are_counted
    fitted = [places[name] for name in names] if is_known else []
    if context is None:
        left_out = set(every).difference(fitted or every)
    else:
        left_out = whole.schema.listed(context, "context_features")
    if len(left_out) == len(every):
        raise ShandyError("context_features names every column of X; leave out the model's own.")
    taken = [at for at in every if at not in left_out]
    return tuple(fitted if left_out and set(fitted) == set(taken) else taken)


def narrow(whole: Table, taken: Sequence[int], feature_groups: Any = None) -> Table:
    """Some columns of a table that has no groups."""
    source = open_source(select_columns(whole.source, taken))
    return Table(source, whole.schema.narrowed(source, taken, feature_groups))


def add_context(whole: Table, train: Table, test: Table | None, X_test: Any) -> None:
    """Give both tables the columns that ``train`` lacks. Those that X_test lacks are all gaps."""
    others = sorted(set(range(len(whole.names))).difference(train.schema.taken))
    own = {at: (whole.features[at].column, whole.source) for at in others}
    if test is not None:
        gaps = open_source(pd.DataFrame(np.full((test.n_rows, 1), np.nan)))
        held = {
            at: (Table.open(gaps.data, [whole.names[at]]).schema.columns[0], gaps) for at in own
        }
        if present := _present(whole, others, X_test):
            shared = narrow(whole, present, {})
            for table, columns in ((shared.like(X_test), held), (shared, own)):
                pairs = zip(present, shared.schema.columns, strict=True)
                columns |= {at: (column, table.source) for at, column in pairs}
        test.context = _as_features(held, len(test.features))
    train.context = _as_features(own, len(train.features))


def _present(whole: Table, positions: list[int], X_test: Any) -> list[int]:
    source, names = open_source(X_test, "X_test"), whole.source.names or whole.names
    if source.names and not set(names).isdisjoint(source.names):
        return [at for at in positions if names[at] in source.names]
    return positions if source.n_columns == len(names) else []


def _as_features(columns: dict[int, Any], start: int) -> list[Feature]:
    return [
        Feature(column, at, source) for at, (column, source) in enumerate(columns.values(), start)
    ]
