"""The keywords of ALE."""

from dataclasses import dataclass
from math import isqrt
from typing import Any

from shandy.core.parameters import parameter
from shandy.core.rules import Choice, FeatureName, Flag, Rule, Whole
from shandy.data.table.table import Table
from shandy.data.table.weights import Sample
from shandy.methods.effects.ratios import RatioParameters

MAX_BINS = 1000
FEWEST_BINS, USUAL_BINS = 5, 40
ROWS_PER_BIN, ROWS_PER_CELL = 25, 10
BINNINGS = {"quantile": "Equal rows", "uniform": "Equal width"}


@dataclass(frozen=True, kw_only=True, eq=False)
class AleAllParameters(RatioParameters):
    bins: int | None = parameter(
        None,
        Whole(1, MAX_BINS, slider=(2, 100), none="auto"),
        "Bins",
        "The most bins of a numeric feature; None for up to 40, as the rows allow.",
    )
    binning: str = parameter(
        "quantile",
        Choice(BINNINGS),
        "Binning",
        "'quantile' gives bins equal numbers of rows, and 'uniform' equal widths.",
    )
    sample_size: int | None = parameter(
        20_000,
        Whole(1, 10**7, slider=(200, 100_000), none="all"),
        "Rows",
        "How many rows to draw at random; None for all. A bin that they miss gets a few more.",
    )

    def sample(self, table: Table, most_rows: int | None = None) -> Sample:
        """With ``most_rows``, no row is repeated, since a budget would count each repeat."""
        if most_rows is None:
            return table.repeated_sample(self.sample_size, self.random_state)
        size = min(most_rows, self.sample_size or most_rows)
        return table.weighted_sample(size, self.random_state)

    def bins_for(self, n_rows: int, *, in_pair: bool) -> int:
        """The most bins of a column that has a value in so many rows."""
        n_rows = min(n_rows, self.sample_size or n_rows)
        afforded = isqrt(n_rows // ROWS_PER_CELL) if in_pair else n_rows // ROWS_PER_BIN
        return self.bins or min(max(afforded, FEWEST_BINS), USUAL_BINS)


@dataclass(frozen=True, kw_only=True, eq=False)
class AleParameters(AleAllParameters):
    feature: Any = parameter(
        None,
        FeatureName(none="most important"),
        "Feature",
        "A feature's name, or a tuple of two for their interaction.",
    )
    grid: Any = parameter(
        None,
        Rule(none="auto"),
        "Edges",
        "The bins' edges, or the levels in the order to use; for two features, a pair of such "
        "lists. Rows outside them are left out.",
    )
    pdp: bool = parameter(
        False, Flag(), "Compare with PDP", "Add the partial dependence, centred like the curve."
    )
    main_effects: bool = parameter(
        False, Flag(), "Add main effects", "For two features, add each one's own effect."
    )
    related: bool = parameter(
        False, Flag(), "Related features", "Name the features that are strongly related to this."
    )
