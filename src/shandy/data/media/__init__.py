"""The user's images and texts."""
