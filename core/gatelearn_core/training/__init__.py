"""The training loop, and everything that prepares its work and reads its results."""
