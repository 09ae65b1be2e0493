"""The exact path for tree ensembles: read the trees, then walk them instead of predicting."""
