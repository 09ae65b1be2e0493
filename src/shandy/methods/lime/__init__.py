"""LIME: one surrogate fit behind the samplers for tables, images and texts."""
