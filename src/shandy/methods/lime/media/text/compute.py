"""LIME for one text."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import Bools, Ints
from shandy.core.cache import cached
from shandy.core.errors import ShandyError, shorten
from shandy.core.parameters import takes
from shandy.core.steps import Steps, run
from shandy.data.media.texts import Span, Texts, Words, check_text, find_words
from shandy.methods.lime.media.explaining import Instance, MediaResult, afford_cutting
from shandy.methods.lime.media.text.parameters import TextParameters
from shandy.methods.lime.media.text.reach import measured_reach, most_asked
from shandy.methods.lime.parameters import FEWEST_SAMPLES
from shandy.models.media_models import TextModel
from shandy.models.parameters import OutputOptions

USUAL_SAMPLES = 2048
MOST_IN_BATCH = 256
MAX_FEATURES = 20_000


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class LimeTextResult(MediaResult):
    """Why the model gave its prediction for a text. Weights are indexed by word.

    With ``by_position``, a repeated word is numbered: "good (1)", "good (2)". The result also has
    the attributes of `LimeResult` and `MediaResult`.

    Attributes
    ----------
    text : str
        The text that is explained.
    spans : ndarray of shape (n_words, 3)
        A row for each word that the model reads: its start and end in ``text``, and its position
        in ``all_weights``.

    Examples
    --------
    >>> import shandy
    >>> def model(texts):
    ...     return [2.0 * ("good" in text) for text in texts]
    >>> result = shandy.lime_text(model, "a good film")
    >>> [result.text[start:end] for start, end, _ in result.spans]
    ['a', 'good', 'film']
    """

    text: str
    spans: Ints


@takes(TextParameters, OutputOptions)
def lime_text(model: Any, text: Any, **keywords: Any) -> LimeTextResult:
    """Explain one prediction by the words of the text that raise and lower it.

    Parameters
    ----------
    model
        A function from a list of texts to an array, a scikit-learn Pipeline that starts with a
        vectorizer, or a Hugging Face text-classification pipeline.
    text
        A string; or a collection of them, from which ``index`` chooses.

    Returns
    -------
    LimeTextResult

    Examples
    --------
    >>> import shandy
    >>> def model(texts):
    ...     return [2.0 * ("good" in text) for text in texts]
    >>> result = shandy.lime_text(model, "a good film")
    >>> result.weights.head(1).round(2).to_dict()
    {'good': 2.0}
    """
    opened, parameters = TextModel.open(model, text, keywords, TextParameters)
    return run(compute_lime_text(opened, parameters), "LIME")


def compute_lime_text(model: TextModel, parameters: TextParameters) -> Steps[LimeTextResult]:
    instance = yield from cut_text(model, parameters, FEWEST_SAMPLES)
    return (yield from instance.explain(parameters))


class HiddenTexts:
    """The stretch of a text that the model reads, with some of its words hidden."""

    most_in_batch = MOST_IN_BATCH

    def __init__(
        self,
        text: str,
        spans: Sequence[Span],
        reach: Span,
        by_position: bool,
        mask_token: str | None,
    ) -> None:
        self._mask_token = mask_token
        start, end = reach
        read = [(a - start, b - start) for a, b in spans if start <= a and b <= end]
        self._words = Words.of(text[start:end], read, by_position=by_position)
        self.names = self._words.names
        self.count = len(self.names)
        if self.count > MAX_FEATURES:
            raise ShandyError(
                f"The text has {self.count:,} words to weigh, past the limit of {MAX_FEATURES:,}; "
                "explain a part of it."
            )
        self.spans = self._words.spans + np.array([start, start, 0])
        self.key: Hashable = (text, self.spans.tobytes(), self._mask_token)
        self.input_bytes = 4 * len(text)
        self.nbytes = self.input_bytes + 300 * len(read)
        self.notes = [
            f"The model reads only the {'last' if start else 'first'} {len(read):,} of the "
            f"{len(spans):,} words, so only those are explained."
        ] * (len(read) < len(spans))

    def variants(self, masks: Bools) -> list[str]:
        return self._words.variants(masks, self._mask_token)

    def inputs(self, variants: Sequence[str]) -> list[str]:
        return list(variants)

    def describe(self, variant: str) -> str:
        return f"the text {shorten(repr(variant))}"


@cached
def _reach(model: TextModel, text: str, spans: tuple[Span, ...]) -> Steps[Span]:
    known = model.known_reach(text, list(spans))
    return known or (yield from measured_reach(model.predict_whole, text, list(spans)))


@cached
def _parts(_: Texts, *arguments: Any) -> HiddenTexts:
    return HiddenTexts(*arguments)


def cut_text(
    model: TextModel, parameters: TextParameters, fewest_samples: int = 0
) -> Steps[Instance[LimeTextResult]]:
    """The text, cut into the words that the model reads."""
    is_given = parameters.text is None
    text = check_text(model.data[parameters.index] if is_given else parameters.text or "")
    spans = tuple(find_words(text, parameters.tokenizer))
    cost = most_asked(len(spans))
    afford_cutting(model, cost, len(spans), fewest_samples)
    predictions = yield from model.predict_whole(text)
    reach = yield from _reach(model, text, spans)
    parts = _parts(model.data, text, spans, reach, parameters.by_position, parameters.mask_token)
    return Instance(
        model=model,
        parts=parts,
        predictions=predictions,
        names=pd.Index(parts.names),
        varies=np.ones(parts.count, dtype=bool),
        describe=str,
        usual_samples=USUAL_SAMPLES,
        stops_when_steady=True,
        cutting_cost=cost,
        kind=LimeTextResult,
        fields={
            "row": parameters.index if is_given else None,
            "notes": parts.notes,
            "text": text,
            "spans": parts.spans,
        },
    )
