"""The training loop: epochs, history, outcomes and which weights are kept.

Runs go through their epochs in groups, a block of rows at a time, so that a dataset larger than
the CPU's cache is read once for the whole group. A run's own arithmetic never depends on its group.
"""

import math

from gatelearn_core.compiler.control import beat
from gatelearn_core.compiler.jit import Activate, Pointer, Record, inlined
from gatelearn_core.compiler.pointers import record, skip
from gatelearn_core.training.arguments import (
    AFTER_EPOCH,
    AVERAGE,
    CONVERGED,
    DIVERGED,
    EXHAUSTED,
    KEEP_AVERAGE,
    KEEP_BEST,
    SAMPLES,
    TRAINED,
    UNFINISHED,
    Training,
)
from gatelearn_core.training.compiled.averaging import clear_samples, write_average
from gatelearn_core.training.compiled.blocks import learn_block, next_block, score_block
from gatelearn_core.training.compiled.branches import is_erratic
from gatelearn_core.training.compiled.draws import draw_start, shuffle
from gatelearn_core.training.compiled.log_odds import scale_to_log_odds
from gatelearn_core.training.compiled.units import copy_out, fold

NOT_SCORED = -1


@inlined
def train(work: Training, activate: Activate) -> int:
    """Train until all runs end, the history is full or `stop` is set. Counts the epochs."""
    written, control, pausing = 0, record(work.control, 0), False
    while control.cursor < work.run_count and not (pausing or control.raised):
        first = control.cursor
        size = min(work.group, work.run_count - first)
        pausing = control.stop != 0 or written + size + work.group > work.capacity
        learn_epoch(work, activate, first, size)
        scoring = unfinished = False
        for slot in range(size):
            written += close_epoch(work, first, slot, written, pausing)
            scoring |= is_kept(record(work.tallies, slot))
        if scoring:
            score_epoch(work, activate, first, size)
        for slot in range(size):
            unfinished |= judge(work, first, slot)
        if not unfinished:
            control.cursor += size
    return written


@inlined
def live(work: Training, slot: int, which: int) -> Pointer:
    return skip(work.live, (slot * work.vectors_each + which) * work.stride)


@inlined
def after_epoch(work: Training, slot: int, epoch: int) -> Pointer:
    """The weights in the data's units. Two alternate, so the last finite one is never lost."""
    return live(work, slot, AFTER_EPOCH + (epoch & 1))


@inlined
def candidate(work: Training, run: Record, slot: int) -> Pointer:
    """The weights that the run would keep if it ended now."""
    if work.keep == KEEP_AVERAGE and run.outcome != DIVERGED:
        return live(work, slot, AVERAGE)
    return after_epoch(work, slot, run.epochs)


@inlined
def begin_run(work: Training, run: Record, slot: int) -> None:
    run.wrong = work.rows
    given, weights = skip(work.start, run.output * work.start_step), live(work, slot, TRAINED)
    draw_start(work, given, run.seed, weights)
    start = after_epoch(work, slot, 0)
    if not fold(work, weights, start):  # standardizing a given start overflowed
        for at in range(work.width + 1):
            start[at if at < work.width else work.bias_at] = (
                0.0 if math.isnan(given[at]) else given[at]
            )
    if work.keep == KEEP_AVERAGE:
        clear_samples(work, live(work, slot, SAMPLES))


@inlined
def begin_epoch(work: Training, first: int, slot: int) -> None:
    run, tally = record(work.runs, first + slot), record(work.tallies, slot)
    tally.rows, tally.errors, tally.misses, tally.loss = 0, 0, 0, 0.0
    is_new = run.epochs == 0 and run.outcome == UNFINISHED
    if is_new or tally.run != first + slot + 1:
        position = work.offset + first + slot
        rate = position // work.seed_count % work.rate_count
        run.seed, run.learning_rate = work.seeds[position % work.seed_count], work.rates[rate]
        run.output = position // work.seed_count // work.rate_count
        tally.run, tally.margin, tally.grid = first + slot + 1, work.margins[rate], work.grids[rate]
    if is_new:
        begin_run(work, run, slot)


@inlined
def learn_epoch(work: Training, activate: Activate, first: int, size: int) -> None:
    rows, epoch = work.rows, 0
    for slot in range(size):
        begin_epoch(work, first, slot)
        epoch = max(epoch, record(work.runs, first + slot).epochs + 1)  # a run may have ended
    if work.shuffle:  # then the runs of a group have one seed and the same rows
        run = record(work.runs, first)
        rows = shuffle(work, skip(work.marks, run.output * rows), run.seed, epoch)
    stop = 0
    while stop < rows:
        block = next_block(work, stop, rows)
        stop = block[1]
        for slot in range(size):
            run, tally = record(work.runs, first + slot), record(work.tallies, slot)
            if run.outcome == UNFINISHED:
                learn_block(work, activate, run, live(work, slot, TRAINED), tally, block)
        if not beat(work):
            return


@inlined
def close_epoch(work: Training, first: int, slot: int, written: int, pausing: bool) -> bool:
    """Record the epoch unless it diverged, and say how far scoring must go."""
    run, tally = record(work.runs, first + slot), record(work.tallies, slot)
    tally.wrong, tally.held_wrong, tally.most_wrong = 0, 0, NOT_SCORED
    if run.outcome != UNFINISHED:
        return False
    vector = after_epoch(work, slot, run.epochs + 1)
    if not (fold(work, live(work, slot, TRAINED), vector) and math.isfinite(tally.loss)):
        run.outcome, tally.most_wrong = DIVERGED, work.rows
        return False
    run.epochs += 1
    epoch = record(work.history, written)
    epoch.run, epoch.errors = first + slot, tally.errors
    epoch.loss = tally.loss / max(tally.rows, 1)
    tally.erratic = is_erratic(work, tally)
    if work.record_weights:
        copy_out(work, vector, skip(work.snapshots, written * (work.width + 1)))

    if work.keep == KEEP_BEST:
        tally.most_wrong = run.wrong
    elif (pausing and work.score_at_pause) or run.epochs == work.budget:
        tally.most_wrong = work.rows
    elif tally.misses == 0:
        tally.most_wrong = 0
    if work.keep == KEEP_AVERAGE and tally.most_wrong != NOT_SCORED:
        prepare_average(work, run, slot)
    return True


@inlined
def prepare_average(work: Training, run: Record, slot: int) -> None:
    average = live(work, slot, AVERAGE)
    write_average(work, live(work, slot, SAMPLES), live(work, slot, TRAINED), average)
    if fold(work, average, average) and work.to_log_odds:
        scale_to_log_odds(work, run, average)
    for at in range(work.bias_at + 1):
        if not math.isfinite(average[at]):
            run.outcome, record(work.tallies, slot).most_wrong = DIVERGED, work.rows


@inlined
def score_epoch(work: Training, activate: Activate, first: int, size: int) -> None:
    stop = 0
    while stop < work.rows:
        block = next_block(work, stop, work.rows)
        stop = block[1]
        for slot in range(size):
            run, tally = record(work.runs, first + slot), record(work.tallies, slot)
            vector = candidate(work, run, slot)
            if work.sparse:  # each branch inlines a loop of its own
                score_block(work, activate, run, vector, tally, block, True)
            else:
                score_block(work, activate, run, vector, tally, block, False)
        if not beat(work):
            return


@inlined
def judge(work: Training, first: int, slot: int) -> bool:
    """Keep the epoch's weights if they are good enough. Returns whether the run goes on."""
    run, tally = record(work.runs, first + slot), record(work.tallies, slot)
    if is_kept(tally):
        run.wrong, run.held_wrong = tally.wrong, tally.held_wrong
        kept = skip(work.kept, (first + slot) * (work.width + 1))
        copy_out(work, candidate(work, run, slot), kept)
        # An average is judged by itself, however the epochs before it went.
        settled = tally.misses == 0 or (work.keep == KEEP_AVERAGE and run.epochs == work.budget)
        if run.outcome == UNFINISHED and settled and tally.wrong == 0:
            run.outcome = CONVERGED
    if run.outcome == UNFINISHED and run.epochs == work.budget:
        run.outcome = EXHAUSTED
    return bool(run.outcome == UNFINISHED)


@inlined
def is_kept(tally: Record) -> bool:
    return bool(tally.wrong <= tally.most_wrong)
