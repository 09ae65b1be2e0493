"""Explain any fitted model with LIME, ICE and ALE."""

from shandy.methods.ale import AleAllResult, AleResult, ale, ale_all
from shandy.methods.ice import IceResult, InteractionResult, ice, interactions
from shandy.methods.lime import FlipResult, LimeResult, flip, lime

__all__ = [
    "AleAllResult",
    "AleResult",
    "FlipResult",
    "IceResult",
    "InteractionResult",
    "LimeResult",
    "ale",
    "ale_all",
    "flip",
    "ice",
    "interactions",
    "lime",
]
