"""A network as the kernel works on it, and one round of that work.

A round is a function of its arguments alone. That is why a search can go on from any checkpoint.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gatelearn_core.compiler.arguments import address
from gatelearn_core.compiler.kernels import compiled
from gatelearn_core.synthesis import arguments
from gatelearn_core.synthesis.arguments import GATE, HIDDEN, SAMPLE_ROWS, WIDEST_FIT, Work
from gatelearn_core.synthesis.circuit import Builder, Circuit, Literal, Node, literal
from gatelearn_core.synthesis.table import Columns, Target


class DraftGate(NamedTuple):
    """See `arguments.GATE`. It `carries` targets: twice their number, plus one if inverted."""

    sources: tuple[int, ...] = ()
    weights: tuple[float, ...] = ()
    bias: float = 0.5
    level: int = 1
    cost: float = 0.0
    carries: tuple[Literal, ...] = ()


Draft = tuple[DraftGate, ...]


class Round(NamedTuple):
    """See `arguments.Work`."""

    task: int
    budget: int
    seed: int
    record: int
    patience: int
    max_fanin: int
    max_weight: int
    max_depth: int


class Outcome(NamedTuple):
    draft: Draft
    is_right: bool
    steps: int
    stalled: int


def draft_of(circuit: Circuit) -> Draft:
    """The circuit's gates, level by level."""
    width, levels = circuit.width, circuit.levels
    order = sorted(range(len(levels)), key=levels.__getitem__)
    places = {signal: place for place, signal in enumerate(order)}
    carried: dict[int, tuple[Literal, ...]] = {}
    for target, root in enumerate(circuit.roots):
        carried[root >> 1] = (*carried.get(root >> 1, ()), literal(target, root & 1))
    gates = []
    for signal in order[width:]:
        sources, weights, threshold = circuit.nodes[signal - width]
        moved = tuple(places[source] for source in sources)
        gates.append(
            DraftGate(moved, weights, 0.5 - threshold, levels[signal], 0.0, carried.get(signal, ()))
        )
    return tuple(gates)


def circuit_of(draft: Draft, width: int) -> Circuit:
    """The circuit of a draft that is right."""
    nodes = (Node(g.sources, tuple(map(int, g.weights)), int(0.5 - g.bias)) for g in draft)
    roots = sorted(
        (each >> 1, literal(signal, each & 1))
        for signal, gate in enumerate(draft, width)
        for each in gate.carries
    )
    builder, inputs = Builder(width), map(literal, range(width))
    return builder.circuit(builder.include(nodes, (root for _, root in roots), inputs))


def work_on(table: Columns, draft: Draft, round_: Round, room: int, stalled: int = 0) -> Outcome:
    """Run the kernel on a draft, with `room` for more gates."""
    width, words = table.width, -(-table.height // 64)
    words += 8 * (words >= 128)  # else long columns all compete for the same lines of the cache
    slots = width + len(draft) + room + 2
    widest = max(len(gate.sources) for gate in draft)
    stride = max(widest, min(slots, WIDEST_FIT)) + arguments.SAMPLE_SIGNALS
    duties = [gate.carries for gate in draft if gate.carries]
    every_row = Target((1 << table.height) - 1, 0)
    targets = [*(_target(table, carries) for carries in duties), Target(0, 0), every_row]
    equations = min(stride, WIDEST_FIT) + 2
    arrays: dict[str, NDArray[Any]] = {
        "tally": np.array([(len(draft), 0, 0, 0, 0, 0, stalled)], arguments.TALLY),
        "gates": np.zeros(2 * slots, GATE),
        "sources": np.zeros((2 * slots, stride), np.int64),
        "weights": np.zeros((2 * slots, stride)),
        "columns": np.zeros((2 * slots, words), np.int64),
        "targets": _as_words([target.on for target in targets], words),
        "cares": _as_words([target.cares for target in targets], words),
        "order": np.arange(width, slots, dtype=np.int64),
        "old_order": np.zeros(slots, np.int64),
        "choices": np.zeros(slots, np.int64),
        "active": np.zeros(words, np.int64),
        "residuals": np.zeros(64 * words, np.float32),
        "gathered": np.zeros(equations * words, np.int64),
        "matrix": np.zeros(equations**2),
        "vector": np.zeros(stride + 2),
        "sample": np.zeros((arguments.SAMPLE_SIGNALS + 2) * SAMPLE_ROWS, np.int64),
        "histogram": np.zeros(SAMPLE_ROWS + 2 * arguments.SAMPLE_REACH + 1),
    }
    arrays["columns"][:width] = _as_words(table.columns, words)
    _write(draft, width, slots, arrays)
    addresses = {name: address(array) for name, array in arrays.items()}
    shape = {"width": width, "words": words, "slots": slots, "stride": stride}
    work = Work(**round_._asdict(), **shape, duties=len(duties), **addresses)
    is_right = compiled(arguments.SEARCH_KERNEL)(work)
    size, steps, *_, stalled = arrays["tally"].item()
    return Outcome(_read(width, size, duties, arrays), bool(is_right), steps, stalled)


def _target(table: Columns, carries: tuple[Literal, ...]) -> Target:
    on = off = 0
    for each in carries:
        target = table.targets[each >> 1].inverted_if(each & 1)
        on, off = on | target.on, off | target.off
    return Target(on, off)


def _as_words(columns: list[int], words: int) -> NDArray[np.int64]:
    octets = b"".join(column.to_bytes(8 * words, "little") for column in columns)
    return np.frombuffer(octets, "<i8").astype(np.int64).reshape(-1, words)


def _write(draft: Draft, width: int, slots: int, arrays: dict[str, NDArray[Any]]) -> None:
    gates, duty = arrays["gates"], 0
    gates["duty"][width:] = HIDDEN
    gates["duty"][:width] = 0  # like outputs, inputs are never freed
    for slot, (sources, weights, bias, level, cost, carries) in enumerate(draft, width):
        fanin = len(sources)
        gates[slot] = fanin, bias, duty if carries else HIDDEN, level, cost, 0, 0, 0, 0, 0
        arrays["sources"][slot, :fanin], arrays["weights"][slot, :fanin] = sources, weights
        duty += bool(carries)
    gates["duty"][slots - 1] = duty


def _read(
    width: int, size: int, duties: list[tuple[Literal, ...]], arrays: dict[str, NDArray[Any]]
) -> Draft:
    order = arrays["order"][:size].tolist()
    places = {slot: place for place, slot in enumerate([*range(width), *order])}
    gates = []
    for slot in order:
        fanin, bias, duty, level, cost, *_ = arrays["gates"][slot].item()
        sources = tuple(places[source] for source in arrays["sources"][slot, :fanin].tolist())
        weights = tuple(arrays["weights"][slot, :fanin].tolist())
        carries = () if duty == HIDDEN else duties[duty]
        gates.append(DraftGate(sources, weights, bias, level, cost, carries))
    return tuple(gates)
