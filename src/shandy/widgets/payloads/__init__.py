"""Results as the views that travel to the browser."""
