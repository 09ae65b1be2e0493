"""What all results share."""

from collections.abc import Hashable
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    import altair as alt


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Result:
    """Frozen and picklable: a result holds neither the model nor the table.

    Attributes
    ----------
    output : hashable
        The class label or output that is explained.
    output_title : str
        That output and its scale in words, such as "Probability of Adelie".
    """

    output: Hashable
    output_title: str

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            for each in value if isinstance(value, tuple) else (value,):
                if isinstance(each, np.ndarray):
                    each.flags.writeable = False

    def to_frame(self) -> pd.DataFrame:
        """The numbers as a tidy DataFrame."""
        raise NotImplementedError

    def to_altair(self, *, distribution: bool = True) -> "alt.TopLevelMixin":
        """The result as an Altair chart that carries its own data."""
        from shandy.render.altair import chart

        return chart(self, distribution)
