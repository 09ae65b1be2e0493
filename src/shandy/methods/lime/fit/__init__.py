"""The surrogate: from samples and their outputs to weights, errors and a result."""
