"""LIME for a table with text columns: the same samplers and fit, with words as features."""
