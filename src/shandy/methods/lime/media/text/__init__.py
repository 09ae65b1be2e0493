"""LIME for texts."""

from shandy.methods.lime.media.text.compute import (
    LimeTextResult,
    compute_lime_text,
    lime_text,
    predict_without_words,
)
from shandy.methods.lime.media.text.parameters import TextParameters

__all__ = [
    "LimeTextResult",
    "TextParameters",
    "compute_lime_text",
    "lime_text",
    "predict_without_words",
]
