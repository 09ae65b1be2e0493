"""The keywords of the flip search."""

from dataclasses import dataclass
from typing import Any

from shandy.core.parameters import parameter
from shandy.core.rules import Rule, Whole
from shandy.methods.row import RowParameters


@dataclass(frozen=True, kw_only=True, eq=False)
class FlipParameters(RowParameters):
    target: Any = parameter(
        None,
        Rule(),
        "Target",
        "The class to reach (by default any other), or the value that the output must reach.",
    )
    locked: Any = parameter((), Rule(), "Locked features", "Features that must not change.")
    limits: Any = parameter(
        None,
        Rule(),
        "Limits",
        "Maps a feature to where it may go: (low, high), with None for an open end; 'up' or "
        "'down' from the row's value; or a list of levels.",
    )
    n_ways: int = parameter(
        3, Whole(1, 3, slider=(1, 3)), "Ways", "The most ways to offer, each by other features."
    )
    max_changes: int = parameter(
        3, Whole(1, 3, slider=(1, 3)), "Most changes", "The most features that may change."
    )
