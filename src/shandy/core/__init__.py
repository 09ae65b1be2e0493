"""What every layer shares: refusals, parameters, stepwise work and bounded caches."""
