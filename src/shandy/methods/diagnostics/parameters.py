"""The keywords of the functions that judge a model."""

from dataclasses import dataclass
from typing import Any

from shandy.core.parameters import parameter
from shandy.core.rules import FeatureName, Flag, Number, Rule, Whole
from shandy.methods.lime.parameters import Window
from shandy.models.parameters import TableParameters


@dataclass(frozen=True, kw_only=True, eq=False)
class MetricsParameters(TableParameters):
    by: Any = parameter(
        None,
        FeatureName(none="all rows"),
        "By",
        "A feature, or a value for each row, whose groups are measured apart.",
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class SegmentParameters(TableParameters):
    n_segments: int = parameter(
        5, Whole(1, 50, slider=(1, 10)), "Segments", "The most segments to report."
    )
    min_share: float = parameter(
        0.005,
        Number(0, 0.5, slider=(0, 0.2)),
        "Smallest share",
        "The least share of the searched rows in a segment. It always has 10 of them or more.",
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class ActualParameters(TableParameters):
    feature: Any = parameter(
        None, FeatureName(none="most important"), "Feature", "The feature to compare along."
    )
    bins: int | None = parameter(
        None,
        Whole(1, 1000, slider=(2, 100), none="auto"),
        "Bins",
        "The most bins of a numeric feature; None for up to 40, as the rows allow.",
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class PermutationParameters(TableParameters):
    use_test: Any = parameter(
        None,
        Flag(none="if given"),
        "Test rows",
        "Shuffle the rows of X_test, not of X. The default is to do so if there is a y_test.",
    )
    n_repeats: int | None = parameter(
        None,
        Whole(1, 1000, slider=(1, 20), none="auto"),
        "Shuffles",
        "How often each feature is shuffled; None for 3, or 2 from 2,000 rows. A row's new values "
        "are spread evenly over the feature's distribution, so few are needed.",
    )
    sample_size: int | None = parameter(
        20_000,
        Whole(2, 10**7, slider=(200, 100_000), none="all"),
        "Rows",
        "The most rows to use, drawn at random; None for all.",
    )
    feature_groups: Any = parameter(
        None,
        Rule(),
        "Feature groups",
        "Maps a name to columns that are shuffled together; 'auto' finds strongly related ones. "
        "By default only dummy columns are.",
    )
    window: Any = parameter(
        "all",
        Window(1, 1_000_000),
        "Steps",
        "For sequences: how many steps of a variable are shuffled together, or 'all'.",
    )
