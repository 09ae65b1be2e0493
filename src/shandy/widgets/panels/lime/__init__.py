"""The views of "Why this row?"."""
