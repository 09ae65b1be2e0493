"""What LIME adds for a sequence: a weight for every step, and samples that keep the padding."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from shandy.core.arrays import Bools, Floats
from shandy.core.cache import cached
from shandy.core.steps import Steps, part, relay
from shandy.data.labels import feature_title
from shandy.data.table.sequences.table import SequenceTable
from shandy.methods.lime.grouping import Grouping
from shandy.methods.lime.parameters import LimeParameters
from shandy.methods.lime.results import LimeResult, SequenceWeights
from shandy.methods.lime.windows import MOST_BARS, window_size

PADDED = "The row’s padded steps stay as they are in every sample, so they have no weight."


def keeping_padding(grouping: Grouping, table: SequenceTable, point: Floats) -> Grouping:
    """With the bars fixed that hold nothing but the point's padding."""
    is_real = grouping.any(~table.padded(point[None]))[0]
    return grouping if is_real.all() else _fixing(table, grouping, ~is_real)


@cached
def _fixing(table: SequenceTable, grouping: Grouping, bars: Bools) -> Grouping:
    """Equal requests get the same object, by which their samples are found again."""
    return replace(grouping, is_fixed=grouping.is_fixed | bars)


def with_sequence(
    explain: Callable[[LimeParameters], Steps[LimeResult]],
    parameters: LimeParameters,
    table: SequenceTable,
    grouping: Grouping,
    point: Floats,
) -> Steps[LimeResult]:
    """What ``explain`` gives, with its ``sequence``. That of a draft has only the bars shown."""
    size = 1 if parameters.neighborhood == "nearest" else window_size(table, parameters.window)

    def complete(shown: LimeResult, every: LimeResult | None = None) -> LimeResult:
        weights = dict(every.weights.items() if every else ()) | dict(shown.weights.items())
        sequence = _sequence(table, grouping, point, weights, size)
        notes = (*shown.notes, *[PADDED] * bool(table.padded(point[None]).any()))
        return replace(shown, sequence=sequence, notes=notes)

    def complete_draft(draft: Callable[[], LimeResult]) -> LimeResult:
        return complete(draft())

    shown = yield from relay(
        explain(parameters),
        lambda now: replace(now, draft=now.draft and partial(complete_draft, now.draft)),
    )
    if len(shown.weights) >= min(len(grouping.names), MOST_BARS):
        return complete(shown)
    # The same samples, so the model is not asked again.
    wider = replace(parameters, n_features=MOST_BARS, view_features=None, width_path=False)
    quiet = relay(explain(wider), lambda now: replace(now, draft=None))
    return complete(shown, (yield from part(quiet, 1, 1)))


def _sequence(
    table: SequenceTable,
    grouping: Grouping,
    point: Floats,
    weights: dict[Hashable, float],
    window: int,
) -> SequenceWeights:
    series = table.schema.series
    features = np.full((len(series), max(map(len, series.values()))), -1)
    for line, steps in zip(features, series.values(), strict=True):
        line[: len(steps)] = steps
    is_real = (features >= 0) & ~table.padded(point[None])[0][features]
    bars = np.where(is_real, grouping.owners[features], -1)
    by_bar = np.array([weights.get(name, 0.0) for name in grouping.names])
    values, levels = np.where(is_real, point[features], np.nan), {}
    for line, (name, steps) in zip(values, series.items(), strict=True):
        own = [table.features[at] for at in steps]
        if own[-1].is_categorical or not table.source.is_plain:
            levels[name] = tuple(each.label(point[each.position]) for each in own)
            if own[-1].column.codec.scale == "category":  # each step numbers its own levels
                ranks = np.unique(levels[name], return_inverse=True)[1]
                line[: len(own)] = np.where(np.isnan(line[: len(own)]), np.nan, ranks)
    frame = partial(
        pd.DataFrame,
        index=pd.Index(list(series), name="variable", tupleize_cols=False),
        columns=pd.RangeIndex(features.shape[1], name="step"),
    )
    return SequenceWeights(
        weights=frame(np.where(is_real, by_bar[bars], np.nan)),
        values=frame(values),
        window=window,
        titles=tuple(feature_title(name, table.noun) for name in series),
        levels=levels,
        bars=bars,
        bar_names=tuple(grouping.names),
    )
