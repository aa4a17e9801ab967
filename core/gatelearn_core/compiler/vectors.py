"""Arithmetic on weights and a row, sixteen inputs at a time.

The last 1 to 16 inputs are the tail, which stays in registers. Those before are the head.
"""

from typing import Any, NamedTuple

from gatelearn_core.compiler.jit import Lanes, Pointer, inlined
from gatelearn_core.compiler.lanes import LANES, load, repeat, store, total, total_in_order
from gatelearn_core.compiler.pointers import prefetch, skip

# Whether to standardize, and then each column's centre and scale.
Scaling = tuple[int, Pointer, Pointer]


class Weights(NamedTuple):
    head: Pointer  # padded with zeros to a multiple of 16
    tail: Lanes


class Row(NamedTuple):
    head: Pointer
    tail: Lanes
    width: int
    scaling: Scaling
    upcoming: Pointer  # a later row, which is fetched from memory while this one is summed


@inlined
def dot(w: Weights, x: Row) -> Any:
    """w·x. Under 16 inputs it is summed as on paper."""
    prefetch(skip(x.upcoming, head_size(x.width)))
    sums = w.tail * x.tail
    if x.width < LANES:
        return total_in_order(sums, x.width)
    for at in range(0, head_size(x.width), LANES):
        prefetch(skip(x.upcoming, at))
        sums = sums + load(w.head, at, LANES) * inputs_at(x.head, at, LANES, x.scaling)
    return total(sums)


@inlined
def add(w: Weights, step: float, x: Row) -> Weights:
    """w + step * x. The head changes in place."""
    steps = repeat(step)
    tail = w.tail + steps * x.tail
    for at in range(0, head_size(x.width), LANES):
        change = steps * inputs_at(x.head, at, LANES, x.scaling)
        store(w.head, at, LANES, load(w.head, at, LANES) + change)
    return Weights(w.head, tail)


@inlined
def raw_dot(weights: Pointer, row: Pointer, width: int) -> Any:
    """w·x on a row as the user gave it."""
    as_given = (False, weights, weights)
    upcoming = skip(row, rows_ahead(width) * width)
    x = Row(row, tail_of(row, width, as_given), width, as_given, upcoming)
    return dot(load_weights(weights, width), x)


@inlined
def load_weights(vector: Pointer, width: int) -> Weights:
    return Weights(vector, load(vector, head_size(width), LANES))


@inlined
def store_weights(w: Weights, width: int) -> None:
    store(w.head, head_size(width), LANES, w.tail)


@inlined
def tail_of(row: Pointer, width: int, scaling: Scaling) -> Lanes:
    return inputs_at(row, head_size(width), width - head_size(width), scaling)


@inlined
def inputs_at(row: Pointer, at: int, count: int, scaling: Scaling) -> Any:
    standardize, centre, scale = scaling
    inputs = load(row, at, count)
    return (inputs - load(centre, at, LANES)) * load(scale, at, LANES) if standardize else inputs


@inlined
def head_size(width: int) -> int:
    return (width - 1) & -LANES


@inlined
def rows_ahead(width: int) -> int:
    """How far ahead to fetch a row, for it to arrive from memory in time."""
    return 16 if width < 64 else 6 if width < 256 else 3
