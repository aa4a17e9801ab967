"""Made-up tables that one neuron a class can nearly get right."""

import numpy as np


def noisy(rows=200, width=4, classes=2, seed=0):
    """Inputs of very different scales, and labels that are drawn from a logistic model."""
    generator = np.random.default_rng(seed)
    inputs = generator.normal(size=(rows, width))
    sums = inputs @ generator.normal(size=(width, classes)) * 1.5
    labels = (sums + generator.gumbel(size=sums.shape)).argmax(axis=1)
    labels[:classes] = range(classes)
    return inputs * 10.0 ** (np.arange(width) % 3) + 5, labels
