"""Two trial runs of a widget's views: to learn the least budget, and for cheap first drafts."""

from contextlib import suppress
from functools import partial
from typing import Any

from shandy.core.steps import Steps, run
from shandy.models.budget import BudgetTooSmall, require_budget
from shandy.models.parameters import TableParameters
from shandy.widgets.runtime.board import Board
from shandy.widgets.runtime.job import Job
from shandy.widgets.runtime.models import M
from shandy.widgets.runtime.settings import Settings
from shandy.widgets.runtime.spending import BY_SLOT
from shandy.widgets.runtime.view import as_steps


def check_budget(board: Board[M], settings: Settings) -> None:
    """Refuses a budget that is too small for any view, with the least that does for all."""
    if (budget := settings.read(TableParameters).budget) is None:
        return

    def penniless(slot: str, model: M) -> M:
        return model.with_budget(0).with_share(board.shares.get(slot, 1))

    def start(job: Job[Any]) -> None:
        slot = job.kind.slot
        if job.after:
            penniless(slot, model).budget.afford(BY_SLOT[slot].least)
        else:
            run(as_steps(job.build().compute()), title=None)

    any_row = {key: 0 for key, value in settings.values.items() if key == "row" and value is None}
    trial = Board(board.models, board.parts, {**settings.values, **any_row}, penniless)
    model, jobs = trial.model, (job for slot, job in trial.jobs.items() if slot in board.shares)
    wanted = (job for job in jobs if job.kind.is_wanted(trial.settings))
    require_budget(budget, (partial(start, job) for job in wanted))


def is_costly(job: Job[Any]) -> bool:
    """Whether it, or a view that it waits for, may give the model many inputs."""
    return job.kind.slot in BY_SLOT or any(map(is_costly, job.after))


def draft_views(board: Board[M]) -> Steps[None]:
    """Give each costly view the result that a small budget buys, to show until it has its own."""
    totals: dict[str, int] = {}

    def limit(slot: str, model: M) -> M:
        allowance = BY_SLOT[slot].draft if slot in BY_SLOT else 0
        return model.with_budget(totals.get(slot) or model.budget.least_for(allowance))

    drafts = Board(board.models, board.parts, board.settings.values, limit)
    for slot, job in drafts.jobs.items():
        kind, live = job.kind, board.jobs[slot]
        is_shown_later = (
            kind.decides or kind.switch or (slot in BY_SLOT and not BY_SLOT[slot].draft)
        )
        if is_shown_later or not (is_costly(job) and job.is_due(drafts.settings)):
            continue
        try:
            yield from drafts.finishing(job)
        except BudgetTooSmall as refusal:  # as in a wide table, or on the user's own grid
            totals[slot] = refusal.least
            job.forget()
            with suppress(BudgetTooSmall):
                yield from drafts.finishing(job)
        if job.view:
            live.start_from(job.view, board.settings)
