"""Turns a gate that is right in floats into one that is right in small integers."""

import numpy as np

from gatelearn_core.compiler.calls import called
from gatelearn_core.compiler.pointers import record, skip
from gatelearn_core.compiler.words import larger, max_of, spread, times, where
from gatelearn_core.synthesis.arguments import HEAVIEST, POLISH, Work
from gatelearn_core.synthesis.compiled.draws import uniform
from gatelearn_core.synthesis.compiled.gates import (
    count_pass,
    drop_zeros,
    largest_weight,
    sums_in,
    terms,
)
from gatelearn_core.synthesis.compiled.solver import fit

_SMALL = 6  # weights up to this are not worth the work of a wider margin
_DITHERS = 8
_RIDGE = 0.2  # what all squared weights together may cost: less than one wrong row does
_RIDGES = 12  # to try


@called
def make_integer(work: Work, slot: int) -> bool:
    """Whether weights within the limit were found. If not, the gate has its widest margin."""
    if work.task != POLISH and round_gate(work, slot, min(work.max_weight, _SMALL), 0):
        return True
    most = min(work.max_weight, HEAVIEST // max(record(work.gates, slot).fanin, 1))
    return widen_margin(work, slot) and round_gate(work, slot, most, _DITHERS)


@called
def widen_margin(work: Work, slot: int) -> bool:
    """Give a right gate its widest margin, which rounds to the smallest integers."""
    ridge = _RIDGE / min(_squares(work, slot), 1e4)
    for _ in range(_RIDGES):
        if fit(work, slot, ridge):
            ridge /= 8
        elif ridge * _squares(work, slot) > _RIDGE / 2:
            return True
        else:
            ridge = _RIDGE / _squares(work, slot)
    return False


@called
def _squares(work: Work, slot: int) -> float:
    gate, (_, weights) = record(work.gates, slot), terms(work, slot)
    squares = 1.0
    for at in range(gate.fanin):
        squares += weights[at] * weights[at]
    return squares


@called
def round_gate(work: Work, slot: int, most: int, most_dithers: int) -> bool:
    """Round at ever larger scales until the gate is right. If none is, it stays as it was."""
    gate, (_, weights) = record(work.gates, slot), terms(work, slot)
    largest, bias = max(largest_weight(work, slot), 1e-9), gate.bias
    for at in range(gate.fanin):
        work.vector[at] = weights[at]
    top, dithers = 1, 0
    while dithers <= most_dithers:
        # At the limit there is no larger scale to try, but there are other ways to round.
        scale = top / largest * (1 + uniform(work) if dithers else 1.0)
        for at in range(gate.fanin):
            shift = (uniform(work) - 0.5) / 2 if dithers else 0.0
            weights[at] = min(max(np.floor(work.vector[at] * scale + shift + 0.5), -top), top)
        if find_threshold(work, slot):
            drop_zeros(work, slot)
            return True
        dithers += top == most
        top = min(most, top + 1 + top // (256 if work.task == POLISH else 4))
    for at in range(gate.fanin):
        weights[at] = work.vector[at]
    gate.bias = bias
    return False


@called
def lighten(work: Work, slot: int) -> None:
    """Take 1 from each integer weight that can spare it."""
    gate, (_, weights) = record(work.gates, slot), terms(work, slot)
    for at in range(gate.fanin):
        weight, bias = weights[at], gate.bias
        weights[at] -= np.sign(weight)
        if not find_threshold(work, slot):
            weights[at], gate.bias = weight, bias
    drop_zeros(work, slot)


@called
def find_threshold(work: Work, slot: int) -> bool:
    """Whether these integer weights part the true rows from the false. Sets the bias if so."""
    gate, (_, weights) = record(work.gates, slot), terms(work, slot)
    target, cares = (
        skip(work.targets, gate.duty * work.words),
        skip(work.cares, gate.duty * work.words),
    )
    gate.bias, reach = 0.0, 1.0
    for at in range(gate.fanin):
        reach += abs(weights[at])
    false_sums = negated_true_sums = spread(-reach)
    highest_false = lowest_true = 0.0
    for start in range(0, work.words, 16):  # most attempts fail in the first rows
        stop = min(start + 16, work.words)
        for word in range(start, stop):
            sums = sums_in(work, slot, word)
            false_sums = where(cares[word] & ~target[word], larger(false_sums, sums), false_sums)
            sums = larger(negated_true_sums, times(spread(-1.0), sums))
            negated_true_sums = where(cares[word] & target[word], sums, negated_true_sums)
        count_pass(work, slot, stop - start + 1)
        highest_false, lowest_true = max_of(false_sums), -max_of(negated_true_sums)
        if lowest_true <= highest_false:
            return False
    gate.bias = -0.5 - (int(highest_false + lowest_true - 1) >> 1)
    return True
