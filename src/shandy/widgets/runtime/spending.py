"""How the views of a widget divide a budget, and what each may spend on a first draft.

One request is one action, such as the opening or a click. Each view's share is fixed, so that its
result does not depend on which others the action has outdated.
"""

from collections.abc import Container
from typing import NamedTuple


class Expense(NamedTuple):
    """The views in ``slots`` ask about the same inputs, or ask different models."""

    slots: tuple[str, ...]
    weight: float
    draft: int
    """How many inputs a first draft gets."""
    least: int = 0
    """For views that wait for another, and so cannot be asked what they need."""


DRAFT_ROWS = 5000
DRAFT_SCREEN = 3600
"""Inputs for the choice of the first feature."""
EXPENSES = (
    Expense(("lime", "lime_rivals", "pinned"), 20, 1600),
    Expense(("ice", "ice_rivals"), 20, 3000),
    Expense(("ice_marks",), 5, 600),
    Expense(("ice_added",), 3, 300),
    Expense(("ale", "ale_rivals"), 12, 1500),
    Expense(("ale_marks",), 5, 200, least=50),
    Expense(("ranking", "ranking_rivals", "default_feature", "leading_feature"), 16, 3000),
    Expense(("worst", "default_row", "scatter", "matches", "brush"), 8, DRAFT_ROWS),
    Expense(("order",), 8, DRAFT_ROWS, least=40),
    Expense(("table",), 2, 100, least=20),
    Expense(("headline", "headline_rivals"), 4, 0),
)
BY_SLOT = {slot: expense for expense in EXPENSES for slot in expense.slots}


def shares(slots: Container[str]) -> dict[str, float]:
    """For a widget that always has these views. Any other is a tab, or asks about few inputs."""
    present = [each for each in EXPENSES if any(slot in slots for slot in each.slots)]
    total = sum(each.weight for each in present)
    return {slot: each.weight / total for each in present for slot in each.slots}
