"""The keywords that choose how axes are spaced, in widgets and in figures."""

from dataclasses import dataclass

from shandy.core.parameters import Parameters, parameter
from shandy.core.rules import Choice

SPACINGS = {"auto": "Auto", "linear": "Linear", "log": "Log", "rank": "By rank"}


@dataclass(frozen=True, kw_only=True, eq=False)
class Spacing(Parameters):
    feature_axis: str = parameter(
        "auto",
        Choice(SPACINGS),
        "Feature axis",
        "'auto' compresses a long tail and is otherwise 'linear'; 'log' gives equal ratios equal "
        "room, and 'rank' equal numbers of rows.",
    )
    output_axis: str = parameter(
        "auto", Choice(SPACINGS), "Output axis", "Like feature_axis, for the model's output."
    )
