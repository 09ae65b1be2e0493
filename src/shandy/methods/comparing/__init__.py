"""Several models side by side, and where two of them disagree."""
