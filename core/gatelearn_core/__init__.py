"""Datasets, settings, plugins, the training loop, proofs and models: no SQL, queue or web."""
