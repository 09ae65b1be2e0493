"""Calls to the model: checked, batched, without repeats, and shared among workers."""
