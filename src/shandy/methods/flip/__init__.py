"""The smallest change to a row that changes its prediction."""

from shandy.methods.flip.compute import compute_flip, flip
from shandy.methods.flip.parameters import FlipParameters
from shandy.methods.flip.result import FlipResult

__all__ = ["FlipParameters", "FlipResult", "compute_flip", "flip"]
