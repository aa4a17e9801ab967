"""The kernel that predicts. Its sums are those of training."""

import math

from gatelearn_core.compiler.jit import Activate, Pointer, inlined
from gatelearn_core.compiler.pointers import prefetch, skip
from gatelearn_core.compiler.vectors import stored_dot
from gatelearn_core.models.neurons import Response


@inlined
def respond(work: Response, activate: Activate) -> int:
    """Each branch inlines a loop of its own, so dense rows pay nothing for sparse ones."""
    return _respond(work, activate, True) if work.sparse else _respond(work, activate, False)


@inlined
def _respond(work: Response, activate: Activate, sparse: bool) -> int:
    """Every neuron's sum for every row, and whether it fires."""
    stop, width = 0, work.width
    while stop < work.rows:  # a few rows at a time, which stay in the cache for all outputs
        start, stop = stop, min(stop + work.block, work.rows)
        rows = skip(work.inputs, start * work.row_step)
        if work.column_step != 1 or work.row_step != width:  # as in a data frame
            for at in range(width):
                column = skip(rows, at * work.column_step)
                prefetch(skip(column, 2 * work.block * work.row_step))
                for index in range(stop - start):
                    work.staged[index * width + at] = column[index * work.row_step]
            rows = work.staged
        for output in range(work.outputs):
            weights, exact = skip(work.weights, output * work.stride), work.exact[output]
            for index in range(start, stop):
                row, bias = skip(rows, (index - start) * width), work.biases[output]
                z = stored_dot(weights, work, index, row, sparse) + bias
                if exact and abs(z) <= rounding_error(weights, row, width, bias) < math.inf:
                    z = 0.0  # a tie on paper, as in 0.1 + 0.2 - 0.3
                at = index * work.outputs + output
                work.sums[at], work.fires[at] = z, activate(z, work.control) > work.midpoint
    return work.rows


@inlined
def rounding_error(weights: Pointer, row: Pointer, width: int, bias: float) -> float:
    """The most by which the float sum can differ from that of the decimals."""
    size = abs(bias)
    for at in range(width):
        size += abs(weights[at] * row[at])
    return size * (width + 3) * 2.0**-53
