"""Arithmetic on one vector and one row, sixteen inputs at a time."""

import math
from typing import Any

from gatelearn_core.training.compiled.jit import Pointer, inlined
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
def dot(weights: Pointer, row: Pointer, width: int, scaling: Scaling, upcoming: Pointer) -> Any:
    """w·x. Under 16 inputs it is summed from left to right, as on paper.

    Meanwhile the `upcoming` row is fetched from memory.
    """
    last = (width - 1) & -LANES
    prefetch(skip(upcoming, last))
    sums = load(weights, last, width - last) * inputs_at(row, last, width - last, scaling)
    if width < LANES:
        return total_in_order(sums, width)
    for at in range(0, last, LANES):
        prefetch(skip(upcoming, at))
        sums = sums + load(weights, at, LANES) * inputs_at(row, at, LANES, scaling)
    return total(sums)


@inlined
def add_row(weights: Pointer, step: float, row: Pointer, width: int, scaling: Scaling) -> None:
    """w += step * x, in live weights."""
    last, steps = (width - 1) & -LANES, repeat(step)
    for at in range(0, last, LANES):
        change = steps * inputs_at(row, at, LANES, scaling)
        store(weights, at, LANES, load(weights, at, LANES) + change)
    change = steps * inputs_at(row, last, width - last, scaling)
    store(weights, last, LANES, load(weights, last, LANES) + change)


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
