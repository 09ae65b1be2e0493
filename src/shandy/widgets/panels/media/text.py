"""A text with its words' weights."""

from dataclasses import replace
from typing import Any, TypedDict

from shandy.core.steps import Steps
from shandy.methods.lime.media.explaining import Instance, MediaResult
from shandy.methods.lime.media.text.compute import LimeTextResult, compute_lime_text, cut_text
from shandy.methods.lime.media.text.parameters import TextParameters
from shandy.models.media_models import TextModel
from shandy.widgets.panels.lime.payload import LimeView
from shandy.widgets.panels.lime.words import Passage, passage
from shandy.widgets.panels.media.parts import (
    MediaSettings,
    Overlay,
    PartProbe,
    PartWeights,
    hiding,
    settle_hidden,
    stop_controls,
)
from shandy.widgets.runtime.controls import Controls, Translation
from shandy.widgets.runtime.settings import keyed, keys_of


@keyed("lime")
class TextSettings(MediaSettings, TextParameters):
    pass


TEXT = keys_of(TextSettings)


class TextSlots(TypedDict):
    lime: LimeView
    overlay: Overlay
    passage: Passage


class WordWeights(PartWeights[TextSlots]):
    model: TextModel
    parameters: TextParameters

    def explain(self, **changes: Any) -> Steps[MediaResult]:
        return compute_lime_text(self.model, replace(self.parameters, **changes))

    def present(self, result: MediaResult) -> TextSlots:
        assert isinstance(result, LimeTextResult)
        overlay = self.overlay(result, map(str, result.all_weights.index))
        pieces = passage(result.text, result.spans)
        return {"lime": self.bars(result), "overlay": overlay, "passage": pieces}


class WordProbe(PartProbe):
    model: TextModel
    parameters: TextParameters

    def instance(self) -> Steps[Instance[Any]]:
        return cut_text(self.model, self.parameters)


TEXT_CONTROLS = Controls(
    TextSettings,
    resets={
        TEXT.index: (TEXT.text, TEXT.hidden),
        **dict.fromkeys((TEXT.text, TEXT.by_position, TEXT.tokenizer), (TEXT.hidden,)),
    },
    inputs=(TEXT.index, TEXT.text, TEXT.hidden),
    translations={
        TEXT.hidden: hiding(str, str),
        TEXT.text: Translation(str | None, lambda *_: None, lambda _, text: text),  # see `Passage`
    },
    settle=settle_hidden,
)
TEXT_STOP = stop_controls(WordWeights, *TEXT_CONTROLS.resets, TEXT.mask_token)
