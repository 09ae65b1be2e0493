"""Answers in a model's cache, which may hold all of the outputs or only one."""

from collections.abc import Hashable
from dataclasses import dataclass

from shandy.core.arrays import Floats
from shandy.core.cache import Cache


@dataclass(frozen=True)
class KeptAnswers:
    """The last axis of an array of answers is the outputs."""

    cache: Cache

    def find(self, inputs: Hashable, outputs: slice) -> Floats | None:
        entry: tuple[int, Floats] | None = self.cache.find(inputs)
        if entry is None:
            return None
        first, answers = entry
        start, stop = outputs.start - first, outputs.stop - first
        return answers[..., start:stop] if 0 <= start < stop <= answers.shape[-1] else None

    def keep(self, inputs: Hashable, outputs: slice, answers: Floats) -> Floats:
        answers.flags.writeable = False
        return self.cache.keep(inputs, (outputs.start, answers))[1]
