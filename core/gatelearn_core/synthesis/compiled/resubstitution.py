"""Solves one gate of a right network again, over other signals, in the slot for trials."""

from gatelearn_core.compiler.calls import called
from gatelearn_core.compiler.pointers import record
from gatelearn_core.synthesis.arguments import HEAVIEST, HIDDEN, POLISH, WIDEST_FIT, Work
from gatelearn_core.synthesis.compiled.draws import below, uniform
from gatelearn_core.synthesis.compiled.gates import (
    connect,
    copy_gate,
    disconnect,
    largest_weight,
    simulate,
    terms,
)
from gatelearn_core.synthesis.compiled.invention import invent
from gatelearn_core.synthesis.compiled.netlist import find_cares, replace_gate
from gatelearn_core.synthesis.compiled.rounding import lighten, make_integer
from gatelearn_core.synthesis.compiled.solver import fit, most_helpful

_STRANGERS = 32  # gates that are tried as sources although they have little to do with the gate
_NEW_SOURCES = 6  # that one attempt may add, before it drops those that it can spare
_PAST_THE_LIMIT = 3  # how far it may pass the limit on fan-in meanwhile
_FREE_WORTH = 6  # an input or an output is as well worth keeping as a gate with so many readers


@called
def resubstitute(work: Work, slot: int, unwanted: int, level: int, grow: bool) -> bool:
    """Solve a gate without the unwanted signal, at no more than this level, and say if it worked.

    With `grow`, one new hidden gate may help.
    """
    tally, gate, trial = record(work.tally, 0), record(work.gates, slot), work.slots - 1
    level = _begin(work, slot, unwanted, level)
    if not level:
        return False
    loss, new = fit(work, trial, 0.0), work.order[tally.size]
    grown = loss > 0 and grow and level > 1 and new != trial
    if grown:
        _list_choices(work, unwanted, level - 1)
        invent(work, new, unwanted if unwanted >= work.width else slot)
        simulate(work, new)
        helper = record(work.gates, new)
        helper.duty, helper.readers, helper.affected, helper.saved = HIDDEN, 0, False, False
        connect(work, trial, new)
        loss = fit(work, trial, 0.0)
    _list_choices(work, unwanted, level)
    if tally.size > _STRANGERS:
        _keep_near(work, slot)
    most = min(gate.fanin + _NEW_SOURCES - 1, work.max_fanin + _PAST_THE_LIMIT)
    while loss and record(work.gates, trial).fanin < most:
        signal = most_helpful(work, trial, 1.0)
        if signal < 0:
            return False
        connect(work, trial, signal)
        loss = fit(work, trial, 0.0)
    if loss or not _prune(work, trial):
        return False
    if work.task == POLISH and unwanted != slot and not _is_no_heavier(work, trial, slot):
        return False
    tally.size += grown
    replace_gate(work, slot, trial)
    return True


@called
def reweigh(work: Work, slot: int) -> None:
    """Look for smaller weights, which a few more sources often allow."""
    tally, trial = record(work.tally, 0), work.slots - 1
    level = _begin(work, slot, slot, work.slots)
    if not level:
        return
    _list_choices(work, slot, level)
    for _ in range(below(work, _NEW_SOURCES)):
        if record(work.gates, trial).fanin < work.max_fanin:
            connect(work, trial, work.choices[below(work, tally.choices)])
    if make_integer(work, trial) and _is_no_heavier(work, trial, slot):
        replace_gate(work, slot, trial)


@called
def _begin(work: Work, slot: int, unwanted: int, level: int) -> int:
    """Copy the gate for a trial. Returns the level that it must keep to, or 0 if it is too wide."""
    gate, trial = record(work.gates, slot), work.slots - 1
    if gate.fanin + _NEW_SOURCES > min(WIDEST_FIT, work.stride):
        return 0
    level = min(level, max(gate.level, work.max_depth - gate.height))
    find_cares(work, slot)
    copy_gate(work, slot, trial)
    sources, _ = terms(work, trial)
    for at in range(gate.fanin - 1, -1, -1):
        if sources[at] == unwanted or record(work.gates, sources[at]).level >= level:
            disconnect(work, trial, at)
    return level


@called
def _list_choices(work: Work, unwanted: int, level: int) -> None:
    """The signals under this level that do not depend on the gate being solved."""
    tally = record(work.tally, 0)
    tally.choices = 0
    for at in range(work.width + tally.size):
        signal = at if at < work.width else work.order[at - work.width]
        gate = record(work.gates, signal)
        if signal != unwanted and gate.level < level and not gate.affected:
            work.choices[tally.choices] = signal
            tally.choices += 1


@called
def _keep_near(work: Work, slot: int) -> None:
    """In a large network, keep as choices only the inputs, the gate's kin and a few others."""
    tally, (sources, _), kept = record(work.tally, 0), terms(work, slot), 0
    tally.mark += 1
    for at in range(record(work.gates, slot).fanin):
        source, (earlier, _) = record(work.gates, sources[at]), terms(work, sources[at])
        source.mark = tally.mark
        for each in range(source.fanin):
            record(work.gates, earlier[each]).mark = tally.mark
    for choice in range(tally.choices):
        signal = work.choices[choice]
        if signal < work.width or _is_kin(work, signal) or below(work, tally.size) < _STRANGERS:
            work.choices[kept], kept = signal, kept + 1
    tally.choices = kept


@called
def _is_kin(work: Work, slot: int) -> bool:
    """Whether the gate is marked, or most of its sources are."""
    tally, gate, (sources, _) = record(work.tally, 0), record(work.gates, slot), terms(work, slot)
    marked = 0
    for at in range(gate.fanin):
        marked += record(work.gates, sources[at]).mark == tally.mark
    tally.steps += 15 + 2 * gate.fanin
    return bool(gate.mark == tally.mark or 2 * marked > gate.fanin)


@called
def _prune(work: Work, slot: int) -> bool:
    """Drop the sources that a right gate can spare, and say whether it ends within the limits."""
    gate, (sources, weights) = record(work.gates, slot), terms(work, slot)
    twin, limited = slot + work.slots, work.max_weight < HEAVIEST
    if limited and not make_integer(work, slot):
        return False
    kept = 0
    while kept < gate.fanin and kept <= work.max_fanin:
        # First go the gates that few others read, since they are the nearest to being gone.
        weakest, least = kept, 1e300
        for at in range(kept, gate.fanin):
            source = record(work.gates, sources[at])
            worth = (source.readers + 0.5 if source.duty == HIDDEN else _FREE_WORTH) * uniform(work)
            if worth < least:
                weakest, least = at, worth
        sources[kept], sources[weakest] = sources[weakest], sources[kept]
        weights[kept], weights[weakest] = weights[weakest], weights[kept]
        copy_gate(work, slot, twin)
        disconnect(work, slot, kept)
        if fit(work, slot, 0.0) or (limited and not make_integer(work, slot)):
            copy_gate(work, twin, slot)
            kept += 1
    return bool(gate.fanin <= work.max_fanin) and (limited or make_integer(work, slot))


@called
def _is_no_heavier(work: Work, trial: int, slot: int) -> bool:
    """Compare the largest weights, and then the sums, once the trial is as light as it gets."""
    lighten(work, trial)
    return _heft(work, trial) <= _heft(work, slot)


@called
def _heft(work: Work, slot: int) -> float:
    gate, (_, weights) = record(work.gates, slot), terms(work, slot)
    heft = largest_weight(work, slot) * HEAVIEST
    for at in range(gate.fanin):
        heft += abs(weights[at])
    return heft
