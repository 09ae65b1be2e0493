"""Many inputs through the model: in batches that are bounded in bytes and, in a widget, in time."""

import time
from collections.abc import Callable, Hashable

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.memo import MEGABYTE, Memo
from shandy.core.steps import Progress, Steps
from shandy.models.predictor import Batch, Predictor

BATCH_BYTES = 32 * MEGABYTE
MAX_BATCH = 65_536
KEPT_BYTES = 256 * MEGABYTE
STEP_SECONDS = 0.2


class Runner:
    """A predictor with a cache of its answers."""

    def __init__(self, predictor: Predictor) -> None:
        self.predictor = predictor
        self.outputs = predictor.outputs
        self.memo = Memo(KEPT_BYTES + 64 * MEGABYTE)
        self.batch_size: int | None = None
        self.n_jobs: int | None = None
        self.is_paced = False
        """Whether someone waits between steps, so that batches should be brief."""
        self._overhead = predictor.probe_seconds
        self._paced_size = 1
        self._learn_pace(predictor.probe_size, predictor.probe_seconds)

    def kept_outputs(self, n_inputs: int, output: int) -> slice:
        """Every output while they fit, so that switching is free; else only the one asked for."""
        fits = 8 * n_inputs * len(self.outputs) <= KEPT_BYTES
        return slice(0, len(self.outputs)) if fits else slice(output, output + 1)

    def recall(self, key: Hashable, output: int) -> Floats | None:
        entry: tuple[int, Floats] | None = self.memo.find(key)
        if entry is None or not 0 <= output - entry[0] < entry[1].shape[-1]:
            return None
        return entry[1][..., output - entry[0]]

    def remember(self, key: Hashable, kept: slice, answers: Floats, output: int) -> Floats:
        answers.flags.writeable = False
        self.memo.keep(key, (kept.start, answers))
        return answers[..., output - kept.start]

    def run(
        self,
        n_inputs: int,
        build: Callable[[slice], Batch],
        input_bytes: int,
        kept: slice = slice(None),
        most: int = MAX_BATCH,
    ) -> Steps[Floats]:
        """Inputs by kept outputs. ``build`` makes the batch for a stretch of the inputs."""
        answers = np.empty((n_inputs, len(range(len(self.outputs))[kept])))
        by_bytes = max(1, BATCH_BYTES // (input_bytes + 8 * len(self.outputs)))
        limit = min(self.batch_size, 8 * by_bytes) if self.batch_size else min(most, by_bytes)
        done = 0
        while done < n_inputs:
            size = min(limit, self._paced_size) if self.is_paced else limit
            stretch = slice(done, min(done + size, n_inputs))
            started = time.perf_counter()
            answers[stretch] = self.predictor(build(stretch))[:, kept]
            self._learn_pace(stretch.stop - done, time.perf_counter() - started)
            done = stretch.stop
            yield Progress(done / n_inputs)
        return answers

    def _learn_pace(self, size: int, seconds: float) -> None:
        # Small batches would only multiply the cost of a model that is slow whatever their size.
        self._overhead = min(self._overhead, seconds)
        budget = max(STEP_SECONDS, 2 * self._overhead)
        affordable = max(1, int(size * budget / max(seconds, 1e-6)))
        self._paced_size = affordable if seconds > budget else max(self._paced_size, affordable)
