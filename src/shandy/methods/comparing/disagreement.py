"""Where two models disagree: by row, by segment, and why."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import Floats
from shandy.core.errors import ShandyError, refuse_unknown
from shandy.core.parameters import takes
from shandy.core.steps import Steps, part, run
from shandy.data.labels import number_text
from shandy.methods.comparing.comparison import open_call
from shandy.methods.diagnostics.outcomes import Outcomes, Target, affordable_rows
from shandy.methods.diagnostics.parameters import SegmentParameters
from shandy.methods.diagnostics.scores import predict_and_decide
from shandy.methods.diagnostics.segments import Segment, apart, find_segments
from shandy.methods.diagnostics.trials import Errors
from shandy.methods.lime import LimeParameters, LimeResult, compute_lime
from shandy.methods.result import Result
from shandy.models import several
from shandy.models.budget import require_budget
from shandy.models.outputs import Outputs
from shandy.models.parameters import TableOptions
from shandy.models.table_model import TableModel


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class DisagreementResult(Result):
    """The first model's output less the second's.

    Attributes
    ----------
    predictions : DataFrame of shape (n_rows, 2)
        A column for each model, by the rows' positions, with the largest difference first.
    difference : Series of shape (n_rows,)
        In the same order.
    mean_size : float
        The mean absolute difference.
    segments : tuple of Segment
        Groups of rows with a large or a one-sided difference, confirmed on rows that the search
        did not use. Their ``bias`` is the mean difference, and their ``loss`` its mean size.
    explanation : LimeResult or None
        Why the two differ on one row.

    Examples
    --------
    >>> import pandas as pd, shandy
    >>> X = pd.DataFrame({"a": [1.0, 2, 4]})
    >>> found = shandy.disagreement({"f": lambda X: 3 * X.a, "g": lambda X: 2 * X.a}, X)
    >>> found.difference.to_dict()
    {2: 4.0, 1: 2.0, 0: 1.0}
    """

    predictions: pd.DataFrame
    difference: "pd.Series[float]"
    mean_size: float
    segments: tuple[Segment, ...]
    explanation: LimeResult | None = None

    @property
    def subtraction(self) -> str:
        """Such as "glm − gbm"."""
        return " − ".join(self.predictions.columns)

    def to_frame(self) -> pd.DataFrame:
        """A row for each row of X, with both outputs and their difference."""
        return pd.concat([self.predictions, self.difference], axis=1)

    def __repr__(self) -> str:
        lines = [
            f"{self.subtraction} on {self.output_title}: "
            f"{number_text(self.mean_size, 3)} apart on average, in {len(self.difference):,} rows",
            *(
                f"  {each.rule}: {each.size:,} rows, mean difference {number_text(each.bias, 3)}"
                for each in self.segments
            ),
        ]
        return "\n".join([*lines, repr(self.explanation)] if self.explanation else lines)


@takes(SegmentParameters, LimeParameters, TableOptions)
def disagreement(
    model: Mapping[str, Any], X: Any, row: Any = None, **keywords: Any
) -> DisagreementResult:
    """Find the rows and the segments on which two models differ most, and explain one row's gap.

    Parameters
    ----------
    model : dict of two models
        The difference is the first one's output less the second's.
    X : table of shape (n_rows, n_columns)
    row : int, Series or one-row table, optional
        The row whose difference LIME explains. The default is the one with the largest.

    Returns
    -------
    DisagreementResult

    Examples
    --------
    >>> import numpy as np, pandas as pd, shandy
    >>> X = pd.DataFrame({"age": np.arange(1000) % 50 + 20.0})
    >>> models = {"step": lambda X: X.age + 10 * (X.age > 60), "line": lambda X: X.age}
    >>> shandy.disagreement(models, X).segments[0].rule
    'age > 60'
    """
    if not several.are_several(model) or len(model) != 2:
        raise ShandyError("disagreement compares two models; pass a dict of two, by name.")
    refuse_unknown(
        keywords, SegmentParameters.specs() | LimeParameters.specs() | TableOptions.specs()
    )
    searching, explaining = (
        {name: keywords[name] for name in kind.specs().keys() & keywords.keys()}
        for kind in (SegmentParameters, LimeParameters)
    )
    models, data = open_call({**keywords, "model": model, "X": X})
    alike = several.on_same_columns(models, data)
    pair = {name: each.with_share(0.5) for name, each in alike.items()}
    parameters = SegmentParameters(**searching)
    if total := (one := next(iter(alike.values()))).budget.total:
        half, of_row = one.with_budget(0).with_share(0.5), LimeParameters(**explaining)
        trials = (
            lambda: affordable_rows(half, parameters),
            lambda: run(compute_lime(half, of_row)),
        )
        require_budget(total, trials)
    several.check_comparable(models, keywords.get("output"))
    found = run(compute_disagreement(pair, parameters), "Disagreement")
    explaining |= {
        "output": found.output,
        "row": int(found.difference.index[0]) if row is None else row,
    }
    steps = explain_difference(pair, LimeParameters(**explaining))
    return replace(found, explanation=run(steps, "LIME"))


def compute_disagreement(
    pair: Mapping[str, TableModel], parameters: SegmentParameters
) -> Steps[DisagreementResult]:
    """Both models must be `on_same_columns`."""
    one, _ = pair.values()
    sample = min((affordable_rows(each, parameters) for each in pair.values()), key=len)
    lead, rows = several.leading_outputs(pair), sample.rows
    output = lead.labels[lead.find(parameters.output)]
    columns: dict[str, Floats] = {}
    for done, (name, model) in enumerate(pair.items()):
        answers, _ = yield from part(predict_and_decide(model, rows), done / 4, (done + 1) / 4)
        columns[name] = answers[:, several.position_of(output, model)]
    first, second = columns.values()
    # The search for weak segments, with the second model's answers in the place of y.
    target = Target(Outputs((0,), "prediction", are_classes=False), 0, (), is_overall=False)
    unit, undecided = one.table.weight_unit, np.zeros(len(rows), np.intp)
    outcomes = Outcomes(target, sample, unit, second, first[:, None], undecided, ())
    errors = Errors.of(outcomes, may_cap=False)  # no difference is a slip in the data
    found = yield from part(find_segments(one.table.columns, outcomes, errors, parameters), 0.5, 1)
    sizes = np.abs(first - second)
    order = np.argsort(-sizes, kind="stable")
    predictions = pd.DataFrame(columns, pd.Index(rows, name="row")).iloc[order]
    return DisagreementResult(
        output=output,
        output_title=lead.title(lead.find(output)),
        predictions=predictions,
        difference=pd.Series((first - second)[order], predictions.index, name="difference"),
        mean_size=outcomes.mean(sizes),
        segments=tuple(apart(found, parameters.n_segments)),
    )


def explain_difference(
    pair: Mapping[str, TableModel], parameters: LimeParameters, point: Floats | None = None
) -> Steps[LimeResult]:
    model = several.Difference(pair, parameters.output, parameters)
    return compute_lime(model, replace(parameters, output=None, threshold=None), point)
