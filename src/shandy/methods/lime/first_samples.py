"""LIME's first question to the model, which settles the output and the values to favour."""

from dataclasses import dataclass

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.errors import ModelError
from shandy.core.steps import Steps, part
from shandy.methods.lime.neighborhood import Matrix, Neighborhood
from shandy.methods.lime.rare import Probes, RareValues
from shandy.models.table_model import TableModel


@dataclass(frozen=True)
class FirstSamples:
    output: int
    prediction: float
    """For the row; NaN if the output was given."""
    points: Floats
    matrix: Matrix
    answers: Floats
    """Points by all outputs."""


def ask_first(
    model: TableModel, neighborhood: Neighborhood, output: int | None = None
) -> Steps[FirstSamples]:
    """The first piece of samples. Sets ``neighborhood.favored``; asking again is free."""
    row, parameters, has_row = (
        neighborhood.point,
        neighborhood.parameters,
        neighborhood.is_about_row,
    )
    rows = neighborhood.pieces(0, neighborhood.sizes()[0])[0]
    neighborhood.favored = ()
    points, matrix = neighborhood.draw(rows)
    asked = np.vstack([row, points]) if has_row else points  # riding along saves a call
    probes, answers = yield from _probe(model, neighborhood.rare, asked, has_row=has_row)
    prediction = np.nan
    if output is None:
        own = (answers if has_row else (yield from part(model.predict_all(row[None]), 1, 1)))[0]
        output = yield from part(model.output_for(parameters.output, row, own), 1, 1)
        prediction = float(own[output])
    redrawn = 1 - parameters.keep_probability if has_row else 1
    steps = probes.favored(model, neighborhood.table, answers[:, output], output, redrawn)
    neighborhood.favored = yield from part(steps, 1, 1)
    answers = answers[has_row : len(asked)]
    if neighborhood.favored:
        before, (points, matrix) = points, neighborhood.draw(rows)
        is_new = (points.view(np.uint64) != before.view(np.uint64)).any(axis=1)
        if is_new.any():
            answers = answers.copy()
            answers[is_new] = yield from part(model.predict_all(points[is_new]), 1, 1)
    return FirstSamples(output, prediction, points, matrix, answers)


def _probe(
    model: TableModel, rare: RareValues, asked: Floats, *, has_row: bool
) -> Steps[tuple[Probes, Floats]]:
    """The answers for ``asked``, then for probes of the rare values, from one call."""
    probes = Probes(rare, asked, has_row=has_row)
    try:
        return probes, (yield from model.predict_all(np.vstack([asked, probes.points])))
    except ModelError:
        is_finite = np.isfinite(rare.values)
        if is_finite.all():
            raise
    # A stray gap that the model cannot take must not stop what the samples alone allow.
    return (yield from _probe(model, rare.only(np.flatnonzero(is_finite)), asked, has_row=has_row))
