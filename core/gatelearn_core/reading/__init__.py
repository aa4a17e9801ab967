"""Loads a dataset from a reference, a file or a table in memory."""
