"""The smallest change to a row that changes its prediction."""

from shandy.methods.flip.compute import FlipResult, compute_flip, flip
from shandy.methods.flip.parameters import FlipParameters

__all__ = ["FlipParameters", "FlipResult", "compute_flip", "flip"]
