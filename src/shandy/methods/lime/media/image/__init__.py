"""LIME for images."""

from shandy.methods.lime.media.image.compute import (
    LimeImageResult,
    compute_lime_image,
    lime_image,
    predict_without_segments,
)
from shandy.methods.lime.media.image.parameters import ImageParameters

__all__ = [
    "ImageParameters",
    "LimeImageResult",
    "compute_lime_image",
    "lime_image",
    "predict_without_segments",
]
