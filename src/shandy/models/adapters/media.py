"""How to ask Hugging Face pipelines, without needing their library."""

import copy
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any, Literal

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.errors import InputTypeError
from shandy.data.media.texts import Span
from shandy.models.adapters.adapter import Adapter

PIPELINE_BATCH = 32
PIPELINE_BATCH_CHARACTERS = 8_000
"""Attention's memory grows with the square of a text's length, so long texts go a few at a time."""


def is_pipeline(model: Any) -> bool:
    """Whether this is a Hugging Face pipeline."""
    return hasattr(model, "task") and hasattr(getattr(model, "model", None), "config")


def adapt_media_model(model: Any, kind: Literal["Image", "Text"]) -> Any:
    """An `Adapter` where the model needs one; else the model."""
    return _adapt_pipeline(model, kind) if is_pipeline(model) else model


def stated_reach(pipeline: Any, text: str, spans: list[Span]) -> Span:
    """The stretch of a text, in whole words, that fits the length that a pipeline states."""
    limit = _token_limit(pipeline)

    def is_too_long(stretch: Span) -> bool:
        if limit is None:
            return False
        encoded = pipeline.tokenizer(text[slice(*stretch)], truncation=True, max_length=limit + 1)
        return len(encoded["input_ids"]) > limit

    if not is_too_long((0, len(text))):
        return 0, len(text)
    if pipeline.tokenizer.truncation_side == "left":
        stretches = [(start, len(text)) for start, _ in reversed(spans)]
    else:
        stretches = [(0, end) for _, end in spans]
    return stretches[max(bisect_left(stretches, True, key=is_too_long) - 1, 0)]


def _token_limit(pipeline: Any) -> int | None:
    positions = getattr(pipeline.model.config, "max_position_embeddings", None)
    embeddings = getattr(getattr(pipeline.model, "base_model", None), "embeddings", None)
    padding = getattr(getattr(embeddings, "position_embeddings", None), "padding_idx", None)
    if positions and padding is not None:  # RoBERTa's positions start after the padding's
        positions -= padding + 1
    limits = (
        getattr(pipeline, "_preprocess_params", {}).get("max_length"),
        pipeline.tokenizer.model_max_length,  # 1e30 where the tokenizer does not know
        positions,
    )
    return min((limit for limit in limits if limit and 0 < limit < 10**9), default=None)


def _score_images(pipeline: Any, labels: Sequence[str], images: list[Any]) -> Floats:
    answers = pipeline(images, top_k=len(labels), batch_size=PIPELINE_BATCH // 4)
    return _in_class_order(answers, labels)


def _score_texts(pipeline: Any, labels: Sequence[str], texts: list[str]) -> Floats:
    # Neighbours of like length need little padding.
    order = np.argsort([len(text) for text in texts], kind="stable")
    size = np.clip(PIPELINE_BATCH_CHARACTERS // (len(texts[order[-1]]) + 1), 1, PIPELINE_BATCH)
    pads = (pipeline.tokenizer.pad_token_id, getattr(pipeline.model.config, "pad_token_id", None))
    limit = _token_limit(pipeline)
    answers = pipeline(
        [texts[at] for at in order],
        top_k=None,
        batch_size=1 if None in pads else int(size),
        **({"truncation": True, "max_length": limit} if limit else {}),
    )
    return _in_class_order(answers, labels)[np.argsort(order)]


def _in_class_order(answers: Any, labels: Sequence[str]) -> Floats:
    scores = ({each["label"]: each["score"] for each in answer} for answer in answers)
    return np.array([[score[label] for label in labels] for score in scores])


def _adapt_pipeline(pipeline: Any, kind: str) -> Adapter:
    task = f"{kind.lower()}-classification"
    is_classifier = any(
        each.__name__ == f"{kind}ClassificationPipeline" for each in type(pipeline).__mro__
    )
    if not is_classifier and pipeline.task != task:
        raise InputTypeError(
            f"This pipeline does {pipeline.task}, not {task}; wrap it in a function from a batch "
            "to an array of scores."
        )
    config = pipeline.model.config
    names = [config.id2label[at] for at in sorted(config.id2label)]
    totals = Counter(names)
    labels = tuple(name if totals[name] == 1 else f"{name} ({at})" for at, name in enumerate(names))
    if len(totals) < len(names):
        # Answers come by name, and ImageNet has two classes named "crane". Copies share weights.
        pipeline = copy.copy(pipeline)
        pipeline.model = copy.copy(pipeline.model)
        pipeline.model.config = copy.copy(config)
        pipeline.model.config.id2label = dict(enumerate(labels))
    has_sigmoids = getattr(config, "problem_type", None) == "multi_label_classification"
    call = partial(_score_images if kind == "Image" else _score_texts, pipeline, labels)
    return Adapter(call, "probability" if has_sigmoids else None, labels)
