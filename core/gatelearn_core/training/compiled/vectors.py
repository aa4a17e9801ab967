"""Arithmetic on one vector (weights, then the bias) and one row, sixteen inputs at a time."""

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
    return (inputs - load(centre, at, count)) * load(scale, at, count) if standardize else inputs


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
    """w += step * x. `weights` has room up to the next multiple of 16."""
    last, steps = (width - 1) & -LANES, repeat(step)
    for at in range(0, last, LANES):
        store(weights, at, load(weights, at, LANES) + steps * inputs_at(row, at, LANES, scaling))
    rest = steps * inputs_at(row, last, width - last, scaling)
    store(weights, last, load(weights, last, LANES) + rest)


@inlined
def fold(work: Training, trained: Pointer, raw: Pointer) -> bool:
    """Write the vector that does on raw inputs what `trained` does on standardized ones.

    Returns whether all of it is finite.
    """
    bias, finite = trained[work.width], True
    for at in range(work.width):
        raw[at] = trained[at]
        if work.standardize:
            raw[at] *= work.scale[at]
            bias -= raw[at] * work.centre[at]
        finite &= math.isfinite(raw[at])
    raw[work.width] = bias
    return finite and math.isfinite(bias)


@inlined
def copy(source: Pointer, target: Pointer, width: int) -> None:
    for at in range(width + 1):
        target[at] = source[at]
