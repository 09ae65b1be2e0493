"""LIME: one surrogate fit behind the samplers for tables, images and texts."""

from shandy.methods.flip.compute import FlipResult, compute_flip, flip
from shandy.methods.lime.many_rows import LimeAllResult, compute_lime_all, lime_all
from shandy.methods.lime.parameters import FlipParameters, LimeParameters, NeighborhoodParameters
from shandy.methods.lime.results import LimeResult
from shandy.methods.lime.tabular import compute_lime, lime

__all__ = [
    "FlipParameters",
    "FlipResult",
    "LimeAllResult",
    "LimeParameters",
    "LimeResult",
    "NeighborhoodParameters",
    "compute_flip",
    "compute_lime",
    "compute_lime_all",
    "flip",
    "lime",
    "lime_all",
]
