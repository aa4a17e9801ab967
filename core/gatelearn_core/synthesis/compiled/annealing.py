"""Anneals a draft until every output is right, adding gates while that still beats the record."""

import math

from gatelearn_core.compiler.calls import called
from gatelearn_core.compiler.pointers import record
from gatelearn_core.synthesis.arguments import HIDDEN, Work
from gatelearn_core.synthesis.compiled.drafts import (
    begin,
    cut_invisible,
    evaluate,
    list_visible,
    touch,
    undo,
)
from gatelearn_core.synthesis.compiled.draws import below, exponential, uniform
from gatelearn_core.synthesis.compiled.gates import (
    connect,
    copy_gate,
    disconnect,
    drop_zeros,
    largest_weight,
    move_in_order,
    terms,
)
from gatelearn_core.synthesis.compiled.invention import invent
from gatelearn_core.synthesis.compiled.solver import fit

_HEAVIEST_HIDDEN = 64
_HOTTEST, _COLDEST = 0.17, 0.05  # the temperature at the start and at the end of a round
_RELOCATIONS, _REINVENTIONS = 0.12, 0.1  # shares of the moves; the rest are nudges
_DOUBLINGS, _THRESHOLD_NUDGES, _SECOND_WEIGHTS = 0.08, 0.15, 0.3  # shares of the nudges
_CANDIDATES = 40  # for each gate that is added
_LATENESS = 4  # a new gate goes just before its output, except one time in so many


@called
def anneal(work: Work) -> float:
    """The draft's cost when the budget is spent, or 0 once it is right and beats the record."""
    tally = record(work.tally, 0)
    begin(work)
    for position in range(tally.size):
        touch(work, work.order[position])
    cost = evaluate(work, math.inf)
    while tally.size >= work.record:
        cost = _delete_cheapest(work)
        if cost == math.inf:
            return cost
    least, gained_at = cost, -tally.stalled
    while cost and tally.steps < work.budget:
        size = tally.size
        room = size + 1 < work.record and work.width + size + 2 < work.slots
        if room and tally.steps - gained_at > work.patience:
            least = cost = _grow(work)
            gained_at = tally.steps
            continue
        begin(work)
        temperature = _HOTTEST - (_HOTTEST - _COLDEST) * tally.steps / work.budget
        most = cost + temperature * exponential(work)
        after = evaluate(work, most) if _move(work) else math.inf
        if after <= most:
            cost = after
            if cost < 0.98 * least:
                least, gained_at = cost, tally.steps
        else:
            undo(work, size)
    tally.stalled = tally.steps - gained_at
    return cost


@called
def _move(work: Work) -> bool:
    """Change the draft at random, or say that nothing came of it."""
    tally, chance = record(work.tally, 0), uniform(work)
    position = below(work, tally.size)
    if chance < _RELOCATIONS:
        _relocate(work, position, below(work, tally.size))
        cut_invisible(work)
        return True
    # Hidden gates are preferred. An output has a choice to make only if its fan-in is limited.
    for _ in range(3 if work.max_fanin < work.width + tally.size else 20):
        if record(work.gates, work.order[position]).duty != HIDDEN:
            position = below(work, tally.size)
    slot = work.order[position]
    gate = record(work.gates, slot)
    touch(work, slot)
    if gate.duty != HIDDEN:
        if gate.fanin:
            disconnect(work, slot, below(work, gate.fanin))
            gate.cost = 1.0
        return True
    if chance < _RELOCATIONS + _REINVENTIONS:
        move_in_order(work, position, tally.size - 1)
        tally.size -= 1
        if below(work, 2):  # the new gate answers what is wrong without the old one
            cut_invisible(work)
            evaluate(work, math.inf)
        return _add_gate(work)
    list_visible(work, position)
    return _nudge(work, slot)


@called
def _nudge(work: Work, slot: int) -> bool:
    """Change a weight or two of a hidden gate, or its threshold."""
    gate, (_, weights) = record(work.gates, slot), terms(work, slot)
    chance = uniform(work)
    if chance < _DOUBLINGS:  # the same gate, on which later nudges are finer
        for at in range(gate.fanin):
            weights[at] *= 2
        gate.bias = 2 * gate.bias + below(work, 2) - 0.5
    if chance > 1 - _THRESHOLD_NUDGES:
        gate.bias += 2 * below(work, 2) - 1
        return True
    for _change in range(1 + (uniform(work) < _SECOND_WEIGHTS)):
        if gate.fanin and uniform(work) < 0.5:
            at = below(work, gate.fanin)
        else:
            at = connect(work, slot, work.choices[below(work, record(work.tally, 0).choices)])
        change = 2 * below(work, 2) - 1
        weights[at] += change
        gate.bias -= change * below(work, 2)
    drop_zeros(work, slot)
    while gate.fanin > work.max_fanin:
        disconnect(work, slot, below(work, gate.fanin - 1))
    return largest_weight(work, slot) <= min(work.max_weight, _HEAVIEST_HIDDEN)


@called
def _relocate(work: Work, position: int, to: int) -> None:
    """Move a gate in the order, and give it a level between those of its new neighbours."""
    slot = work.order[position]
    touch(work, slot)
    move_in_order(work, position, to)
    low = record(work.gates, work.order[to - 1]).level if to else 1
    high = work.max_depth
    if to + 1 < record(work.tally, 0).size:
        high = record(work.gates, work.order[to + 1]).level
    record(work.gates, slot).level = low + below(work, high - low + 1)


@called
def _add_gate(work: Work) -> bool:
    """Invent a hidden gate for an output that is wrong, and put it somewhere before that one."""
    tally, trial = record(work.tally, 0), work.slots - 1
    helped, wrong = -1, 0
    for position in range(tally.size):
        if record(work.gates, work.order[position]).cost:
            wrong += 1
            helped = position if below(work, wrong) == 0 else helped
    if helped < 0:
        cut_invisible(work)
        return True
    output, slot = work.order[helped], work.order[tally.size]
    if work.max_depth < work.slots and record(work.gates, output).level == 1:
        _relocate(work, helped, tally.size - 1)
        helped, record(work.gates, output).level = tally.size - 1, work.max_depth
    cut_invisible(work)
    copy_gate(work, output, trial)
    record(work.gates, trial).duty = record(work.gates, output).duty
    fit(work, trial, 0.0)
    while work.max_depth < work.slots and helped:
        if record(work.gates, work.order[helped - 1]).level < record(work.gates, output).level:
            break
        helped -= 1
    gate = record(work.gates, slot)
    tally.size += 1
    position = min(helped, below(work, _LATENESS * helped + 1))
    _relocate(work, tally.size - 1, position)
    gate.duty, gate.cost, gate.affected = HIDDEN, 0.0, True
    gate.level = max(1, min(gate.level, record(work.gates, output).level - 1))
    list_visible(work, position)
    invent(work, slot, work.order[below(work, tally.size - 1)] if below(work, 2) else trial)
    return True


@called
def _grow(work: Work) -> float:
    """Add the best of several new gates. Returns the new cost."""
    tally = record(work.tally, 0)
    size, best, best_draws = tally.size, math.inf, 0
    enough = tally.steps + min(2 * work.patience, work.budget)
    for _ in range(_CANDIDATES):
        draws = tally.draws
        begin(work)
        _add_gate(work)
        after = evaluate(work, best)
        undo(work, size)
        if after < best:
            best, best_draws = after, draws
        if tally.steps > enough:
            break
    draws, tally.draws = tally.draws, best_draws  # the same draws make the same gate again
    begin(work)
    _add_gate(work)
    cost = evaluate(work, math.inf)
    tally.draws = draws
    return cost


@called
def _delete_cheapest(work: Work) -> float:
    """Delete a hidden gate that is little missed. Returns the cost, or infinity without one."""
    tally = record(work.tally, 0)
    size, best, cheapest, first = tally.size, math.inf, -1, below(work, tally.size)
    for turn in range(size):
        position = (first + turn) % size
        if record(work.gates, work.order[position]).duty == HIDDEN:
            after = _delete(work, position, best) * (1 + uniform(work))
            undo(work, size)
            if after < best:
                best, cheapest = after, position
            if not best or tally.steps > work.budget:
                break
    return _delete(work, cheapest, math.inf) if cheapest >= 0 else math.inf


@called
def _delete(work: Work, position: int, most: float) -> float:
    tally = record(work.tally, 0)
    begin(work)
    move_in_order(work, position, tally.size - 1)
    tally.size -= 1
    cut_invisible(work)
    return evaluate(work, most)
