"""A table's model, asked about one row's words."""

import copy
from collections.abc import Hashable
from typing import Any, TypeVar

from shandy.core.cache import Cache
from shandy.data.table.worded import WordedTable
from shandy.models.table_model import TableModel

T = TypeVar("T")


class WordedModel(TableModel):
    """It calls the estimator as ``whole`` does, and keeps its answers in the cache of ``whole``."""

    def __init__(self, whole: TableModel, table: WordedTable) -> None:
        vars(self).update(vars(whole))
        self._whole, self.data = whole, copy.copy(whole.data)
        self.table = self.data.train = table
        self._words = table.key
        self.cache = _Scope(whole.cache, table.key)

    @property
    def has_trees(self) -> bool:
        """Trees would know a text only as a level."""
        return False

    @property
    def _table_name(self) -> Hashable:
        return self._words


class _Scope(Cache):
    """A part of another cache. For another text, the same point means another input."""

    def __init__(self, whole: Cache, scope: Hashable) -> None:
        vars(self).update(vars(whole))
        self._whole, self._scope = whole, scope

    def find(self, key: Hashable) -> Any:
        return self._whole.find((self._scope, key))

    def keep(self, key: Hashable, value: T) -> T:
        return self._whole.keep((self._scope, key), value)
