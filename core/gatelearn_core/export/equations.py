"""A network in words: its measures, and an equation for each gate and output."""

from __future__ import annotations

from gatelearn_core.proofs.explanation import rule
from gatelearn_core.synthesis.network import Gate, Network
from gatelearn_core.wording import counted

MEASURES = ("size", "depth", "fanin", "largest_weight", "lower_bound", "minimal")


def measured(network: Network) -> dict[str, int]:
    return {name: getattr(network, name) for name in MEASURES}


def measures(network: Network) -> str:
    """Size alone misleads, so it never comes without the rest."""
    bound = f"{'minimal, ' if network.minimal else ''}lower bound {network.lower_bound:,}"
    return (
        f"{counted(network.size, 'gate')} ({bound}), depth {network.depth:,}, "
        f"fan-in {network.fanin:,}, largest weight {network.largest_weight:,}"
    )


def condition(gate: Gate) -> str:
    """When the gate is true, as in `x0 + x1 >= 2`."""
    return f"{rule(gate.inputs, gate.weights)} >= {gate.threshold}"


def gate_equation(gate: Gate) -> str:
    value = f"[{condition(gate)}]" if gate.inputs else int(gate.threshold <= 0)
    return f"{_name(gate.name)} = {value}"


def output_equations(network: Network) -> list[str]:
    return [f"{_name(output)} = {_name(signal)}" for output, signal in network.outputs.items()]


def _name(text: str) -> str:
    return rule([text], [1])  # shortened and made printable, as it is in a sum
