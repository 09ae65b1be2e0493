"""The views that compare the predictions with y."""
