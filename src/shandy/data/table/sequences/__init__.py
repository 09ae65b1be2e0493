"""Sequences and dicts of arrays: their names, their padding, and the table that they make."""
