"""Tensors, sequences and dicts of arrays. Each is read as a flat table, and built back."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import Floats, Ints
from shandy.core.errors import ShandyError, shorten
from shandy.data.table.codecs import Values
from shandy.data.table.sources.base import ALL, Source


def is_tensor(data: object) -> bool:
    return hasattr(data, "detach")


def to_numpy(data: Any) -> Any:
    """A tensor's values, without a copy if they are on the CPU. Anything else as it is."""
    if not is_tensor(data):
        return data
    data = data.detach().cpu().to_dense()
    return (data.float() if "bfloat" in str(data.dtype) else data).numpy()


@dataclass(frozen=True)
class Input:
    """One of a model's inputs, as the user gave it and as a table with a column per cell."""

    given: Any
    source: Source

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of one row: (), (variables,) or (steps, variables)."""
        return tuple(self.given.shape[1:])

    @property
    def cells(self) -> Any:
        """An array's values in their own shape."""
        return self.source.data.reshape(-1, *self.shape)

    def restore(self, flat: Any) -> Any:
        """A batch of the flat table, in the shape and type that were given."""
        if isinstance(self.given, pd.Series):
            return flat.iloc[:, 0].rename(self.given.name)
        if not isinstance(flat, np.ndarray):
            return flat
        batch = flat.reshape(len(flat), *self.shape)
        if not is_tensor(self.given):
            return batch
        import torch

        return torch.as_tensor(batch).to(self.given.device, self.given.dtype).contiguous()


class StackedSource(Source):
    """The columns of one or more inputs, side by side. A lone input has the key None."""

    def __init__(self, data: Any, inputs: dict[Hashable, Input]) -> None:
        self.inputs, self.is_dict = inputs, isinstance(data, Mapping)
        self._parts = parts = [each.source for each in inputs.values()]
        self.starts = [0, *accumulate(part.n_columns for part in parts)]
        """Where each input's columns begin, and where the last end."""
        super().__init__(data, (parts[0].n_rows, self.starts[-1]))
        self._places = [(part, at) for part in parts for at in range(part.n_columns)]
        self.is_plain = all(part.is_plain and part.names is None for part in parts)
        self.has_one_dtype = len({part.column(0).dtype for part in parts}) == 1
        self.matrix = parts[0].matrix if len(parts) == 1 else None
        self.index = next((part.index for part in parts if part.names), self.index)

    @property
    def is_table(self) -> bool:
        """Whether it is just rows by columns."""
        return not self.is_dict and len(self.inputs[None].shape) == 1

    def column(self, position: int) -> Values:
        part, at = self._places[position]
        return part.column(at)

    def take(self, rows: Ints, changed: Mapping[int, Values]) -> Any:
        own: dict[Source, dict[int, Values]] = {part: {} for part in self._parts}
        for position, values in changed.items():
            part, at = self._places[position]
            own[part][at] = values
        return self._restore([part.take(rows, each) for part, each in own.items()])

    def assemble(self, columns: Sequence[Values]) -> Any:
        return self._restore([part.assemble(columns[some]) for part, some in self._stretches()])

    def block(self, rows: Ints) -> Any:
        if not self.is_plain:
            return None
        blocks = [part.block(rows) for part in self._parts]
        return blocks[0] if len(blocks) == 1 else np.hstack(blocks, dtype=np.float64)

    def from_block(self, block: Any) -> Any:
        return self._restore([block]) if len(self._parts) == 1 else self.from_matrix(block)

    def to_matrix(self, rows: Ints, columns: Ints | slice = ALL) -> Floats:
        return np.hstack([part.to_matrix(rows) for part in self._parts])[:, columns]

    def from_matrix(self, points: Floats) -> Any:
        return self._restore(
            [part.from_matrix(points[:, some]) for part, some in self._stretches()]
        )

    def matched(self, other: Any, name: str) -> list[Any]:
        """What ``other`` holds for each input of X."""
        if not self.is_dict:
            return [other]
        for key in self.inputs:
            if not isinstance(other, Mapping) or key not in other:
                raise ShandyError(
                    f"{name} lacks the input {shorten(repr(key))}; give a dict with the keys of X."
                )
        return [other[key] for key in self.inputs]

    def _stretches(self) -> list[tuple[Source, slice]]:
        stretches = map(slice, self.starts, self.starts[1:])
        return list(zip(self._parts, stretches, strict=True))

    def _restore(self, flats: list[Any]) -> Any:
        pairs = zip(self.inputs.items(), flats, strict=True)
        batch = {key: each.restore(flat) for (key, each), flat in pairs}
        return batch if self.is_dict else batch[None]
