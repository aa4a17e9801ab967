"""Each column's range, mean and standard deviation, in one order on every CPU."""

import math

import numpy as np

from gatelearn_core.compiler.jit import inlined
from gatelearn_core.compiler.pointers import skip
from gatelearn_core.training.arguments import Moments


@inlined
def measure(work: Moments, _: None) -> int:
    """No sum overflows, even for inputs of ±1e308."""
    least, most, mean, deviation = work.least, work.most, work.mean, work.deviation
    for at in range(work.width):
        least[at], most[at], mean[at], deviation[at] = math.inf, -math.inf, 0.0, 0.0
    for index in range(work.rows):
        if work.seen[index]:
            row = skip(work.inputs, index * work.width)
            for at in range(work.width):
                x = np.float64(row[at])
                least[at] = x if x < least[at] else least[at]
                most[at] = x if x > most[at] else most[at]
                mean[at] += x * work.share
    for at in range(work.width):
        mean[at] = min(max(mean[at], least[at]), most[at])  # exact for a constant column
        # From here on `most` is the unit in which squares are summed, and `least` its inverse.
        most[at] = max(-least[at], most[at], 1e-300)
        least[at] = 1 / most[at]
    for index in range(work.rows):
        if work.seen[index]:
            row = skip(work.inputs, index * work.width)
            for at in range(work.width):
                gap = np.float64(row[at]) * least[at] - mean[at] * least[at]
                deviation[at] += gap * gap
    for at in range(work.width):
        deviation[at] = math.sqrt(deviation[at] * work.share) * most[at]
    return work.rows
