"""Judges a change to a draft, a network whose outputs may still be wrong, and takes it back.

A hidden gate has integer weights. An output's gate is fitted to its target, and later gates see
that target in place of its values, so each output's cost is its own.
"""

import math

from gatelearn_core.compiler.calls import called
from gatelearn_core.compiler.pointers import record
from gatelearn_core.compiler.words import square_root
from gatelearn_core.synthesis.arguments import HIDDEN, Work
from gatelearn_core.synthesis.compiled.gates import (
    column,
    connect,
    copy_gate,
    copy_words,
    disconnect,
    largest_weight,
    place_of,
    simulate,
    terms,
)
from gatelearn_core.synthesis.compiled.rounding import make_integer
from gatelearn_core.synthesis.compiled.solver import fit, measure, most_helpful


@called
def begin(work: Work) -> None:
    """Begin a move, which `undo` can take back."""
    size = record(work.tally, 0).size
    copy_words(work.order, work.old_order, size + 1)
    for position in range(size + 1):
        gate = record(work.gates, work.order[position])
        gate.saved = gate.affected = False
    record(work.tally, 0).steps += 100 + 4 * size


@called
def touch(work: Work, slot: int) -> None:
    """Call this before changing a gate."""
    gate = record(work.gates, slot)
    if not gate.saved:
        gate.saved = True
        _copy_all(work, slot, slot + work.slots)


@called
def undo(work: Work, size: int) -> None:
    record(work.tally, 0).size = size
    copy_words(work.old_order, work.order, size + 1)
    for position in range(size):
        slot = work.order[position]
        if record(work.gates, slot).saved:
            _copy_all(work, slot + work.slots, slot)


@called
def _copy_all(work: Work, slot: int, onto: int) -> None:
    copy_gate(work, slot, onto)
    copy_words(column(work, slot), column(work, onto), work.words)
    record(work.gates, onto).level = record(work.gates, slot).level
    record(work.tally, 0).steps += 30 + work.words // 4


@called
def list_visible(work: Work, position: int) -> None:
    """Into `choices`: the signals that the gate at this position may read."""
    tally, level = record(work.tally, 0), record(work.gates, work.order[position]).level
    tally.choices = 0
    for at in range(work.width + position):
        signal = at if at < work.width else work.order[at - work.width]
        if record(work.gates, signal).level < level or work.max_depth >= work.slots:
            work.choices[tally.choices] = signal
            tally.choices += 1
    tally.steps += 10 + tally.choices


@called
def cut_invisible(work: Work) -> None:
    """After gates have moved or gone, take from each the sources that it may no longer read."""
    tally = record(work.tally, 0)
    for position in range(tally.size):
        slot = work.order[position]
        gate, (sources, _) = record(work.gates, slot), terms(work, slot)
        list_visible(work, position)
        if gate.cost:
            touch(work, slot)
        for at in range(gate.fanin - 1, -1, -1):
            if place_of(work.choices, tally.choices, sources[at]) == tally.choices:
                touch(work, slot)
                disconnect(work, slot, at)
        tally.steps += gate.fanin * tally.choices // 4


@called
def evaluate(work: Work, most: float) -> float:
    """Bring all gates up to date, and give the draft's cost. It gives up on passing `most`."""
    total, anything_changed = 0.0, False
    for position in range(record(work.tally, 0).size):
        slot = work.order[position]
        gate, (sources, _) = record(work.gates, slot), terms(work, slot)
        stale = gate.saved or (gate.cost > 0 and anything_changed)
        for at in range(gate.fanin if anything_changed else 0):
            stale |= record(work.gates, sources[at]).affected
        if stale:
            touch(work, slot)
            if gate.duty != HIDDEN:
                list_visible(work, position)
                gate.cost = solve(work, slot)
            if total + gate.cost > most:
                return math.inf
            gate.affected |= _update_column(work, slot)
            anything_changed |= gate.affected
        total += gate.cost
        record(work.tally, 0).steps += 5 + gate.fanin
    return total


@called
def _update_column(work: Work, slot: int) -> bool:
    """Whether the gate's column differs from what it was before the move."""
    duty, now, before = (
        record(work.gates, slot).duty,
        column(work, slot),
        column(work, slot + work.slots),
    )
    simulate(work, slot)
    changes = 0
    for word in range(work.words):
        if duty != HIDDEN:
            at = duty * work.words + word
            now[word] ^= (now[word] ^ work.targets[at]) & work.cares[at]
        changes |= now[word] ^ before[word]
    return changes != 0


@called
def solve(work: Work, slot: int) -> float:
    """Fit an output's gate over the signals in `choices`, and give its cost."""
    gate, (_, weights) = record(work.gates, slot), terms(work, slot)
    tally = record(work.tally, 0)
    if not gate.cost and not measure(work, slot, 0.0):
        return 0.0
    if tally.choices <= work.max_fanin:
        for choice in range(tally.choices if gate.fanin < tally.choices else 0):
            connect(work, slot, work.choices[choice])
    loss = fit(work, slot, 0.0)
    while loss and gate.fanin < tally.choices:
        helper = most_helpful(work, slot, 0.5)
        if helper < 0:
            break
        connect(work, slot, helper)
        loss = fit(work, slot, 0.0)
        if gate.fanin > work.max_fanin:
            weakest = 0
            for at in range(gate.fanin):
                if abs(weights[at]) < abs(weights[weakest]):
                    weakest = at
            disconnect(work, slot, weakest)
            loss = fit(work, slot, 0.0)
            break
    if loss:
        return 2 * float(square_root(loss))
    if make_integer(work, slot):
        return 0.0
    # Right in floats, but its weights are too large.
    excess = largest_weight(work, slot) / work.max_weight
    return 0.5 + excess / (1 + excess)
