"""The whole result for one row from the model's trees."""

import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import Floats
from shandy.core.steps import Progress, Steps, part, scheduler
from shandy.data.table.donors import SCRAMBLES, same
from shandy.methods.lime.additive import additive_result
from shandy.methods.lime.exact.draws import draw
from shandy.methods.lime.exact.fits import Fits, redraw_chance
from shandy.methods.lime.exact.rows import Fitter, may_use_trees
from shandy.methods.lime.fit.steadiness import rough_notes
from shandy.methods.lime.fit.surrogate import FLAT, PATH_WIDTHS, miss_notes
from shandy.methods.lime.grouping import Grouping
from shandy.methods.lime.parameters import LimeParameters
from shandy.methods.lime.results import LimeResult
from shandy.methods.lime.samplers.sampler import any_point
from shandy.methods.lime.samplers.sobol import FIRST
from shandy.models.table_model import TableModel

R2_SAMPLES_OF_FOREST = 512
"""Large trees take longer to walk, so they get only half a piece."""


def explain_by_trees(
    model: TableModel,
    parameters: LimeParameters,
    grouping: Grouping,
    point: Floats,
    sample: Callable[[LimeParameters], Steps[LimeResult]],
    **fields: Any,
) -> Steps[LimeResult | None]:
    """None where sampling must answer. ``sample`` does that, and ``fields`` name the row."""
    if not may_use_trees(model, parameters):
        return None
    rough = replace(parameters, n_samples=FIRST)
    if scheduler.get().puts_off_compiling(0) and "shandy.models.exact.kernels" not in sys.modules:
        draft = yield from part(sample(rough), 0, 0)
        # Better weights are on their way, so there is nothing for the user to do about these.
        yield Progress(0, replace(draft, notes=()), can_wait=True)
    result = yield from model.with_leaf_sums(
        grouping.owners,
        lambda sums: _explain(Fitter(model, parameters, grouping, sums), point, fields),
    )
    if not result or parameters.view_features is None or parameters.neighborhood != "permute":
        return result
    pictured = yield from part(sample(replace(rough, width_path=False)), 1, 1)
    return replace(result, view=pictured.view)


def _explain(fitter: Fitter, point: Floats, fields: dict[str, Any]) -> Steps[LimeResult | None]:
    from scipy.special import stdtrit

    model, parameters, sums, width = fitter.model, fitter.parameters, fitter.sums, fitter.width
    inputs = yield from sums.inputs(
        point[None], are_new=parameters.use_test or fields["row"] is None
    )
    answers = sums.answers(inputs)[0]
    output = yield from model.output_for(parameters.output, point, answers)
    if not fitter.serves(output):
        return None
    fits = yield from fitter.fit(inputs, output, width)
    weights, errors = np.zeros((2, len(fitter.grouping.names)))
    weights[sums.read], errors[sums.read] = fits.weights[0], fits.errors[0]
    prediction, n_samples = float(answers[output]), int(fits.n_samples[0])
    if parameters.neighborhood == "permute":
        fields = fields | (yield from _assess(fitter, inputs, output, fits, weights, prediction))
    # A row that is typed in may differ even in a constant column.
    is_unusual = fitter.grouping.any(~same(point, any_point(model.data.train)))
    result = additive_result(
        model.data.train,
        point,
        fitter.grouping,
        parameters.n_features,
        weights=weights,
        varies=fitter.varies | (is_unusual & ~fitter.grouping.is_fixed),
        intercept=float(fits.intercepts[0]),
        errors=errors if n_samples else None,
        t_value=stdtrit(SCRAMBLES - 1, 0.975),
        prediction=prediction,
        n_samples=n_samples,
        effective_samples=float(n_samples),
        output=model.outputs.labels[output],
        output_title=model.outputs.title(output),
        **fields,
    )
    if not parameters.width_path or parameters.neighborhood != "permute":
        return result
    widths = np.union1d(fitter.default_width * PATH_WIDTHS, [width])
    path = np.zeros((len(widths), len(weights)))
    for line, each in zip(path, widths.tolist(), strict=True):
        line[sums.read] = (yield from part(fitter.fit(inputs, output, each), 1, 1)).weights[0]
        yield Progress(1)
    shown = [fitter.grouping.names.index(name) for name in result.weights.index]
    index = pd.Index(widths, name="kernel_width")
    return replace(result, width_path=pd.DataFrame(path[:, shown], index, result.weights.index))


def _assess(
    fitter: Fitter, inputs: Floats, output: int, fits: Fits, weights: Floats, prediction: float
) -> Steps[dict[str, Any]]:
    """R² and the notes. As in any fit, the bars that are not shown share one weight."""
    chance = redraw_chance(fitter.parameters.keep_probability, fitter.width)
    squares = chance * (1 - chance) * np.sort(weights**2)[::-1]
    variance = max(0.0, fits.variances[0])
    if not fits.n_samples[0]:
        variance = squares.sum() + (yield from _unexplained(fitter, inputs, output, fits))
    count = fitter.parameters.n_features or len(weights)
    rest = weights[np.argsort(-np.abs(weights), kind="stable")[count:]]
    pooled = chance * (1 - chance) * rest.sum() ** 2 / max(1, fitter.varies.sum() - count)
    is_flat = bool(not weights.any() and variance**0.5 <= 1e-12 * (abs(prediction) or 1))
    r2 = 1.0 if is_flat else min(1.0, float((squares[:count].sum() + pooled) / variance))
    miss = fits.intercepts[0] + weights.sum() - prediction
    notes = [FLAT] if is_flat else miss_notes(r2, miss, weights, fits.errors[0])
    notes += rough_notes(fits.errors[0], fits.weights[0])
    return {"r2": r2, "kernel_width": fitter.width, "notes": tuple(notes)}


def _unexplained(fitter: Fitter, inputs: Floats, output: int, fits: Fits) -> Steps[float]:
    """The variance that exact weights leave. It has no closed form, so fixed samples measure it."""
    sums, line = fitter.sums, fitter.sums.line(output)
    assert line is not None
    draws = yield from draw(sums, fitter.redraws(fitter.width), 0, 0, None)
    some = slice(None if sums.has_small_trees else R2_SAMPLES_OF_FOREST)
    is_kept = draws.is_kept[:, some]
    scores = sums.sample(line.score, draws.inputs[:, some], is_kept, inputs)[0]
    misses = line.offset + line.slope * scores - fits.intercepts[0] - fits.weights[0] @ is_kept
    return float(np.average(misses**2, weights=draws.ratios[some]))
