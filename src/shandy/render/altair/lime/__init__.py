"""The charts of LIME: for tables, sequences, images and texts, and for many rows."""
