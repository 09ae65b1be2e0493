"""The views of "How does it act on average?"."""
