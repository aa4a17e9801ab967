"""Takes one run through a block of rows: to learn from them, or to score its weights."""

from gatelearn_core.compiler.jit import Activate, Pointer, Record, inlined
from gatelearn_core.compiler.lanes import store
from gatelearn_core.compiler.pointers import skip
from gatelearn_core.compiler.vectors import (
    Row,
    load_weights,
    raw_dot,
    rows_ahead,
    store_weights,
    tail_of,
)
from gatelearn_core.training.arguments import DONT_CARE, TRUE, Training
from gatelearn_core.training.compiled.branches import Hints
from gatelearn_core.training.compiled.rule import Rule, learn

# The first position in the epoch and the one after the last; then where row 0 would be, and the
# step between rows.
Block = tuple[int, int, Pointer, int]


@inlined
def next_block(work: Training, start: int, rows: int) -> Block:
    """For a large group the rows are first copied onto cache lines, where they load faster."""
    stop = min(start + work.block, rows)
    if not work.staged_step:
        return start, stop, work.inputs, work.width
    staged = skip(work.staged, -start * work.staged_step)
    for index in range(start, stop):
        row, copy = skip(work.inputs, index * work.width), skip(staged, index * work.staged_step)
        for at in range(work.width):
            copy[at] = row[at]
    return start, stop, staged, work.staged_step


@inlined
def learn_block(
    work: Training,
    activate: Activate,
    run: Record,
    vector: Pointer,
    tally: Record,
    block: Block,
) -> None:
    """Apply the rule to each row in turn, and count the errors and the loss."""
    width, marks = work.width, skip(work.marks, run.output * work.rows)
    scaling, midpoint = (work.standardize, work.centre, work.scale), (work.low + work.high) / 2
    hints = Hints(tally.erratic, work.low + work.high)
    rule = Rule(run.learning_rate, work.learn_bias, hints, work.control)
    w, b = load_weights(vector, width), vector[work.bias_at]
    met, errors, loss, overflow = tally.rows, tally.errors, tally.loss, 0.0
    # Each row is loaded one early: after a mispredicted branch it is already there.
    next_tail = tail_of(row_at(work, block, block[0]), width, scaling)
    for position in range(block[0], block[1]):
        tail, next_tail = next_tail, tail_of(row_at(work, block, position + 1), width, scaling)
        mark = marks[index_at(work, position)]
        if mark > TRUE:
            continue
        upcoming = row_at(work, block, position + rows_ahead(width))
        x = Row(row_at(work, block, position), tail, width, scaling, upcoming)
        target = work.high if mark == TRUE else work.low
        w, b, z, output = learn(w, b, x, target, activate, rule)
        errors += (output > midpoint) != (mark == TRUE)
        loss += (target - output) * (target - output)
        overflow += z - z  # NaN once a sum is not finite, which a step function would hide
        if work.trace:
            step = skip(work.steps, (run.epochs * work.rows + met) * (width + 5))
            step[0], step[1], step[2], step[3] = (
                index_at(work, position),
                z,
                output,
                target - output,
            )
            store(step, 4, width, w.tail)
            step[width + 4] = b
        met += 1
    store_weights(w, width)
    vector[work.bias_at] = b
    tally.rows, tally.errors, tally.loss = met, errors, loss + overflow


@inlined
def index_at(work: Training, position: int) -> int:
    position = min(position, work.rows - 1)
    return int(work.order[position]) if work.shuffle else position


@inlined
def row_at(work: Training, block: Block, position: int) -> Pointer:
    return skip(block[2], index_at(work, position) * block[3])


@inlined
def score_block(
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
