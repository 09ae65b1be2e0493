"""The neighbourhoods of a table's row, each a `Sampler`, and how the model is asked about them."""
