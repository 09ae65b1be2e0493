"""A file for each view, with its settings, its work, its payload and its export rule."""
