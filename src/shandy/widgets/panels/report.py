"""What an Explorer's file holds beyond the view that is on the screen, to serve as a report."""

from typing import Any

from shandy.models.parameters import TableParameters
from shandy.widgets.panels.ale.curve import ALE
from shandy.widgets.panels.focus import Tables
from shandy.widgets.panels.ice.lines import ICE
from shandy.widgets.panels.judging.means import ActualAlongFeature, Calibration
from shandy.widgets.panels.judging.metrics import GroupMetrics
from shandy.widgets.panels.judging.rankings import LossRanking
from shandy.widgets.panels.judging.segments import WeakSegments
from shandy.widgets.panels.ranking import UNASKED
from shandy.widgets.runtime.settings import Key, as_key
from shandy.widgets.runtime.view import View

OF_EACH_MODEL: tuple[type[View[Any, Any]], ...] = (
    GroupMetrics,
    WeakSegments,
    LossRanking,
    Calibration,
)
FEW_ROWS = 1000
SIDE_SAMPLES = {as_key(ICE.sample_size): 200, as_key(ALE.sample_size): 2000}


def closed_tabs(board: Tables) -> list[Key]:
    """The switches of those that the report needs. A budget pays only for what is on screen."""
    model = board.model
    if not board.job(WeakSegments) or model.targets is None or model.budget.is_set:
        return []
    has_classes = model.outputs.rivals(model.outputs.find(board.read(TableParameters).output))
    kinds: list[type[View[Any, Any]]] = [*OF_EACH_MODEL, ActualAlongFeature]
    if not model.is_local and len(model.table.features) > UNASKED:
        kinds.remove(LossRanking)  # to shuffle every column would cost more than all the rest
    keys = [as_key(kind.switch) for kind in kinds if has_classes or kind is not Calibration]
    return [key for key in keys if not board.settings[key]]


def smaller_samples(board: Tables) -> dict[Key, int]:
    """For the features that are not on screen, if the model may be slow or paid for."""
    predictor = board.model.predictor
    if predictor is None or predictor.is_local or board.model.table.n_rows <= FEW_ROWS:
        return {}
    known = SIDE_SAMPLES.keys() & board.settings.specs.keys()
    return {key: min(SIDE_SAMPLES[key], board.settings[key] or SIDE_SAMPLES[key]) for key in known}
