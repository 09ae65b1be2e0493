"""How much work fits between two steps, when someone is waiting."""

from collections import deque
from weakref import WeakKeyDictionary

from shandy.core.steps import Scheduler

STEP_SECONDS = 0.2
WORK_PER_OVERHEAD = 5
"""A step's inputs take at least this many times what the call itself costs."""
NOISE = 0.1
"""The share of a timing that may be chance."""
TRIAL_GROWTH = 2.5
NUMBA_SECONDS = 0.6
"""About how long numba takes to start, with its code already on disk."""


class Pace:
    """Tells a call's own cost from that of its inputs, by two recent calls of unlike size."""

    def __init__(self, size: int = 1) -> None:
        self.size = size
        """How many inputs the next step should take."""
        self._timings: deque[tuple[int, float]] = deque(maxlen=8)

    def learn(self, size: int, seconds: float) -> None:
        timing = (size, max(seconds, 1e-6))
        unlike = [each for each in self._timings if not size / 2 < each[0] < size * 2]
        self._timings.append(timing)
        if not unlike:  # only a call of another size can tell
            self.size = int(size * max(TRIAL_GROWTH, STEP_SECONDS / timing[1]))
            return
        (few, brief), (many, long) = sorted([unlike[-1], timing])
        per_input, unseen = (long - brief) / (many - few), NOISE * long / many
        per_call = max(0, min(brief, long) - max(0, per_input) * few)
        work = max(STEP_SECONDS - per_call, WORK_PER_OVERHEAD * per_call)
        if per_input > unseen:
            self.size = max(1, int(work / per_input))
        else:
            self.size = max(self.size, int(work / unseen))


class WidgetScheduler(Scheduler):
    def __init__(self) -> None:
        self.is_paced = False
        """Whether someone waits between steps, so that they should be brief."""
        self.is_hurried = False
        """Whether a first view is awaited, and a later pause can pay for starting numba."""
        self._paces: WeakKeyDictionary[object, Pace] = WeakKeyDictionary()

    def step_size(self, work: object, first: int = 1) -> int | None:
        return self._paces.setdefault(work, Pace(first)).size if self.is_paced else None

    def note(self, work: object, size: int, seconds: float) -> None:
        self._paces.setdefault(work, Pace()).learn(size, seconds)

    def puts_off_compiling(self, seconds_without: float) -> bool:
        return self.is_hurried and seconds_without < NUMBA_SECONDS
