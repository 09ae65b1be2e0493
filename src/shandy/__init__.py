"""Explain any fitted model with LIME, ICE and ALE."""

from shandy.methods.ale import AleAllResult, AleResult, ale, ale_all
from shandy.methods.ice import IceResult, InteractionResult, ice, interactions

__all__ = [
    "AleAllResult",
    "AleResult",
    "IceResult",
    "InteractionResult",
    "ale",
    "ale_all",
    "ice",
    "interactions",
]
