"""The stages of a search, in their order.

A stage is a generator, which pauses many times a second. It yields True when the state holds all
that it needs to go on. At its other pauses the state is as it was at the last such point.
"""

from __future__ import annotations

from collections.abc import Callable, Generator
from functools import partial
from typing import NamedTuple

from gatelearn_core.limits import limits
from gatelearn_core.synthesis import bounds
from gatelearn_core.synthesis.arguments import ANNEAL, POLISH, REWIRE, WIDEST_FIT
from gatelearn_core.synthesis.circuit import Circuit
from gatelearn_core.synthesis.draft import KNOBS, Outcome, circuit_of, draft_of, work_on
from gatelearn_core.synthesis.starts.closure import closure, steps_to_fit
from gatelearn_core.synthesis.starts.cover import cover
from gatelearn_core.synthesis.starts.diagram import diagram
from gatelearn_core.synthesis.starts.symmetric import symmetric
from gatelearn_core.synthesis.windows import cut_out, put_back
from gatelearn_core.synthesis.state import NO_LIMIT, Quest

Pauses = Generator[bool | None, None, None]

_MOST_STEPS = 1_500_000_000  # of one search
_STEPS_A_ROUND = 30_000_000
_MOST_STEPS_A_MOVE = 30_000_000
_MOST_WIRES = 2**22  # gates times the widest gate's sources
_ROOM = 16  # for new gates, in one round


class Stage(NamedTuple):
    run: Callable[[Quest, float], Pauses]
    share: float = 0.0  # of the search's steps


def budget(quest: Quest, share: float) -> int:
    """A stage's steps. Small tables get fewer, as there is less to find in them."""
    best = quest.state.best
    size = len(best.nodes) if best else 2 * len(quest.table.targets)
    return int(share * min(_MOST_STEPS, 4000 * quest.table.height * size**4))


def _build_symmetric(quest: Quest, _: float) -> Pauses:
    table = quest.table
    circuit = yield from symmetric(table, quest.max_depth)
    outputs = bounds.distinct_outputs(table)
    bound = len(outputs)
    if circuit and len(circuit.nodes) == bound + 1:
        bound += yield from bounds.needs_hidden_gate(table, outputs, [])
    quest.offer(circuit)
    quest.state.lower_bound = max(bound, bounds.gates_to_read_inputs(table, quest.max_fanin))


def _close(quest: Quest, _: float) -> Pauses:
    table, state = quest.table, quest.state
    if quest.is_minimal:
        return
    draft = yield from closure(table, quest.next_round(ANNEAL, 0, NO_LIMIT, quest.max_depth))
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


def _build_cover(quest: Quest, _: float) -> Pauses:
    if not quest.is_minimal:
        quest.offer((yield from cover(quest.table, quest.max_fanin, limits().max_synthesis_gates)))


def _build_diagram(quest: Quest, _: float) -> Pauses:
    if not quest.is_minimal:
        most = limits().max_synthesis_gates
        quest.offer((yield from diagram(quest.table, quest.max_fanin, quest.max_weight, most)))


def _take_best(quest: Quest, _: float) -> Pauses:
    quest.state.latest = quest.state.best
    yield from ()


def _rewire(quest: Quest, share: float) -> Pauses:
    state = quest.state
    while state.latest and state.best and not quest.is_minimal and state.spent < budget(quest, share):
        yield from _rewire_once(quest, share, state.latest, REWIRE, quest.max_depth)


def _work_in_windows(quest: Quest, share: float) -> Pauses:
    state = quest.state
    while (circuit := state.latest) and not quest.is_minimal and state.spent < budget(quest, share):
        round_ = quest.next_round(REWIRE, int(KNOBS[21]*1e6), 0, NO_LIMIT, -1)
        leaves = int(KNOBS[22]) + round_.seed % 3
        window = cut_out(circuit, leaves, round_.seed // 3)
        steps = 0
        if window:
            part = window.circuit
            for task in (REWIRE, ANNEAL) if KNOBS[23] else (REWIRE,):
                if not part.nodes or min(part.roots) < 2 * part.width:
                    break
                outcome = work_on(window.columns, draft_of(part), round_._replace(task=task, record=len(part.nodes)), _ROOM)
                steps += outcome.steps
                if outcome.is_right:
                    new = circuit_of(outcome.draft, part.width)
                    part = new if len(new.nodes) <= len(part.nodes) else part
            changed = put_back(circuit, window, part)
            if changed.depth <= max(circuit.depth, quest.max_depth):
                quest.offer(changed)
        state.rounds += 1
        state.spent += steps + 1_000_000 + 20_000 * len(circuit.nodes)
        yield True


def _polish(quest: Quest, share: float, *, flatten: bool) -> Pauses:
    """Look for less depth, or else for smaller weights, at the same size."""
    state = quest.state
    while (found := quest.found) and state.spent < budget(quest, share):
        if flatten and found.depth <= 2:
            return
        start = state.latest if flatten and state.latest and len(state.latest.nodes) == len(found.nodes) else found
        yield from _rewire_once(quest, share, start, POLISH, found.depth - flatten)


def _rewire_once(quest: Quest, share: float, circuit: Circuit, task: int, depth: int) -> Pauses:
    steps = min(_STEPS_A_ROUND, budget(quest, share / 4) + 1)
    draft = draft_of(circuit)
    yield None
    size = len(quest.state.best.nodes)
    round_ = quest.next_round(task, steps, size, depth, NO_LIMIT if task == POLISH else int(KNOBS[8]*quest.table.height**.5*size**2*100))
    outcome = work_on(quest.table, draft, round_, _ROOM, quest.state.stalled)
    yield None
    quest.offer(circuit_of(outcome.draft, circuit.width))
    _spend(quest, outcome)
    quest.state.stalled = 0 if len(quest.state.latest.nodes) < min(len(circuit.nodes), size) else outcome.stalled + outcome.steps
    yield True


def _anneal(quest: Quest, share: float, *, afresh: bool) -> Pauses:
    """Look for a network with one gate fewer than the best, again and again."""
    table, state = quest.table, quest.state
    while not quest.is_minimal and state.spent < budget(quest, share) and quest.max_depth > 1:
        found = quest.found
        record = len(found.nodes) if found else NO_LIMIT
        draft = state.draft or (state.outputs_alone if afresh or not found else draft_of(state.latest if len(state.latest.nodes) <= record and state.latest.depth <= quest.max_depth else found))
        size = len(draft) + _ROOM
        if not draft or table.width + size > WIDEST_FIT - 2 or state.obstacle:
            return
        if len(table.targets) * steps_to_fit(table, size) > _MOST_STEPS_A_MOVE:
            return
        steps = min(_STEPS_A_ROUND, budget(quest, share / 2) + 1)
        round_ = quest.next_round(ANNEAL, steps, record, quest.max_depth, int(budget(quest, share) / KNOBS[10] / min(record, 200)))
        outcome = work_on(table, draft, round_, _ROOM, state.stalled)
        state.draft = outcome.draft
        if outcome.is_right:
            quest.offer(circuit_of(outcome.draft, table.width))
        _spend(quest, outcome)
        yield True


def _spend(quest: Quest, outcome: Outcome) -> None:
    state = quest.state
    state.rounds, state.stalled = state.rounds + 1, outcome.stalled
    state.spent += outcome.steps + 200_000 + 20_000 * len(outcome.draft)


STAGES = [
    Stage(_build_symmetric),
    Stage(_close),
    Stage(_build_cover),
    Stage(_rewire, 0.05),
    Stage(_build_diagram),
    Stage(_rewire, 0.1),
    Stage(partial(_anneal, afresh=True), 0.3),
    Stage(_take_best),
    Stage(_rewire, 0.15),
    Stage(partial(_anneal, afresh=False), 0.25),
    Stage(_take_best),
    Stage(_rewire, 0.1),
    Stage(partial(_polish, flatten=True), 0.03),
    Stage(partial(_polish, flatten=False), 0.02),
]
