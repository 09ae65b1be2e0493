"""A job over many stretches of rows, through joblib's workers."""

import pickle
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from shandy.core.arrays import Ints
from shandy.core.errors import ShandyError, shorten
from shandy.core.steps import Steps

T = TypeVar("T")

_worker = threading.local()
"""In a worker, the job that it last served, with the caches that it has built."""


def spread(
    job: Callable[[Ints], Steps[T]], tasks: Iterable[Ints], n_jobs: int | None
) -> Iterator[T]:
    """The job's answer for each task in turn. A worker unpacks the job once."""
    from joblib import Parallel, delayed, wrap_non_picklable_objects

    try:
        packed = pickle.dumps(wrap_non_picklable_objects(job, keep_wrapper=False))
    except (pickle.PicklingError, TypeError, ValueError) as error:
        raise ShandyError(
            f"The model cannot be sent to workers ({shorten(str(error))}); leave n_jobs unset."
        ) from error
    # joblib hands a large array over once, in a shared file or by Dask's scatter.
    name, array = uuid.uuid4().hex, np.frombuffer(packed, dtype=np.uint8)
    calls = (delayed(_serve)(name, array, rows) for rows in tasks)
    yield from Parallel(n_jobs, return_as="generator")(calls)


def _serve(name: str, packed: NDArray[np.uint8], rows: Ints) -> Any:
    if getattr(_worker, "name", None) != name:
        _worker.job, _worker.name = pickle.loads(packed.data), name
    steps = _worker.job(rows)
    try:
        while True:
            next(steps)
    except StopIteration as done:
        return done.value
