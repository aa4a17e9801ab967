"""Arithmetic on one vector and one row, sixteen inputs at a time.

The last 1 to 16 inputs are the tail, which can stay in registers. Those before are the head.
"""

import math
from typing import Any

from gatelearn_core.training.compiled.jit import Lanes, Pointer, inlined
from gatelearn_core.training.compiled.lanes import LANES, load, repeat, store, total, total_in_order
from gatelearn_core.training.compiled.pointers import prefetch, skip
from gatelearn_core.training.layout import Training

# Whether to standardize, and then each column's centre and scale.
Scaling = tuple[int, Pointer, Pointer]


@inlined
def inputs_at(row: Pointer, at: int, count: int, scaling: Scaling) -> Any:
    standardize, centre, scale = scaling
    inputs = load(row, at, count)
    return (inputs - load(centre, at, LANES)) * load(scale, at, LANES) if standardize else inputs


@inlined
def head_size(width: int) -> int:
    return (width - 1) & -LANES


@inlined
def tail_of(row: Pointer, width: int, scaling: Scaling) -> Lanes:
    return inputs_at(row, head_size(width), width - head_size(width), scaling)


@inlined
def dot(
    tails: Lanes, weights: Pointer, row: Pointer, width: int, scaling: Scaling, upcoming: Pointer
) -> Any:
    """w·x, given the products of the tails. Under 16 inputs it is summed as on paper.

    Meanwhile the `upcoming` row is fetched from memory.
    """
    prefetch(skip(upcoming, head_size(width)))
    if width < LANES:
        return total_in_order(tails, width)
    sums = tails
    for at in range(0, head_size(width), LANES):
        prefetch(skip(upcoming, at))
        sums = sums + load(weights, at, LANES) * inputs_at(row, at, LANES, scaling)
    return total(sums)


@inlined
def raw_dot(weights: Pointer, row: Pointer, width: int) -> Any:
    """w·x on a row as the user gave it."""
    as_given = (False, weights, weights)
    tails = load(weights, head_size(width), LANES) * tail_of(row, width, as_given)
    return dot(tails, weights, row, width, as_given, skip(row, rows_ahead(width) * width))


@inlined
def rows_ahead(width: int) -> int:
    """How far ahead to fetch a row, for it to arrive from memory in time."""
    return 16 if width < 64 else 6 if width < 256 else 3


@inlined
def add_to_head(weights: Pointer, steps: Lanes, row: Pointer, width: int, scaling: Scaling) -> None:
    """w += step * x."""
    for at in range(0, head_size(width), LANES):
        change = steps * inputs_at(row, at, LANES, scaling)
        store(weights, at, LANES, load(weights, at, LANES) + change)


@inlined
def fold(work: Training, trained: Pointer, raw: Pointer) -> bool:
    """Write the live vector that does on raw inputs what `trained` does on standardized ones.

    Returns whether all of it is finite: any weight that is not shows in the bias.
    """
    shift = repeat(0.0)
    for at in range(0, work.width, LANES):
        weights = load(trained, at, LANES) * load(work.scale, at, LANES)
        store(raw, at, LANES, weights)
        shift = shift + weights * load(work.centre, at, LANES)
    raw[work.bias_at] = trained[work.bias_at] - total(shift)
    return math.isfinite(raw[work.bias_at])


@inlined
def copy_out(work: Training, live: Pointer, target: Pointer) -> None:
    """Write a live vector without its padding."""
    for at in range(0, work.width, LANES):
        store(target, at, work.width - at, load(live, at, LANES))
    target[work.width] = live[work.bias_at]
