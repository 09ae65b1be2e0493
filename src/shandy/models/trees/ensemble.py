"""One form for the trees of every library."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from shandy.core.arrays import Floats, Ints
from shandy.core.cache import MEGABYTE, Cache, fingerprint
from shandy.data.table.sources import is_sparse

FEW_INPUTS = 64
NO_MEMBERS = np.empty((0, 1), dtype=np.uint8)
CACHE_BYTES = 32 * MEGABYTE
_caches = WeakKeyDictionary[Any, Cache]()


class Unsupported(Exception):
    """The trees cannot be trusted to answer this; the model itself must."""


class Grove(NamedTuple):
    """Trees whose nodes lie end to end. Children are counted from their tree's root."""

    roots: Ints
    targets: Ints
    """For each tree, the first score that its leaves add to."""
    left: Ints
    """Not positive at a leaf."""
    right: Ints
    reads: Ints
    """The input that a node splits on."""
    sets: Ints
    """A node's row of ``members``, or -1 where it sends ``input <= threshold`` left."""
    thresholds: Floats
    missing_left: NDArray[np.uint8]
    members: NDArray[np.uint8]
    """Whether each level goes left. The last column stands for all other numbers."""
    values: Floats
    """Nodes by scores."""


@dataclass(frozen=True, kw_only=True)
class Ensemble:
    """A model as ``link(sum of leaves)``, over inputs that each come from one of its columns."""

    groves: Sequence[Grove]
    depth: int
    """No tree is deeper than this."""
    n_scores: int
    link: Callable[[Floats], Floats]
    """From rows by sums of leaves to the model's answers."""
    origins: Ints
    """For each input, the column that it comes from."""
    names: Sequence[Any] | None = None
    """The names of those columns, where the model picks them by name."""
    prepare: Callable[[Any], Any]
    """From a batch to a matrix of inputs, dense or sparse, in the precision that the trees see."""
    precision: type[np.floating[Any]]
    route: Callable[[Floats], tuple[Any, Ints]]
    """From any rows by inputs to the matrix that a walk should get in their place, and the leaves
    that the library itself finds for them: rows by trees, counted from each tree's root."""
    signature: bytes
    """The same for the same trees, so that they are audited only once."""
    cache: Cache = field(default_factory=lambda: Cache(0))
    absent: float = 0.0
    """What an entry that a sparse matrix leaves out means."""
    tolerance: float = 1e-9
    """The model's own rounding error, relative to its largest answer."""

    @cached_property
    def n_trees(self) -> int:
        return sum(len(grove.roots) for grove in self.groves)

    @cached_property
    def n_nodes(self) -> int:
        return sum(len(grove.left) for grove in self.groves)

    @cached_property
    def used(self) -> Ints:
        """The inputs worth holding: of many, only those that some tree reads."""
        is_used = np.full(len(self.origins), len(self.origins) <= FEW_INPUTS)
        is_used[0] = True
        if not is_used.all():
            for grove in self.groves:
                is_used[grove.reads[grove.left > 0]] = True
        return np.flatnonzero(is_used)

    @cached_property
    def slots(self) -> Ints:
        """Where each used input is in ``used``."""
        return np.searchsorted(self.used, np.arange(len(self.origins)))

    def inputs(self, batch: Any) -> Floats:
        """Used inputs by rows."""
        matrix = self.prepare(batch)
        if matrix.shape[1] != len(self.origins):
            raise Unsupported("the inputs are not those that the steps declare")
        if not is_sparse(matrix):
            some = matrix.T if len(self.used) == len(self.origins) else matrix.T[self.used]
            return np.array(some, dtype=np.float64, order="C")
        stored = matrix.tocsr()[:, self.used].tocoo()
        stored.sum_duplicates()
        inputs = np.full(stored.shape[::-1], self.absent)
        inputs[stored.col, stored.row] = stored.data
        return inputs


def sign(dump: bytes) -> bytes:
    return fingerprint(np.frombuffer(dump, np.uint8))


def cache_of(estimator: Any) -> Cache:
    """For work on its trees that later calls need not repeat. It lives as long as the estimator."""
    return _caches.setdefault(estimator, Cache(CACHE_BYTES))


def require_known(what: str, found: Iterable[Any], known: str) -> None:
    """A field that a later version adds may change what the others mean."""
    if unknown := set(found).difference(known.split()):
        raise Unsupported(f"unknown {what}: {sorted(unknown)}")


def starts(sizes: Any) -> Ints:
    """Where each of several stretches begins, when they lie end to end."""
    lengths = np.asarray(sizes, dtype=np.intp)
    return np.cumsum(lengths) - lengths


def no_sets(n_nodes: int) -> Ints:
    return np.broadcast_to(np.intp(-1), n_nodes)


def numbers(batch: Any, dtype: type[np.floating[Any]]) -> Any:
    """A batch of any kind as a dense or sparse matrix."""
    if is_sparse(batch):
        return batch.astype(dtype)
    if not isinstance(batch, pd.DataFrame | np.ndarray):
        import narwhals as nw

        # NumPy would parse a level "3" as the number 3, where a library may take its position.
        kinds = nw.from_native(batch, eager_only=True).schema.values()
        if not all(kind.is_numeric() or kind == nw.Boolean for kind in kinds):
            raise Unsupported("a column holds something else than numbers")
    with np.errstate(over="ignore"):
        if isinstance(batch, pd.DataFrame) and not all(
            isinstance(each, np.dtype) and each.kind in "fiub" for each in batch.dtypes
        ):
            columns = [each.to_numpy(dtype, na_value=np.nan) for _, each in batch.items()]
            return np.array(columns).T
        return np.asarray(batch.to_numpy(dtype) if hasattr(batch, "iloc") else batch, dtype=dtype)


def coded(frame: Any, levels: Sequence[Any], dtype: type[np.floating[Any]]) -> Any:
    """As `numbers`, with each of pandas' category columns coded by the next list in ``levels``."""
    dtypes = frame.dtypes.tolist() if isinstance(frame, pd.DataFrame) else []
    if dtypes and all(each == np.float64 for each in dtypes):  # `numbers` would ask again
        return numbers(frame.to_numpy(), dtype)
    if not any(isinstance(each, pd.CategoricalDtype) for each in dtypes):
        return numbers(frame, dtype)
    known = iter(levels)
    matrix = np.empty(frame.shape[::-1], dtype=dtype)
    for line, (_, column) in zip(matrix, frame.items(), strict=True):
        values: Any = column.array
        if isinstance(values, pd.Categorical):
            own, wanted = values.categories.tolist(), next(known, None)
            places = {level: at for at, level in enumerate(own if wanted is None else wanted)}
            line[:] = np.array([*(places.get(each, np.nan) for each in own), np.nan])[values.codes]
        else:
            is_plain = isinstance(column.dtype, np.dtype)
            line[:] = column.to_numpy() if is_plain else values.to_numpy(dtype, na_value=np.nan)
    return matrix.T


def finite(matrix: Any, *, allow_nan: bool) -> Any:
    """Leave it to the model to refuse what it refuses."""
    entries = matrix.tocsr().data if is_sparse(matrix) else matrix
    if np.isinf(entries).any() or (not allow_nan and np.isnan(entries).any()):
        raise Unsupported("the model may refuse these inputs")
    return matrix


def sigmoid(scores: Floats) -> Floats:
    answers = np.negative(scores)  # the rest is done in place, since these arrays are large
    with np.errstate(over="ignore"):
        np.exp(answers, out=answers)
    answers += 1
    return np.asarray(np.reciprocal(answers, out=answers))


def softmax(scores: Floats) -> Floats:
    powers: Floats = np.exp(scores - scores.max(axis=1, keepdims=True))
    powers /= powers.sum(axis=1, keepdims=True)
    return powers


def identity(scores: Floats) -> Floats:
    return scores


def both_classes(answers: Floats) -> Floats:
    """The probabilities of two classes from that of the second."""
    if answers.shape[1] > 1:
        return answers
    both = np.empty((2, len(answers)))
    both[1] = answers[:, 0]
    np.subtract(1, both[1], out=both[0])
    return both.T
