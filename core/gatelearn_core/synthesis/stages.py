"""The stages of a search, in their order. First come the networks to start from."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from gatelearn_core.limits import limits
from gatelearn_core.synthesis import bounds, improving
from gatelearn_core.synthesis.arguments import ANNEAL
from gatelearn_core.synthesis.draft import circuit_of
from gatelearn_core.synthesis.starts.blocks import blocks
from gatelearn_core.synthesis.starts.closure import closure
from gatelearn_core.synthesis.starts.cover import cover
from gatelearn_core.synthesis.starts.symmetric import symmetric
from gatelearn_core.synthesis.state import Pauses, Quest


class Stage(NamedTuple):
    run: Callable[[Quest], Pauses]
    share: float = 0.0  # of the search's steps


def _build_symmetric(quest: Quest) -> Pauses:
    """Also find the bounds that need no kernel."""
    table = quest.table
    circuits = yield from symmetric(table, quest.max_fanin, quest.max_depth)
    outputs = bounds.distinct_outputs(table)
    bound = len(outputs)
    others = bounds.gates_to_read_inputs(table, quest.max_fanin), bounds.gates_for_parity(table)
    if circuits and min(len(circuit.nodes) for circuit in circuits) == bound + 1 > max(others):
        bound += yield from bounds.needs_hidden_gate(table, outputs, [])
    for circuit in reversed(circuits):
        quest.offer(circuit)
    quest.state.lower_bound = max(bound, *others)


def _close(quest: Quest) -> Pauses:
    """Give each output one gate. Where that stalls, find out what can be proved."""
    table, state = quest.table, quest.state
    draft = yield from closure(table, quest.next_round(ANNEAL, 0))
    stall = next((at for at, gate in enumerate(draft) if gate.cost), None)
    if stall is None:
        quest.offer(circuit_of(draft, table.width))
        return
    right = {gate.carries[0] >> 1 for gate in draft[:stall]}
    outputs = bounds.distinct_outputs(table)
    easy = [name for name in outputs if (table.outputs[name] >> 1) - table.width in right]
    hidden = yield from bounds.needs_hidden_gate(table, outputs, easy)
    state.obstacle = yield from bounds.obstacle(table, quest.max_fanin, quest.max_depth)
    state.lower_bound = max(state.lower_bound, len(outputs) + hidden)
    state.outputs_alone = draft


def _build_cover(quest: Quest) -> Pauses:
    if not quest.is_smallest:
        most = limits().max_synthesis_gates
        quest.offer((yield from cover(quest.table, quest.max_fanin, quest.max_depth, most)))


def _build_diagram(quest: Quest) -> Pauses:
    if not quest.is_smallest:
        one_gate = quest.max_fanin > 2 and quest.max_weight > 1
        quest.offer((yield from blocks(quest.table, one_gate, limits().max_synthesis_gates)))


def _take_best(quest: Quest) -> Pauses:
    quest.state.latest = quest.state.best
    yield from ()


STAGES = [
    Stage(_build_symmetric),
    Stage(_close),
    Stage(_build_cover),
    Stage(improving.rewire, 0.05),
    Stage(_build_diagram),
    Stage(improving.rewire, 0.1),
    Stage(partial(improving.anneal, afresh=True), 0.25),
    Stage(_take_best),
    Stage(improving.rewire, 0.15),
    Stage(partial(improving.anneal, afresh=False), 0.25),
    Stage(_take_best),
    Stage(improving.rewire, 0.1),
    Stage(improving.flatten, 0.08),
    Stage(improving.lighten, 0.02),
]
