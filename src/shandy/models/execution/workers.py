"""Tasks through joblib's workers, each of which unpacks the job, and so the model, once."""

import pickle
import sys
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from importlib import import_module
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
        from joblib.parallel import Parallel, delayed, get_active_backend

        serve, config = delayed(_serve), _scikit_config()
        # As bytes, a task arrives as the kind that it is, and never as a read-only memory map.
        calls = (serve(self._name, self._packed, pickle.dumps(task), config) for task in tasks)
        streams = get_active_backend()[0].supports_return_generator
        parallel = Parallel(n_jobs, return_as="generator" if streams else "list", batch_size=1)
        answers: Iterable[Answer] = parallel(calls)
        return iter(answers)


def _scikit_config() -> dict[str, Any]:
    """What the user has set, which only this thread knows. If nothing, workers need no import."""
    sklearn = sys.modules.get("sklearn")
    if sklearn is None:
        return {}
    config: dict[str, Any] = sklearn.get_config()
    return {} if config == getattr(sklearn._config, "_global_config", None) else config


def _serve(name: str, packed: NDArray[np.uint8], task: bytes, config: dict[str, Any]) -> Any:
    if getattr(_worker, "name", None) != name:
        _worker.job, _worker.name = pickle.loads(packed.data), name
    with import_module("sklearn").config_context(**config) if config else nullcontext():
        return _worker.job(pickle.loads(task))
