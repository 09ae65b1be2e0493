"""How much of a long text the model reads.

Words past that must go, or removing others would slide them into view.
"""

from collections.abc import Callable

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.steps import Steps
from shandy.data.media.texts import Span

LONG = 64
"""The fewest words at which a model is tested for cutting texts short."""
FEWEST_UNREAD = 8
ROUNDING = 1e-5


def most_asked(n_words: int) -> int:
    """How many texts `measured_reach` may ask about: three for each length that it tries."""
    return 0 if n_words < LONG else 3 * (n_words.bit_length() + 1) + 2


def measured_reach(
    ask: Callable[[str], Steps[Floats]], text: str, spans: list[Span]
) -> Steps[Span]:
    """The start that alone decides the outputs, of a model that does not say where it stops."""
    whole = 0, len(text)
    if len(spans) < LONG:
        return whole
    own = yield from ask(text)
    words = [text[start:end] for start, end in spans]

    def all_give_own(*texts: str) -> Steps[bool]:
        for each in texts:
            if np.abs((yield from ask(each)) - own).max() > ROUNDING * np.abs(own).min():
                return False
        return True

    def is_enough(count: int) -> Steps[bool]:
        head, rest = text[: spans[count - 1][1]], words[count:]
        orders = (np.random.default_rng(seed).permutation(len(rest)) for seed in range(2))
        return all_give_own(
            head, *(" ".join([head, *(rest[at] for at in each)]) for each in orders)
        )

    low, high = 0, len(spans) - FEWEST_UNREAD
    middle = spans[len(spans) // 2][0]
    # An end may also be read, and just not matter. Then the start counts wherever it stands.
    if not (yield from is_enough(high)) or (
        yield from all_give_own(f"{text[middle:]} {text[:middle]}")
    ):
        return whole
    while high - low > 1:
        count = (low + high) // 2
        low, high = (low, count) if (yield from is_enough(count)) else (count, high)
    end = spans[high - 1][1]
    return whole if (yield from all_give_own(f"{text[end:]} {text[:end]}")) else (0, end)
