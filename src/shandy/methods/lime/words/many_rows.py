"""Many rows' words and other columns. Each row has its own words, and so its own samples."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd

from shandy.core.arrays import Floats, Ints
from shandy.core.steps import Progress, Steps, part, run
from shandy.data.table.feature import Feature
from shandy.data.table.text.words import WordedTable, row_texts
from shandy.methods.lime.grouping import find_grouping
from shandy.methods.lime.many_rows.result import LimeAllResult
from shandy.methods.lime.many_rows.weights import RowWeights
from shandy.methods.lime.parameters import LimeParameters
from shandy.methods.lime.results import LimeResult
from shandy.methods.lime.samplers.planning import plan_samples
from shandy.methods.lime.tabular import compute_lime
from shandy.methods.lime.words.one_row import among_words
from shandy.models.table_model import TableModel

MOST_CELLS = 2**25
"""Rows times words. Past this, the weakest words count among each row's others."""


@dataclass
class WordRows:
    """``bars`` are the table's own, among which a text column stands for all its words.

    With ``sums_words`` the result has just those. Otherwise each word gets a column.
    """

    model: TableModel
    parameters: LimeParameters
    columns: list[Feature]
    bars: list[Hashable]
    sums_words: bool
    _words: list[dict[Hashable, float]] = field(default_factory=list)
    """For each finished row, the weights of its words; 0 for those with no bar."""

    def check_budget(self, points: Floats) -> None:
        """Refuse a budget that is too small for the row with the most words."""
        if self.model.budget.is_set:
            model = self.model.with_share(1 / len(points))
            worded = (
                among_words(
                    model, self.parameters, each, row_texts(self.columns, each), WordedTable
                )
                for each in points
            )
            widest = max(worded, key=lambda each: len(each[2]))[0]
            grouping = run(find_grouping(widest.data.train, self.parameters), title=None)
            plan_samples(widest, self.parameters, grouping)

    def explain(
        self, points: Floats, outputs: Ints, build: Callable[..., LimeAllResult]
    ) -> Steps[LimeAllResult]:
        """``build`` makes a result for the table's own bars, from weights and a count of rows."""
        model, count = self.model.with_share(1 / len(points)), len(points)
        found, is_exact = RowWeights.zeros(count, len(self.bars)), True
        for at, (point, output) in enumerate(zip(points, outputs, strict=True)):
            parameters = replace(self.parameters, output=model.outputs.labels[output])
            texts = row_texts(self.columns, point)
            worded, parameters, own = among_words(model, parameters, point, texts, WordedTable)
            steps = compute_lime(worded, parameters, own)
            row = yield from part(steps, at / count, (at + 1) / count)
            found[at : at + 1] = self._by_bar(row, worded.table.names)
            is_exact &= row.is_exact
            by_bars = partial(build, found, at + 1, is_exact=is_exact)
            draft = partial(self._result, by_bars, row.background)
            yield Progress((at + 1) / count, draft)
        return draft()

    def _by_bar(self, row: LimeResult, names: list[Hashable]) -> RowWeights:
        """Also keeps the row's words, which are among ``names``."""
        places, weights = {bar: at for at, bar in enumerate(self.bars)}, np.zeros(len(self.bars))
        words = {key: 0.0 for key in names if not (self.sums_words or key in places)}
        for key, weight in zip(row.weights.index, row.weights, strict=True):
            if key in places:
                weights[places[key]] = weight
            elif self.sums_words:
                weights[places[key[0]]] += weight
            else:
                words[key] = weight
        self._words.append(words)
        return RowWeights(weights[None], np.array([row.intercept]), np.array([row.others]))

    def _result(self, build: Callable[[], LimeAllResult], background: Ints | None) -> LimeAllResult:
        result = replace(build(), background=background)
        if self.sums_words:
            return result
        rows, sizes = self._words[: len(result.rows)], defaultdict[Hashable, float](float)
        for key, weight in (each for words in rows for each in words.items()):
            sizes[key] += abs(weight)
        keys = sorted(filter(sizes.get, sizes), key=lambda key: -sizes[key])[
            : MOST_CELLS // len(rows)
        ]
        places = {key: at for at, key in enumerate(keys)}
        by_word = np.zeros((len(rows), len(keys) + 1))  # the last column takes the weakest
        has_word = np.zeros(by_word.shape, dtype=bool)
        for row, words in enumerate(rows):
            for key, weight in words.items():
                by_word[row, places.get(key, -1)] += weight
                has_word[row, places.get(key, -1)] = True
        # A text column keeps a weight of its own only for rows in which it is empty.
        texts = {each.name for each in self.columns}
        is_other = np.array([bar not in texts for bar in self.bars])
        is_kept = is_other | result.weights.to_numpy().any(axis=0)
        names = pd.Index([*result.weights.columns[is_kept], *keys], tupleize_cols=False)
        weights = np.hstack([result.weights.to_numpy()[:, is_kept], by_word[:, :-1]])
        flags = pd.DataFrame(has_word[:, :-1], result.values.index, names[is_kept.sum() :])
        return replace(
            result,
            weights=pd.DataFrame(weights, result.weights.index, names, copy=False),
            values=pd.concat([result.values, flags], axis=1),
            others=result.others + by_word[:, -1],
        )
