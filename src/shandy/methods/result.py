"""What all results share."""

from collections.abc import Hashable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from shandy.render.altair.figure import Figure

AxisSpacing: TypeAlias = Literal["auto", "linear", "log", "rank"]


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
        for value in vars(self).values():
            for each in value if isinstance(value, tuple) else (value,):
                if isinstance(each, np.ndarray):
                    each.flags.writeable = False

    def to_frame(self) -> pd.DataFrame:
        """The numbers as a tidy DataFrame."""
        raise NotImplementedError

    def to_altair(
        self,
        *,
        distribution: bool = True,
        feature_axis: AxisSpacing = "auto",
        output_axis: AxisSpacing = "auto",
    ) -> "Figure":
        """The result as an Altair chart that carries its own data.

        Parameters
        ----------
        distribution : bool
            False leaves out the histogram and any other side panel, so that ``+`` can layer it.
        feature_axis, output_axis : {"auto", "linear", "log", "rank"}
            How a chart along a feature spaces its axes. "auto" compresses a long tail. Layers
            share the first one's spacing, and their output axis is linear unless one is chosen.

        Examples
        --------
        >>> import shandy
        >>> X = [[0.0], [1.0], [2.0]]
        >>> line, bend = (shandy.ale(f, X, 0) for f in (lambda t: t[:, 0], lambda t: t[:, 0] ** 2))
        >>> both = line.to_altair(distribution=False) + bend.to_altair(distribution=False)
        >>> len(both.layer)
        2
        """
        from shandy.render.altair import chart

        return chart(self, distribution, feature_axis=feature_axis, output_axis=output_axis)

    def save(
        self,
        path: str | PathLike[str],
        *,
        feature_axis: AxisSpacing = "auto",
        output_axis: AxisSpacing = "auto",
    ) -> None:
        """Write the chart, with its title and notes, as a figure for print.

        Parameters
        ----------
        path : str or path
            Ends in .pdf or .svg for vector graphics, or in .png for 300 pixels an inch.
        feature_axis, output_axis : str
            As in `to_altair`.

        Examples
        --------
        >>> import shandy
        >>> result = shandy.ale(lambda t: t[:, 0] ** 2, [[0.0], [1.0], [2.0]], 0)
        >>> result.save("effect.pdf")  # doctest: +SKIP
        """
        from shandy.render.altair import save

        save(self, Path(path).expanduser(), feature_axis=feature_axis, output_axis=output_axis)
