"""What is known exactly about a sum over leaves when some features are redrawn."""
