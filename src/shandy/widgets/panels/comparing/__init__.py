"""The views that put other models, or the other rows, beside the one that is shown."""
