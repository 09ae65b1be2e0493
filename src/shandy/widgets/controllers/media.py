"""LIME for a collection of images or texts, of which parts can be hidden by hand."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, TypeVar

import numpy as np
import pandas as pd

from shandy.core.parameters import parameter
from shandy.core.rules import Choice, Number, Rule, Whole, one_or_many
from shandy.core.steps import Steps, run
from shandy.methods.lime.media.explaining import MediaParameters, MediaResult
from shandy.methods.lime.media.image.compute import (
    LimeImageResult,
    compute_lime_image,
    predict_without_segments,
)
from shandy.methods.lime.media.image.parameters import ImageParameters
from shandy.methods.lime.media.text.compute import compute_lime_text, predict_without_words
from shandy.methods.lime.media.text.parameters import TextParameters
from shandy.widgets import wire
from shandy.widgets.controllers.base import Changes, Controller, Translation
from shandy.widgets.payloads.lime import lime_view
from shandy.widgets.payloads.media import passage_view, picture_view
from shandy.widgets.runtime.job import Job, Views
from shandy.widgets.runtime.settings import keys_of

P = TypeVar("P", bound=MediaParameters)
TOP_CLASSES = 3


def hidden() -> Any:
    return parameter(
        (),
        Rule(),
        "Hidden",
        "The segments or words to hide; the view shows what the model then says.",
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class ImageSettings(ImageParameters):
    hidden: Any = hidden()
    overlay: str = parameter(
        "heat",
        Choice({"heat": "Heat map", "outline": "Outlines", "best": "Best segments"}),
        "Overlay",
        "'heat' tints segments, 'outline' draws their borders, and 'best' greys out the rest.",
    )
    sign: str = parameter(
        "both",
        Choice({"both": "For and against", "positive": "For", "negative": "Against"}),
        "Evidence",
        "Which segments to show: 'both', 'positive' or 'negative'.",
    )
    n_shown: int | None = parameter(
        10,
        Whole(1, 10**6, slider=(1, 50), none="all"),
        "Shown",
        "How many segments the overlay shows.",
    )
    opacity: float = parameter(
        0.7, Number(0, 1), "Opacity", "How strongly the overlay covers the picture."
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class TextSettings(TextParameters):
    hidden: Any = hidden()


class MediaController(Controller[P]):
    prefix = "lime"
    computed: ClassVar[type[MediaParameters]]
    """The parameters that the result depends on."""
    n_classes: ClassVar[int]
    _stopped: tuple[int, int | None] | None = None
    """The number of samples at which a run was stopped, and the number that was asked for."""

    def compute(self, parameters: P) -> Steps[MediaResult]:
        raise NotImplementedError

    def predict_without(self, parts: Iterable[Any]) -> "Steps[pd.Series[float]]":
        raise NotImplementedError

    def part_name(self, part: Any) -> str:
        return str(part)

    def named_part(self, name: Any) -> Any:
        return name

    def stage(self, result: Any) -> Any:
        """The picture or the passage."""
        raise NotImplementedError

    def jobs(self) -> list[Job]:
        self._main = Job(
            "lime",
            keys_of("lime", self.computed),
            lambda: self.compute(self.parameters),
            self._view,
        )
        # What the model says without some parts does not wait for the samples.
        sampling = keys_of("lime", MediaParameters)
        inputs = [key for key in self._main.keys if key not in sampling]
        probe = Job(
            "probe",
            ("hidden", "index", "response_method", *inputs),
            self._probe,
            is_wanted=lambda: self.session.settings["hidden"],
        )
        return [probe, self._main]

    def translations(self) -> Mapping[str, Translation]:
        """By name, since a position may be another part's by the time that it arrives."""
        return {
            "hidden": Translation(
                lambda parts: [self.part_name(part) for part in parts],
                lambda names: tuple(map(self.named_part, names)),
            )
        }

    def settle(self, changed: set[str]) -> Changes:
        settings, plain = self.session.settings, Changes()
        if "hidden" in changed:
            plain["hidden"] = one_or_many(settings["hidden"])
        if self._stopped and changed & {*self.resets, "lime.fill", "lime.mask_token"}:  # a new run
            if settings["lime.n_samples"] == self._stopped[0]:
                plain["lime.n_samples"] = self._stopped[1]
            self._stopped = None
        return plain

    def keep_draft(self) -> Changes:
        draft: MediaResult | None = self._main.draft(self.session.settings)
        if draft is None:
            return {}
        self._stopped = (draft.n_samples, self.parameters.n_samples)
        return {"lime.n_samples": draft.n_samples}

    def _view(self, result: MediaResult) -> Views:
        names = result.all_weights.index
        lime = lime_view(
            result,
            lambda name: int(names.get_indexer(pd.Index([name]))[0]),
            output=self.outputs.labels.index(result.output),
            instance="",
            is_tree=self.parameters.surrogate == "tree",
            is_edited=result.row is None,
        )
        return Views(lime=lime, overlay=self._overlay(result, lime["output"]), **self.stage(result))

    def _overlay(self, result: MediaResult, shown: int) -> wire.Overlay:
        """The other leading classes are fitted on the same samples, which are paid for."""
        predictions = result.predictions.to_numpy()
        leaders = np.argsort(-predictions, kind="stable")[: self.n_classes].tolist()
        classes: list[wire.Evidence] = []
        for output in dict.fromkeys([*leaders, shown]):
            fit = result
            if output != shown:
                label = self.outputs.labels[output]
                is_final = result is not self._main.draft(self.session.settings)
                n_samples = self.parameters.n_samples if is_final else result.n_samples
                fit = run(
                    self.compute(
                        replace(
                            self.parameters, output=label, n_samples=n_samples, width_path=False
                        )
                    )
                )
            weights = fit.all_weights.to_numpy(dtype=np.float32)
            classes.append(
                {"output": output, "prediction": predictions[output], "weights": weights}
            )
        names, summary = [self.part_name(part) for part in result.all_weights.index], ""
        if isinstance(result, LimeImageResult):
            fill = {"mean": "their mean colour", "blur": "a blur"}.get(result.fill, result.fill)
            summary = f"{len(names):,} segments, hidden with {fill}."
        return {"names": names, "summary": summary, "classes": classes}

    def _probe(self) -> Steps[wire.Probe]:
        parts = self.session.settings["hidden"]
        without = yield from self.predict_without(parts)
        whole = yield from self.predict_without(())
        return {
            "n_hidden": len(parts),
            "predictions": np.asarray(without, dtype=np.float64),
            "whole": np.asarray(whole, dtype=np.float64),
        }


class ImageController(MediaController[ImageSettings]):
    kind = ImageSettings
    computed = ImageParameters
    n_classes = TOP_CLASSES
    resets: ClassVar = {
        **dict.fromkeys(("index", "lime.segments"), ("hidden",)),
        **dict.fromkeys(("lime.n_segments", "lime.segmentation"), ("hidden", "lime.segments")),
    }

    def compute(self, parameters: ImageSettings) -> Steps[MediaResult]:
        return compute_lime_image(self.session.model, parameters)

    def predict_without(self, parts: Iterable[Any]) -> "Steps[pd.Series[float]]":
        return predict_without_segments(self.session.model, self.parameters, parts)

    def part_name(self, part: Any) -> str:
        return f"Segment {part}"

    def named_part(self, name: Any) -> Any:
        label = str(name).removeprefix("Segment ")
        return int(label) if label.lstrip("-").isdecimal() else label

    def stage(self, result: Any) -> Any:
        return {"picture": picture_view(result, self.session.model.data.cache)}


class TextController(MediaController[TextSettings]):
    kind = TextSettings
    computed = TextParameters
    n_classes = 0
    resets: ClassVar = {
        "index": ("text", "hidden"),
        **dict.fromkeys(("text", "lime.by_position", "lime.tokenizer"), ("hidden",)),
    }

    def compute(self, parameters: TextSettings) -> Steps[MediaResult]:
        return compute_lime_text(self.session.model, parameters)

    def predict_without(self, parts: Iterable[Any]) -> "Steps[pd.Series[float]]":
        return predict_without_words(self.session.model, self.parameters, parts)

    def stage(self, result: Any) -> Any:
        return {"passage": passage_view(result)}
