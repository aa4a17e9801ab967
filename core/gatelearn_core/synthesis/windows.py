"""Cuts a few neighbouring gates out of a circuit, as a small table of their own.

A move costs time in proportion to the rows and to the gates. In a window it is cheap, whatever the
size of the whole.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.synthesis.circuit import Builder, Circuit, Literal, Node, literal
from gatelearn_core.synthesis.table import Columns, Target, packed

_MOST_GATES = 24


class Window(NamedTuple):
    leaves: list[int]  # the signals that it reads
    gates: list[int]
    exits: list[int]  # those of its gates that are read from outside
    circuit: Circuit
    columns: Columns


def cut_out(circuit: Circuit, most_leaves: int, seed: int) -> Window | None:
    """A window around a random gate, unless that gate's neighbours read too many signals."""
    width = circuit.width
    gates = _neighbours(circuit, most_leaves, seed)
    if len(gates) < 2:
        return None
    inside = {signal: circuit.nodes[signal - width] for signal in sorted(gates)}
    leaves = sorted({source for node in inside.values() for source in node.sources} - gates)
    read = {root >> 1 for root in circuit.roots}
    for signal, node in enumerate(circuit.nodes, width):
        read.update(() if signal in gates else node.sources)
    exits = sorted(gates & read)
    numbers = {signal: number for number, signal in enumerate([*leaves, *inside])}
    nodes = [n._replace(sources=tuple(numbers[s] for s in n.sources)) for n in inside.values()]
    values = list(Dataset.rows_of(len(leaves)).T.astype(bool))
    for sources, weights, threshold in nodes:
        values.append(np.array(weights) @ [values[source] for source in sources] >= threshold)
    true, false = packed(np.transpose(values)), packed(~np.transpose(values))
    targets = [Target(true[numbers[signal]], false[numbers[signal]]) for signal in exits]
    part = Circuit(len(leaves), tuple(nodes), tuple(literal(numbers[each]) for each in exits))
    return Window(leaves, [*inside], exits, part, Columns(len(values[0]), true[: part.width], targets))


def put_back(circuit: Circuit, window: Window, part: Circuit) -> Circuit:
    """The circuit with `part` in the place of the window."""
    builder = Builder(circuit.width)
    now: dict[int, Literal] = {signal: literal(signal) for signal in range(circuit.width)}
    later: list[tuple[int, Node]] = []

    def add(signal: int, node: Node) -> None:
        now[signal] = builder.gate([now[source] for source in node.sources], *node[1:])

    for signal, node in enumerate(circuit.nodes, circuit.width):
        if signal in window.gates:
            continue
        if all(source in now for source in node.sources):
            add(signal, node)
        else:
            later.append((signal, node))
    exits = builder.include(part.nodes, part.roots, [now[leaf] for leaf in window.leaves])
    now.update(zip(window.exits, exits, strict=True))
    for signal, node in later:
        add(signal, node)
    return builder.circuit([now[root >> 1] ^ root & 1 for root in circuit.roots])


def _neighbours(circuit: Circuit, most_leaves: int, seed: int) -> set[int]:
    """Grow from one gate, each time by a gate that adds the fewest leaves. Sets are bit masks."""
    width, count = circuit.width, len(circuit.nodes)
    reads, ancestors = [0] * width, [0] * width
    readers: list[list[int]] = [[] for _ in range(width + count)]
    for signal, node in enumerate(circuit.nodes, width):
        reads.append(sum(1 << source for source in node.sources))
        ancestors.append(reads[signal])
        for source in node.sources:
            ancestors[signal] |= ancestors[source]
            readers[source].append(signal)
    gates: set[int] = set()
    near, inside, read = {width + seed % count}, 0, 0

    def leaves_with(signal: int) -> int:
        return (read | reads[signal]) & ~(inside | 1 << signal)

    def keeps_order(signal: int) -> bool:
        """No leaf may depend on the window, or its new gates could read themselves."""
        sources = (s for gate in (*gates, signal) for s in circuit.nodes[gate - width].sources)
        leaves = set(sources) - gates - {signal}
        return not any(ancestors[leaf] & (inside | 1 << signal) for leaf in leaves)

    while len(gates) < _MOST_GATES:
        sizes = ((leaves_with(each).bit_count(), (each + 1) * seed % 8191, each) for each in near)
        fitting = (each for size, _, each in sorted(sizes) if size <= most_leaves)
        if (gate := next(filter(keeps_order, fitting), None)) is None:
            break
        gates.add(gate)
        inside, read = inside | 1 << gate, read | reads[gate]
        sources = circuit.nodes[gate - width].sources
        near.update(readers[gate], (source for source in sources if source >= width))
        near.update(reader for source in sources for reader in readers[source][:_MOST_GATES])
        near -= gates
    return gates
