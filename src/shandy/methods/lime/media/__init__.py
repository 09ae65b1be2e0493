"""LIME for images and texts, whose parts can be hidden."""
