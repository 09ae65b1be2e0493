"""LIME from the leaves of a tree ensemble: exact, or with an exact part that steadies it."""
