"""Random tables and limits, and a judge of networks in plain Python."""

import numpy as np

from gatelearn import Dataset


def random_table(rng):
    """Whole or with rows missing and repeated, and with constants, wires and don't-cares."""
    width, outputs = rng.integers(1, 7), rng.integers(1, 5)
    rows = Dataset.rows_of(width)
    signals = [*rows.T, np.zeros(len(rows), int)]
    for _ in range(outputs):
        sums = rows @ rng.integers(-3, 4, width)
        kinds = [
            rng.random(len(rows)) < rng.random(),
            sums > 0,
            sums % 3 == 0,
            rng.integers(2, size=width + 1)[rows.sum(axis=1)],
            signals[rng.integers(len(signals))] ^ rng.integers(2),
        ]
        signals.append(kinds[rng.choice(5, p=[0.4, 0.1, 0.2, 0.15, 0.15])].astype(int))
    targets = np.column_stack(signals[-outputs:])
    cares = rng.random(targets.shape) >= rng.choice([0, 0, 0.2, 0.6])
    cares[0] = True
    if rng.random() < 0.3:
        taken = [0, *rng.integers(len(rows), size=len(rows))]
        extra = np.column_stack([np.ones(len(rows), int), rows[:, 0]])
        rows, targets, cares = np.hstack([rows, extra])[taken], targets[taken], cares[taken]
    return Dataset(rows, targets, cares=cares)


def random_limits(rng):
    choices = {"max_fanin": [2, 3, 4], "max_weight": [1, 2, 3], "max_depth": [1, 2, 3, 4]}
    return {name: int(rng.choice(each)) for name, each in choices.items() if rng.random() < 0.4}


def judge(network, dataset, max_fanin=None, max_weight=None, max_depth=None):
    """Assert that every row is right, and that the measures are true and within the limits."""
    for row, targets, cares in zip(dataset.inputs, dataset.targets, dataset.cares, strict=True):
        values = dict(zip(dataset.features, map(int, row), strict=True))
        for gate in network.gates:
            terms = zip(gate.inputs, gate.weights, strict=True)
            values[gate.name] = sum(values[name] * w for name, w in terms) >= gate.threshold
        for output, target, cared in zip(dataset.outputs, targets, cares, strict=True):
            assert not cared or values[network.outputs[output]] == target
    levels = dict.fromkeys(dataset.features, 0)
    for gate in network.gates:
        levels[gate.name] = max(map(levels.get, gate.inputs), default=0) + (len(gate.inputs) > 1)
    fanins = [len(gate.inputs) for gate in network.gates]
    weights = [abs(weight) for gate in network.gates for weight in gate.weights]
    assert network.lower_bound <= network.size == sum(fanin > 1 for fanin in fanins)
    assert network.depth == max(levels.values()) <= (max_depth or np.inf)
    assert network.fanin == max(fanins, default=0) <= (max_fanin or np.inf)
    assert network.largest_weight == max(weights, default=0) <= (max_weight or np.inf)
