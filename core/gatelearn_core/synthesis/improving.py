"""The stages that hand a network to the kernel, round after round, until their steps are spent."""

from __future__ import annotations

import math

from gatelearn_core.synthesis.arguments import ANNEAL, POLISH, REWIRE, WIDEST_FIT
from gatelearn_core.synthesis.circuit import Circuit
from gatelearn_core.synthesis.draft import Draft, Outcome, circuit_of, draft_of, work_on
from gatelearn_core.synthesis.starts.closure import steps_to_fit
from gatelearn_core.synthesis.state import NO_LIMIT, Pauses, Quest

_STEPS_A_ROUND = 30_000_000
_STEPS_TO_POLISH_A_GATE = 200_000
_ROOM = 16  # for new gates, in one round
_HOPELESS = 10  # a start that is so many times larger than the best is not worked on
_GROWTH_SHARE = 6  # annealing grows to the record's size in one part in so many of its steps


def rewire(quest: Quest) -> Pauses:
    """Shrink the latest network, and keep it right all the while."""
    while quest.may_shrink:
        yield from _rewire_latest(quest)


def flatten(quest: Quest) -> Pauses:
    """Look for less depth at the same size."""
    while (found := quest.found) and found.depth > 2 and quest.has_steps:
        latest = quest.state.latest or found
        start = latest if len(latest.nodes) == len(found.nodes) else found
        yield from _rewire_once(quest, start, POLISH, found.depth - 1, NO_LIMIT)


def lighten(quest: Quest) -> Pauses:
    """Look for smaller weights at the same size and depth."""
    while (found := quest.found) and quest.has_steps:
        yield from _rewire_once(quest, found, POLISH, found.depth, NO_LIMIT)


def anneal(quest: Quest, *, afresh: bool) -> Pauses:
    """Look for a network with one gate fewer than the best, again and again.

    It grows one `afresh` from the outputs alone, or else takes a gate from one that is right.
    """
    table, state = quest.table, quest.state
    while quest.may_shrink and quest.max_depth > 1:
        draft = state.draft or (state.outputs_alone if afresh else _draft_to_shrink(quest))
        size = len(draft) + _ROOM
        is_too_slow = len(table.targets) * steps_to_fit(table, size) > _STEPS_A_ROUND
        if not draft or table.width + size > WIDEST_FIT - 2 or is_too_slow:
            yield from _rewire_latest(quest)
            continue
        record = len(quest.found.nodes) if quest.found else NO_LIMIT
        round_ = quest.next_round(ANNEAL, min(_STEPS_A_ROUND, quest.budget // 2 + 1))
        patience = quest.budget // _GROWTH_SHARE // min(record, 200)
        round_ = round_._replace(record=record, patience=patience)
        outcome = work_on(table, draft, round_, _ROOM, state.stalled)
        if outcome.is_right:
            quest.offer(circuit_of(outcome.draft, table.width))
        state.draft, state.stalled = outcome.draft, outcome.stalled
        _pay_for(quest, outcome)
        yield True


def _draft_to_shrink(quest: Quest) -> Draft:
    found, latest = quest.found, quest.state.latest
    if not found or not latest:
        return quest.state.outputs_alone
    is_as_good = len(latest.nodes) <= len(found.nodes) and latest.depth <= quest.max_depth
    return draft_of(latest if is_as_good else found)


def _rewire_latest(quest: Quest) -> Pauses:
    best, start = quest.state.best, quest.state.latest
    size = len(best.nodes) if best else 0
    if quest.found and start and len(start.nodes) > _HOPELESS * size:
        start = best
    patience = 1000 * math.isqrt(quest.table.height) * size**2
    return _rewire_once(quest, start, REWIRE, quest.max_depth, patience)


def _rewire_once(
    quest: Quest, start: Circuit | None, task: int, depth: int, patience: int
) -> Pauses:
    state = quest.state
    if not start or start.fanin > WIDEST_FIT:
        state.spent = quest.budget
        return
    record = len((state.best or start).nodes)
    # Polishing has short rounds, since each aims at just one level less.
    steps = _STEPS_TO_POLISH_A_GATE * record if task == POLISH else _STEPS_A_ROUND
    round_ = quest.next_round(task, min(steps, _STEPS_A_ROUND, quest.budget // 4 + 1))
    round_ = round_._replace(record=record, patience=patience, max_depth=depth)
    outcome = work_on(quest.table, draft_of(start), round_, _ROOM, state.stalled)
    circuit = circuit_of(outcome.draft, start.width)
    quest.offer(circuit)
    has_gained = len(circuit.nodes) < min(len(start.nodes), record)
    state.stalled = 0 if has_gained else state.stalled + outcome.steps
    _pay_for(quest, outcome)
    yield True


def _pay_for(quest: Quest, outcome: Outcome) -> None:
    """Count the round's steps, and those of handing its gates over and back."""
    quest.state.rounds += 1
    quest.state.spent += outcome.steps + 200_000 + 20_000 * len(outcome.draft)
