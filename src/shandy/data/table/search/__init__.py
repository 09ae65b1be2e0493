"""Finding rows by what someone types."""
