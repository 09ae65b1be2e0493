"""What collections of images and of texts share."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from shandy.core.errors import InputTypeError, ShandyError


def by_position(collection: Any, noun: str) -> Sequence[Any]:
    """Something that can be indexed by position, without reading items where that is possible."""
    if isinstance(collection, Mapping | bytes) or hasattr(collection, "columns"):
        raise InputTypeError(
            f"A {type(collection).__name__} is not {noun}s; pass one {noun}, a list or a column."
        )
    items: Sequence[Any]
    if isinstance(collection, pd.Series):
        items = collection.tolist()
    elif hasattr(collection, "to_pylist"):
        items = collection.to_pylist()
    elif hasattr(collection, "__getitem__") and hasattr(collection, "__len__"):
        items = collection
    elif isinstance(collection, Iterable):
        items = list(collection)
    else:
        raise InputTypeError(
            f"A {type(collection).__name__} is no {noun}; pass one {noun} or a list of them."
        )
    if not len(items):
        raise ShandyError(f"There are no {noun}s; pass at least one.")
    return items


def item_at(items: Sequence[Any], index: int, noun: str) -> Any:
    if not 0 <= index < len(items):
        raise ShandyError(
            f"There is no {noun} at index {index:,}; choose from 0 to {len(items) - 1:,}."
        )
    return items[index]
