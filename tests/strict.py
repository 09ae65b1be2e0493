"""A model that rejects any batch that could not have come from X."""

import numpy as np
import pandas as pd


def _key(value):
    return type(value).__name__ if pd.isna(value) else value


class Strict:
    """Calls ``formula`` on batches with X's type, columns and dtypes, and only possible values.

    A value must be one of its column's, or with ``between`` within their range. A gap must be of
    a kind that the column has. ``X`` is a copy, to check the original against afterwards.
    """

    def __init__(self, X, formula, *, between=False):
        self.X, self.formula, self.between = X.copy(), formula, between
        self._seen = {name: self._values(X[name]) for name in X}

    @staticmethod
    def _values(column):
        is_gap = column.isna().to_numpy()
        values = column.astype(object).to_numpy()
        return set(values[~is_gap]) | set(map(_key, values[is_gap]))

    def __call__(self, batch):
        assert type(batch) is type(self.X)
        assert list(batch.dtypes.items()) == list(self.X.dtypes.items())
        for name, seen in self._seen.items():
            own = self.X[name]
            if isinstance(own.dtype, pd.CategoricalDtype):  # equal dtypes can differ in order
                assert batch[name].cat.categories.equals(own.cat.categories)
            if new := self._values(batch[name]) - seen:
                assert self.between, (name, new)
                assert own.dropna().min() <= min(new) <= max(new) <= own.dropna().max()
        return np.asarray(self.formula(batch))
