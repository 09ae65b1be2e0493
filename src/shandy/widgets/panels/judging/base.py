"""What the views that judge a model share: its scale, their refusals and their groups of rows."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from typing import TypeVar

import numpy as np

from shandy.core.arrays import Bools, Ints
from shandy.core.errors import ModelError, ShandyError
from shandy.core.parameters import Parameters
from shandy.core.steps import Steps
from shandy.methods.diagnostics.outcomes import scale_of_y
from shandy.models.parameters import TableParameters
from shandy.models.table_model import TableModel
from shandy.render.summaries import FEWEST
from shandy.widgets.panels.focus import Tables, TableView
from shandy.widgets.panels.selection import SELECTION
from shandy.widgets.runtime.controls import Action, Controls
from shandy.widgets.runtime.models import Scales
from shandy.widgets.runtime.settings import keyed
from shandy.widgets.runtime.view import V
from shandy.widgets.terms import Terms

P = TypeVar("P", bound=TableParameters)
SMALL_GROUPS = "Groups that would tell of under five rows are left out."


def key_of(rows: Ints | Sequence[int]) -> str:
    """A short name for exactly these rows, so that a click selects those that the user saw."""
    return hashlib.blake2b(np.asarray(rows, dtype=np.int64).tobytes(), digest_size=6).hexdigest()


def or_refusal(steps: Steps[V]) -> Steps[V | str]:
    """A model that fails is still an error."""
    try:
        return (yield from steps)
    except ModelError:
        raise
    except ShandyError as refusal:
        return str(refusal)


class JudgingView(TableView[V | str, V]):
    """Where the model cannot be judged, the payload is a sentence that says why."""

    scales: Scales[TableModel]
    parameters: TableParameters

    def judge(self) -> Steps[V]:
        raise NotImplementedError

    def summary(self, terms: Terms) -> V | None:
        """The export rule, for a payload that is no refusal and a file that holds few rows."""
        raise NotImplementedError

    def compute(self) -> Steps[V | str]:
        return or_refusal(self.judge())

    def share(self, terms: Terms) -> V | None:
        is_whole = terms.keeps_plotted or isinstance(self.result, str)
        return self.payload if is_whole else self.summary(terms)

    def arguments(self, kind: type[P], **changes: object) -> tuple[TableModel, P]:
        """For a method: the widget's own model on the scale of y, with the answers that it has."""
        method = scale_of_y(self.model, self.parameters.response_method)
        parameters = kind.shared_with(self.parameters, response_method=method, **changes)
        return self.scales(method, use_test=parameters.use_test), parameters

    @cached_property
    def offered(self) -> dict[str, Ints]:
        """The groups of rows that a click can select, by key."""
        return {}

    def offer(self, rows: Ints) -> str:
        self.offered[key := key_of(rows)] = rows
        return key


def is_untelling(rows: Ints, terms: Terms) -> bool:
    """Whether a file may describe these rows together."""
    return not 0 < np.count_nonzero(~terms.is_traced(rows)) < FEWEST


def untelling_parts(parts: Sequence[Ints], terms: Terms) -> Bools:
    """Which parts of a whole a file may describe. The whole less those must not be telling."""
    sizes = np.array([np.count_nonzero(~terms.is_traced(rows)) for rows in parts], dtype=np.intp)
    is_kept = (sizes == 0) | (sizes >= FEWEST)
    if 0 < sizes[~is_kept].sum() < FEWEST and (sizes >= FEWEST).any():
        is_kept[np.where(sizes >= FEWEST, sizes, np.inf).argmin()] = False
    return np.asarray(is_kept)


@keyed("judging")
class JudgingSettings(Parameters):
    pass


def _offered_rows(board: Tables, key: str) -> Ints:
    for job in board.jobs.values():
        view = job.view
        if (
            isinstance(view, JudgingView)
            and key in view.offered
            and view.table is board.model.table
        ):
            return view.offered[key]
    raise ShandyError("That group of rows has changed; choose again.")


JUDGING_CONTROLS = Controls(
    JudgingSettings,
    is_public=False,
    actions={"judging.select": Action(SELECTION.selection, str, _offered_rows)},
)
