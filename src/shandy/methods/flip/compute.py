"""The smallest change to a row that flips its class or reaches a target."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.parameters import takes
from shandy.core.steps import Steps, part, run
from shandy.data.table.donors import Donors, same
from shandy.data.table.feature import Feature
from shandy.data.table.table import Table
from shandy.data.table.text.columns import prose_columns
from shandy.methods.flip.goals import ClassGoal, ValueGoal, choose_goal, leader
from shandy.methods.flip.limits import Limit, read_limits
from shandy.methods.flip.options import Options
from shandy.methods.flip.parameters import FlipParameters
from shandy.methods.flip.result import FeatureChange, FlipResult, Way, in_words
from shandy.methods.flip.search import Edits, Search
from shandy.methods.row import find_row
from shandy.models.budget import UNLIMITED
from shandy.models.padded import padded_like
from shandy.models.parameters import TableOptions
from shandy.models.table_model import TableModel

SINGLE_POINTS = 8_000
PIECE_CELLS = 2**21
VALUES_PER_FEATURE = 128
FEWEST_VALUES = 2
FEWEST_REFINED = 8
SINGLES_SHARE = 0.3
"""Of a budget, for trying each feature alone."""
AMPLE = 100_000
"""A search that may try so many rows is hardly cut short."""
LABEL_DIGITS = 7
COUNTS = {1: "one feature", 2: "up to two features", 3: "up to three features"}


class _Verdict(NamedTuple):
    """The model's answer for one row."""

    outputs: Floats
    standings: Floats

    def seen_by(self, goal: ClassGoal | ValueGoal) -> Floats:
        return self.standings if isinstance(goal, ClassGoal) else self.outputs

    def predicted_class(self, goal: ClassGoal | ValueGoal) -> Hashable:
        classes = goal.outputs.rivals(goal.output)
        return classes[leader(goal.outputs, goal.output, self.standings)] if classes else None


@takes(FlipParameters, TableOptions)
def flip(model: Any, X: Any, row: Any = 0, target: Any = None, **keywords: Any) -> FlipResult:
    """Find a small change to a row that flips its class, or takes the output to a target.

    It changes as few features as it can, then moves them as little as it can. It also offers
    other ways, by other features.

    Parameters
    ----------
    model : estimator or callable
        A fitted estimator or Pipeline, or a function from a batch to an array.
    X : table of shape (n_rows, n_features)
        New values stay among its levels and within its ranges.
    row : int, Series or one-row table
        A position in X, or the row itself.
    target : class label or number, optional
        The class to reach, by default any other; or the value that the output must reach.

    Returns
    -------
    FlipResult

    Examples
    --------
    >>> import pandas as pd, shandy
    >>> X = pd.DataFrame({"rooms": [1, 2, 3, 4], "floor": [0, 5, 1, 2]})
    >>> result = shandy.flip(lambda X: 100 * X.rooms, X, 0, target=250)
    >>> result.to_frame()
      feature before after
    0   rooms      1     3
    >>> price = lambda X: 100 * X.rooms + 50 * X.floor
    >>> shandy.flip(price, X, 0, target=250, limits={"rooms": (None, 2)}).sentence
    'Changing floor from 0 to 3 raises the prediction from 100 to 250.'
    """
    keywords |= {"row": row, "target": target}
    opened, parameters = TableModel.open(model, X, keywords, FlipParameters)
    return run(compute_flip(opened, parameters), "Flip search")


def compute_flip(
    model: TableModel, parameters: FlipParameters, point: Floats | None = None
) -> Steps[FlipResult]:
    """``point`` overrides the row."""
    point, position, row_label = find_row(model.table, parameters.row, point)
    table = model.data.train
    options = _options(table, point, parameters)
    allowance = _afford(model, options)
    model = padded_like(model, point)
    outputs = model.outputs
    before = yield from _confirmed(model, point)
    goal = choose_goal(outputs, parameters.output, parameters.target, *before)
    points = yield from _search(model, point, before, goal, options, parameters, allowance)
    ways = []
    for new_point in points or [point]:
        after = yield from _confirmed(model, new_point)
        changes = tuple(
            _change(table.features[at], point[at], new_point[at])
            for at in np.flatnonzero(~same(point, new_point))
        )
        if changes:
            outcome = goal.outcome(before.seen_by(goal), after.seen_by(goal))
            sentence = f"Changing {in_words(changes)} {outcome}."
        elif points:
            sentence = goal.already()
        else:
            scope = COUNTS[parameters.max_changes] + " within the limits" * bool(parameters.limits)
            scope += f", with a budget of {model.budget.total or 0:,}," * (allowance < AMPLE)
            sentence = f"No change to {scope} was found that {goal.aim()}."
        answer = float(after.outputs[goal.output]), after.predicted_class(goal)
        ways.append(Way(changes, sentence, table.record(new_point), new_point, *answer))
    return FlipResult(
        **vars(ways[0]),
        output=outputs.labels[goal.output],
        output_title=outputs.title(goal.output),
        found=bool(points),
        ways=tuple(way for way in ways if way.changes),
        prediction=float(before.outputs[goal.output]),
        predicted_class=before.predicted_class(goal),
        row=position,
        row_label=row_label,
    )


def _options(table: Table, point: Floats, parameters: FlipParameters) -> list[Options]:
    limits = read_limits(table, parameters.limits)
    # To write another row's message is no advice, and would show what that row holds.
    locked = {*table.schema.find_each(parameters.locked), *(prose_columns(table) - limits.keys())}
    donors = Donors.of(table, parameters.random_state)
    tried = donors.order
    if 2 * len(point) > SINGLE_POINTS:  # too many to try those that no donor would change
        tried = tried[donors.differ(point)[tried]]
    free = [at for at in tried.tolist() if at not in locked]
    size = max(2, min(VALUES_PER_FEATURE, SINGLE_POINTS // max(1, len(free))))
    options = (
        Options(table.features[at], point[at], limits.get(at, Limit()), donors.finite(at), size)
        for at in free
    )
    return [each for each in options if len(each.values)]


def _afford(model: TableModel, options: list[Options]) -> int:
    """How many changed rows the search may try. The options are thinned to leave it room."""
    sizes = np.array([len(each.values) for each in options])
    least = int(sizes.clip(max=FEWEST_VALUES).sum()) + FEWEST_REFINED
    # One more is the row itself.
    allowance = model.budget.afford(UNLIMITED, 1 + least, each=1 + model.deciding_cost) - 1
    size = int(sizes.max(initial=0))
    while size > FEWEST_VALUES and sizes.clip(max=size).sum() > SINGLES_SHARE * allowance:
        size -= 1 + size // 16
    for each in options:
        each.thin(size)
    return allowance


def _search(
    model: TableModel,
    point: Floats,
    before: _Verdict,
    goal: ClassGoal | ValueGoal,
    options: list[Options],
    parameters: FlipParameters,
    allowance: int,
) -> Steps[list[Floats]]:
    """The points found that reach the goal, the best first; the row's own if it does already."""
    positions = np.array([each.feature.position for each in options], dtype=np.intp)

    def edited(edits: Edits) -> Floats:
        points = np.tile(point, (len(edits), 1))
        np.put_along_axis(points, positions[edits.which], edits.values, axis=1)
        return points

    def margins(edits: Edits) -> Steps[Floats]:
        size, total = max(1, PIECE_CELLS // (len(point) + len(before.outputs))), len(edits)
        found = []
        for at in range(0, total, size):
            steps = _margins(model, goal, edited(edits[at : at + size]))
            found.append((yield from part(steps, at / total, min(1, (at + size) / total))))
        return np.concatenate(found)

    def confirm(edit: Edits) -> Steps[bool]:
        verdict = yield from _confirmed(model, edited(edit)[0])
        return bool(goal.margins(verdict.seen_by(goal)[None])[0] >= 0)

    start = float(goal.margins(before.seen_by(goal)[None])[0])
    if start >= 0 or not options:
        return [point] if start >= 0 else []
    search = Search(options, margins, confirm, allowance)
    ways = yield from search.run(parameters.max_changes, parameters.n_ways, start)
    return [edited(edit)[0] for edit in ways]


def _margins(model: TableModel, goal: ClassGoal | ValueGoal, points: Floats) -> Steps[Floats]:
    if isinstance(goal, ValueGoal):
        return goal.margins((yield from model.predict_all(points)))
    if goal.outputs.decision.is_opaque:
        # Outputs only guide the search onward, so they are not needed once the goal is reached.
        level = np.zeros((len(points), len(goal.outputs)))
        margins = goal.margins((yield from part(model.decide_points(points, level), 0, 0)))
        if (margins >= 0).any():
            return margins
    answers = yield from model.predict_all(points)
    return goal.margins((yield from part(model.decide_points(points, answers), 1, 1)))


def _confirmed(model: TableModel, point: Floats) -> Steps[_Verdict]:
    """From the model's own methods, whatever faster path the search took."""
    answers = model.predict_directly(point)[None]
    standings = yield from part(model.decide_points(point[None], answers), 0, 0)
    return _Verdict(answers[0], standings[0])


def _change(feature: Feature, before: float, after: float) -> FeatureChange:
    pair = np.array([before, after])
    values = [each.item() if isinstance(each, np.number) else each for each in feature.values(pair)]
    labels = feature.labels(pair)[0], feature.labels(pair, LABEL_DIGITS)[1]
    return FeatureChange(feature.name, feature.title, values[0], values[1], *labels)
