"""Arithmetic on weights and a row, sixteen inputs at a time.

The last 1 to 16 inputs are the tail, which stays in registers. Those before are the head.
A sparse row has only its values, in `head`, and its `entries` say where they belong.
"""

from typing import Any, NamedTuple

import numpy as np

from gatelearn_core.compiler.jit import Lanes, Pointer, inlined
from gatelearn_core.compiler.lanes import (
    LANES,
    load,
    repeat,
    store,
    total,
    total_in_order,
)
from gatelearn_core.compiler.pointers import prefetch, skip

# Whether to standardize, and then each column's centre and scale.
Scaling = tuple[int, Pointer, Pointer]


class Weights(NamedTuple):
    head: Pointer  # padded with zeros to a multiple of 16
    tail: Lanes


class Entries(NamedTuple):
    """Where the values of a sparse row belong."""

    size: int  # negative for a dense row
    columns: Pointer
    upcoming: Pointer  # the columns of the upcoming row


class Row(NamedTuple):
    head: Pointer
    tail: Lanes
    width: int
    scaling: Scaling
    upcoming: Pointer  # a later row, which is fetched from memory while this one is summed
    entries: Entries


@inlined
def dot(w: Weights, x: Row) -> Any:
    """w·x. Under 16 inputs it is summed as on paper."""
    if x.entries.size >= 0:
        return _sparse_dot(w.head, x)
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
    if x.entries.size >= 0:
        for at in range(x.entries.size):
            w.head[x.entries.columns[at]] += step * _entry(x, at)
        return load_weights(w.head, x.width)
    steps = repeat(step)
    tail = w.tail + steps * x.tail
    for at in range(0, head_size(x.width), LANES):
        change = steps * inputs_at(x.head, at, LANES, x.scaling)
        store(w.head, at, LANES, load(w.head, at, LANES) + change)
    return Weights(w.head, tail)


@inlined
def _sparse_dot(weights: Pointer, x: Row) -> Any:
    """Four partial sums take the terms in turn, so that none waits for the one before."""
    (count, columns, upcoming), at = x.entries, 0
    first = second = third = fourth = 0.0
    while at + 4 <= count:
        if at % LANES == 0:
            prefetch(skip(x.upcoming, at))
            prefetch(skip(upcoming, at))
        first += weights[columns[at]] * _entry(x, at)
        second += weights[columns[at + 1]] * _entry(x, at + 1)
        third += weights[columns[at + 2]] * _entry(x, at + 2)
        fourth += weights[columns[at + 3]] * _entry(x, at + 3)
        at += 4
    for rest in range(at, count):
        first += weights[columns[rest]] * _entry(x, rest)
    return (first + second) + (third + fourth)


@inlined
def _entry(x: Row, at: int) -> Any:
    (standardize, centre, scale), column = x.scaling, x.entries.columns[at]
    value = np.float64(x.head[at])
    return (value - centre[column]) * scale[column] if standardize else value


@inlined
def sparse_row(work: Any, index: int, upcoming: int, scaling: Scaling) -> Row:
    """A row of a kernel's sparse inputs."""
    start, later = work.starts[index], work.starts[upcoming]
    count, columns = work.starts[index + 1] - start, work.columns
    entries = Entries(count, skip(columns, start), skip(columns, later))
    values, ahead = skip(work.inputs, start), skip(work.inputs, later)
    return Row(values, repeat(0.0), work.width, scaling, ahead, entries)


@inlined
def dense_row(work: Any, row: Pointer, tail: Lanes, upcoming: Pointer, scaling: Scaling) -> Row:
    return Row(row, tail, work.width, scaling, upcoming, Entries(-1, work.columns, work.columns))


@inlined
def stored_dot(weights: Pointer, work: Any, index: int, row: Pointer, sparse: bool) -> Any:
    """w·x on a row of a kernel's inputs as the user gave it. If it is dense, it lies at `row`."""
    as_given, width = (False, weights, weights), work.width
    if sparse:
        return _sparse_dot(weights, sparse_row(work, index, index + 1, as_given))
    upcoming = skip(row, rows_ahead(width) * width)
    x = dense_row(work, row, tail_of(row, width, as_given), upcoming, as_given)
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
