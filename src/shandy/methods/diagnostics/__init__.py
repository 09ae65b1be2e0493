"""How the predictions compare with the true outcomes."""
