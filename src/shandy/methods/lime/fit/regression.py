"""Weighted least squares from Gram matrices. Leading axes hold independent problems."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from shandy.core.arrays import Bools, Floats, Ints
from shandy.methods.lime.fit.design import Design, Matrix

CHUNK_CELLS = 2**21
RIDGE = 1e-11
"""Lets identical columns share their weight, and changes nothing else beyond rounding."""


def standardize(gram: Floats) -> tuple[Floats, Floats]:
    """Correlations, and each column's 1/sd. Both are 0 for a constant column."""
    variances = np.diagonal(gram, axis1=-2, axis2=-1)
    scales = (variances > 0) / np.sqrt(np.where(variances > 0, variances, 1))
    return gram * scales[..., :, None] * scales[..., None, :], scales


def invert(gram: Floats) -> Floats:
    """The inverse of a covariance matrix, with zeros for constant columns."""
    correlations, scales = standardize(gram)
    inverse = np.linalg.inv(correlations + RIDGE * np.eye(gram.shape[-1]))
    return np.asarray(inverse * scales[..., :, None] * scales[..., None, :])


def invert_chosen(gram: Floats, chosen: Bools, pooled: Floats) -> Floats:
    """Maps covariances with the output to the weights of a refit on the ``chosen`` columns.

    The sum of the columns marked 1 in ``pooled`` is one more regressor: they share a weight.
    """
    alone = np.eye(gram.shape[-1]) * chosen[..., None, :]
    basis = np.concatenate([alone, pooled[..., None]], axis=-1)
    across = np.swapaxes(basis, -1, -2)
    return np.asarray(basis @ invert(across @ gram @ basis) @ across)


def moments(products: Floats, crossed: Floats) -> tuple[Floats, Floats, Floats]:
    """The columns' covariance matrix, their covariances with the output, and their means.

    The arguments are weighted sums over samples, whose *terms* are the columns and then 1:
    ``products`` of terms by terms, and ``crossed`` of the terms times the output.
    """
    total = products[..., -1, -1:]
    means, squares = products[..., -1, :-1] / total, products[..., :-1, :-1] / total[..., None]
    gram = squares - means[..., :, None] * means[..., None, :]
    varies = np.einsum("...ii->...i", gram - 1e-12 * squares) > 0  # by more than rounding
    covariances = (crossed[..., :-1] - crossed[..., -1:] * means) / total
    return gram * varies[..., :, None] * varies[..., None, :], covariances * varies, means


def standard_errors(shifts: Floats) -> Floats:
    """From how far each independent block (the axis before last) pulls each estimate."""
    n_blocks = shifts.shape[-2]
    return np.asarray(np.sqrt((shifts**2).sum(axis=-2) * n_blocks / max(n_blocks - 1, 1)))


class Weighted:
    """Some columns of a design under one kernel width, centred, and read in bounded chunks."""

    def __init__(self, design: Design, width: float, columns: Ints | None = None) -> None:
        self.design = design
        self._matrix = design.matrix if columns is None else design.matrix.take(columns, axis=1)
        self.own = design.own if columns is None else design.own[columns]
        self._last_chunk: tuple[slice, Floats] | None = None
        self._key = width, None if columns is None else columns.tobytes()
        self._centre = design.cache.get(("centre", self._key), lambda: self._find_centre(width))
        self.weights = self._centre.weights
        self.mean = self._centre.origin + self._centre.offset

    def matrix(self) -> Matrix:
        return self._matrix

    def gram(self) -> Floats:
        """The weighted covariance of the columns."""
        return self.design.cache.get(("gram", self._key), self._find_gram)

    def variances(self) -> Floats:
        squares = sum(self.weights[rows] @ chunk**2 for rows, chunk in self._from_origin())
        return np.asarray(np.maximum(squares - self._centre.offset**2, 0))

    def center(self, outputs: Floats) -> Floats:
        shifted = outputs - outputs[..., self._centre.heaviest, None]
        return np.asarray(shifted - (shifted @ self.weights)[..., None])

    def covariances(self, values: Floats) -> Floats:
        """Weighted sums of the centred columns times ``values``, whose last axis is the samples."""
        weighted = values * self.weights
        sums = sum(weighted[..., rows] @ chunk for rows, chunk in self._from_origin())
        return np.asarray(sums - weighted.sum(axis=-1, keepdims=True) * self._centre.offset)

    def apply(self, coefficients: Floats) -> Floats:
        """The centred columns times ``coefficients``, for each sample."""
        fitted = np.concatenate([chunk @ coefficients for _, chunk in self._from_origin()])
        return np.asarray(fitted - self._centre.offset @ coefficients)

    def by_block(self, values: Floats) -> Floats:
        """Blocks by samples: ``values`` in each sample's own block, and 0 in the others."""
        blocks = self.design.blocks
        spread = np.zeros((blocks.max() + 1, len(blocks)))
        spread[blocks, np.arange(len(blocks))] = values
        return spread

    def _chunks(self, origin: Floats) -> Iterator[tuple[slice, Floats]]:
        size = max(1, CHUNK_CELLS // max(1, len(self.own)))
        for start in range(0, len(self.design.matrix), size):
            rows = slice(start, start + size)
            if self._last_chunk is None or self._last_chunk[0] != rows:  # most designs have one
                chunk = self._matrix[rows].astype(np.float64)
                chunk -= origin
                self._last_chunk = rows, chunk
            yield self._last_chunk

    def _from_origin(self) -> Iterator[tuple[slice, Floats]]:
        return self._chunks(self._centre.origin)

    def _find_centre(self, width: float) -> "_Centre":
        weights = self.design.weights(width)
        heaviest = int(weights.argmax())
        origin = self._matrix[heaviest].astype(np.float64)
        offset = sum(weights[rows] @ chunk for rows, chunk in self._chunks(origin))
        return _Centre(weights, heaviest, origin, np.asarray(offset))

    def _find_gram(self) -> Floats:
        roots, offset = np.sqrt(self.weights)[:, None], self._centre.offset
        gram = -np.outer(offset, offset)
        for rows, chunk in self._from_origin():
            scaled = chunk * roots[rows]
            gram += scaled.T @ scaled
        return gram


@dataclass(frozen=True)
class _Centre:
    """Sums start from the heaviest sample, whose rounding would drown a narrow kernel's others."""

    weights: Floats
    heaviest: int
    origin: Floats
    offset: Floats
