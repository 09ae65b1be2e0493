"""One controller per method or view. None opens a comm."""
