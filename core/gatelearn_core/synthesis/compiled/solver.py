"""Fits one gate to its target, in floats. This is a guide for the search, and proves nothing.

    minimize   loss = the sum over the rows of max(0, 1/2 - y * (w·z + bias))²

where y is 1 in true rows and -1 in false ones. A right gate in integers has no loss. The rows that
add to the loss are active, and a Newton step is the least-squares fit to just those rows. As z is
bits, its normal equations are counts of bits.
"""

from gatelearn_core.compiler.calls import called
from gatelearn_core.compiler.pointers import record, skip
from gatelearn_core.compiler.words import (
    at_least,
    load_rows,
    plus,
    popcount,
    spread,
    store_rows,
    sum_of,
    times,
    where,
)
from gatelearn_core.synthesis.arguments import Work
from gatelearn_core.synthesis.compiled.draws import uniform
from gatelearn_core.synthesis.compiled.gates import (
    column,
    count_pass,
    place_of,
    sums_in,
    terms,
)

_MOST_STEPS = 60
_DAMPING = 1e-7  # leaves alone the directions that the active rows say nothing about
_CONVERGED = 0.995
_SHORTEST_STEP = 2.0**-10


@called
def fit(work: Work, slot: int, ridge: float) -> float:
    """The least loss, or 0 as soon as every row is right. It starts from the gate's weights.

    With a ridge, the squares of the weights count too, and it goes on to the widest margin.
    """
    loss = measure(work, slot, ridge)
    for _ in range(_MOST_STEPS):
        if not (ridge or record(work.tally, 0).wrong):
            break
        _find_newton_step(work, slot, ridge)
        before, share = loss, 1.0
        loss = _take_step(work, slot, share, ridge)
        while loss > before and share > _SHORTEST_STEP:
            share /= 2
            loss = _take_step(work, slot, -share, ridge)
        if loss >= before or (share == 1 and loss > _CONVERGED * before):
            break
    return loss if record(work.tally, 0).wrong else 0.0


@called
def measure(work: Work, slot: int, ridge: float) -> float:
    """The loss. It leaves the active rows, the residuals, and whether any row is wrong."""
    gate, (_, weights) = record(work.gates, slot), terms(work, slot)
    target, cares = (
        skip(work.targets, gate.duty * work.words),
        skip(work.cares, gate.duty * work.words),
    )
    zero, half = spread(0.0), spread(0.5)
    squares, wrong, visited = zero, 0, 0
    for word in range(work.words):
        work.active[word] = 0
        if cares[word]:
            against = where(target[word], spread(-1.0), spread(1.0))
            slack = plus(half, times(against, sums_in(work, slot, word)))
            work.active[word] = at_least(slack, zero) & cares[word]
            slack = where(work.active[word], slack, zero)
            store_rows(work.residuals, word, times(against, slack))
            squares = plus(squares, times(slack, slack))
            wrong |= at_least(slack, spread(0.49))
            visited += 1
    record(work.tally, 0).wrong = wrong
    count_pass(work, slot, visited + visited // 2 + work.words // 8)
    loss: float = sum_of(squares)
    for at in range(gate.fanin if ridge else 0):
        loss += ridge * weights[at] * weights[at]
    return loss


@called
def most_helpful(work: Work, slot: int, noise: float) -> int:
    """The choice that goes best with the residuals of the last fit, or -1 if none can help."""
    gate, (sources, _) = record(work.gates, slot), terms(work, slot)
    tally, best, best_score = record(work.tally, 0), -1, 1e-5
    for choice in range(tally.choices):
        signal = work.choices[choice]
        if place_of(sources, gate.fanin, signal) < gate.fanin:
            continue
        values, sums, ones, rows = column(work, signal), spread(0.0), 0, 0
        for word in range(work.words):
            if work.active[word]:
                sums = where(values[word], plus(sums, load_rows(work.residuals, word)), sums)
                ones += popcount(values[word] & work.active[word])
                rows += popcount(work.active[word])
        if 0 < ones < rows:
            total = sum_of(sums)
            score = total * total * rows / (ones * (rows - ones)) * (1 + noise * uniform(work))
            if score > best_score:
                best, best_score = signal, score
    tally.steps += tally.choices * (15 + 2 * work.words)
    return best


@called
def _take_step(work: Work, slot: int, share: float, ridge: float) -> float:
    gate, (_, weights) = record(work.gates, slot), terms(work, slot)
    for at in range(gate.fanin):
        weights[at] += share * work.vector[at]
    gate.bias += share * work.vector[gate.fanin]
    return measure(work, slot, ridge)


@called
def _find_newton_step(work: Work, slot: int, ridge: float) -> None:
    """Into `vector`: the change of each weight, and then of the bias."""
    gate, (_, weights) = record(work.gates, slot), terms(work, slot)
    unknowns = gate.fanin + 1
    words, length = _gather(work, slot), unknowns + 1
    for i in range(unknowns):
        row, first = skip(work.matrix, i * length), skip(work.gathered, i * work.words)
        for j in range(i, length):
            second, both = skip(work.gathered, j * work.words), 0
            for word in range(words):
                both += popcount(first[word] & second[word])
            row[j] = both
        now = weights[i] if i < gate.fanin else gate.bias
        row[unknowns] += _DAMPING * now - row[i] / 2
        row[i] += _DAMPING + (ridge if i < gate.fanin else 0.0)
    _eliminate(work, unknowns)
    for at in range(gate.fanin):
        work.vector[at] -= weights[at]
    work.vector[gate.fanin] -= gate.bias
    record(work.tally, 0).steps += 60 + length * (words + length * (40 + words + length // 2) // 10)


@called
def _gather(work: Work, slot: int) -> int:
    """Copy the active part of each source, of a constant 1 and of the target. Counts its words."""
    gate, (sources, _) = record(work.gates, slot), terms(work, slot)
    count, words = 0, work.words
    for word in range(words):
        active = work.active[word]
        if active:
            onto = skip(work.gathered, count)
            for at in range(gate.fanin):
                onto[at * words] = work.columns[sources[at] * words + word] & active
            onto[gate.fanin * words] = active
            onto[(gate.fanin + 1) * words] = work.targets[gate.duty * words + word] & active
            count += 1
    return count


@called
def _eliminate(work: Work, unknowns: int) -> None:
    """Solve symmetric equations, given as their upper triangle and right side, into `vector`."""
    length = unknowns + 1
    for pivot in range(unknowns):
        above = skip(work.matrix, pivot * length)
        above[pivot] = 1 / max(above[pivot], _DAMPING)
        for i in range(pivot + 1, unknowns):
            row, factor = skip(work.matrix, i * length), above[i] * above[pivot]
            for j in range(i, length):
                row[j] -= factor * above[j]
    for i in range(unknowns - 1, -1, -1):
        row = skip(work.matrix, i * length)
        rest = row[unknowns]
        for j in range(i + 1, unknowns):
            rest -= row[j] * work.vector[j]
        work.vector[i] = rest * row[i]
