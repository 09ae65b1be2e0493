"""Tasks through joblib's workers, each of which unpacks the job, and so the model, once."""

import pickle
import sys
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from shandy.core.errors import ShandyError, shorten

Task = TypeVar("Task")
Answer = TypeVar("Answer")

_worker = threading.local()
"""In a worker, the job that it last served, with the caches that it has built."""


def count_workers(n_jobs: int | None) -> int:
    """What ``n_jobs`` comes to under any `joblib.parallel_config` in force."""
    if n_jobs is None and "joblib" not in sys.modules:
        return 1
    from joblib import effective_n_jobs

    return int(effective_n_jobs(n_jobs))


class Workers(Generic[Task, Answer]):
    def __init__(self, job: Callable[[Task], Answer]) -> None:
        from joblib import wrap_non_picklable_objects

        try:
            packed = pickle.dumps(wrap_non_picklable_objects(job, keep_wrapper=False))
        except (pickle.PicklingError, TypeError, ValueError) as error:
            raise ShandyError(
                f"The model cannot be sent to workers ({shorten(str(error))}); leave n_jobs unset."
            ) from error
        # joblib hands a large array over once, in a shared file or by Dask's scatter.
        self._name, self._packed = uuid.uuid4().hex, np.frombuffer(packed, dtype=np.uint8)

    def map(self, tasks: Iterable[Task], n_jobs: int | None) -> Iterator[Answer]:
        """The job's answer to each task in turn."""
        from joblib import Parallel, delayed

        # As bytes, a task arrives as the kind that it is, and never as a read-only memory map.
        calls = (delayed(_serve)(self._name, self._packed, pickle.dumps(task)) for task in tasks)
        answers: Iterable[Answer] = Parallel(n_jobs, return_as="generator", batch_size=1)(calls)
        return iter(answers)


def _serve(name: str, packed: NDArray[np.uint8], task: bytes) -> Any:
    if getattr(_worker, "name", None) != name:
        _worker.job, _worker.name = pickle.loads(packed.data), name
    return _worker.job(pickle.loads(task))
