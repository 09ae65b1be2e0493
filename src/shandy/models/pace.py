"""How much work fits between two steps, when someone is waiting."""

import math

STEP_SECONDS = 0.2


class Pace:
    def __init__(self, size: int = 1) -> None:
        self.size = size
        """How many inputs the next step should take."""
        self._overhead = math.inf

    def learn(self, size: int, seconds: float) -> None:
        # Small steps would only multiply the cost of a model that is slow whatever their size.
        self._overhead = min(self._overhead, seconds)
        budget = max(STEP_SECONDS, 2 * self._overhead)
        affordable = max(1, int(size * budget / max(seconds, 1e-6)))
        self.size = affordable if seconds > budget else max(self.size, affordable)
