"""Ask the model about a neighbourhood, doubling the samples until the weights are steady."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from shandy.core.arrays import Bools, Floats
from shandy.core.cache import cached
from shandy.core.errors import ModelError
from shandy.core.steps import Progress, Steps, part
from shandy.data.table.table import Table
from shandy.methods.lime.fit.design import Design, Label, Matrix, Samples
from shandy.methods.lime.fit.steadiness import is_steady
from shandy.methods.lime.samplers.permute import Permute
from shandy.methods.lime.samplers.quartile import Quartile
from shandy.methods.lime.samplers.rare import Favored, Probes, RareValues
from shandy.methods.lime.samplers.sampler import Recipe, Sampler
from shandy.methods.lime.samplers.slopes import Gaussian, Nearest, Uniform
from shandy.models.table_model import TableModel

SAMPLERS: dict[str, Callable[[Table, Floats, Recipe], Sampler]] = {
    "permute": Permute,
    "gaussian": Gaussian,
    "uniform": Uniform,
    "nearest": Nearest,
    "quartile": Quartile,
}


def around(table: Table, point: Floats, recipe: Recipe) -> Sampler:
    return SAMPLERS[recipe.neighborhood](table, point, recipe)


@dataclass(frozen=True)
class FirstPiece:
    """The first samples, which settle the output and the rare values to favour."""

    sampler: Sampler
    """It favours those values."""
    output: int
    prediction: float
    """For the row."""
    points: Floats
    matrix: Matrix
    answers: Floats
    """Points by all outputs."""


@dataclass(frozen=True)
class Answers:
    """What the model said about a neighbourhood, for one output."""

    output: int
    prediction: float
    design: Design
    outputs: Floats
    is_steady: bool
    favored: tuple[Favored, ...]

    def samples(self, sampler: Sampler, *, is_linear: bool = True) -> Samples:
        matrix, table, grouping = self.design.matrix, sampler.table, sampler.grouping

        @cache
        def varies() -> Bools:
            return np.asarray((matrix != matrix[0]).any(axis=0))

        def label(column: int) -> Label:
            bar = int(sampler.bars[column])
            if column >= matrix.shape[1]:
                return grouping.label(table, sampler.point, bar, varies=False)
            plain = sampler.linear_label(column) if is_linear else sampler.label(column)
            if varies()[column]:
                return plain
            return replace(plain, value=plain.value + grouping.why_unvaried(table, bar))

        return Samples(
            design=self.design,
            outputs=self.outputs,
            prediction=self.prediction,
            names=[grouping.names[bar] for bar in sampler.bars.tolist()],
            label=label,
            condition=sampler.condition,
            redraws_values=sampler.recipe.neighborhood == "permute",
        )


@cached
def ask_until_steady(
    model: TableModel, point: Floats, recipe: Recipe, output: int | None
) -> Steps[Answers]:
    """The first steady doubling, or all of ``n_samples``. Earlier doublings are the drafts."""
    sampler = around(model.data.train, point, recipe)
    sizes = sampler.sizes()
    first = yield from part(ask_first(model, sampler, output), 0, sizes[0] / sizes[-1])
    sampler, output = first.sampler, first.output
    matrices, outputs = [first.matrix], [first.answers[:, output]]
    ratios = [sampler.ratios(first.points, first.matrix)]
    for start, stop in zip([len(first.points), *sizes], sizes, strict=False):
        for rows in sampler.pieces(start, stop):
            points, matrix = sampler.draw(rows)
            stretch = (max(end, sizes[0]) / sizes[-1] for end in (rows.start, rows.stop))
            outputs.append((yield from part(model.predict(points, output), *stretch)))
            matrices.append(matrix)
            ratios.append(sampler.ratios(points, matrix))
        design = sampler.design(np.concatenate(matrices), np.concatenate(ratios))
        matrices, outputs = [design.matrix], [np.concatenate(outputs)]
        is_judged = recipe.n_samples is None or stop == sizes[-1]
        steady = not sampler.is_drawn or (is_judged and is_steady(design, outputs[0][None]).item())
        found = Answers(output, first.prediction, design, outputs[0], steady, sampler.favored)
        if steady or stop == sizes[-1]:
            break
        yield Progress(stop / sizes[-1], found)
    return found


def ask_first(model: TableModel, sampler: Sampler, output: int | None) -> Steps[FirstPiece]:
    """By default the output is the row's own. Asking again is free."""
    row, has_row = sampler.point, sampler.is_about_row
    rows = sampler.pieces(0, sampler.sizes()[0])[0]
    points, matrix = sampler.draw(rows)
    asked = np.vstack([row, points]) if has_row else points  # one call for both
    probes, answers = yield from _probe(model, sampler.rare, asked, has_row=has_row)
    own = (answers if has_row else (yield from part(model.predict_all(row[None]), 1, 1)))[0]
    if output is None:
        output = yield from part(model.output_for(None, row, own), 1, 1)
    redrawn = 1 - sampler.recipe.keep_probability if has_row else 1
    steps = probes.favored(model, sampler.table, answers[:, output], output, redrawn)
    answers = answers[has_row : len(asked)]
    if favored := (yield from part(steps, 1, 1)):
        sampler = sampler.favoring(favored)
        before, (points, matrix) = points, sampler.draw(rows)
        is_new = (points.view(np.uint64) != before.view(np.uint64)).any(axis=1)
        if is_new.any():
            answers = answers.copy()
            answers[is_new] = yield from part(model.predict_all(points[is_new]), 1, 1)
    return FirstPiece(sampler, output, float(own[output]), points, matrix, answers)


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
