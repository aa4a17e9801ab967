"""The learning rule, and the prediction that shares its arithmetic."""

from collections.abc import Callable

from gatelearn_core.training.compiled.jit import Pointer, Record, inlined
from gatelearn_core.training.compiled.pointers import prefetch, skip
from gatelearn_core.training.compiled.vectors import add_row, copy, weighted_sum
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
    scaled: int,
) -> None:
    """Meet rows `start` to `stop` of the epoch's order, one after another."""
    marks, rate = skip(work.marks, run.output * work.rows), run.learning_rate
    midpoint = (work.low + work.high) / 2
    met, errors, loss, overflow = tally.rows, tally.errors, tally.loss, 0.0
    for index in range(start, stop):
        if work.shuffle:
            look_ahead(work, marks, work.order[min(index + 8, stop - 1)])
            index = work.order[index]
        if marks[index] > TRUE:
            continue
        row, truth = skip(work.inputs, index * work.width), marks[index] == TRUE

        z = weighted_sum(vector, row, work.width, scaled, work.centre, work.scale)
        output = activate(z, work.control)
        error = (work.high if truth else work.low) - output
        if error != 0:
            step = rate * error
            add_row(vector, step, row, work.width, scaled, work.centre, work.scale)
            if work.learn_bias:
                vector[work.width] += step
            errors += (output > midpoint) != truth
            loss += error * error

        overflow += z - z  # NaN once a sum is not finite, which a step function would hide
        if work.trace:
            line = skip(work.steps, (run.epochs * work.rows + met) * (work.width + 5))
            line[0], line[1], line[2], line[3] = index, z, output, error
            copy(vector, skip(line, 4), work.width)
        met += 1
    tally.rows, tally.errors, tally.loss = met, errors, loss + overflow


@inlined
def look_ahead(work: Training, marks: Pointer, index: int) -> None:
    """The CPU cannot foresee a shuffled order."""
    prefetch(skip(marks, index))
    row = skip(work.inputs, index * work.width)
    for at in range(0, min(work.width, 128), 8):
        prefetch(skip(row, at))
    prefetch(skip(row, work.width - 1))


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
            row = skip(work.inputs, index * work.width)
            z = weighted_sum(vector, row, work.width, False, vector, vector)
            missed = (activate(z, work.control) > midpoint) != (mark & 1)
            wrong += missed & (mark <= TRUE)
            held_wrong += missed & (mark > TRUE)
    tally.wrong, tally.held_wrong = wrong, held_wrong


@inlined
def respond(work: Response, activate: Activate) -> int:
    """Every neuron's sum for every row, and whether it fires."""
    for index in range(work.rows):
        row = skip(work.inputs, index * work.width)
        for output in range(work.outputs):
            vector = skip(work.vectors, output * (work.width + 1))
            z = weighted_sum(vector, row, work.width, False, vector, vector)
            work.sums[index * work.outputs + output] = z
            work.fires[index * work.outputs + output] = activate(z, work.control) > work.midpoint
    return work.rows
