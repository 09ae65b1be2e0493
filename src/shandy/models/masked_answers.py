"""The one question about an image or a text: the outputs with only these parts of it kept."""

import hashlib
from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any, Protocol

import numpy as np

from shandy.core.arrays import Bools, Floats
from shandy.core.cache import Cache
from shandy.core.steps import Progress, Steps
from shandy.models.execution.batching import BATCHES_PER_WORKER, Runner
from shandy.models.execution.predictor import Batch
from shandy.models.execution.workers import count_workers

ENTRY_BYTES = 400


def mask_keys(masks: Bools) -> list[bytes]:
    return [row.tobytes() for row in np.packbits(masks, axis=1)]


class Parts(Protocol):
    """An instance cut into parts that can be hidden. A mask is True for the parts it keeps."""

    @property
    def key(self) -> Hashable: ...

    @property
    def count(self) -> int: ...

    @property
    def input_bytes(self) -> int: ...

    @property
    def most_in_batch(self) -> int: ...

    def variants(self, masks: Bools) -> Sequence[str | bytes]:
        """For each mask, what `inputs` needs; equal if the model would get equal inputs."""

    def inputs(self, variants: Sequence[Any]) -> Any:
        """What the model gets."""

    def describe(self, variant: Any) -> str:
        """The input of a mask in words, for an error message."""


class _Known:
    """The answers so far, by mask and by input, since two masks can leave the same text."""

    def __init__(self, entry_bytes: int) -> None:
        self.by_mask: dict[bytes, Floats] = {}
        self.by_input: dict[bytes, Floats] = {}
        self._entry_bytes = entry_bytes

    @property
    def nbytes(self) -> int:
        return len(self.by_mask) * self._entry_bytes


class MaskedAnswers:
    """Each answer is kept as soon as it is given, so work that is stopped loses nothing."""

    def __init__(
        self, runner: Runner, cache: Cache, parts: Parts, predictions: Floats, kept: slice | None
    ) -> None:
        self._runner, self._cache, self._parts = runner, cache, parts
        self._kept = kept = kept or slice(0, len(predictions))
        self._key = ("masks", parts.key, kept.start, kept.stop)
        entry_bytes = predictions[kept].nbytes + parts.count // 8 + ENTRY_BYTES
        self._known = self._cache.get(self._key, lambda: _Known(entry_bytes))
        (whole,) = mask_keys(np.ones((1, parts.count), dtype=bool))
        self._known.by_mask[whole] = predictions[kept]

    def learn(self, masks: Bools) -> Steps[None]:
        """Get an answer for every mask, in order. Each progress's draft is how many have one."""
        keys = mask_keys(masks)
        unknown = [at for at, key in enumerate(keys) if key not in self._known.by_mask]
        while unknown:
            done = unknown[0]
            yield Progress(done / len(keys), done)
            some = unknown[: self._step_size()]
            del unknown[: len(some)]
            for progress in self._ask(masks[some]):
                yield Progress((done + progress.share * len(some)) / len(keys))

    def recall(self, masks: Bools, output: int) -> Floats:
        column, by_mask = output - self._kept.start, self._known.by_mask
        return np.array([by_mask[key][column] for key in mask_keys(masks)])

    def predict(self, mask: Bools) -> Steps[Floats]:
        """All kept outputs for one mask."""
        for progress in self.learn(mask[None]):
            yield Progress(progress.share)
        return self._known.by_mask[mask_keys(mask[None])[0]].copy()

    def _step_size(self) -> int:
        runner = self._runner
        size, n_workers = (
            runner.batch_size or self._parts.most_in_batch,
            count_workers(runner.n_jobs),
        )
        if runner.step_size:
            return min(size, runner.step_size) * n_workers
        return size if n_workers == 1 else size * n_workers * BATCHES_PER_WORKER

    def _ask(self, masks: Bools) -> Steps[None]:
        parts, known = self._parts, self._known
        variants = parts.variants(masks)
        digests = [_digest(variant) for variant in variants]
        new = {d: v for d, v in zip(digests, variants, strict=True) if d not in known.by_input}
        steps = self._runner.run(
            len(new),
            partial(batch_of, parts, list(new.values())),
            parts.input_bytes,
            self._kept,
            parts.most_in_batch,
            name=(self._key, _digest(b"".join(new))),
        )
        try:
            while True:
                # No pause after the last batch: its answers are not stored yet.
                if (progress := next(steps)).share < 1:
                    yield progress
        except StopIteration as done:
            known.by_input.update(zip(new, done.value, strict=True))
        answers = (known.by_input[digest] for digest in digests)
        known.by_mask.update(zip(mask_keys(masks), answers, strict=True))
        self._cache.keep(self._key, known)


def batch_of(parts: Parts, variants: Sequence[Any], stretch: slice) -> Batch:
    some = variants[stretch]
    return Batch(parts.inputs(some), len(some), lambda at: parts.describe(some[at]))


def _digest(variant: str | bytes) -> bytes:
    data = variant.encode(errors="surrogatepass") if isinstance(variant, str) else variant
    return hashlib.sha1(data, usedforsecurity=False).digest()
