"""Threshold gates as a .th file, the gate list of threshold logic tools. It has no names."""

from __future__ import annotations

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.export.netlist import Design, netlist
from gatelearn_core.synthesis.network import Gate

_LONGEST_HEADING = 900  # readers pass over the first line with a buffer of 1,000 bytes


def gate_list(dataset: Dataset, design: Design, *, module: str = "gate") -> str:
    """Signals are numbered from 1: the inputs, then the outputs, then the gates."""
    circuit = netlist(dataset, design, module)
    # Readers take the first gates for the outputs' buffers, so a gate behind a port moves inside.
    inner = [gate for gate in circuit.gates if not _is_buffer(gate, circuit.outputs)]
    first_output = len(circuit.inputs) + 1
    first_gate = first_output + len(circuit.outputs)
    numbers = {name: number for number, name in enumerate(circuit.inputs, 1)}
    numbers |= {gate.name: number for number, gate in enumerate(inner, first_gate)}
    heading = " ".join(["Threshold logic gate list written by gatelearn.", *circuit.remarks])
    lines = [
        heading[:_LONGEST_HEADING],
        f".model {module}",
        _line(".input", *range(1, first_output)),
        _line(".output", *range(first_output, first_gate)),
    ]
    ports = (gate for gate in circuit.gates if gate.name in circuit.outputs)
    for number, port in enumerate(ports, first_output):
        source = numbers[port.name if port.name in numbers else port.inputs[0]]
        lines += [_line(".threshold", source, number), "1 1"]
    for gate in inner:
        sources = [numbers[name] for name in gate.inputs] or [1]  # a constant ignores input 1
        lines.append(_line(".threshold", *sources, numbers[gate.name]))
        lines.append(_line(*gate.weights or [0], gate.threshold))
    return "\n".join([*lines, ""])


def _is_buffer(gate: Gate, outputs: dict[str, int]) -> bool:
    return gate.name in outputs and len(gate.weights) == 1 and gate.weights[0] > 0


def _line(*words: object) -> str:
    return " ".join(map(str, words))
