"""A binary decision diagram, shared by all targets. A node takes two gates, or often just one.

The order of its inputs decides its size, and is chosen by a beam search from the top. A function
is a row of 1 (true), -1 (false) and 0 (either), with a cell for each value of the inputs left.
"""

from __future__ import annotations

from collections.abc import Generator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gatelearn_core.synthesis.circuit import TRUE, Builder, Literal

Functions = NDArray[np.int8]

_CELLS_A_LEVEL = 2**23  # the beam narrows so that it looks at no more than these


class _Level(NamedTuple):
    """The nodes that ask for one input. Their children are literals of the next level's nodes."""

    input: Literal
    low: NDArray[np.intp]
    high: NDArray[np.intp]
    direction: NDArray[np.intp]  # 1 if the input can only turn the node on, -1 if only off


class _Top(NamedTuple):
    """The upper levels of a diagram, and the functions that are left."""

    gates: int
    levels: tuple[_Level, ...]
    inputs: tuple[Literal, ...]
    functions: Functions


def diagram(
    builder: Builder, inputs: list[Literal], functions: Functions, one_gate: bool, most_gates: int
) -> Generator[None, None, list[Literal] | None]:
    """Add functions of these inputs, and give their literals, unless that takes too many gates.

    `one_gate` says whether the limits allow a gate with the weights 2, 1 and 1.
    """
    beam = [_Top(0, (), tuple(inputs), functions)]
    for _ in inputs:
        tries = [(top, at) for top in beam for at in range(len(top.inputs))]
        tops: dict[tuple[Literal, ...], _Top] = {}
        for top, at in tries[: 1 + _CELLS_A_LEVEL // (1 + beam[0].functions.size)]:
            longer = _split(top, at)
            tops[longer.inputs] = min(tops.get(longer.inputs, longer), longer, key=_promise)
            yield
        beam = sorted(tops.values(), key=_promise)[: max(1, len(inputs) - 3)]
        if beam[0].gates > most_gates:
            return None
    below = [TRUE]
    for level in reversed(beam[0].levels):
        nodes = []
        for low, high, direction in np.column_stack(level[1:]).tolist():
            children = below[low >> 1] ^ low & 1, below[high >> 1] ^ high & 1
            nodes.append(_choice(builder, level.input, *children, direction, one_gate))
            yield
        below = [*nodes, TRUE]
    return below[:-1]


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
    direction = np.subtract((low <= high).all(axis=1), (low >= high).all(axis=1), dtype=np.intp)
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
