"""What each kind of model gives, and how to ask it."""
