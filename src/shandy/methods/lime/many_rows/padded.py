"""Sequences of several lengths. Rows that are padded alike share their lenders."""

from dataclasses import replace

import numpy as np

from shandy.core.arrays import Floats, distinct_rows
from shandy.core.steps import Steps, part
from shandy.data.table.sequences.table import SequenceTable
from shandy.methods.lime.many_rows.separate import OneByOne, ShapleyRows
from shandy.methods.lime.many_rows.weights import RowWeights
from shandy.methods.lime.samplers.background import find_background
from shandy.methods.lime.sequences import keeping_padding
from shandy.models.padded import padded_like


class PaddedRows(OneByOne):
    def weights(self, points: Floats, output: int) -> Steps[RowWeights]:
        table, parameters, grouping = (
            self._model.data.train,
            self._parameters,
            self._recipe.grouping,
        )
        assert isinstance(table, SequenceTable)
        found = RowWeights.zeros(len(points), len(grouping.names))
        firsts, kinds = distinct_rows(table.padded(points).astype(np.float64))
        for kind, point in enumerate(points[firsts]):
            model = padded_like(self._model, point)
            recipe = replace(self._recipe, grouping=keeping_padding(grouping, table, point))
            weigher = OneByOne(model, parameters, recipe)
            stretch = kind / len(firsts), (kind + 1) / len(firsts)
            if parameters.neighborhood == "shapley":
                finding = find_background(model, recipe.most_in_background)
                background = yield from part(finding, stretch[0], stretch[0])
                weigher = ShapleyRows(model, parameters, recipe, background)
            some = np.flatnonzero(kinds == kind)
            found[some] = yield from part(weigher.weights(points[some], output), *stretch)
        return found
