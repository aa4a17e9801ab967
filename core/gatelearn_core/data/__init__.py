"""Datasets: their inputs, labels and schema, how a table is coded as one, and their bytes."""
