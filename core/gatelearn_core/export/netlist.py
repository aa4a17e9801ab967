"""What every circuit file is written from: checked gates, under names that the format can take."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.errors import InputError
from gatelearn_core.export.identifiers import identifiers, verilog_spelling
from gatelearn_core.proofs.gates import Verdicts, proved_rules
from gatelearn_core.synthesis.network import Gate, Network
from gatelearn_core.wording import brief

Design = Network | Verdicts

_MOST_NAMED = 20


@dataclass(frozen=True)
class Netlist:
    """Each output is driven by the gate of its name. No gate has a weight of 0."""

    module: str
    inputs: list[str]
    outputs: dict[str, int]  # each with its position in the dataset
    gates: list[Gate]  # in an order that can be evaluated
    remarks: list[str]  # for comments


def netlist(
    dataset: Dataset,
    design: Design,
    module: str,
    spelling: Callable[[str], str] = verilog_spelling,
) -> Netlist:
    """A network, or a gate for each separable output, once it has passed every row again."""
    if not dataset.is_binary:
        raise InputError("a circuit needs inputs that are all 0 or 1; export a model instead")
    if spelling(module) != module:
        raise InputError(
            f"{brief(module)} cannot name a module; try {spelling(module)!r}", field="module"
        )
    inner = [gate.name for gate in design.gates] if isinstance(design, Network) else []
    names = iter(identifiers([*dataset.features, *dataset.outputs, *inner], spelling))
    inputs, outputs = ([next(names) for _ in part] for part in (dataset.features, dataset.outputs))
    if isinstance(design, Network):
        _check(design, dataset)
        signals = dict(zip([*dataset.features, *inner], [*inputs, *names], strict=True))
        gates = []
        for gate in design.gates:
            sources = [signals[name] for name in gate.inputs]
            gates.append(_gate(signals[gate.name], sources, gate.weights, gate.threshold))
        for port, output in zip(outputs, dataset.outputs, strict=True):
            gates.append(_gate(port, [signals[design.outputs[output]]], [1], 1))
        return Netlist(module, inputs, {name: at for at, name in enumerate(outputs)}, gates, [])
    rules = proved_rules(dataset, design)
    gates = [
        _gate(outputs[at], inputs, rule.weights, math.ceil(rule.threshold))
        for at, rule in rules.items()
    ]
    left_out = [name for at, name in enumerate(outputs) if at not in rules]
    return Netlist(module, inputs, {outputs[at]: at for at in rules}, gates, _remarks(left_out))


def _check(network: Network, dataset: Dataset) -> None:
    names = tuple(dataset.features), set(dataset.outputs)
    if (network.inputs, set(network.outputs)) != names or not network.check(dataset):
        raise InputError(
            "the network does not compute this dataset; give the dataset that it was made for"
        )


def _gate(name: str, inputs: Sequence[str], weights: Sequence[int], threshold: int) -> Gate:
    """A gate that reads each signal once at most, and a constant none."""
    totals: Counter[str] = Counter()
    for source, weight in zip(inputs, weights, strict=True):
        totals[source] += weight
    used = {source: weight for source, weight in totals.items() if weight}
    lowest, highest = (sum(side(weight, 0) for weight in used.values()) for side in (min, max))
    if not lowest < threshold <= highest:
        return Gate(name, (), (), int(threshold > highest))
    return Gate(name, tuple(used), tuple(used.values()), threshold)


def _remarks(left_out: list[str]) -> list[str]:
    more = f" and {len(left_out) - _MOST_NAMED:,} more" if len(left_out) > _MOST_NAMED else ""
    named = ", ".join(left_out[:_MOST_NAMED])
    return [f"Left out, with no single gate found: {named}{more}"] if left_out else []
