"""LIME for texts."""
