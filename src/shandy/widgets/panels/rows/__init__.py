"""The views of "Where is the model wrong?"."""
