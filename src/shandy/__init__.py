"""Explain any fitted model with LIME, ICE and ALE."""

from shandy.methods.ale import AleAllResult, AleResult, ale, ale_all
from shandy.methods.ice import IceResult, InteractionResult, ice, interactions
from shandy.methods.lime import FlipResult, LimeAllResult, LimeResult, flip, lime, lime_all

__all__ = [
    "AleAllResult",
    "AleResult",
    "FlipResult",
    "IceResult",
    "InteractionResult",
    "LimeAllResult",
    "LimeResult",
    "ale",
    "ale_all",
    "flip",
    "ice",
    "interactions",
    "lime",
    "lime_all",
]
