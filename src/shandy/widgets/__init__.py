"""Explainer classes: traits, recomputation and what travels to the browser."""
