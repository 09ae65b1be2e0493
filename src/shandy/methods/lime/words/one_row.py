"""One row's words and other columns, in one surrogate."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from typing import TypeAlias, TypeVar, cast

import numpy as np
import pandas as pd

from shandy.core.arrays import Floats
from shandy.core.cache import cached
from shandy.core.errors import ShandyError, shorten
from shandy.core.steps import Progress, Steps, part, relay
from shandy.data.table.feature import Feature
from shandy.data.table.table import Table
from shandy.data.table.text.columns import text_columns
from shandy.data.table.text.words import RowTexts, WordedTable, row_texts
from shandy.methods.lime.fit.surrogate import WIDE
from shandy.methods.lime.grouping import find_grouping
from shandy.methods.lime.media.explaining import MOST_BY_DEFAULT, MOST_IN_OVERLAY
from shandy.methods.lime.parameters import LimeParameters, NeighborhoodParameters
from shandy.methods.lime.results import LimeResult, WeighedText
from shandy.methods.row import find_row
from shandy.models.table_model import TableModel

P = TypeVar("P", bound=NeighborhoodParameters)
Explain: TypeAlias = Callable[[TableModel, LimeParameters, Floats | None], Steps[LimeResult]]
"""LIME for a table with no text columns. The point, if any, overrides the row."""


def explain_words(
    model: TableModel, parameters: LimeParameters, point: Floats | None, explain: Explain
) -> Steps[LimeResult]:
    """Each draft is a callable that builds an early result."""
    columns, parameters = yield from split_columns(model.data.train, parameters)
    own, position, row_label = find_row(model.table, parameters.row, point)
    texts, notes = row_texts(columns, own), []
    if not texts:
        return (yield from explain(model, parameters, point))
    viewed = model.table.pick(parameters.view_features) if parameters.view_features else ()
    if any(each.position in dict(texts) for each in viewed):
        notes.append("The samples cannot be drawn along a text; choose two other features.")
        parameters = replace(parameters, view_features=None)
    model, parameters, point = among_words(model, parameters, own, texts, _remembered_table)
    table = cast(WordedTable, model.table)

    def finish(result: LimeResult, every: LimeResult | None = None) -> LimeResult:
        result = replace(result, row=position, row_label=row_label, notes=(*result.notes, *notes))
        return _with_texts(result, table, (every or result).weights)

    def finish_draft(now: Progress) -> Progress:
        return replace(now, draft=now.draft and (lambda: finish(now.draft())))

    result = yield from relay(explain(model, parameters, point), finish_draft)
    is_plain = parameters.surrogate == "lasso" and parameters.penalty is None
    if is_plain and not result.n_others:
        return finish(result)
    # The highlights show more words than the bars. They come from the same samples.
    plain = replace(parameters, surrogate="lasso", penalty=None, width_path=False)
    count = max(MOST_IN_OVERLAY, len(result.weights))
    steps = explain(model, replace(plain, n_features=count, view_features=None), point)
    return finish(result, (yield from part(steps, 1, 1)))


def split_columns(table: Table, parameters: P) -> Steps[tuple[list[Feature], P]]:
    """The text columns whose words vary, and parameters that do not ask for them again.

    A fixed text stays whole. Groups are found here, since words would not be related to anything.
    """
    if parameters.text_features is None:
        return [], parameters
    columns = text_columns(table, parameters.text_features)
    if columns and parameters.neighborhood == "nearest":
        raise ShandyError(
            "The 'nearest' neighbourhood takes real rows, so it cannot take words out of a text; "
            "choose another, or leave out text_features."
        )
    grouping = yield from find_grouping(table, parameters)
    is_fixed = grouping.is_fixed[grouping.owners]
    columns = [each for each in columns if not is_fixed[each.position]]
    groups, names = {}, {each.name for each in columns}
    for name, members in grouping.members(table).items():
        others = [each for each in members if each not in names]
        if len(others) == len(members):
            groups[name] = others
        elif not isinstance(parameters.feature_groups, str):
            raise ShandyError(
                f"The group {shorten(repr(name))} holds a text column, whose words are weighed one "
                "by one; take it out of the group, or out of text_features."
            )
        elif len(others) > 1:
            groups[" & ".join(shorten(table.feature(each).title) for each in others)] = others
    fixed = [table.names[at] for at in np.flatnonzero(is_fixed)]
    plain = replace(parameters, text_features=None, feature_groups=groups, fixed_features=fixed)
    return columns, plain


def among_words(
    model: TableModel,
    parameters: LimeParameters,
    point: Floats,
    texts: RowTexts,
    open_table: Callable[[Table, RowTexts, bool], WordedTable],
) -> tuple[TableModel, LimeParameters, Floats]:
    """The same question, for a table in which the words of ``texts`` are features."""
    if not texts:
        return model, parameters, point
    # "quartile" redraws everything in every sample, so there a redrawn word must often stay.
    table = open_table(model.data.train, texts, parameters.neighborhood == "quartile")
    if table.n_words > WIDE and not (parameters.n_samples or model.budget.is_set):
        # A long text is costly to predict, so it gets as many samples as a text on its own.
        parameters = replace(parameters, n_samples=MOST_BY_DEFAULT)
    return model.on_stand_in(table, table.key), parameters, table.with_all_words(point)


@cached
def _remembered_table(table: Table, texts: RowTexts, is_in_half: bool) -> WordedTable:
    return WordedTable(table, texts, is_in_half)


def _with_texts(result: LimeResult, table: WordedTable, every: "pd.Series[float]") -> LimeResult:
    """Add the highlighted texts, and call each word's bar by the word."""
    weights: Mapping[Hashable, float] = every.to_dict()
    texts, labels = {}, dict[Hashable, tuple[str, str]]()
    for feature, words in table.words.items():
        keys = [(feature.name, word) for word in words.names]
        own = pd.Series([weights.get(key, 0.0) for key in keys], pd.Index(words.names))
        texts[feature.name] = WeighedText(text=words.text, spans=words.spans, all_weights=own)
        labels |= {key: (f"“{key[1]}”", f" in {feature.title}") for key in keys}
    names, values = result.label_names.copy(), result.label_values.copy()
    for at, key in enumerate(result.weights.index):
        if key in labels:
            names.iloc[at], values.iloc[at] = labels[key]
    rules = [
        replace(rule, text="".join(labels.get(rule.feature, rule.text))) for rule in result.rules
    ]
    notes = result.notes
    if result.background is not None:
        titles = " and ".join(shorten(each.title, 30) for each in table.words)
        notes += (f"The mean is that of the background rows with no words in {titles}.",)
    return replace(
        result,
        texts=texts,
        labels=result.label_prefixes + names + values,
        label_names=names,
        label_values=values,
        rules=tuple(rules),
        notes=notes,
    )
