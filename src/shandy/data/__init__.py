"""The user's data: a table with its true outcomes, or images, or texts."""
