"""What the model predicts for the explained row, and what really happened."""

import numpy as np

from shandy.core.steps import Steps, part
from shandy.data.labels import name_text, number_text
from shandy.methods.diagnostics.scores import scores_of
from shandy.models.table_model import TableModel
from shandy.render.preview.lime import Lead
from shandy.widgets.panels.focus import Focus
from shandy.widgets.panels.lime.payload import LimeView, Outcome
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
        if not classes and (text := _thousands(scores.pairing.amounts(rows)[0])):
            outcome["actual"] = text
        outcome["is_wrong"] = bool(classes and scores.errors[0] > 0)
    return outcome


def lead_of(view: LimeView) -> Lead:
    """What leads the live card, for its static picture."""
    outcome, value = view["outcome"], view["prediction"]
    predicted, actual = (outcome["predicted"], outcome["actual"]) if outcome else (None, None)
    output = _thousands(value) or number_text(value, 3)
    is_plain = not predicted and view["title"].startswith("Predict")
    figures = [("Predicted" if is_plain else view["title"], output)]
    figures += [("Actual", actual)] if actual else []
    return Lead(
        view["instance"], [("Predicted", predicted), *figures[::-1]] if predicted else figures
    )


def _thousands(amount: float) -> str | None:
    """As the browser writes a large prediction."""
    return f"{amount:,.0f}" if 1000 <= abs(amount) < 1e9 else None
