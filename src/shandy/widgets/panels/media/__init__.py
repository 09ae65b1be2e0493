"""The views of images and texts."""
