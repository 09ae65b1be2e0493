"""How to ask Hugging Face pipelines, without needing their library."""

import copy
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.errors import InputTypeError
from shandy.models.adapters.adapter import Adapter

PIPELINE_BATCH = 32
PIPELINE_BATCH_CHARACTERS = 8_000
"""Attention's memory grows with the square of a text's length, so long texts go a few at a time."""


def is_pipeline(model: Any) -> bool:
    """Whether this is a Hugging Face pipeline."""
    return hasattr(model, "task") and hasattr(getattr(model, "model", None), "config")


def adapt_image_model(model: Any) -> Any:
    """An `Adapter` where the model needs one; else the model."""
    return _adapt_pipeline(model, "Image", _ImageCall) if is_pipeline(model) else model


def adapt_text_model(model: Any) -> Any:
    """An `Adapter` where the model needs one; else the model."""
    return _adapt_pipeline(model, "Text", _TextCall) if is_pipeline(model) else model


def reads_whole(model: Any, text: str) -> bool:
    """False for a text with more tokens than a Hugging Face pipeline takes."""
    limit = _token_limit(model) if is_pipeline(model) else None
    if limit is None:
        return True
    encoded = model.tokenizer(text, truncation=True, max_length=limit + 1)
    return len(encoded["input_ids"]) <= limit


def reads_from_end(pipeline: Any) -> bool:
    """Whether the pipeline drops the start of a text that is too long, rather than its end."""
    return bool(pipeline.tokenizer.truncation_side == "left")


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


@dataclass(frozen=True)
class _PipelineCall:
    pipeline: Any
    labels: tuple[str, ...]

    def in_class_order(self, answers: Sequence[Sequence[dict[str, Any]]]) -> Floats:
        scores = ({each["label"]: each["score"] for each in answer} for answer in answers)
        return np.array([[score[label] for label in self.labels] for score in scores])


class _ImageCall(_PipelineCall):
    def __call__(self, images: list[Any]) -> Floats:
        answers = self.pipeline(images, top_k=len(self.labels), batch_size=PIPELINE_BATCH // 4)
        return self.in_class_order(answers)


class _TextCall(_PipelineCall):
    def __call__(self, texts: list[str]) -> Floats:
        # Neighbours of like length need little padding.
        order = np.argsort([len(text) for text in texts], kind="stable")
        size = np.clip(PIPELINE_BATCH_CHARACTERS // (len(texts[order[-1]]) + 1), 1, PIPELINE_BATCH)
        can_pad = self.pipeline.tokenizer.pad_token_id is not None and (
            getattr(self.pipeline.model.config, "pad_token_id", None) is not None
        )
        limit = _token_limit(self.pipeline)
        answers = self.pipeline(
            [texts[at] for at in order],
            top_k=None,
            batch_size=int(size) if can_pad else 1,
            **({"truncation": True, "max_length": limit} if limit else {}),
        )
        return self.in_class_order(answers)[np.argsort(order)]


def _adapt_pipeline(pipeline: Any, kind: str, call: type[_ImageCall | _TextCall]) -> Adapter:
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
    return Adapter(call(pipeline, labels), "probability" if has_sigmoids else None, labels)
