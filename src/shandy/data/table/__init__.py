"""The user's table: column kinds, grids, and batches in the original type and dtypes."""
