"""Accumulated local effects."""

from shandy.methods.ale.compute import ale, compute_ale, compute_own_effects
from shandy.methods.ale.curve import Curve
from shandy.methods.ale.overview import AleAllResult, ale_all, compute_ale_all
from shandy.methods.ale.parameters import AleAllParameters, AleParameters
from shandy.methods.ale.result import AleResult

__all__ = [
    "AleAllParameters",
    "AleAllResult",
    "AleParameters",
    "AleResult",
    "Curve",
    "ale",
    "ale_all",
    "compute_ale",
    "compute_ale_all",
    "compute_own_effects",
]
