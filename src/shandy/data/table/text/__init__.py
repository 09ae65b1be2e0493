"""Columns of free text in a table, and their words as features."""
