"""The learning rule, and the prediction that shares its arithmetic."""

from collections.abc import Callable

from gatelearn_core.training.compiled.jit import Pointer, Record, inlined
from gatelearn_core.training.compiled.lanes import LANES, load, repeat, store
from gatelearn_core.training.compiled.pointers import keep_branch, prefetch, skip
from gatelearn_core.training.compiled.vectors import (
    add_to_head,
    dot,
    head_size,
    raw_dot,
    rows_ahead,
    tail_of,
)
from gatelearn_core.training.layout import DONT_CARE, TRUE, Response, Training

# Takes z, and the control record in which to report that the plugin raised.
Activate = Callable[[float, Pointer], float]
# The first turn and the one after the last; then where row 0 would be, and the step between rows.
Block = tuple[int, int, Pointer, int]


@inlined
def learn(
    work: Training,
    activate: Activate,
    run: Record,
    vector: Pointer,
    tally: Record,
    block: Block,
) -> None:
    """Meet a block of the epoch's rows, one after another.

    `w` and `x` are the tails of the weights and the row: for up to 16 inputs, all there is.
    """
    width, marks = work.width, skip(work.marks, run.output * work.rows)
    scaling, midpoint = (work.standardize, work.centre, work.scale), (work.low + work.high) / 2
    w, b, rate = load(vector, head_size(width), LANES), vector[work.bias_at], run.learning_rate
    met, errors, loss, erratic = tally.rows, tally.errors, tally.loss, tally.erratic
    overflow = 0.0
    # Each row is loaded a turn early: after a mispredicted branch it is already there.
    next_x = tail_of(row_at(work, block, block[0]), width, scaling)
    for turn in range(block[0], block[1]):
        x, next_x = next_x, tail_of(row_at(work, block, turn + 1), width, scaling)
        row, mark = row_at(work, block, turn), marks[index_at(work, turn)]
        if mark > TRUE:
            continue
        target, opposite = (work.high, work.low) if mark == TRUE else (work.low, work.high)

        z = (
            dot(w * x, vector, row, width, scaling, row_at(work, block, turn + rows_ahead(width)))
            + b
        )
        output = activate(z, work.control)
        if erratic or output != target:  # a step of zero changes no bit, and needs no guess
            error = target - output
            if not erratic and output == opposite:
                keep_branch()
                error = target - opposite  # the same number, but the CPU need not wait for z
            step = rate * error
            w = w + repeat(step) * x
            add_to_head(vector, repeat(step), row, width, scaling)
            if work.learn_bias:
                b += step
            errors += (output > midpoint) != (mark == TRUE)
            loss += error * error

        overflow += z - z  # NaN once a sum is not finite, which a step function would hide
        if work.trace:
            line = skip(work.steps, (run.epochs * work.rows + met) * (width + 5))
            line[0], line[1], line[2], line[3] = index_at(work, turn), z, output, target - output
            store(line, 4, width, w)
            line[width + 4] = b
        met += 1
    store(vector, head_size(width), LANES, w)
    vector[work.bias_at] = b
    tally.rows, tally.errors, tally.loss = met, errors, loss + overflow


@inlined
def index_at(work: Training, turn: int) -> int:
    turn = min(turn, work.rows - 1)
    return int(work.order[turn]) if work.shuffle else turn


@inlined
def row_at(work: Training, block: Block, turn: int) -> Pointer:
    return skip(block[2], index_at(work, turn) * block[3])


@inlined
def score(
    work: Training,
    activate: Activate,
    run: Record,
    vector: Pointer,
    tally: Record,
    block: Block,
) -> None:
    """Count the block's raw rows that the vector gets wrong."""
    marks, midpoint = skip(work.marks, run.output * work.rows), (work.low + work.high) / 2
    wrong, held_wrong, most_wrong = tally.wrong, tally.held_wrong, tally.most_wrong
    start, stop, inputs, step = block
    for index in range(start, stop):
        if wrong > most_wrong:
            break
        mark = marks[index]
        if mark != DONT_CARE:
            z = raw_dot(vector, skip(inputs, index * step), work.width)
            missed = (activate(z + vector[work.bias_at], work.control) > midpoint) != (mark & 1)
            wrong += missed & (mark <= TRUE)
            held_wrong += missed & (mark > TRUE)
    tally.wrong, tally.held_wrong = wrong, held_wrong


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
