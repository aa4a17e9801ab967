"""The registry of entry points, and the contracts of activations, datasets and readers."""
