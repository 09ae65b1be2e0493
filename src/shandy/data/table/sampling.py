"""How much each of a table's rows counts, and samples of them."""

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.cache import Cache, cached
from shandy.data.table.weights import Sample, by_priority, draw

MOST_COPIES = 2**40
"""Larger weights are whole only because floats are, so they do not count rows."""
MOST_REPEATS, MOST_SHUFFLED = 50_000, 2**20
"""The most copies of rows that are explained one by one, and that are drawn from one by one."""


class WeightedRows:
    """``weights`` says how many rows each row counts as, or is None if all count once.

    They add up to ``total``. Times ``weight_unit``, they are the weights that the user gave.
    """

    def __init__(self, n_rows: int, cache: Cache) -> None:
        self.n_rows, self.cache = n_rows, cache
        self.weights: Floats | None = None
        self.total: float = self.n_rows
        self.n_counted = self.n_rows
        """The rows whose weight is not 0."""
        self.weight_unit = 1.0
        self.has_whole_weights = True

    def weigh(self, given: Floats) -> None:
        """Set the rows' weights, before anything is read from the table."""
        weights = given
        self.has_whole_weights = given.max() < MOST_COPIES and not np.modf(given)[0].any()
        if not self.has_whole_weights:
            weights = given / given.max()
            weights *= weights.sum() / (weights @ weights)
            self.weight_unit = float(given.max() / weights.max())
            self.has_whole_weights = not np.modf(weights)[0].any()  # they were equal, or 0
        if (weights != 1).any():
            weights.flags.writeable = False
            self.weights, self.total = weights, float(weights.sum())
            self.n_counted = int(np.count_nonzero(weights))

    def weigh_like(self, other: "WeightedRows") -> None:
        """Take the weights of another table of the same rows."""
        self.weights, self.total, self.n_counted = other.weights, other.total, other.n_counted
        self.weight_unit, self.has_whole_weights = other.weight_unit, other.has_whole_weights

    def sample(self, size: int | None, seed: int) -> Ints:
        """Ascending positions. With one seed, a smaller sample lies within a larger one.

        Heavy rows are drawn more often, so means over a sample need `weighted_sample`.
        """
        if self.weights is not None:
            return self.weighted_sample(size, seed).rows
        if size is None or size >= self.n_rows:
            return np.arange(self.n_rows)
        return np.sort(self._shuffled(seed)[:size])

    def weighted_sample(self, size: int | None, seed: int, among: Ints | None = None) -> Sample:
        """`sample`, of all rows or ``among`` some, with the weight that each row stands for."""
        if self.weights is None and among is None:
            return Sample(self.sample(size, seed))
        everyone = self.weighted_rows(among)
        if size is None or size >= len(everyone):
            return everyone
        return everyone.thinned(size, seed, self._by_priority(seed) if among is None else None)

    @cached
    def repeated_sample(self, size: int | None, seed: int) -> Sample:
        """As `weighted_sample`, but with whole weights spelt out as repeats where they fit.

        Whatever is then chosen among the rows is what a table of repeated rows would give.
        """
        if self.fits_repeated(size):
            return Sample(self.even_sample(MOST_REPEATS, seed))
        return self.weighted_sample(size, seed)

    def fits_repeated(self, size: int | None) -> bool:
        return self.has_whole_weights and self.total <= min(size or MOST_REPEATS, MOST_REPEATS)

    def even_sample(self, size: int, seed: int) -> Ints:
        """Ascending positions that all count the same, since heavy rows are repeated."""
        if self.weights is None:
            return self.sample(size, seed)
        rng = np.random.default_rng(seed)
        if self.has_whole_weights and self.total <= MOST_SHUFFLED:
            places = np.sort(rng.permutation(int(self.total))[:size])
            return self.rows_at(places)
        return draw(self.weights, (np.arange(size) + rng.random(size)) / size)

    def rows_at(self, places: Ints) -> Ints:
        """The rows at these places of a table that repeats each as often as its whole weight."""
        if self.weights is None:
            return places
        return np.asarray(self.weights.cumsum().searchsorted(places, "right"))

    def weighted_rows(self, rows: Ints | None = None) -> Sample:
        """These rows, or all, with their own weights. Those of weight 0 are left out."""
        if self.weights is None:
            return Sample(np.arange(self.n_rows) if rows is None else rows)
        rows = np.flatnonzero(self.weights) if rows is None else rows[self.weights[rows] > 0]
        weights = self.weights[rows]
        return Sample(rows, weights, weights if self.has_whole_weights else weights**2)

    def draw(self, rng: np.random.Generator, shape: int | tuple[int, ...]) -> Ints:
        """Random positions with repeats, each as likely as it is heavy."""
        if self.weights is None or self.has_whole_weights:
            return self.rows_at(rng.integers(int(self.total), size=shape))
        return draw(self.weights, rng.random(shape))

    @cached
    def _by_priority(self, seed: int) -> tuple[Ints, Floats]:
        assert self.weights is not None
        return by_priority(self.weights[self.weights > 0], seed)

    @cached
    def _shuffled(self, seed: int) -> Ints:
        return np.random.default_rng(seed).permutation(self.n_rows)
