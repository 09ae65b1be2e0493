"""What a request may give the model, and the count of what it has been given."""

import math
import sys
from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Self

from shandy.core.errors import ModelError, ShandyError

UNLIMITED = sys.maxsize
SMALLEST_PROBE, LARGEST_PROBE = 4, 32
INPUTS_PER_PROBED = 100
"""A budget pays for one input of the probe with each so many."""
SPARE = 3
"""Inputs that are kept back for single questions, such as which class a row is given."""


class BudgetTooSmall(ShandyError):
    """``least`` is the smallest budget that would do."""

    def __init__(self, budget: int, least: int) -> None:
        super().__init__(
            f"budget={budget:,} is too small for an answer; the least that would do is {least:,}."
        )
        self.budget, self.least = budget, least

    def __reduce__(self) -> tuple[type[Self], tuple[int, int]]:
        return type(self), (self.budget, self.least)


def require_budget(total: int, trials: Iterable[Callable[[], object]]) -> None:
    """Refuses a ``total`` that is too small for any part of a request, naming what does for all.

    Each trial starts a part with a budget of 0, so that its refusal says what it needs.
    """
    least = 0
    for trial in trials:
        try:
            trial()
        except BudgetTooSmall as refusal:
            least = max(least, refusal.least)
        except ModelError:
            raise
        except ShandyError:  # the real run will say so
            pass
    if total < least:
        raise BudgetTooSmall(total, least)


@dataclass(frozen=True)
class Budget:
    """The user's ``total``, of which some is kept back for probes and a method gets a ``share``.

    It tells nothing of what has been spent or cached, so a plan that follows it is always the same.
    """

    total: int | None
    n_probes: int
    """The most that one request may need: one for each scale on which the model is asked."""
    deciding_cost: int
    largest_probe: int = LARGEST_PROBE
    share: float = 1.0

    @property
    def is_set(self) -> bool:
        return self.total is not None

    @property
    def probe_size(self) -> int:
        return 2 * int(self._probe_size / 2)

    @property
    def allowance(self) -> int:
        """How many inputs a method may ask about, known or not; `UNLIMITED` with no budget."""
        if self.total is None:
            return UNLIMITED
        # A probe is followed by up to a quarter of its inputs on their own.
        kept_back = math.ceil(self.n_probes * 1.25 * self._probe_size) + SPARE
        return math.floor((self.total - kept_back) * self.share)

    def afford(self, wanted: int, least: int | None = None, each: int = 1) -> int:
        """How many of ``wanted`` things fit, at ``each`` inputs apiece.

        It refuses if fewer than ``least`` do, which by default is all of them.
        """
        needed = each * (wanted if least is None else min(least, wanted))
        if self.total is not None and self.allowance < needed:
            raise BudgetTooSmall(self.total, self.least_for(needed))
        return min(wanted, self.allowance // each) if each else wanted

    def least_for(self, n_inputs: int) -> int:
        """The smallest total that allows so many."""
        return bisect_left(
            range(UNLIMITED), n_inputs, key=lambda total: replace(self, total=total).allowance
        )

    @property
    def _probe_size(self) -> float:
        paid_for = (UNLIMITED if self.total is None else self.total) / INPUTS_PER_PROBED
        return min(self.largest_probe, max(SMALLEST_PROBE, paid_for))


class Meter:
    """Counts the inputs that one estimator has answered, and lets no request pass its budget.

    The meter of a model that calls several estimators has theirs as its ``parts``.
    """

    def __init__(self, budget: int | None = None, parts: tuple["Meter", ...] = ()) -> None:
        self.count, self._parts = 0, parts or (self,)
        self.begin_request(budget)

    def begin_request(self, budget: int | None) -> None:
        self._budget, self._start = budget, self.count

    @property
    def has_budget(self) -> bool:
        return any(meter._budget is not None for meter in self._parts)

    def admit(self, n_inputs: int) -> None:
        """Methods plan by the `Budget`, so this refuses only where a plan went wrong."""
        for meter in self._parts:
            needed = meter.count - meter._start + n_inputs
            if meter._budget is not None and needed > meter._budget:
                raise ShandyError(
                    f"budget={meter._budget:,} ran out before the answer was complete; raise it "
                    f"to {needed:,} or more."
                )

    def add(self, n_inputs: int) -> None:
        for meter in self._parts:
            meter.count += n_inputs
