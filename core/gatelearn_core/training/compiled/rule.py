"""The learning rule, and the prediction that shares its arithmetic."""

from collections.abc import Callable

from gatelearn_core.training.compiled.jit import Pointer, Record, inlined
from gatelearn_core.training.compiled.pointers import skip
from gatelearn_core.training.compiled.vectors import add_row, copy_out, dot
from gatelearn_core.training.layout import DONT_CARE, TRUE, Response, Training

# Takes z, and the control record in which to report that the plugin raised.
Activate = Callable[[float, Pointer], float]


@inlined
def learn(
    work: Training,
    activate: Activate,
    run: Record,
    vector: Pointer,
    tally: Record,
    start: int,
    stop: int,
) -> None:
    """Meet rows `start` to `stop` of the epoch's order, one after another."""
    marks, width = skip(work.marks, run.output * work.rows), work.width
    scaling, midpoint = (work.standardize, work.centre, work.scale), (work.low + work.high) / 2
    rate, bias, ahead = run.learning_rate, vector[work.bias_at], rows_ahead(width)
    met, errors, loss, overflow = tally.rows, tally.errors, tally.loss, 0.0
    for turn in range(start, stop):
        index, upcoming = turn, turn + ahead
        if work.shuffle:
            index, upcoming = work.order[turn], work.order[min(upcoming, work.rows - 1)]
        if marks[index] > TRUE:
            continue
        row, truth = skip(work.inputs, index * width), marks[index] == TRUE
        target = work.high if truth else work.low

        z = dot(vector, row, width, scaling, skip(work.inputs, upcoming * width)) + bias
        output = activate(z, work.control)
        if output != target:
            error = target - output
            step = rate * error
            add_row(vector, step, row, width, scaling)
            if work.learn_bias:
                bias += step
            errors += (output > midpoint) != truth
            loss += error * error

        overflow += z - z  # NaN once a sum is not finite, which a step function would hide
        if work.trace:
            line = skip(work.steps, (run.epochs * work.rows + met) * (width + 5))
            vector[work.bias_at] = bias
            copy_out(work, vector, skip(line, 4))
            line[0], line[1], line[2], line[3] = index, z, output, target - output
        met += 1
    vector[work.bias_at] = bias
    tally.rows, tally.errors, tally.loss = met, errors, loss + overflow


@inlined
def rows_ahead(width: int) -> int:
    """How far ahead to fetch a row, for it to arrive from memory in time."""
    return 16 if width < 64 else 6 if width < 256 else 2


@inlined
def raw_sum(work: Training | Response, weights: Pointer, bias: float, index: int) -> float:
    """w·x + b on a row as the user gave it."""
    row, width = skip(work.inputs, index * work.width), work.width
    upcoming = skip(row, rows_ahead(width) * width)
    return float(dot(weights, row, width, (False, weights, weights), upcoming) + bias)


@inlined
def score(
    work: Training,
    activate: Activate,
    run: Record,
    vector: Pointer,
    tally: Record,
    start: int,
    stop: int,
) -> None:
    """Count the raw rows from `start` to `stop` that the vector gets wrong."""
    marks, midpoint = skip(work.marks, run.output * work.rows), (work.low + work.high) / 2
    wrong, held_wrong, most_wrong = tally.wrong, tally.held_wrong, tally.most_wrong
    for index in range(start, stop):
        if wrong > most_wrong:
            break
        mark = marks[index]
        if mark != DONT_CARE:
            fires = activate(raw_sum(work, vector, vector[work.bias_at], index), work.control) > midpoint
            missed = fires != (mark & 1)
            wrong += missed & (mark <= TRUE)
            held_wrong += missed & (mark > TRUE)
    tally.wrong, tally.held_wrong = wrong, held_wrong


@inlined
def respond(work: Response, activate: Activate) -> int:
    """Every neuron's sum for every row, and whether it fires."""
    for index in range(work.rows):
        for output in range(work.outputs):
            vector = skip(work.vectors, output * (work.width + 1))
            z = raw_sum(work, vector, vector[work.width], index)
            work.sums[index * work.outputs + output] = z
            work.fires[index * work.outputs + output] = activate(z, work.control) > work.midpoint
    return work.rows
