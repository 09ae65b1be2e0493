"""What ICE and ALE share: the plotted features, and the choice of one to start on."""

from shandy.methods.effects.axis import Axis, EffectResult
from shandy.methods.effects.choice import explained_features, given_grids, most_important

__all__ = ["Axis", "EffectResult", "explained_features", "given_grids", "most_important"]
