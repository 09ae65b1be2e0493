"""Accumulated local effects."""

from shandy.methods.ale.compute import OwnEffect, ale, compute_ale, compute_own_effects
from shandy.methods.ale.curve import Curve, LocalEffects
from shandy.methods.ale.overview import AleAllResult, ale_all, compute_ale_all
from shandy.methods.ale.parameters import AleAllParameters, AleParameters
from shandy.methods.ale.result import SPARSE_ROWS, AleResult

__all__ = [
    "SPARSE_ROWS",
    "AleAllParameters",
    "AleAllResult",
    "AleParameters",
    "AleResult",
    "Curve",
    "LocalEffects",
    "OwnEffect",
    "ale",
    "ale_all",
    "compute_ale",
    "compute_ale_all",
    "compute_own_effects",
]
