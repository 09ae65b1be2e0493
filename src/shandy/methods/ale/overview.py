"""The ALE of every feature, with scores to rank them by."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

import pandas as pd

from shandy.core.cache import MEGABYTE
from shandy.core.errors import ShandyError, UnknownName, shorten, suggestion
from shandy.core.parameters import takes
from shandy.core.rules import one_or_many
from shandy.core.steps import Steps, part, run
from shandy.data.labels import feature_title, number_text
from shandy.data.table.columns import DummyGroup
from shandy.methods.ale.budgeting import within_budget
from shandy.methods.ale.first_order import first_order
from shandy.methods.ale.parameters import AleAllParameters
from shandy.methods.ale.question import ask
from shandy.methods.ale.result import AleResult
from shandy.methods.effects.ratios import refuse_idle
from shandy.methods.result import Result
from shandy.models.parameters import TableOptions
from shandy.models.table_model import TableModel

CHUNK_BYTES = 128 * MEGABYTE
MOST_HELD = 2**19
"""A band holds its rows until it is read. Of more rows times features, it is worked out at once."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class AleAllResult(Result, Mapping[Hashable, AleResult]):
    """A mapping from each feature to its `AleResult`, in the order of the columns.

    Attributes
    ----------
    importance, heterogeneity : Series
        Each feature's score, in the output's units, the largest first.

    Examples
    --------
    >>> import numpy as np, shandy
    >>> X = np.array([[0.0, 5], [1, 3], [2, 4]])
    >>> effects = shandy.ale_all(lambda rows: 2 * rows[:, 0], X)
    >>> effects[0].values.round(2).tolist()
    [-2.0, 0.0, 2.0]
    """

    effects: Mapping[Hashable, AleResult]
    groups: Mapping[Hashable, Hashable]
    """The feature that each dummy column belongs to. A dummy's name opens that feature."""

    def __getitem__(self, feature: Hashable) -> AleResult:
        name = feature if feature in self.effects else self.groups.get(feature, feature)
        if name not in self.effects:
            raise UnknownName(
                f"There is no feature {shorten(repr(feature))}: {suggestion(feature, self)}"
            )
        return self.effects[name]

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.effects)

    def __len__(self) -> int:
        return len(self.effects)

    @property
    def importance(self) -> "pd.Series[float]":
        return self.to_frame()["importance"]

    @property
    def heterogeneity(self) -> "pd.Series[float]":
        return self.to_frame()["heterogeneity"].sort_values(ascending=False, kind="stable")

    def to_frame(self) -> pd.DataFrame:
        """A row of scores per feature, the most important first."""
        scores = pd.DataFrame(
            [(each.importance, each.heterogeneity) for each in self.values()],
            index=pd.Index(list(self), name="feature", tupleize_cols=False),
            columns=["importance", "heterogeneity"],
        )
        return scores.sort_values("importance", ascending=False, kind="stable")

    def __repr__(self) -> str:
        leaders = ", ".join(
            f"{shorten(feature_title(name), 30)} {number_text(score, 3)}"
            for name, score in self.importance.head(5).items()
        )
        more = ", …" if len(self) > 5 else ""
        return f"<ALE of {len(self):,} features on {self.output_title}: {leaders}{more}>"


@takes(AleAllParameters, TableOptions)
def ale_all(model: Any, X: Any, features: Any = None, **keywords: Any) -> AleAllResult:
    """The accumulated local effect of every feature, with its importance and heterogeneity.

    Parameters
    ----------
    model : estimator or callable
    X : table
    features : name or list of names, optional
        The default is all of them.

    Returns
    -------
    AleAllResult
        An `AleResult` for each feature, and their scores, of shape (features,).

    Examples
    --------
    >>> import numpy as np, shandy
    >>> X = np.array([[0.0, 5], [1, 3], [2, 4]])
    >>> shandy.ale_all(lambda rows: rows @ [1, 3], X).importance.round(2).to_dict()
    {1: 2.45, 0: 0.82}
    """
    opened, parameters = TableModel.open(model, X, keywords, AleAllParameters)
    opened.keeps_sweeps = False
    refuse_idle(opened.table, parameters)
    return run(compute_ale_all(opened, parameters, features), "ALE")


def compute_ale_all(
    model: TableModel, parameters: AleAllParameters, features: Any = None
) -> Steps[AleAllResult]:
    table = model.table
    chosen = table.features if features is None else list(map(table.feature, one_or_many(features)))
    if len(chosen) > 1 and not isinstance(parameters.base, Mapping | None):
        raise ShandyError("Each feature has its own base; give a dict, as in base={'age': 40}.")
    askers = [partial(ask, table, each, parameters) for each in chosen]
    questions = within_budget(askers, model.budget)
    outputs = model.outputs
    output = outputs.find(parameters.output)
    n_rows = len(parameters.sample(table))
    # A feature holds its column with its counts, and three settings and answers per sampled row.
    feature_bytes = 24 * (table.n_rows + n_rows * (2 + len(outputs)))
    size = max(1, CHUNK_BYTES // feature_bytes)
    effects: dict[Hashable, AleResult] = {}
    for start in range(0, len(chosen), size):
        some = list(islice(questions, size))
        steps = first_order(model, parameters, some, local=False)
        results = yield from part(steps, start / len(chosen), (start + len(some)) / len(chosen))
        for result in results:
            if result.margin and n_rows * len(chosen) > MOST_HELD:
                result.margin()
            effects[result.feature] = result
    groups = {
        member.name: each.name
        for each in chosen
        if isinstance(each.column, DummyGroup)
        for member in each.column.members
    }
    return AleAllResult(
        output=outputs.labels[output],
        output_title=outputs.title(output),
        effects=effects,
        groups=groups,
    )
