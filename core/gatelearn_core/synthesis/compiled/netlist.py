"""Keeps a right network's order, levels and columns up to date while its gates are replaced."""

from gatelearn_core.compiler.calls import called
from gatelearn_core.compiler.pointers import record, skip
from gatelearn_core.synthesis.arguments import HIDDEN, Work
from gatelearn_core.synthesis.compiled.gates import (
    column,
    copy_gate,
    copy_words,
    simulate,
    terms,
)

_HORIZON = 32  # the most gates through which a flip is followed


@called
def find_cares(work: Work, flipped: int) -> None:
    """Make the trials' target: the gate's column, in the rows where it matters to an output.

    The gates that depend on it are marked as affected. The first of them are also marked as saved,
    and their twins show it flipped. Whatever reaches a later one is taken to matter.
    """
    tally, words, followed = record(work.tally, 0), work.words, 0
    copy_words(column(work, flipped), skip(work.targets, work.duties * words), words)
    for word in range(words):
        work.cares[work.duties * words + word] = 0
        column(work, flipped + work.slots)[word] = ~column(work, flipped)[word]
    tally.mark += 1
    for position in range(tally.size):
        slot = work.order[position]
        gate, (sources, _) = record(work.gates, slot), terms(work, slot)
        gate.affected = slot == flipped
        for at in range(gate.fanin):
            gate.affected |= record(work.gates, sources[at]).affected
        tally.steps += 4 + gate.fanin
        gate.saved = gate.affected and followed < _HORIZON
        if gate.saved:
            followed += 1
            if slot != flipped:
                _run_twin(work, slot)
            if gate.duty != HIDDEN:
                _care_for_changes(work, slot, gate.duty)
        elif gate.affected:
            for at in range(gate.fanin):
                source = record(work.gates, sources[at])
                if source.saved and source.mark != tally.mark:
                    source.mark = tally.mark
                    _care_for_changes(work, sources[at], work.duties + 1)


@called
def _run_twin(work: Work, slot: int) -> None:
    """Run a copy of the gate that reads the twins of its affected sources."""
    twin = slot + work.slots
    copy_gate(work, slot, twin)
    sources, _ = terms(work, twin)
    for at in range(record(work.gates, twin).fanin):
        sources[at] += work.slots * record(work.gates, sources[at]).affected
    simulate(work, twin)


@called
def _care_for_changes(work: Work, slot: int, duty: int) -> None:
    """Add to the trials' cares the rows of a duty in which the gate and its twin differ."""
    cares, among = skip(work.cares, work.duties * work.words), skip(work.cares, duty * work.words)
    now, then = column(work, slot), column(work, slot + work.slots)
    for word in range(work.words):
        cares[word] |= (now[word] ^ then[word]) & among[word]
    record(work.tally, 0).steps += 10 + work.words // 2


@called
def replace_gate(work: Work, slot: int, trial: int) -> None:
    """Put the trial in the place of the gate whose cares were found last."""
    tally, changes = record(work.tally, 0), column(work, trial)
    copy_gate(work, trial, slot)
    simulate(work, trial)
    for word in range(work.words):
        changes[word] ^= column(work, slot)[word]
    # The affected gates go last, since the new gate may read any other.
    kept = moved = 0
    for position in range(tally.size):
        each = work.order[position]
        if record(work.gates, each).affected:
            now, then = column(work, each), column(work, each + work.slots)
            for word in range(work.words if record(work.gates, each).saved else 0):
                now[word] ^= (now[word] ^ then[word]) & changes[word]
            work.old_order[moved], moved = each, moved + 1
        else:
            work.order[kept], kept = each, kept + 1
    copy_words(work.old_order, skip(work.order, kept), moved)
    tidy(work)


@called
def tidy(work: Work) -> None:
    """Free the gates that nothing reads, and find the others' readers, heights and levels."""
    tally = record(work.tally, 0)
    for position in range(tally.size):
        gate = record(work.gates, work.order[position])
        gate.readers = gate.height = 0
    for position in range(tally.size - 1, -1, -1):
        gate, (sources, _) = (
            record(work.gates, work.order[position]),
            terms(work, work.order[position]),
        )
        for at in range(gate.fanin if gate.readers or gate.duty != HIDDEN else 0):
            source = record(work.gates, sources[at])
            source.readers += 1
            source.height = max(source.height, gate.height + 1)
    kept = 0
    for position in range(tally.size):
        slot = work.order[position]
        gate, (sources, _) = record(work.gates, slot), terms(work, slot)
        if gate.readers or gate.duty != HIDDEN:
            work.order[position], work.order[kept] = work.order[kept], slot
            kept, gate.level = kept + 1, 1
            for at in range(gate.fanin):
                gate.level = max(gate.level, record(work.gates, sources[at]).level + 1)
        tally.steps += 10 + 4 * gate.fanin
    tally.size = kept
