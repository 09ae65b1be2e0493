"""A cache bounded in bytes."""

import hashlib
import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

T = TypeVar("T")
MEGABYTE = 2**20


def size_of(value: object) -> int:
    """The bytes in the arrays that ``value`` holds, directly or in tuples and attributes."""
    if hasattr(value, "nbytes"):
        return int(value.nbytes) + 256
    parts = value if isinstance(value, tuple | list) else getattr(value, "__dict__", {}).values()
    return sum(map(size_of, parts)) + 64


def fingerprint(*arrays: NDArray[Any]) -> bytes:
    """A cache key for the contents of arrays."""
    digest = hashlib.sha1(usedforsecurity=False)
    for array in arrays:
        digest.update(repr(array.shape).encode())
        digest.update(array.ravel(order="K").view(np.uint8).data)
        digest.update(b"F" if np.isfortran(array) else b"C")
    return digest.digest()


class Cache:
    """Remembers the most recently used values. Callers must not change what they get."""

    def __init__(self, max_bytes: int) -> None:
        self._entries: LRUCache[Hashable, Any] = LRUCache(max_bytes, size_of)
        self._lock = threading.Lock()  # some caches are shared by a worker's threads

    def __reduce__(self) -> tuple[Any, ...]:
        # Workers get an empty cache.
        return Cache, (self._entries.maxsize,)

    def find(self, key: Hashable) -> Any:
        with self._lock:
            return self._entries.get(key)

    def keep(self, key: Hashable, value: T) -> T:
        if size_of(value) <= self._entries.maxsize:
            with self._lock:
                self._entries[key] = value
        return value

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        found: T | None = self.find(key)
        return self.keep(key, compute()) if found is None else found

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
