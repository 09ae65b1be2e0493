"""Whatever a model returns, as numbers; and whether two of its answers are the same."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import Floats
from shandy.core.errors import ModelError, shorten
from shandy.models.decision import Decision

SINGLE_ROUNDING = 2e-5
"""float32 models round differently from one place in a batch to another."""
DOUBLE_ROUNDING = 1e-12
NEGLIGIBLE_SHARE = 1e-3


def unwrap(answer: Any, size: int) -> Any:
    """The answer to ``size`` inputs as something that NumPy can read."""
    if hasattr(answer, "detach"):  # a torch tensor
        return answer.detach().cpu().double()
    if hasattr(answer, "toarray"):
        return answer.toarray()
    if isinstance(answer, np.ma.MaskedArray):
        return np.ma.filled(answer.astype(np.float64), np.nan)
    first: Any = answer[0] if isinstance(answer, list) and answer else None
    if isinstance(answer, Mapping) or isinstance(first, Mapping):
        return pd.DataFrame(answer)
    if np.ndim(first) == 2 and len(answer[0]) == size:  # one array of probabilities per target
        return np.hstack(answer)
    return answer


def as_floats(answer: Any) -> Floats:
    """A copy, since the answer may be a view of the model's input or of a buffer that it reuses."""
    values = np.asarray(answer)
    if values.dtype == object:
        if any(isinstance(value, str) for value in values.flat):
            raise TypeError("text, even if it spells numbers")
        values = np.where(pd.isna(values), np.nan, values)
    elif values.dtype.kind not in "fiub":
        raise TypeError("not real numbers")
    return values.astype(np.float64)


def as_indicators(answer: Any, targets: Sequence[Sequence[Hashable]], size: int) -> Floats:
    """Predicted labels as a column of 1 and 0 for each class of each target."""
    labels = np.asarray(answer, dtype=object)
    labels = labels.reshape(len(labels) if labels.ndim and size > 1 else 1, -1)
    if labels.shape[1] != len(targets):  # several labels per input, already 1 or 0
        return as_floats(labels)
    indicators = Decision(targets=tuple(map(tuple, targets))).indicators(labels, len(labels))
    for row in labels[indicators.sum(axis=1) < len(targets)]:
        label = next(each for each, known in zip(row, targets, strict=True) if each not in known)
        raise ModelError(
            f"The model predicted {shorten(repr(label))}, which is none of its classes; pass a "
            "function that gives its probabilities or scores."
        )
    return indicators


def column_names(answer: Any) -> list[Hashable]:
    """The names of the columns of an answer that is a table, if they tell the columns apart."""
    names = list(getattr(answer, "column_names", getattr(answer, "columns", ())))
    return names if len(set(names)) == len(names) else []


def are_shares(numbers: Floats) -> bool:
    return bool(numbers.min() >= -1e-6 and numbers.max() <= 1 + 1e-6)


def add_up(numbers: Floats) -> bool:
    """Whether each row could be the probabilities of some classes, even in half precision."""
    is_whole = np.abs(numbers.sum(axis=1) - 1).max() <= 5e-3
    return numbers.shape[1] > 1 and are_shares(numbers) and bool(is_whole)


def rounding(numbers: Floats) -> Floats:
    """For each output, how far answers to the same input may differ and still be the same."""
    sizes = np.abs(numbers).max(axis=0)
    widest: Floats = np.full_like(sizes, SINGLE_ROUNDING * sizes.max())
    if len(numbers) <= 2:  # one input tells nothing of how much the outputs vary
        return widest
    # A large offset, or a larger output beside it, must not hide a change in an output.
    with np.errstate(over="ignore"):
        is_single = (numbers.astype(np.float32) == numbers).all()
    least = sizes * (SINGLE_ROUNDING if is_single else DOUBLE_ROUNDING)
    negligible = np.maximum(least, NEGLIGIBLE_SHARE * np.ptp(numbers, axis=0))
    return np.asarray(np.minimum(widest, negligible))
