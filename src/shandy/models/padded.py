"""A model of padded sequences, as LIME and a flip search ask it about one row."""

from shandy.core.arrays import Floats
from shandy.data.table.sequences.table import SequenceTable
from shandy.models.table_model import TableModel


def has_padding(model: TableModel) -> bool:
    return isinstance(model.data.train, SequenceTable) and bool(model.data.train.pad_values)


def padded_like(model: TableModel, point: Floats) -> TableModel:
    """Its rows lend no padding, and its inputs are all padded where ``point`` is."""
    table = model.data.train
    if not isinstance(table, SequenceTable) or not table.pad_values:
        return model
    return model.on_stand_in(table.lending_to(point), table.padded(point[None]).tobytes())
