"""LIME: one surrogate fit behind the samplers for tables, images and texts."""

from shandy.methods.lime.many_rows.compute import compute_lime_all, lime_all
from shandy.methods.lime.many_rows.result import LimeAllResult
from shandy.methods.lime.parameters import LimeParameters, NeighborhoodParameters
from shandy.methods.lime.results import LimeResult
from shandy.methods.lime.tabular import compute_lime, lime

__all__ = [
    "LimeAllResult",
    "LimeParameters",
    "LimeResult",
    "NeighborhoodParameters",
    "compute_lime",
    "compute_lime_all",
    "lime",
    "lime_all",
]
