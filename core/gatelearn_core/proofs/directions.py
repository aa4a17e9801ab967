"""Finds an input that acts on an output in both directions, which no single weight can."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from gatelearn_core.data.dataset import Dataset

_WIDEST = 62  # a row is read as one integer
_MOST_ROWS = 2**12


class BothDirections(NamedTuple):
    """In both rows the input is 0. Raising it turns the output on in one, and off in the other."""

    input: int
    turns_on: int
    turns_off: int


def both_directions(dataset: Dataset, output: int, witness: Iterable[int]) -> BothDirections | None:
    """Among the witness's rows or, in a small table, among all."""
    height, width = dataset.inputs.shape
    if not dataset.is_binary or width > _WIDEST:
        return None
    bits = 1 << np.arange(width)
    for rows in (np.array([*witness], int), np.arange(height if height <= _MOST_ROWS else 0)):
        rows = rows[dataset.cares[rows, output]]
        keys, is_true = (dataset.inputs[rows] != 0) @ bits, dataset.targets[rows, output]
        for position, bit in enumerate(bits):
            rises, falls = (
                rows[(is_true != to) & (keys & bit == 0) & np.isin(keys | bit, keys[is_true == to])]
                for to in (True, False)
            )
            if len(rises) and len(falls):
                return BothDirections(position, int(rises[0]), int(falls[0]))
    return None
