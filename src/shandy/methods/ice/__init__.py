"""Individual conditional expectation, partial dependence, and interaction strength."""

from shandy.methods.ice.compute import compute_ice, compute_own_curves, ice
from shandy.methods.ice.parameters import IceParameters, InteractionParameters
from shandy.methods.ice.partners import InteractionResult, compute_interactions, interactions
from shandy.methods.ice.result import BAND_LEVELS, Coloring, IceResult
from shandy.methods.ice.shapes import Shape
from shandy.methods.ice.split import Group, Split

__all__ = [
    "BAND_LEVELS",
    "Coloring",
    "Group",
    "IceParameters",
    "IceResult",
    "InteractionParameters",
    "InteractionResult",
    "Shape",
    "Split",
    "compute_ice",
    "compute_interactions",
    "compute_own_curves",
    "ice",
    "interactions",
]
