"""What the model predicts for the explained row, and what really happened."""

import numpy as np

from shandy.core.steps import Steps, part
from shandy.data.labels import name_text, number_text
from shandy.methods.diagnostics.scores import scores_of
from shandy.models.table_model import TableModel
from shandy.widgets.panels.focus import Focus
from shandy.widgets.panels.lime.payload import Outcome
from shandy.widgets.runtime.models import Scales


def row_outcome(
    model: TableModel, scales: Scales[TableModel], focus: Focus, output: int
) -> Steps[Outcome]:
    """An edited or typed-in row has no actual value."""
    shown, point = model.outputs, focus.point[None]
    classes = shown.rivals(output)
    targets = None if focus.position is None or focus.is_edited else model.targets
    outcome: Outcome = {"leader": None, "predicted": None, "actual": None, "is_wrong": False}
    if not (classes or targets):
        return outcome
    # An amount is compared with y in y's units, whatever the scale of the bars.
    is_rescaled = not classes and shown.response == shown.link
    scorer = scales("auto") if is_rescaled else model
    answers = yield from part(scorer.predict_all(point), 1, 1)
    standings = yield from part(scorer.decide_points(point, answers), 1, 1)
    rows = np.array([focus.position or 0])
    scores = scores_of(answers, scorer.outputs, targets, rows, output, standings)
    if classes:
        outcome["predicted"] = name_text(classes[scores.leaders[0]])
    elif is_rescaled:
        outcome["predicted"] = number_text(scores.predictions[0])
    if shown.follows_prediction:
        outcome["leader"] = int(scores.leaders[0])
    if target := scores.pairing.target:
        (outcome["actual"],) = target.labels(target.coordinates(rows))
        if not classes and 1000 <= abs(amount := scores.pairing.amounts(rows)[0]) < 1e9:
            outcome["actual"] = f"{amount:,.0f}"  # as the browser writes the prediction
        outcome["is_wrong"] = bool(classes and scores.errors[0] > 0)
    return outcome
