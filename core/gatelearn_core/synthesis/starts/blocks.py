"""Splits off blocks of inputs that matter only through one bit, and draws a diagram of the rest.

Such a bit takes the place of its block, and may join the next. A diagram alone would copy a block's
gates for every way in which the inputs above it can be set.
"""

from __future__ import annotations

from collections.abc import Generator
from itertools import chain, combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gatelearn_core.synthesis.circuit import Builder, Circuit, literal
from gatelearn_core.synthesis.starts.diagram import Functions, diagram
from gatelearn_core.synthesis.table import Table

_MOST_INPUTS = 16
_SAMPLE = 64  # cells, which are enough to rule out nearly every block


def blocks(table: Table, one_gate: bool, most_gates: int) -> Generator[None, None, Circuit | None]:
    """The circuit, unless the table has too many inputs or it needs more than `most_gates`."""
    if table.width > _MOST_INPUTS:
        return None
    functions = np.zeros((len(table.targets), 1 << table.width), np.int8)
    cells = table.rows @ (1 << np.arange(table.width)[::-1])
    for function, (on, off) in zip(functions, table.targets, strict=True):
        function[cells] = table.bits(on).view(np.int8) - table.bits(off).view(np.int8)
        yield
    builder, inputs = Builder(table.width), [*map(literal, range(table.width))]
    while found := (yield from _find_block(functions, [*map(builder.level, inputs)])):
        block, is_true = found
        bit = np.where(is_true, np.int8(1), np.int8(-1))[None]
        made = yield from diagram(builder, [inputs[at] for at in block], bit, one_gate, most_gates)
        if made is None:
            return None
        by_block = _by_block(np.arange(functions.shape[1]), block)
        functions = functions.take(by_block[[0, int(is_true.argmax())]].ravel(), axis=1)
        inputs = [*made, *(each for at, each in enumerate(inputs) if at not in block)]
    roots = yield from diagram(builder, inputs, functions, one_gate, most_gates)
    return builder.circuit(roots) if roots and len(builder.nodes) <= most_gates else None


def _find_block(
    functions: Functions, levels: list[int]
) -> Generator[None, None, tuple[tuple[int, ...], NDArray[np.bool_]] | None]:
    """Two or three inputs, the shallowest first, and their bit for each of their values."""
    width = len(levels)
    columns = np.ascontiguousarray(functions.T).view(f"V{len(functions)}")[:, 0]
    codes = np.unique(columns, return_inverse=True)[1]  # equal where all the functions are
    changes = np.flatnonzero(np.diff(codes))
    sample = changes[:: 1 + len(changes) // _SAMPLE]
    candidates = chain.from_iterable(combinations(range(width), n) for n in (2, 3) if n < width)
    for block in sorted(
        candidates, key=lambda block: (len(block), max(levels[at] for at in block))
    ):
        values = np.zeros(1, np.intp)
        for at in block:
            values = np.add.outer(values, [0, 1 << width - 1 - at]).ravel()
        if _sides(codes[values[:, None] | sample & ~values[-1]]) is not None:
            is_true = _sides(_by_block(codes, block))
            if is_true is not None and is_true.any():
                return block, is_true
            yield
    return None


def _by_block(cells: NDArray[Any], block: tuple[int, ...]) -> NDArray[Any]:
    """The cells, with a row for each value of the block's inputs."""
    cube = cells.reshape([2] * (len(cells).bit_length() - 1))
    return np.moveaxis(cube, block, range(len(block))).reshape(1 << len(block), -1)


def _sides(rows: NDArray[Any]) -> NDArray[np.bool_] | None:
    """Which rows differ from the first, if all those are alike."""
    differs: NDArray[np.bool_] = (rows != rows[0]).any(axis=1)
    return differs if (rows[differs] == rows[differs.argmax()]).all() else None
