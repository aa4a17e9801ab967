"""The true minimum of each function of 4 inputs, by exhaustion. It shares no code with the search.

A function is a number whose bit r is its value in row r.
"""

from __future__ import annotations

import itertools
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

_ROWS = np.array(list(itertools.product((0, 1), repeat=4)))
_PLACES = 1 << np.arange(16)


@cache
def least_gates() -> NDArray[Any]:
    """For each function, the gates that it needs.

    Where two gates do not suffice it gives 3, a bound that any checked network of 3 gates meets.
    """
    one_gate = _threshold_functions(4, 3)
    # A second gate reads the inputs and the first gate, which picks one half of its table.
    second = _threshold_functions(5, 5)
    two_gates = np.zeros(2**16, bool)
    for first in one_gate:
        two_gates[second & 0xFFFF & ~first | second >> 16 & first] = True
    gates = np.where(two_gates, 2, 3)
    gates[one_gate] = 1
    wires = np.array([0, *(_ROWS.T @ _PLACES)])
    gates[wires] = gates[wires ^ 0xFFFF] = 0
    return gates


def classes() -> dict[int, int]:
    """One function of each class under negation and permutation, with the gates that it needs."""
    least: dict[int, int] = {}
    seen = np.zeros(2**16, bool)
    orders = [
        (_ROWS[:, order] ^ negated) @ [8, 4, 2, 1]
        for order in itertools.permutations(range(4))
        for negated in _ROWS
    ]
    for function in range(2**16):
        if not seen[function]:
            members = bits_of(function)[np.array(orders)] @ _PLACES
            seen[members] = seen[members ^ 0xFFFF] = True
            least[function] = int(least_gates()[function])
    return least


def bits_of(function: int) -> NDArray[Any]:
    return function >> np.arange(16) & 1


def _threshold_functions(inputs: int, largest: int) -> NDArray[np.int64]:
    """Weights up to 3 give all those of 4 inputs, and up to 5 all those of 5 (OEIS A003218)."""
    rows = np.array(list(itertools.product((0, 1), repeat=inputs)), np.int8)
    weights = np.array(
        list(itertools.product(range(-largest, largest + 1), repeat=inputs)), np.int8
    )
    sums, reach = weights @ rows.T, inputs * largest
    tables = (np.packbits(sums >= at, axis=1, bitorder="little") for at in range(-reach, reach + 2))
    functions = np.unique(np.concatenate([table.view(f"<u{2**inputs // 8}") for table in tables]))
    if len(functions) != {4: 1882, 5: 94_572}[inputs]:
        raise RuntimeError("the threshold functions are not as many as OEIS A000609 says")
    return functions.astype(np.int64)
