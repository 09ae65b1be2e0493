"""A result from weights that are known without fitting a surrogate: Shapley or exact values."""

from typing import Any

import numpy as np

from shandy.core.arrays import Bools, Floats
from shandy.data.table.table import Table
from shandy.methods.lime.fit.surrogate import ROUNDING, bar_series
from shandy.methods.lime.grouping import Grouping
from shandy.methods.lime.results import LimeResult


def additive_result(
    table: Table,
    point: Floats,
    grouping: Grouping,
    n_features: int | None,
    *,
    weights: Floats,
    varies: Bools,
    intercept: float,
    errors: Floats | None = None,
    t_value: float = 0.0,
    **fields: Any,
) -> LimeResult:
    """Arrays have an entry for each bar. Without ``errors`` the result is exact.

    ``t_value`` turns errors to half widths. ``fields`` are those of `LimeResult`, such as
    ``prediction``, ``output`` and ``output_title``.
    """
    order = np.lexsort([~varies, -np.abs(weights)])
    shown, rest = np.split(order, [n_features or len(order)])
    spreads = np.zeros(len(shown)) if errors is None else errors[shown]
    noise = np.maximum(t_value * spreads, ROUNDING * np.abs(weights).max())
    series = bar_series(
        [grouping.names[bar] for bar in shown],
        [grouping.label(table, point, bar, varies=varies[bar]) for bar in shown.tolist()],
        weights=weights[shown],
        errors=spreads,
        half_widths=t_value * spreads,
        is_unclear=np.abs(weights[shown]) <= noise,
        is_constant=~varies[shown],
        is_slope=np.zeros(len(shown), dtype=bool),
        units=np.full(len(shown), np.nan),
    )
    defaults: dict[str, Any] = {"r2": np.nan, "kernel_width": np.nan, "notes": ()}
    defaults |= {"n_samples": 0, "effective_samples": 0.0, "is_exact": errors is None}
    return LimeResult(
        **series,
        others=float(weights[rest].sum()),
        n_others=len(rest),
        intercept=intercept,
        local_prediction=intercept + float(weights.sum()),
        groups=grouping.members(table),
        **defaults | fields,
    )
