"""A model of padded sequences, as LIME and a flip search ask it about one row."""

import copy

from shandy.core.arrays import Bools, Floats
from shandy.core.cache import MEGABYTE, Cache, cached
from shandy.data.table.sequences import SequenceTable
from shandy.models.table_model import TableModel


def has_padding(model: TableModel) -> bool:
    return isinstance(model.data.train, SequenceTable) and bool(model.data.train.pad_values)


def padded_like(model: TableModel, point: Floats) -> TableModel:
    """Its rows lend no padding, and its inputs are all padded where ``point`` is."""
    table = model.data.train
    if not isinstance(table, SequenceTable) or not table.pad_values:
        return model
    model.outputs  # noqa: B018 (the probe reads the rows as they are)
    other = copy.copy(model)
    other.data = copy.copy(model.data)
    other.table = other.data.train = table.lending_to(point)
    other.cache = _answers(model, table.padded(point[None]))
    return other


@cached
def _answers(model: TableModel, is_padded: Bools) -> Cache:
    """One point has another answer under each padding."""
    return Cache(32 * MEGABYTE)
