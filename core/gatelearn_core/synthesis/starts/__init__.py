"""Networks that are built by rule, for the search to start from."""
