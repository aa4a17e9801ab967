"""A binary decision diagram, shared by all targets. A node takes two gates, or often just one.

The order of its inputs decides its size, and is chosen by a beam search from the top. A function
is a row of 1 (true), -1 (false) and 0 (either), with a cell for each value of the inputs left.
"""

from __future__ import annotations

from collections.abc import Generator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gatelearn_core.synthesis.circuit import TRUE, Builder, Circuit, Literal, literal
from gatelearn_core.synthesis.table import Table

Functions = NDArray[np.int8]

_MOST_INPUTS = 16
_CELLS_A_LEVEL = 2**23  # the beam narrows so that it looks at no more than these


class _Level(NamedTuple):
    """The nodes that ask for one input. Their children are literals of the next level's nodes."""

    input: int
    low: NDArray[np.intp]
    high: NDArray[np.intp]
    direction: NDArray[np.intp]  # 1 if the input can only turn the node on, -1 if only off


class _Top(NamedTuple):
    """The upper levels of a diagram, and the functions that are left."""

    gates: int
    levels: tuple[_Level, ...]
    inputs: tuple[int, ...]
    functions: Functions


def diagram(
    table: Table, fanin: int, max_weight: int, most_gates: int
) -> Generator[None, None, Circuit | None]:
    """The circuit, unless the table has too many inputs or it needs more than `most_gates`."""
    if table.width > _MOST_INPUTS:
        return None
    functions = np.zeros((len(table.targets), 1 << table.width), np.int8)
    cells = table.rows @ (1 << np.arange(table.width)[::-1])
    for function, (on, off) in zip(functions, table.targets, strict=True):
        function[cells] = table.bits(on).view(np.int8) - table.bits(off).view(np.int8)
        yield
    beam = [_Top(0, (), tuple(range(table.width)), functions)]
    for _ in range(table.width):
        tries = [(top, at) for top in beam for at in range(len(top.inputs))]
        tops: dict[tuple[int, ...], _Top] = {}
        for top, at in tries[: 1 + _CELLS_A_LEVEL // (1 + beam[0].functions.size)]:
            longer = _split(top, at)
            tops[longer.inputs] = min(tops.get(longer.inputs, longer), longer, key=_promise)
            yield
        beam = sorted(tops.values(), key=_promise)[: max(1, table.width - 3)]
        if beam[0].gates > most_gates:
            return None
    builder, below = Builder(table.width), [TRUE]
    for level in reversed(beam[0].levels):
        nodes = []
        for low, high, direction in np.column_stack(level[1:]).tolist():
            children = below[low >> 1] ^ low & 1, below[high >> 1] ^ high & 1
            one_gate = fanin > 2 and max_weight > 1
            nodes.append(_choice(builder, literal(level.input), *children, direction, one_gate))
            yield
        below = [*nodes, TRUE]
    return builder.circuit(below[:-1]) if len(builder.nodes) <= most_gates else None


def _promise(top: _Top) -> int:
    return top.gates + 2 * len(top.functions)


def _split(top: _Top, at: int) -> _Top:
    """Add the level that asks for `top.inputs[at]`."""
    count, cells = top.functions.shape
    halves = top.functions.reshape(count, 1 << at, 2, cells >> at + 1)
    low, high = (halves[:, :, side].reshape(count, cells // 2) for side in (0, 1))
    is_idle = (low * high >= 0).all(axis=1)  # don't-cares can make the input needless
    merged = np.sign(low[is_idle] + high[is_idle])
    children = np.concatenate([low, high])
    children[np.tile(is_idle, 2)] = np.tile(merged, (2, 1))
    functions, literals = _distinct(children)
    direction = (low <= high).all(axis=1).astype(np.intp) - (low >= high).all(axis=1)
    level = _Level(top.inputs[at], literals[:count], literals[count:], direction)
    gates = top.gates + int((2 - np.abs(direction[~is_idle])).sum())
    return _Top(gates, (*top.levels, level), top.inputs[:at] + top.inputs[at + 1 :], functions)


def _distinct(functions: Functions) -> tuple[Functions, NDArray[np.intp]]:
    """The functions that differ by more than their sense, and each given one as their literal."""
    signs = functions[np.arange(len(functions)), (functions != 0).argmax(axis=1)]
    upright = functions * signs[:, None]
    is_constant = (upright >= 0).all(axis=1).tolist()
    numbers: dict[bytes, int] = {}
    found = [
        -1 if constant else numbers.setdefault(function.tobytes(), len(numbers))
        for function, constant in zip(upright, is_constant, strict=True)
    ]
    distinct = np.frombuffer(b"".join(numbers), np.int8).reshape(len(numbers), functions.shape[1])
    return distinct, 2 * np.array(found, np.intp) + (signs < 0)


def _choice(
    builder: Builder, asked: Literal, low: Literal, high: Literal, direction: int, one_gate: bool
) -> Literal:
    """`high` if asked, else `low`."""
    if low == high:
        return low
    if direction < 0:
        asked, low, high = asked ^ 1, high, low
    if not direction:
        low = builder.all_of([asked ^ 1, low], 2)
    if one_gate and min(low, high) >= 0 and low >> 1 != high >> 1:
        return builder.gate([low, asked, high], [2, 1, 1], 2)
    return builder.any_of([low, builder.all_of([asked, high], 2)], 2)
