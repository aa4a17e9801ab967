"""Reads, changes and runs the gate in a slot."""

from gatelearn_core.compiler.calls import called
from gatelearn_core.compiler.jit import Lanes, Pointer, inlined
from gatelearn_core.compiler.pointers import record, skip
from gatelearn_core.compiler.words import at_least, plus, spread, where
from gatelearn_core.synthesis.arguments import Work


@inlined
def terms(work: Work, slot: int) -> tuple[Pointer, Pointer]:
    """A gate's sources and its weights."""
    return skip(work.sources, slot * work.stride), skip(work.weights, slot * work.stride)


@inlined
def column(work: Work, slot: int) -> Pointer:
    return skip(work.columns, slot * work.words)


@inlined
def sums_in(work: Work, slot: int, word: int) -> Lanes:
    """The gate's weighted sum, with its bias, in the 64 rows of a word."""
    gate, (sources, weights) = record(work.gates, slot), terms(work, slot)
    sums = spread(gate.bias)
    for at in range(gate.fanin):
        bits = work.columns[sources[at] * work.words + word]
        sums = where(bits, plus(sums, spread(weights[at])), sums)
    return sums


@inlined
def count_pass(work: Work, slot: int, words: int) -> None:
    record(work.tally, 0).steps += 20 + words * (record(work.gates, slot).fanin + 4)


@called
def simulate(work: Work, slot: int) -> None:
    """Fill the gate's column from those of its sources."""
    values = column(work, slot)
    for word in range(work.words):
        values[word] = at_least(sums_in(work, slot, word), spread(0.0))
    count_pass(work, slot, work.words)


@called
def copy_gate(work: Work, slot: int, onto: int) -> None:
    """Copy what the gate computes, but not its place in the network."""
    gate, (sources, weights) = record(work.gates, slot), terms(work, slot)
    copy, (copied_sources, copied_weights) = record(work.gates, onto), terms(work, onto)
    copy.fanin, copy.bias, copy.cost = gate.fanin, gate.bias, gate.cost
    for at in range(gate.fanin):
        copied_sources[at], copied_weights[at] = sources[at], weights[at]


@called
def copy_words(words: Pointer, onto: Pointer, count: int) -> None:
    for at in range(count):
        onto[at] = words[at]


@called
def place_of(values: Pointer, count: int, value: int) -> int:
    """Where a value is among the first `count`, or else `count`."""
    at = 0
    while at < count and values[at] != value:
        at += 1
    return at


@called
def connect(work: Work, slot: int, source: int) -> int:
    """Where the gate reads this source. A new one gets the weight 0."""
    gate, (sources, weights) = record(work.gates, slot), terms(work, slot)
    at = place_of(sources, gate.fanin, source)
    if at == gate.fanin:
        sources[at], weights[at] = source, 0.0
        gate.fanin += 1
    return at


@called
def disconnect(work: Work, slot: int, at: int) -> None:
    """Put the last source in this one's place. The bias takes over half of its weight."""
    gate, (sources, weights) = record(work.gates, slot), terms(work, slot)
    gate.fanin -= 1
    gate.bias += int(weights[at]) >> 1
    sources[at], weights[at] = sources[gate.fanin], weights[gate.fanin]


@called
def drop_zeros(work: Work, slot: int) -> None:
    gate, (_, weights) = record(work.gates, slot), terms(work, slot)
    for at in range(gate.fanin - 1, -1, -1):
        if weights[at] == 0:
            disconnect(work, slot, at)


@called
def largest_weight(work: Work, slot: int) -> float:
    gate, (_, weights) = record(work.gates, slot), terms(work, slot)
    largest = 0.0
    for at in range(gate.fanin):
        largest = max(largest, abs(weights[at]))
    return largest


@called
def move_in_order(work: Work, position: int, to: int) -> None:
    slot, step = work.order[position], 1 if to > position else -1
    while position != to:
        work.order[position] = work.order[position + step]
        position += step
    work.order[to] = slot
