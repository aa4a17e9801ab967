"""Arithmetic on one vector (weights, then the bias) and one row.

Whole sixteens of inputs go through lanes, and the rest from left to right. So under 16 inputs the
sum is the one on paper.
"""

import math

import numpy as np

from gatelearn_core.training.compiled.jit import Pointer, inlined
from gatelearn_core.training.compiled.lanes import LANES, load, repeat, store, total
from gatelearn_core.training.layout import Training


@inlined
def weighted_sum(
    vector: Pointer, row: Pointer, width: int, scaled: int, centre: Pointer, scale: Pointer
) -> float:
    """w·x + b, where x is the row as it stands or, if `scaled`, standardized."""
    wide = width & -LANES
    rest = 0.0
    for at in range(wide, width):
        x = np.float64(row[at])
        rest += vector[at] * ((x - centre[at]) * scale[at] if scaled else x)
    if wide:
        sums = repeat(0.0)
        for at in range(0, wide, LANES):
            xs = load(row, at)
            if scaled:
                xs = (xs - load(centre, at)) * load(scale, at)
            sums = sums + load(vector, at) * xs
        rest += total(sums)
    return rest + vector[width]  # type: ignore[no-any-return]


@inlined
def add_row(
    vector: Pointer,
    step: float,
    row: Pointer,
    width: int,
    scaled: int,
    centre: Pointer,
    scale: Pointer,
) -> None:
    """w += step * x."""
    wide = width & -LANES
    for at in range(0, wide, LANES):
        xs = load(row, at)
        if scaled:
            xs = (xs - load(centre, at)) * load(scale, at)
        store(vector, at, load(vector, at) + repeat(step) * xs)
    for at in range(wide, width):
        x = np.float64(row[at])
        vector[at] += step * ((x - centre[at]) * scale[at] if scaled else x)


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
