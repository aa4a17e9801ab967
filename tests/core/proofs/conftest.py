from fractions import Fraction

import numpy as np
import pytest

from gatelearn import Dataset


@pytest.fixture(scope="session")
def holds():
    """Whether a verdict's proof holds, by the definition alone: slow, and not our checker."""

    def holds(verdict, dataset):
        output = dataset.outputs.index(verdict.output)
        targets, cares = dataset.targets[:, output], dataset.cares[:, output]

        def exact(row):
            return np.array([*(Fraction(str(value)) for value in dataset.inputs[row]), 1])

        if verdict.separable:
            rule = np.array([*verdict.weights, -verdict.threshold], object)
            return all((exact(row) @ rule >= 0) == targets[row] for row in np.flatnonzero(cares))
        terms = verdict.witness.items()
        balance = sum(exact(row) * (times if targets[row] else -times) for row, times in terms)
        return all(times > 0 and cares[row] for row, times in terms) and not balance.any()

    return holds


@pytest.fixture(scope="session")
def hard_gate():
    """Some rows of a 40-input gate: quick to decide, but far too hard to minimize here."""
    generator = np.random.default_rng(0)
    rows = generator.integers(2, size=(3000, 40))
    sums = rows @ generator.normal(size=40)
    return Dataset(rows, sums > np.median(sums))
