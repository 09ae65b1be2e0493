"""The other models' metrics, for the header."""

from dataclasses import replace

from shandy.core.steps import Steps
from shandy.models.several import label_in
from shandy.models.table_model import TableModel
from shandy.widgets.panels.comparing.overlays import for_each
from shandy.widgets.panels.comparing.rivals import Named, RivalsView
from shandy.widgets.panels.judging.metrics import Headline, MetricTable
from shandy.widgets.terms import Terms


class RivalMetrics(Named):
    table: MetricTable | str


class HeadlineRivals(RivalsView[list[RivalMetrics], list[RivalMetrics]]):
    slot = "headline_rivals"
    is_background = True

    own: Headline

    def compute(self) -> Steps[list[RivalMetrics]]:
        self._twins = list[Headline]()
        return for_each(self.rivals(), self._measure)

    def _measure(self, named: Named, model: TableModel) -> Steps[RivalMetrics]:
        own, output = self.own, self.own.parameters.output
        parameters = replace(
            own.parameters, output=None if output is None else label_in(model, output)
        )
        scales = self.scales.of(named["name"])
        twin = replace(own, model=model, scales=scales, parameters=parameters)
        twin.result = twin.payload = yield from twin.compute()
        self._twins.append(twin)
        return {**named, "table": twin.payload}

    def share(self, terms: Terms) -> list[RivalMetrics]:
        pairs = zip(self.payload, self._twins, strict=True)
        return [{**each, "table": twin.share(terms)} for each, twin in pairs]
