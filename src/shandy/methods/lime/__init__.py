"""LIME: one surrogate fit behind the samplers for tables, images and texts."""

from shandy.methods.lime.flipping import FlipResult, compute_flip, flip
from shandy.methods.lime.parameters import FlipParameters, LimeParameters
from shandy.methods.lime.results import LimeResult
from shandy.methods.lime.tabular import compute_lime, lime

__all__ = [
    "FlipParameters",
    "FlipResult",
    "LimeParameters",
    "LimeResult",
    "compute_flip",
    "compute_lime",
    "flip",
    "lime",
]
