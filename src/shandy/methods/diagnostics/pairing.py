"""Which column of y an output is to be compared with, and which class each label of y is."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from numbers import Number

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.core.errors import shorten
from shandy.data.table.feature import Feature
from shandy.data.table.table import Table
from shandy.data.table.targets import is_yes_or_no
from shandy.models.outputs import SCORES, Outputs, TargetClass

NO_MATCH = "y does not match the model’s outputs, so errors are unknown; {}."
STRANGERS = "Some labels in y are none of the model’s classes, so their errors are unknown."


@dataclass(frozen=True)
class Pairing:
    target: Feature | None = None
    """The column of y that is shown as actual."""
    classes: Ints | None = None
    """For each of the target's distinct values, its place among the rivals, or -1."""
    doubt: str = ""
    """Why some or all errors are unknown, if they are."""

    @property
    def has_errors(self) -> bool:
        return self.classes is not None or (self.target is not None and not self.doubt)

    def true_classes(self, rows: Ints) -> Ints:
        if self.target is None or self.classes is None:
            return np.full(len(rows), -1)
        coordinates = self.target.coordinates(rows)
        places = np.searchsorted(self.target.distinct()[0], coordinates)
        return np.where(np.isnan(coordinates), -1, self.classes.take(places, mode="clip"))

    def amounts(self, rows: Ints) -> Floats:
        if self.target is None or self.doubt:
            return np.full(len(rows), np.nan)
        return self.target.axis(self.target.coordinates(rows))


def pair(targets: Table | None, outputs: Outputs, output: int) -> Pairing:
    if targets is None:
        return Pairing()
    if outputs.are_classes and len(targets.features) == 1:
        return _pair_classes(targets.features[0], outputs, output)
    own = outputs.own_labels or outputs.labels
    places = [each.target if isinstance(each, TargetClass) else at for at, each in enumerate(own)]
    if isinstance(outputs.labels[output], str) and outputs.labels[output] in targets.names:
        target = targets.feature(outputs.labels[output])
    elif len(targets.features) == places[-1] + 1 and not _has_other_names(targets, outputs):
        target = targets.features[places[output]]
    elif len(targets.features) == 1 and outputs.are_quantiles:
        target = targets.features[0]
    else:
        cure = "give y a column for each target, named as the outputs are or in their order"
        if len(targets.features) == 1 and outputs.response == "prediction":
            cure += ", or if they are a classifier’s logits, end the model in a softmax"
        return Pairing(doubt=NO_MATCH.format(cure))
    if outputs.rivals(output) and not outputs.are_classes:
        return _pair_classes(target, outputs, output)
    cure = _amounts_cure(target, outputs)
    return Pairing(target, doubt=cure and NO_MATCH.format(cure))


def _has_other_names(targets: Table, outputs: Outputs) -> bool:
    """Whether y names some of the outputs, and so does not go by position."""
    return any(isinstance(name, str) and name in outputs.labels for name in targets.names)


def _amounts_cure(target: Feature, outputs: Outputs) -> str:
    if target.column.codec.scale != "number" and not is_yes_or_no(target):
        return "give y as numbers, or name the model’s two classes with output_names"
    if outputs.response in SCORES:
        return "these scores predict no amount"
    if outputs.unit.startswith("per") and target.summary.is_whole:
        return "the model predicts per unit, so divide y by the exposure, and weigh rows by it"
    return ""


def _pair_classes(target: Feature, outputs: Outputs, output: int) -> Pairing:
    values = list(target.values(target.distinct()[0]))
    namings = [outputs.rivals(output), outputs.rivals(output, own=True)]
    are_positions = outputs.are_positions and outputs.are_classes
    found = {_places(values, each, are_positions=are_positions) for each in namings} - {()}
    fewest = min((each.count(-1) for each in found), default=0)
    best = [each for each in found if each.count(-1) == fewest]
    if len(best) == 1:
        return Pairing(target, np.array(best[0], dtype=np.intp), STRANGERS if fewest else "")
    classes = shorten(", ".join(map(str, namings[-1])))
    cure = f"the model’s classes are {classes}: give their labels in y as output_names, in order"
    if best:
        cure = "output_names uses the model’s labels for other classes: choose other names"
    return Pairing(target, doubt=NO_MATCH.format(cure))


def _places(
    values: Sequence[Hashable], labels: Sequence[Hashable], *, are_positions: bool
) -> tuple[int, ...]:
    """Each value's place among the labels; nothing where they may be counted differently."""
    known = {key: at for at, label in enumerate(labels) for key in (str(label), label)}
    places = tuple(known.get(value, known.get(str(value), -1)) for value in values)
    matched = set(places) - {-1}
    if are_positions:  # 1 and 2 may be the first of 1, 2, 3 or the last of 0, 1, 2
        has_start = 0 in matched or all(isinstance(each, bool | np.bool_) for each in values)
        is_sure = -1 not in places and has_start
    else:  # 1, 2, 3 beside 0, 1, 2 are not two classes in common and a new one
        are_numbers = all(isinstance(label, Number) for label in labels)
        is_sure = -1 not in places or len(matched) == len(labels) or not are_numbers
    return places if matched and is_sure else ()
