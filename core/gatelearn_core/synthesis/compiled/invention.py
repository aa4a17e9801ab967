"""Invents a gate that goes with the residuals of a fit, as in cascade correlation.

It climbs from a random start, on a sample of the active rows and of the signals in `choices`.
"""

import numpy as np

from gatelearn_core.compiler.calls import called
from gatelearn_core.compiler.pointers import record, skip
from gatelearn_core.compiler.words import ROWS, lowest_bit, popcount
from gatelearn_core.synthesis.arguments import SAMPLE_REACH, SAMPLE_ROWS, SAMPLE_SIGNALS, Work
from gatelearn_core.synthesis.compiled.draws import below, uniform
from gatelearn_core.synthesis.compiled.gates import (
    column,
    connect,
    drop_zeros,
    largest_weight,
    place_of,
    terms,
)

_HEAVIEST = SAMPLE_REACH // SAMPLE_SIGNALS
_SWEEPS = 3


@called
def invent(work: Work, slot: int, model: int) -> None:
    """Put a new gate in the slot. It may start as a likeness of the gate in `model`."""
    rows = _sample_rows(work)
    _start(work, slot, model, work.sample[below(work, rows)])
    gate, (sources, weights) = record(work.gates, slot), terms(work, slot)
    sums, used = skip(work.sample, SAMPLE_ROWS), 0
    for row in range(rows):
        sums[row] = 0
    for at in range(gate.fanin):
        values, bits = column(work, sources[at]), skip(sums, (at + 1) * SAMPLE_ROWS)
        for row in range(rows):
            bits[row] = values[work.sample[row] >> 6] >> (work.sample[row] & 63) & 1
            sums[row] += int(weights[at]) * bits[row]
        used += weights[at] != 0
    best, gate.bias = _best_cut(work, rows, 0, 0)
    for _sweep in range(_SWEEPS):
        before = best
        for at in range(gate.fanin):
            for turn in range(4):
                change = (1 + turn // 2) * (1 - turn % 2 * 2)  # 1, -1, 2, -2
                weight = weights[at] + change
                now_used = used + (weight != 0) - (weights[at] != 0)
                if abs(weight) > min(work.max_weight, _HEAVIEST) or now_used > work.max_fanin:
                    continue
                score, bias = _best_cut(work, rows, at, change)
                if score > best * 1.0001:
                    best, gate.bias, weights[at], used = score, bias, weight, now_used
                    for row in range(rows):
                        sums[row] += change * sums[(at + 1) * SAMPLE_ROWS + row]
                    break
        if best == before:
            break
    drop_zeros(work, slot)


@called
def _sample_rows(work: Work) -> int:
    """Put active rows at the start of `sample`, their residuals in `histogram`, and count them."""
    active = 0
    for word in range(work.words):
        active += popcount(work.active[word])
    rows, total, share = 0, 0.0, SAMPLE_ROWS / max(active, 1)
    work.sample[0], record(work.tally, 0).steps = 0, record(work.tally, 0).steps + 3 * active
    for word in range(work.words):
        left = work.active[word]
        while left and rows < SAMPLE_ROWS:
            row, left = word * ROWS + lowest_bit(left), left & (left - 1)
            if share >= 1 or uniform(work) < share:
                work.sample[rows], work.histogram[rows] = row, work.residuals[row]
                rows, total = rows + 1, total + work.residuals[row]
    for row in range(rows):
        work.histogram[row] -= total / rows
    return rows


@called
def _start(work: Work, slot: int, model: int, row: int) -> None:
    """Weights to climb from: the model's in small, the pattern of one row, or a few at random."""
    gate, (sources, weights) = record(work.gates, slot), terms(work, slot)
    other, (other_sources, other_weights) = record(work.gates, model), terms(work, model)
    choices, kind, used = record(work.tally, 0).choices, below(work, 3), 0
    gate.fanin = 0
    if kind == 0:
        top = min(1 + below(work, 8), work.max_weight)
        scale = top / max(largest_weight(work, model), 1e-9)
        for at in range(other.fanin):
            weight = np.floor(other_weights[at] * scale + 0.5)
            allowed = place_of(work.choices, choices, other_sources[at]) < choices
            if weight and allowed and used < min(work.max_fanin, SAMPLE_SIGNALS):
                weights[connect(work, slot, other_sources[at])] = weight
                used += 1
    for _ in range(3 * min(choices, SAMPLE_SIGNALS)):
        if gate.fanin < SAMPLE_SIGNALS:
            connect(work, slot, work.choices[below(work, choices)])
    wanted = min(work.max_fanin, 2 + below(work, 3) if kind == 2 else SAMPLE_SIGNALS)
    for at in range(gate.fanin if kind else 0):
        if used < wanted and (kind == 2 or sources[at] < work.width):
            bit = column(work, sources[at])[row >> 6] >> (row & 63) & 1
            weights[at], used = 2 * bit - 1, used + 1


@called
def _best_cut(work: Work, rows: int, at: int, change: int) -> tuple[float, float]:
    """With weight `at` changed, the most residual that a threshold cuts off, and its bias."""
    sums, bits = skip(work.sample, SAMPLE_ROWS), skip(work.sample, (at + 2) * SAMPLE_ROWS)
    bins = skip(work.histogram, SAMPLE_ROWS + SAMPLE_REACH)
    low, high = SAMPLE_REACH, -SAMPLE_REACH
    for row in range(rows):
        total = sums[row] + change * bits[row]
        bins[total] += work.histogram[row]
        low, high = min(low, total), max(high, total)
    best, bias, above = 0.0, 0.5, 0.0
    for total in range(high, low - 1, -1):
        above, bins[total] = above + bins[total], 0.0
        if abs(above) > best:
            best, bias = abs(above), 0.5 - total
    record(work.tally, 0).steps += 20 + 3 * rows // 2 + max(high - low, 0)
    return best, bias
