"""What images and texts share: LIME over their parts, some of which can be hidden by hand."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, ClassVar, TypeAlias, TypedDict

import numpy as np
import pandas as pd

from shandy.core.parameters import Parameters, parameter
from shandy.core.rules import Rule, one_or_many
from shandy.core.steps import Steps, part, run
from shandy.data.labels import name_text
from shandy.data.media.images import Images
from shandy.data.media.texts import Texts
from shandy.methods.lime.media.explaining import Instance, MediaParameters, MediaResult
from shandy.models.model import Model
from shandy.widgets.panels.lime.payload import LimeView, Outcome, lime_view
from shandy.widgets.runtime.board import Board
from shandy.widgets.runtime.controls import Changes, Controls, HasChanged, Translation
from shandy.widgets.runtime.settings import keyed, keys_of
from shandy.widgets.runtime.view import V, View, setting
from shandy.widgets.runtime.wire import F32, F64

MediaModel: TypeAlias = Model[Images | Texts]


@keyed("lime")
class MediaSettings(MediaParameters):
    hidden: Any = parameter(
        (),
        Rule(),
        "Hidden",
        "The segments or words to hide; the view shows what the model then says.",
    )


@keyed("stopped")
class StopSettings(Parameters):
    samples: Any = parameter(
        None,
        Rule(),
        "Stopped",
        "At how many samples a run was stopped, and how many were asked for.",
    )


MEDIA, STOPPED = keys_of(MediaSettings), keys_of(StopSettings)


class Evidence(TypedDict):
    output: int
    prediction: float
    weights: F32


class Overlay(TypedDict):
    names: list[str]
    summary: str
    classes: list[Evidence]


class Probe(TypedDict):
    """All outputs without some parts, and with none hidden."""

    n_hidden: int
    predictions: F64
    whole: F64


class PartWeights(View[MediaResult, V]):
    """Subclasses narrow the fields, and add the picture or the passage to the payload."""

    slot = "lime"
    has_many_slots = is_shared_whole = True
    n_classes: ClassVar[int] = 0
    """How many leading classes are shown beside the chosen one."""

    model: Model[Any]
    parameters: MediaParameters

    def explain(self, **changes: Any) -> Steps[MediaResult]:
        raise NotImplementedError

    def compute(self) -> Steps[MediaResult]:
        self._classes: list[Evidence] = []
        result = yield from self.explain()
        self._classes = yield from part(self._evidence(result, self.parameters.n_samples), 1, 1)
        return result

    def bars(self, result: MediaResult) -> LimeView:
        names = result.all_weights.index
        return lime_view(
            result,
            lambda name: int(names.get_indexer(pd.Index([name]))[0]),
            output=self.model.outputs.labels.index(result.output),
            instance="",
            is_tree=self.parameters.surrogate == "tree",
            is_edited=result.row is None,
            outcome=self._outcome(result),
        )

    def _outcome(self, result: MediaResult) -> Outcome | None:
        """None unless the predicted class follows from the outputs."""
        outputs = self.model.outputs
        if not outputs.are_classes or outputs.decision.is_opaque:
            return None
        answers = np.array([result.predictions], dtype=np.float64)
        leader = int(outputs.decision.standings(answers).argmax())
        name = name_text(outputs.labels[leader])
        return {"leader": None, "predicted": name, "actual": None, "is_wrong": False}

    def overlay(self, result: MediaResult, names: Iterable[str], summary: str = "") -> Overlay:
        # A draft is built only when it is shown, from samples that the model has answered.
        classes = self._classes or run(self._evidence(result, result.n_samples), None)
        return {"names": list(names), "summary": summary, "classes": classes}

    def _evidence(self, result: MediaResult, n_samples: int | None) -> Steps[list[Evidence]]:
        """The other leading classes are fitted on the same samples."""
        labels, predictions = self.model.outputs.labels, result.predictions.to_numpy()
        leaders = np.argsort(-predictions, kind="stable")[: self.n_classes].tolist()
        shown, classes = labels.index(result.output), list[Evidence]()
        for output in dict.fromkeys([*leaders, shown]):
            fit = result
            if output != shown:
                fit = yield from self.explain(
                    output=labels[output], n_samples=n_samples, width_path=False
                )
            weights = fit.all_weights.to_numpy(dtype=np.float32)
            classes.append(
                {"output": output, "prediction": predictions[output], "weights": weights}
            )
        return classes


class PartProbe(View[Probe, Probe]):
    """What the model says without some parts. It does not wait for the samples."""

    slot = "probe"
    switch = MEDIA.hidden
    is_shared_whole = True

    hidden: tuple[Hashable, ...] = setting(MEDIA.hidden)

    def instance(self) -> Steps[Instance[Any]]:
        raise NotImplementedError

    def compute(self) -> Steps[Probe]:
        instance = yield from self.instance()
        without = yield from instance.predict_without(self.hidden)
        return {
            "n_hidden": len(self.hidden),
            "predictions": np.asarray(without, dtype=np.float64),
            "whole": np.array(instance.predictions, dtype=np.float64),
        }


def hiding(name: Callable[[Any], str], named: Callable[[str], Hashable]) -> Translation:
    """By name, since a position may be another part's by the time that it arrives."""
    return Translation(
        list[str], lambda _, parts: [*map(name, parts)], lambda _, names: tuple(map(named, names))
    )


def settle_hidden(board: Board[MediaModel], has_changed: HasChanged) -> Changes:
    hidden = board.read(MediaSettings).hidden
    return {MEDIA.hidden: one_or_many(hidden)} if has_changed(MEDIA.hidden) else {}


def stop_controls(weights: type[PartWeights[V]], *new_run: object) -> Controls:
    """Stop keeps the samples so far. A change to one of ``new_run`` asks for them all again."""

    def keep_draft(board: Board[MediaModel]) -> Changes:
        job = board.job(weights)
        if not (job and (draft := job.draft(board.settings))):
            return {}
        kept, asked = draft.result.n_samples, draft.parameters.n_samples
        return {MEDIA.n_samples: kept, STOPPED.samples: (kept, asked)}

    def settle(board: Board[MediaModel], has_changed: HasChanged) -> Changes:
        stopped, now = board.read(StopSettings).samples, board.read(MediaSettings).n_samples
        if not (stopped and has_changed(*new_run)):
            return {}
        return {MEDIA.n_samples: stopped[1] if now == stopped[0] else now, STOPPED.samples: None}

    return Controls(StopSettings, is_public=False, settle=settle, on_stop=keep_draft)
