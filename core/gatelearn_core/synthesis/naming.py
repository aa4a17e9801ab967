"""Turns the search's circuit into a network with the dataset's names, and has it checked."""

from __future__ import annotations

import re

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.synthesis import checker
from gatelearn_core.synthesis.circuit import TRUE, Circuit
from gatelearn_core.synthesis.network import Gate, Network
from gatelearn_core.synthesis.options import SynthesisOptions
from gatelearn_core.synthesis.table import Table


def checked_network(
    dataset: Dataset, options: SynthesisOptions, table: Table, circuit: Circuit, lower_bound: int
) -> Network:
    network = Network(dataset.schema, *_named(dataset, table, circuit), lower_bound)
    limits = options.max_fanin, options.max_weight, options.max_depth
    if not (network.check(dataset) and checker.keeps_limits(network.gates, *limits)):
        raise RuntimeError("the checker rejected a network; this is a bug in gatelearn")
    return network


def _named(
    dataset: Dataset, table: Table, circuit: Circuit
) -> tuple[tuple[Gate, ...], dict[str, str]]:
    width, prefix = table.width, _prefix([*dataset.features, *dataset.outputs])
    carriers = {
        name: each if each >> 1 < width else circuit.roots[(each >> 1) - width] ^ each & 1
        for name, each in table.outputs.items()
    }
    # A gate takes the sense of the first output that it carries, which spares an inverter.
    inverted = {each >> 1: each & 1 for each in reversed(carriers.values()) if each >> 1 >= width}
    names = [dataset.features[position] for position in table.features]
    gates: list[Gate] = []

    def add(inputs: list[str], weights: list[int], threshold: int) -> str:
        gates.append(Gate(f"{prefix}{len(gates) + 1}", tuple(inputs), tuple(weights), threshold))
        return gates[-1].name

    for signal, (sources, given, threshold) in enumerate(circuit.nodes, width):
        weights = list(given)
        for at, source in enumerate(sources):
            if inverted.get(source):
                threshold, weights[at] = threshold - weights[at], -weights[at]
        if inverted.get(signal):
            threshold, weights = 1 - threshold, [-weight for weight in weights]
        names.append(add([names[source] for source in sources], weights, threshold))

    signals = {}
    for each in dict.fromkeys(carriers.values()):
        if each < 0:
            signals[each] = add([], [], int(each != TRUE))
        elif each & 1 == inverted.get(each >> 1, 0):
            signals[each] = names[each >> 1]
        else:
            signals[each] = add([names[each >> 1]], [-1], 0)
    return tuple(gates), {name: signals[each] for name, each in carriers.items()}


def _prefix(taken: list[str]) -> str:
    """What the names of gates begin with, so that none is also a column's."""
    prefix = "g"
    while any(re.fullmatch(rf"{prefix}\d+", name) for name in taken):
        prefix += "g"
    return prefix
