"""The user's model: outputs, response scale, batching and the exact path for trees."""
