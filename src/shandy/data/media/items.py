"""What collections of images and of texts share."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from shandy.core.cache import MEGABYTE, Cache
from shandy.core.errors import InputTypeError, ShandyError


class Items:
    """The user's images or texts, by position."""

    def __init__(self, collection: Any, noun: str, cache_megabytes: int) -> None:
        self._items, self._noun = _by_position(collection, noun), noun
        self.cache = Cache(cache_megabytes * MEGABYTE)
        """All that does not depend on a model, such as opened images and their segments."""
        self.drop_larger = self.cache.drop_larger

    def __len__(self) -> int:
        return len(self._items)

    def _item(self, index: int) -> Any:
        if not 0 <= index < len(self):
            raise ShandyError(
                f"There is no {self._noun} at index {index:,}; choose from 0 to {len(self) - 1:,}."
            )
        return self._items[index]


def _by_position(collection: Any, noun: str) -> Sequence[Any]:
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
