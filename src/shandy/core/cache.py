"""A cache bounded in bytes, and values that are worked out on demand."""

import hashlib
import inspect
import threading
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Generic, TypeVar, cast

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

T = TypeVar("T")
Function = TypeVar("Function", bound=Callable[..., Any])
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
        self._section: tuple[Hashable, ...] = ()

    def __reduce__(self) -> tuple[Any, ...]:
        # Workers get an empty cache.
        return Cache, (self._entries.maxsize,)

    def section(self, name: Hashable) -> "Cache":
        """A cache within this one's memory, whose keys are apart from those of all others."""
        other = Cache(0)
        other._entries, other._lock = self._entries, self._lock
        other._section = (*self._section, name)
        return other

    def find(self, key: Hashable) -> Any:
        with self._lock:
            return self._entries.get((self._section, key))

    def keep(self, key: Hashable, value: T) -> T:
        if size_of(value) <= self._entries.maxsize:
            with self._lock:
                self._entries[self._section, key] = value
        return value

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        found: T | None = self.find(key)
        return self.keep(key, compute()) if found is None else found

    def drop_larger(self, most_bytes: int) -> None:
        with self._lock:
            for key, value in list(self._entries.items()):
                if size_of(value) > most_bytes:
                    del self._entries[key]


class Later(Generic[T]):
    """A part of a result that few callers read. It is worked out when first called, or pickled.

    ``work`` must hold neither the model nor the table, which may have changed by then.
    """

    def __init__(self, work: Callable[[], T]) -> None:
        self._work: Callable[[], T] | None = work

    def __call__(self) -> T:
        if work := self._work:
            self._value, self._work = work(), None
        return self._value

    def __getstate__(self) -> dict[str, Any]:
        return {"_value": self(), "_work": None}


def cached(function: Function) -> Function:
    """Keep a function's answers, or its steps' result, in the ``cache`` of its first argument.

    The other arguments are the key: arrays by their contents, and all else by equality.
    """

    def key(arguments: tuple[Any, ...]) -> Hashable:
        parts = [fingerprint(each) if isinstance(each, np.ndarray) else each for each in arguments]
        return (function.__module__, function.__qualname__, *parts)

    def at_once(owner: Any, *arguments: Any) -> Any:
        return owner.cache.get(key(arguments), lambda: function(owner, *arguments))

    def in_steps(owner: Any, *arguments: Any) -> Any:
        name = key(arguments)
        found = owner.cache.find(name)
        if found is None:
            found = owner.cache.keep(name, (yield from function(owner, *arguments)))
        return found

    wrapper = in_steps if inspect.isgeneratorfunction(function) else at_once
    return cast("Function", wraps(function)(wrapper))
