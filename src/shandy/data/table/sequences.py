"""Sequences and dicts of arrays as a table, with a feature for each variable at each step."""

from typing import Any

import numpy as np

from shandy.core.errors import ShandyError
from shandy.data.table.schema import Schema
from shandy.data.table.sequence_schema import SequenceSchema
from shandy.data.table.sources import Source, open_source
from shandy.data.table.sources.stacks import Input, StackedSource, to_numpy
from shandy.data.table.table import Table


def open_table(source: Source, names: Any, categorical: Any, groups: Any) -> Table:
    """The kind of table that suits ``source``; the rest are the keywords of a `Dataset`."""
    if isinstance(source, StackedSource) and not source.is_table:
        return SequenceTable(source, SequenceSchema(source, names, categorical, groups))
    return Table(source, Schema(source, names, categorical, groups))


class SequenceTable(Table):
    source: StackedSource
    schema: SequenceSchema

    def like(self, other: Any, name: str = "X_test") -> "SequenceTable":
        inputs = self.source.inputs
        alike = {
            key: _like(inputs[key], each, name if key is None else f"{name}[{key!r}]")
            for key, each in zip(inputs, self.source.matched(other, name), strict=True)
        }
        source = open_source(alike if self.source.is_dict else alike[None], name)
        return SequenceTable(source, self.schema)


def _like(own: Input, other: Any, name: str) -> Any:
    """More rows of one input, in its type and dtype."""
    if not isinstance(own.source.data, np.ndarray):
        table = Table.open(own.source.data).like(other if own.shape else np.c_[other], name)
        return own.restore(table.source.data)
    values, dtype = np.asarray(to_numpy(other)), own.source.data.dtype
    if values.shape[1:] != own.shape or not values.size:
        raise ShandyError(
            f"{name} has the shape {values.shape}, but its rows must be {own.shape} as in X; give "
            "the same steps and variables."
        )
    if dtype.kind in "iub" and (values.astype(dtype) != values).any():
        raise ShandyError(
            f"{name} has values that the dtype of X, {dtype}, cannot hold; give both one dtype."
        )
    return own.restore(values.astype(dtype.kind if dtype.kind in "US" else dtype, copy=False))
