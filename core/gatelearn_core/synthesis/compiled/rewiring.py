"""Shrinks a right network by resubstitution, and keeps it right after every move.

A gate matters only in the rows where flipping it changes an output. It is solved again on those
rows, without one of its sources. A gate that nothing reads any more is gone.
"""

from gatelearn_core.compiler.calls import called
from gatelearn_core.compiler.pointers import record
from gatelearn_core.synthesis.arguments import HIDDEN, POLISH, Work
from gatelearn_core.synthesis.compiled.draws import below, uniform
from gatelearn_core.synthesis.compiled.gates import largest_weight, place_of, simulate, terms
from gatelearn_core.synthesis.compiled.netlist import tidy
from gatelearn_core.synthesis.compiled.resubstitution import resubstitute, reweigh

# A network that is stuck may take on a few gates, which often lets it lose others.
_SPARE_GATES = 2
_GROWTHS = 0.2  # the share of its moves that may add one
_SWAPS = 0.15  # the share of removals that may put a new gate in the old one's place


@called
def rewire(work: Work) -> None:
    """Make moves until the budget is spent."""
    tally = record(work.tally, 0)
    for position in range(tally.size):
        simulate(work, work.order[position])
    tidy(work)
    while tally.steps < work.budget:
        tally.steps += 100
        slot = work.order[below(work, tally.size)]
        gate, (sources, _) = record(work.gates, slot), terms(work, slot)
        if gate.level + gate.height > work.max_depth and below(work, 2):
            resubstitute(work, slot, slot, gate.level - 1, work.task != POLISH)
        elif work.task == POLISH and below(work, 2):
            reweigh(work, _heaviest(work) if below(work, 4) == 0 else slot)
        elif gate.duty == HIDDEN and below(work, gate.readers) == 0:
            _remove(work, slot)
        elif gate.fanin:
            # While the network still shrinks, new gates only hold it up.
            is_stuck = (
                tally.stalled > work.patience and 0 <= tally.size - work.record < _SPARE_GATES
            )
            grow = is_stuck and uniform(work) < _GROWTHS
            resubstitute(work, slot, sources[below(work, gate.fanin)], work.slots, grow)


@called
def _remove(work: Work, unwanted: int) -> None:
    """Take the gate's readers off it, one by one, until one cannot do without."""
    tally, gate = record(work.tally, 0), record(work.gates, unwanted)
    while gate.readers and tally.steps < 2 * work.budget:
        position = below(work, tally.size)
        while not _reads(work, work.order[position], unwanted):
            position = (position + 1) % tally.size
        swap = gate.readers == 1 and uniform(work) < _SWAPS
        if not resubstitute(work, work.order[position], unwanted, work.slots, swap):
            return


@called
def _heaviest(work: Work) -> int:
    """The gate with the largest weight."""
    tally, heaviest, most = record(work.tally, 0), work.order[0], 0.0
    for position in range(tally.size):
        weight = largest_weight(work, work.order[position])
        if weight > most:
            heaviest, most = work.order[position], weight
    tally.steps += 20 * tally.size
    return int(heaviest)


@called
def _reads(work: Work, slot: int, source: int) -> bool:
    gate, (sources, _) = record(work.gates, slot), terms(work, slot)
    record(work.tally, 0).steps += 5 + gate.fanin // 2
    return bool(place_of(sources, gate.fanin, source) < gate.fanin)
