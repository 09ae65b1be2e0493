"""Explain any fitted model with LIME, ICE and ALE."""
