"""Checks proofs in integers and fractions. It imports nothing of the solver, or of gatelearn.

`inputs` is rows by columns; `targets` and `cares` have one boolean a row. A float input stands
for its shortest decimal. `poll` is called between steps, and may raise to stop a long check.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from operator import mul
from typing import Any

import numpy as np
from numpy.typing import NDArray

_Exact = int | Fraction
_Bits = NDArray[np.bool_]
_CELLS_AT_ONCE = 2**18
_GRID_BITS = 22  # coarser than float32, so that a float and its decimal lie within half a step


def separates(
    inputs: NDArray[Any], targets: _Bits, cares: _Bits, weights: Sequence[_Exact], threshold: _Exact
) -> bool:
    """Whether `weights · row >= threshold` holds on the true rows and on none of the false."""
    return (
        len(weights) == inputs.shape[1]
        and all(isinstance(number, _Exact) for number in (*weights, threshold))
        and next(wrong_rows(inputs, targets, cares, weights, threshold), None) is None
    )


def refutes(
    inputs: NDArray[Any],
    targets: _Bits,
    cares: _Bits,
    witness: Mapping[int, _Exact],
    poll: Callable[[], None] = lambda: None,
) -> bool:
    """Whether the witness's true and false rows have equal total multipliers and equal sums."""
    signed = []
    for row, times in witness.items():
        if not (0 <= row < len(inputs) and cares[row] and isinstance(times, _Exact) and times > 0):
            return False
        signed.append(times if targets[row] else -times)
    if not signed or sum(signed) != 0:
        return False
    for column in inputs.take(list(witness), axis=0).T:
        poll()
        if _dot(signed, column) != 0:
            return False
    return True


def wrong_rows(
    inputs: NDArray[Any],
    targets: _Bits,
    cares: _Bits,
    weights: Sequence[_Exact],
    threshold: _Exact,
    poll: Callable[[], None] = lambda: None,
) -> Iterator[int]:
    """The rows on which the rule and the target differ."""
    step = max(1024, _CELLS_AT_ONCE // len(weights))
    for start in range(0, len(inputs), step):
        poll()
        block = slice(start, start + step)
        fires, silent = _settle(inputs[block], weights, threshold)
        right = (fires & targets[block]) | (silent & ~targets[block])
        for row in np.flatnonzero(cares[block] & ~right) + start:
            poll()
            if (_dot(weights, inputs[row]) >= threshold) != targets[row]:
                yield int(row)


def _settle(
    block: NDArray[Any], weights: Sequence[_Exact], threshold: _Exact
) -> tuple[_Bits, _Bits]:
    """The rows that surely reach the threshold, and those that surely do not, by 64-bit sums."""
    if block.dtype == np.uint8 and all(type(w) is int and abs(w) < 2**32 for w in weights):
        fires = np.einsum("ij,j", block, np.array(weights, np.int64)) >= math.ceil(threshold)
        return fires, ~fires
    # Round each column to a grid whose step is a power of two: an input moves by at most a step.
    largest = np.maximum(
        np.abs(block).max(axis=0).astype(float),
        np.finfo(block.dtype).tiny if block.dtype.kind == "f" else 1,
    )
    powers = np.frexp(largest)[1] - _GRID_BITS
    steps = np.rint(np.ldexp(block.astype(float), -powers)).astype(np.int64)
    per_step = [w * Fraction(2) ** int(power) for w, power in zip(weights, powers, strict=True)]
    # Round the weights too, each by less than one, at a size that no sum can overflow from.
    scale = Fraction(2 ** (61 - _GRID_BITS)) / (sum(map(abs, per_step)) or 1)
    rounded = [math.trunc(w * scale) for w in per_step]
    error = sum(map(abs, rounded)) + len(rounded) * (2**_GRID_BITS + 1)
    sums = steps @ np.array(rounded, np.int64)
    level = math.ceil(threshold * scale)
    return sums >= level + error, sums < level - error


def _dot(factors: Sequence[_Exact], values: NDArray[Any]) -> _Exact:
    if values.dtype.kind != "f":
        total: _Exact = sum(map(mul, factors, values.tolist()))
        return total
    if values.dtype == np.float32:
        texts = [np.format_float_scientific(value) for value in values]
    else:
        texts = [repr(value) for value in values.tolist()]
    ratios = [Decimal(text).as_integer_ratio() for text in texts]
    common = math.lcm(*(below for _, below in ratios))
    whole = [above * (common // below) for above, below in ratios]
    return Fraction(sum(map(mul, factors, whole)), common)
