"""Ask the model about a neighbourhood, doubling the samples until the weights are steady."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from shandy.core.arrays import Bools, Floats
from shandy.core.cache import cached
from shandy.core.errors import ModelError
from shandy.core.steps import Progress, Steps, part
from shandy.data.table.table import Table
from shandy.methods.lime.fit.design import Design, Label, Matrix, Samples
from shandy.methods.lime.fit.proxy import Proxy
from shandy.methods.lime.fit.steadiness import is_steady
from shandy.methods.lime.samplers.permute import Permute
from shandy.methods.lime.samplers.probes import Favored, Probes
from shandy.methods.lime.samplers.quartile import Quartile
from shandy.methods.lime.samplers.rare import RareValues
from shandy.methods.lime.samplers.sampler import PIECE_CELLS, Recipe, Sampler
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
    proxy: Proxy | None

    def samples(self, sampler: Sampler, *, is_linear: bool = True) -> Samples:
        matrix, table, grouping = self.design.matrix, sampler.table, sampler.grouping

        def label(column: int) -> Label:
            bar = int(sampler.bars[column])
            if column >= matrix.shape[1]:
                return grouping.label(table, sampler.point, bar, varies=False)
            plain = sampler.linear_label(column) if is_linear else sampler.label(column)
            if (matrix[:, column] != matrix[0, column]).any():
                return plain
            return replace(plain, value=plain.value + grouping.why_unvaried(table, bar))

        samples = Samples(
            design=self.design,
            outputs=self.outputs,
            prediction=self.prediction,
            names=[grouping.names[bar] for bar in sampler.bars.tolist()],
            label=label,
            condition=sampler.condition,
            redraws_values=sampler.recipe.neighborhood == "permute",
            cure="Use neighborhood='permute', which does not need the model to be smooth.",
        )
        if (proxy := self.proxy) is None:
            return samples
        return replace(
            samples,
            noise=lambda width: sampler.noise(proxy, len(matrix), width)[0],
            error_factor=proxy.error_factor(len(matrix)),
        )


def judge(sampler: Sampler, design: Design, outputs: Floats, proxy: Proxy | None) -> Bools:
    """Whether the weights are steady, for each line of ``outputs``."""
    if proxy is None:
        return is_steady(design, outputs)
    count = outputs.shape[1]
    return is_steady(
        design, outputs - sampler.noise(proxy, count, np.inf), proxy.error_factor(count)
    )


@cached
def ask_until_steady(
    model: TableModel, point: Floats, recipe: Recipe, output: int | None
) -> Steps[Answers]:
    """The first steady doubling, or all of ``n_samples``. Earlier doublings are the drafts."""
    sampler = around(model.data.train, point, recipe)
    sizes = sampler.sizes()
    first = yield from part(ask_first(model, sampler, output), 0, sizes[0] / sizes[-1])
    return (yield from ask_more(model, first))


def ask_more(model: TableModel, first: FirstPiece) -> Steps[Answers]:
    sampler, output = first.sampler, first.output
    recipe, sizes = sampler.recipe, sampler.sizes()
    matrix = np.empty((sizes[-1], first.matrix.shape[1]), first.matrix.dtype)
    (answers, ratios), done, proxy = np.empty((2, sizes[-1])), len(first.points), None
    matrix[:done], answers[:done] = first.matrix, first.answers[:, output]
    ratios[:done] = sampler.ratios(first.points, first.matrix)
    for start, stop in pairwise([done, *sizes]):
        for rows in sampler.pieces(start, stop):
            points, matrix[rows] = sampler.draw(rows)
            stretch = (max(end, sizes[0]) / sizes[-1] for end in (rows.start, rows.stop))
            answers[rows] = yield from part(model.predict(points, output), *stretch)
            ratios[rows] = sampler.ratios(points, matrix[rows])
        design, outputs = sampler.design(matrix[:stop], ratios[:stop].copy()), answers[:stop].copy()
        if stop == sizes[0]:
            proxy = sampler.proxy(outputs[None], ratios[:stop], model.outputs)
        is_judged = recipe.n_samples is None or stop == sizes[-1]
        steady = not sampler.is_drawn or (
            is_judged and judge(sampler, design, outputs[None], proxy).item()
        )
        found = Answers(output, first.prediction, design, outputs, steady, sampler.favored, proxy)
        if steady or stop == sizes[-1]:
            break
        yield Progress(stop / sizes[-1], found)
    return found


def ask_first(model: TableModel, sampler: Sampler, output: int | None) -> Steps[FirstPiece]:
    """By default the output is the row's own. Asking again is free."""
    row, has_row = sampler.point, sampler.is_about_row
    points, matrix = sampler.draw(sampler.first_piece)
    asked = np.vstack([row, points]) if has_row else points  # one call for both
    probes, answers = yield from ask_with_probes(model, sampler, asked)
    own = (answers if has_row else (yield from part(model.predict_all(row[None]), 1, 1)))[0]
    if output is None:
        output = yield from part(model.output_for(None, row, own), 1, 1)
    first = FirstPiece(sampler, output, float(own[output]), points, matrix, answers)
    return (yield from part(favor_rare(model, first, probes), 1, 1))


def favor_rare(model: TableModel, first: FirstPiece, probes: Probes) -> Steps[FirstPiece]:
    """Draw again if rare values matter. The answers come from `ask_with_probes`, and are cut."""
    sampler, output, has_row = first.sampler, first.output, first.sampler.is_about_row
    redrawn = 1 - sampler.recipe.keep_probability if has_row else 1
    suspects = probes.suspects(first.answers[:, output], sampler.recipe.most_probes)
    favored = yield from probes.favored(model, first.answers[:, output], suspects, output, redrawn)
    sampler = sampler.having_spent(len(probes.points) + len(suspects))
    answers = first.answers[has_row : has_row + len(first.points)]
    if not favored:
        return replace(first, sampler=sampler, answers=answers)
    sampler, answers = sampler.favoring(favored), answers.copy()
    points, matrix = sampler.draw(sampler.first_piece)
    is_new = (points.view(np.uint64) != first.points.view(np.uint64)).any(axis=1)
    if is_new.any():
        answers[is_new] = yield from model.predict_all(points[is_new])
    sampler = sampler.having_spent(int(is_new.sum()))
    return FirstPiece(sampler, output, first.prediction, points, matrix, answers)


def ask_with_probes(
    model: TableModel, sampler: Sampler, asked: Floats
) -> Steps[tuple[Probes, Floats]]:
    """All outputs for ``asked``, then for probes of the rare values, from one call."""

    def ask(rare: RareValues, usual: Floats) -> Steps[tuple[Probes, Floats]]:
        probes = Probes(rare, asked, sampler.recipe.most_probes, has_row=sampler.is_about_row)
        points = np.concatenate([usual, probes.points], axis=-2)
        answers = yield from model.predict_all(points.reshape(-1, points.shape[-1]))
        return probes, answers.reshape(*points.shape[:-1], -1)

    rare = sampler.rare
    is_finite = np.isfinite(rare.values)
    try:
        return (yield from ask(rare, asked))
    except ModelError:
        if is_finite.all():
            raise
        try:
            yield from ask(rare.only(np.flatnonzero(~is_finite)), asked[..., :0, :])
        except ModelError:
            # A stray gap that the model cannot take must not stop what the samples alone allow.
            return (yield from ask(rare.only(np.flatnonzero(is_finite)), asked))
        raise


def predict_in_pieces(
    model: TableModel, count: int, build: Callable[[slice], Floats], output: int, step: int = 1
) -> Steps[Floats]:
    """One output for ``count`` points, built in bounded stretches of a multiple of ``step``."""
    size = max(1, PIECE_CELLS // len(model.table.features) // step) * step
    answers = np.empty(count)
    for start in range(0, count, size):
        some = slice(start, min(start + size, count))
        steps = model.predict(build(some), output)
        answers[some] = yield from part(steps, start / count, some.stop / count)
    return answers
