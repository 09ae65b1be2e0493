"""LIME for many rows of a table."""
