"""The search for the smallest network of threshold gates that computes a table."""
