"""A control variate for "permute": steadier weights at no cost in model calls.

The surrogate sees only whether a feature was kept, so the effect of the value that was drawn is
noise to it. A *proxy* of the model does see the value: it is a sum of one term per feature, or
for a probability the logistic function of that sum. The proxy's own weights are known exactly, so
its departure from them is known noise, and the samples are left to measure only what it misses.

A sample's *slot* for a feature says in which of `SLOTS` equally likely stretches of the sorted
column its value was drawn, or is `KEPT`.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.methods.lime.fit.design import Design, Matrix
from shandy.methods.lime.fit.lasso import screen
from shandy.methods.lime.fit.regression import Weighted, invert
from shandy.methods.lime.fit.surrogate import unit_outputs

SLOTS = KEPT = 256
RIDGE = 1e-5
GRID = 1024
"""A probability's terms are rounded so that their sum has this many values."""


@dataclass(frozen=True)
class Proxy:
    """One for each of several rows. Slots are given as features by samples."""

    terms: Floats
    """Rows by features by slots; 0 where kept."""
    curve: Floats | None
    """For probabilities: rows by the output at each whole sum of terms, modulo `GRID`."""
    n_fitted: int
    columns: Ints
    """Those of the design that have a term."""
    slopes: Floats | None = None
    """Rows by the table's features, for the members of groups. The terms fit what these leave."""

    def __getitem__(self, rows: Matrix) -> "Proxy":
        curve = None if self.curve is None else self.curve[rows]
        slopes = None if self.slopes is None else self.slopes[rows]
        return Proxy(self.terms[rows], curve, self.n_fitted, self.columns, slopes)

    def error_factor(self, n_samples: int) -> float:
        """Residuals understate errors, since the proxy was fitted on some of the same samples."""
        return 1 / (1 - self.n_fitted / n_samples)

    def noise(self, slots: Matrix, keep: float) -> Floats:
        """Rows by samples: the proxy less its linear trend, if features are kept at this rate."""
        if self.curve is None:
            centred = self.terms - self.terms[..., :KEPT].mean(axis=2, keepdims=True)
            centred[..., KEPT] = 0
            return _sums(centred, slots)
        sums = _sums(self.terms, slots).astype(np.intp) % GRID
        mean, weights = self._trend(self.curve, keep)
        trend = (mean - keep * weights.sum(axis=1))[:, None] + weights @ (slots == KEPT).astype(
            np.float64
        )
        return np.asarray(np.take_along_axis(self.curve, sums, axis=1) - trend)

    @cached_property
    def _spectra(self) -> Matrix:
        """The Fourier transform of each redrawn term's distribution."""
        n_rows, n_features, _ = self.terms.shape
        starts = GRID * np.arange(n_rows * n_features).reshape(n_rows, n_features, 1)
        places = self.terms[..., :KEPT].astype(np.intp) % GRID + starts
        counts = np.bincount(places.ravel(), minlength=starts.size * GRID)
        return np.fft.rfft(counts.reshape(n_rows, n_features, GRID) / SLOTS)

    def _trend(self, curve: Floats, keep: float) -> tuple[Floats, Floats]:
        """The mean and the weights. The transform of a sum of independent terms is a product."""
        mixed = keep + (1 - keep) * self._spectra
        mixed[mixed == 0] = 1e-30  # so that it can be divided out
        # Parseval's theorem; all frequencies but the ends stand for two.
        means = mixed.prod(axis=1) * np.fft.rfft(curve).conj() * 2 / GRID
        means[:, [0, -1]] /= 2
        weights = np.einsum("rfk,rk->rf", (1 - self._spectra) / mixed, means)
        return means.real.sum(axis=1), weights.real


def _sums(terms: Floats, slots: Matrix) -> Floats:
    by_feature = np.ascontiguousarray(terms.transpose(1, 2, 0))
    sums = np.zeros((slots.shape[1], len(terms)))
    for table, own in zip(by_feature, slots, strict=True):
        sums += table.take(own, axis=0)
    return sums.T


class ProxyFitter:
    """Fits proxies to any outputs for the same samples."""

    def __init__(self, shapes: Floats, slots: Matrix, ratios: Floats, columns: Ints) -> None:
        """A term is a weighted sum of ``shapes``, which is features by slots by shapes."""
        self._shapes, self._slots, self._weights = shapes, slots, ratios / ratios.sum()
        self._columns = columns
        places = slots.T + shapes.shape[1] * np.arange(len(slots))
        values = shapes.reshape(-1, shapes.shape[2]).take(places, axis=0).reshape(len(ratios), -1)
        self._means = self._weights @ values
        values -= self._means
        values *= np.sqrt(self._weights)[:, None]
        self._values, self._gram = values, values.T @ values + RIDGE * np.eye(len(self._means))

    def fit(self, outputs: Floats, *, are_probabilities: bool) -> Proxy:
        """``outputs`` is rows by samples."""
        scaled, units = unit_outputs(outputs)
        scores = (
            _log_odds(outputs) * (units > 0)[:, None]
            if are_probabilities
            else scaled * units[:, None]
        )
        covariances = scores * np.sqrt(self._weights) @ self._values
        coefficients = np.linalg.solve(self._gram, covariances.T).T
        by_feature = coefficients.reshape(len(outputs), len(self._shapes), -1, 1)
        terms, n_fitted = (self._shapes @ by_feature)[..., 0], len(self._means)
        if not are_probabilities:
            return Proxy(terms, None, n_fitted, self._columns)
        from scipy.special import expit

        step = np.maximum(np.ptp(terms, axis=2).sum(axis=1), 1e-9)[:, None] / (
            GRID - 1 - len(self._shapes)
        )
        terms = np.rint(terms / step[..., None])
        lowest = terms.min(axis=2).sum(axis=1, keepdims=True)
        start = scores @ self._weights - coefficients @ self._means
        curve = expit(start[:, None] + step * ((np.arange(GRID) - lowest) % GRID + lowest))
        # Where the proxy follows the outputs poorly, less of it is used.
        fitted = np.take_along_axis(curve, _sums(terms, self._slots).astype(np.intp) % GRID, axis=1)
        fitted -= (fitted @ self._weights)[:, None]
        slopes = (
            (fitted * scaled)
            @ self._weights
            * units
            / np.maximum(fitted**2 @ self._weights, 1e-300)
        )
        return Proxy(terms, curve * slopes.clip(0, 1)[:, None], n_fitted, self._columns)


def clear_columns(slots: Matrix, outputs: Floats, ratios: Floats, most: int) -> Ints:
    """Up to ``most`` columns that move the outputs beyond doubt, by being redrawn or by how high.

    Terms for the others would only fit noise.
    """
    n_columns, n_samples = slots.shape
    is_redrawn = slots != KEPT
    matrix = np.hstack([is_redrawn.T, ((slots - SLOTS // 2) * is_redrawn).T], dtype=np.float32)
    zeros, outputs = np.zeros(n_samples), unit_outputs(outputs)[0]
    design = Design(
        matrix=matrix,
        own=np.zeros(2 * n_columns),
        squared_distances=zeros,
        blocks=zeros.astype(np.intp),
        default_width=1,
        base_weights=ratios,
    )
    found = screen(design, 1, outputs, most)
    weighted = Weighted(design, 1, found)
    inverse, outputs = invert(weighted.gram()), weighted.center(outputs)
    weights = inverse @ weighted.covariances(outputs)
    noise = weighted.weights @ (outputs - weighted.apply(weights)) ** 2 / (n_samples - len(found))
    # The largest of k squared errors is about 2·log(k) variances, and screening inflates it.
    is_clear = weights**2 > 3 * np.log(2 * n_columns) * noise * inverse.diagonal()
    return np.unique(found[is_clear] % n_columns)


def _log_odds(chances: Floats) -> Floats:
    """An exact 0 or 1 counts as half as far from it as the nearest other value."""
    margins = np.minimum(chances, 1 - chances)
    least = np.where(margins > 0, margins, 0.5).min(axis=1, keepdims=True) / 2
    return np.asarray(np.log(np.maximum(chances, least)) - np.log(np.maximum(1 - chances, least)))
