"""Batches through joblib's workers, each of which unpacks the model once."""

import pickle
import sys
import uuid
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from shandy.core.arrays import Floats
from shandy.core.errors import ModelError
from shandy.models.predictor import Batch, Predictor

_unpacked: LRUCache[str, Predictor] = LRUCache(1)
"""In a worker, the model that it last served."""


def count_workers(n_jobs: int | None) -> int:
    """What ``n_jobs`` comes to under any `joblib.parallel_config` in force."""
    if n_jobs is None and "joblib" not in sys.modules:
        return 1
    from joblib import effective_n_jobs

    return int(effective_n_jobs(n_jobs))


class Workers:
    def __init__(self, predictor: Predictor) -> None:
        from joblib import wrap_non_picklable_objects

        self._name = uuid.uuid4().hex
        # joblib hands a large array over once, in a shared file or by Dask's scatter.
        packed = pickle.dumps(wrap_non_picklable_objects(predictor.detached(), keep_wrapper=False))
        self._packed = np.frombuffer(packed, dtype=np.uint8)

    def answer(
        self, batches: Iterable[Batch], kept: slice, n_jobs: int | None
    ) -> Iterator[Floats | None]:
        """Inputs by kept outputs for each batch in turn; None for one on which the model fails."""
        from joblib import Parallel, delayed

        # As bytes, a batch arrives as the kind that it is, and never as a read-only memory map.
        tasks = (
            delayed(_answer)(self._name, self._packed, pickle.dumps(batch.data), batch.size, kept)
            for batch in batches
        )
        return iter(Parallel(n_jobs, return_as="generator", batch_size=1)(tasks))


def _answer(
    name: str, packed: NDArray[np.uint8], data: Any, size: int, kept: slice
) -> Floats | None:
    predictor = _unpacked.get(name)
    if predictor is None:
        predictor = _unpacked[name] = pickle.loads(packed.data)
    try:
        return predictor(Batch(pickle.loads(data), size, str))[:, kept]
    except ModelError:
        return None
