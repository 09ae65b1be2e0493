"""Ask the model about a neighbourhood, doubling the samples until the weights are steady."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from shandy.core.arrays import Bools, Floats
from shandy.core.cache import fingerprint
from shandy.core.steps import Progress, Steps, part
from shandy.data.table.table import Table
from shandy.methods.lime.first_samples import ask_first
from shandy.methods.lime.neighborhood import Matrix, Neighborhood
from shandy.methods.lime.parameters import NeighborhoodParameters
from shandy.methods.lime.quartile import Quartile
from shandy.methods.lime.rare import Favored
from shandy.methods.lime.samples import Design, Label, Samples
from shandy.methods.lime.slopes import Gaussian, Nearest, Uniform
from shandy.methods.lime.steadiness import is_steady
from shandy.models.table_model import TableModel

KINDS = {
    "permute": Neighborhood,
    "gaussian": Gaussian,
    "uniform": Uniform,
    "nearest": Nearest,
    "quartile": Quartile,
}


def around(table: Table, point: Floats, parameters: NeighborhoodParameters) -> Neighborhood:
    return KINDS[parameters.neighborhood](table, point, parameters)


@dataclass(frozen=True)
class Answers:
    """What the model said about a neighbourhood, for one output."""

    output: int
    prediction: float
    design: Design
    outputs: Floats
    is_steady: bool
    favored: tuple[Favored, ...]

    def samples(self, neighborhood: Neighborhood) -> Samples:
        matrix, names = self.design.matrix, neighborhood.table.names

        @cache
        def varies() -> Bools:
            return np.asarray((matrix != matrix[0]).any(axis=0))

        def label(column: int) -> Label:
            plain = neighborhood.label(column)
            if column < matrix.shape[1] and varies()[column]:
                return plain
            cause = "constant" if neighborhood.feature(column).is_constant else "not varied"
            return replace(plain, value=f"{plain.value} ({cause})")

        return Samples(
            design=self.design,
            outputs=self.outputs,
            prediction=self.prediction,
            names=[names[position] for position in neighborhood.positions.tolist()],
            label=label,
            condition=neighborhood.condition,
            redraws_values=neighborhood.parameters.neighborhood == "permute",
        )


def ask_until_steady(
    model: TableModel,
    neighborhood: Neighborhood,
    draft: Callable[[Answers], object] | None = None,
) -> Steps[Answers]:
    """The first steady doubling, or all of ``n_samples``. ``draft`` turns early ones to results."""
    parameters = neighborhood.parameters
    wanted = None if parameters.output is None else model.outputs.find(parameters.output)
    key = (
        "lime",
        fingerprint(neighborhood.point),
        wanted,
        parameters.neighborhood,
        parameters.n_samples,
        parameters.keep_probability,
        parameters.spread,
        parameters.random_state,
    )
    found: Answers | None = model.cache.find(key)
    if found is None:
        found = model.cache.keep(key, (yield from _ask(model, neighborhood, draft)))
    neighborhood.favored = found.favored
    return found


def _ask(
    model: TableModel, neighborhood: Neighborhood, draft: Callable[[Answers], object] | None
) -> Steps[Answers]:
    parameters, sizes = neighborhood.parameters, neighborhood.sizes()
    first = yield from part(ask_first(model, neighborhood), 0, sizes[0] / sizes[-1])
    output = first.output
    matrices: list[Matrix] = []
    outputs: list[Floats] = []
    ratios: list[Floats] = []
    for start, stop in zip([0, *sizes], sizes, strict=False):
        for rows in neighborhood.pieces(start, stop):
            if not rows.start:
                points, matrix, answers = first.points, first.matrix, first.answers[:, output]
            else:
                points, matrix = neighborhood.draw(rows)
                stretch = (
                    max(rows.start, sizes[0]) / sizes[-1],
                    max(rows.stop, sizes[0]) / sizes[-1],
                )
                answers = yield from part(model.predict(points, output), *stretch)
            matrices.append(matrix)
            outputs.append(answers)
            ratios.append(neighborhood.ratios(points, matrix))
        design = neighborhood.design(np.concatenate(matrices), np.concatenate(ratios))
        matrices, outputs = [design.matrix], [np.concatenate(outputs)]
        is_judged = parameters.n_samples is None or stop == sizes[-1]
        steady = is_judged and is_steady(design, outputs[0])
        found = Answers(output, first.prediction, design, outputs[0], steady, neighborhood.favored)
        if steady:
            break
        if draft and stop < sizes[-1]:
            yield Progress(stop / sizes[-1], partial(draft, found))
    return found
