"""The kernel that predicts. Its sums are those of training."""

from gatelearn_core.compiler.jit import Activate, inlined
from gatelearn_core.compiler.pointers import prefetch, skip
from gatelearn_core.compiler.vectors import raw_dot
from gatelearn_core.models.neurons import Response


@inlined
def respond(work: Response, activate: Activate) -> int:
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
            weights = skip(work.weights, output * work.stride)
            for index in range(start, stop):
                z = (
                    raw_dot(weights, skip(rows, (index - start) * width), width)
                    + work.biases[output]
                )
                at = index * work.outputs + output
                work.sums[at], work.fires[at] = z, activate(z, work.control) > work.midpoint
    return work.rows
