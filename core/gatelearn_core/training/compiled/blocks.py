"""Takes one run through a block of rows: to learn from them, or to score its weights."""

from gatelearn_core.compiler.jit import Activate, Pointer, Record, inlined
from gatelearn_core.compiler.lanes import repeat, store
from gatelearn_core.compiler.pointers import skip
from gatelearn_core.compiler.vectors import (
    dense_row,
    load_weights,
    rows_ahead,
    sparse_row,
    store_weights,
    stored_dot,
    tail_of,
)
from gatelearn_core.training.arguments import DONT_CARE, SAMPLES, TRUE, Training
from gatelearn_core.training.compiled.averaging import add_sample
from gatelearn_core.training.compiled.branches import Hints, may_differ
from gatelearn_core.training.compiled.class_weights import class_weight
from gatelearn_core.training.compiled.decimals import on_grid, weights_on_grid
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
    """Each branch inlines a loop of its own, so the plain rule pays nothing for the extras."""
    if work.extras:
        _learn_rows(work, activate, run, vector, tally, block, True)
    else:
        _learn_rows(work, activate, run, vector, tally, block, False)


@inlined
def _learn_rows(
    work: Training,
    activate: Activate,
    run: Record,
    vector: Pointer,
    tally: Record,
    block: Block,
    extras: bool,
) -> None:
    """Apply the rule to each row in turn, and count the errors and the loss."""
    width, marks = work.width, skip(work.marks, run.output * work.rows)
    scaling, midpoint = (work.standardize, work.centre, work.scale), (work.low + work.high) / 2
    hints, learning_rate = Hints(tally.erratic, work.low + work.high), run.learning_rate
    margin, grid = (tally.margin, tally.grid) if extras else (0.0, 0.0)
    sparse = extras and work.sparse != 0
    w, b = load_weights(vector, width), vector[work.bias_at]
    met, errors, misses, loss, overflow = tally.rows, tally.errors, tally.misses, tally.loss, 0.0
    # Each row is loaded one early: after a mispredicted branch it is already there.
    next_tail = repeat(0.0) if sparse else tail_of(row_at(work, block, block[0]), width, scaling)
    for position in range(block[0], block[1]):
        index, ahead = index_at(work, position), position + rows_ahead(width)
        if sparse:
            x = sparse_row(work, index, index_at(work, ahead), scaling)
        else:
            row, upcoming = row_at(work, block, position), row_at(work, block, ahead)
            x = dense_row(work, row, next_tail, upcoming, scaling)
            next_tail = tail_of(row_at(work, block, position + 1), width, scaling)
        if marks[index] > TRUE:
            continue
        is_true = marks[index] == TRUE
        target = work.high if is_true else work.low
        against = margin * (2 * is_true - 1) if extras else 0.0  # a branch would be mispredicted
        rate = learning_rate * class_weight(work, run, index) if extras else learning_rate
        rule = Rule(target, against, rate, work.learn_bias, grid, hints, work.control)

        w, b, z, output = learn(w, b, x, activate, rule)

        if may_differ(target, output, hints):
            misses += (output > midpoint) != is_true
            loss += (target - output) * (target - output)
        overflow += z - z  # NaN once a sum is not finite, which a step function would hide
        met += 1
        if extras:
            errors += margin != 0 and (activate(z, work.control) > midpoint) != is_true
            if grid and output != target:
                w, b = weights_on_grid(w, width, grid), on_grid(b, grid)
            if met & work.sample_mask == 0:
                add_sample(work, w, b, skip(vector, SAMPLES * work.stride))
            if work.trace:
                step = skip(work.steps, (run.epochs * work.rows + met - 1) * (width + 5))
                step[0], step[1], step[2], step[3] = index, z, output, target - output
                store(step, 4, width, w.tail)
                step[width + 4] = b
    store_weights(w, width)
    vector[work.bias_at] = b
    tally.rows, tally.misses, tally.loss = met, misses, loss + overflow
    tally.errors = errors if margin else misses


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
    sparse: bool,
) -> None:
    """Count the block's raw rows that the vector gets wrong."""
    marks, midpoint = skip(work.marks, run.output * work.rows), (work.low + work.high) / 2
    wrong, held_wrong, most_wrong = tally.wrong, tally.held_wrong, tally.most_wrong
    (start, stop, inputs, step), grid = block, tally.grid
    for index in range(start, stop):
        if wrong > most_wrong:
            break
        mark = marks[index]
        if mark != DONT_CARE:
            row = skip(inputs, index * step)
            z = stored_dot(vector, work, index, row, sparse) + vector[work.bias_at]
            missed = (activate(on_grid(z, grid), work.control) > midpoint) != (mark & 1)
            wrong += missed & (mark <= TRUE)
            held_wrong += missed & (mark > TRUE)
    tally.wrong, tally.held_wrong = wrong, held_wrong
