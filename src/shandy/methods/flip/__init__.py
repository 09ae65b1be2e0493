"""The smallest change to a row that changes its prediction."""
