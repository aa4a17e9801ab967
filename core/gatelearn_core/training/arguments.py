"""The memory that Python shares with training's kernels."""

from typing import Annotated, Any, NamedTuple

import numpy as np

from gatelearn_core.compiler.arguments import Bytes, Control, Floats, Inputs
from gatelearn_core.compiler.kernels import Kernel

RUN = np.dtype(
    [
        ("output", "i8"),
        ("learning_rate", "f8"),
        ("seed", "i8"),
        ("outcome", "i8"),
        ("epochs", "i8"),
        ("wrong", "i8"),  # training rows that the kept weights get wrong
        ("held_wrong", "i8"),  # likewise for held-out rows
    ]
)
UNFINISHED, CONVERGED, EXHAUSTED, DIVERGED = range(4)

# What one run has counted in the epoch under way.
TALLY = np.dtype(
    [
        ("run", "i8"),  # from 1: whose `margin` and `grid` these are
        ("margin", "f8"),
        ("grid", "f8"),
        ("rows", "i8"),
        ("errors", "i8"),
        ("misses", "i8"),  # rows that were wrong, or right by less than the margin
        ("loss", "f8"),
        ("erratic", "i8"),  # whether to step on every row, which changes speed and nothing else
        ("wrong", "i8"),
        ("held_wrong", "i8"),
        ("most_wrong", "i8"),  # scoring stops beyond this: the weights will not be kept
    ]
)
EPOCH = np.dtype([("run", "i8"), ("errors", "i8"), ("loss", "f8")])

KEEP_BEST, KEEP_LAST, KEEP_AVERAGE = range(3)

# A run's live vectors. AFTER_EPOCH is two, and only a run that averages has the last two.
TRAINED, AFTER_EPOCH, SAMPLES, AVERAGE = 0, 1, 3, 4

# A mark says what one row is to one output. Only FALSE and TRUE are trained on.
FALSE, TRUE, HELD_FALSE, HELD_TRUE, DONT_CARE = range(5)


class Training(NamedTuple):
    """Runs to train.

    A vector is `width` weights and then the bias. In a live vector, and in `centre` and `scale`,
    zeros pad the weights to a multiple of 16.
    """

    inputs: Inputs  # rows x width
    marks: Bytes  # outputs x rows
    rows: int
    width: int
    centre: Floats  # width: training sees (input - centre) * scale
    scale: Floats  # width
    standardize: int
    start: Floats  # vectors in the data's units, with NaN where the seed draws
    start_step: int  # from one output's to the next
    weighted: int
    row_weights: Floats  # by class
    row_weights_step: int  # from one output's to the next
    low: float
    high: float
    budget: int
    learn_bias: int
    shuffle: int
    keep: int
    sample_mask: int  # the average takes a sample when these bits of the count of rows are 0
    to_log_odds: int
    scratch: Floats  # 3 x rows, for that
    extras: int  # whether there is a margin, a class weight, a grid, an average or a trace
    block: int  # rows that a group of runs visits before it moves on
    staged: Inputs  # room for a block and one more row, `staged_step` apart
    staged_step: int  # 0 to read the rows where they are
    runs: Annotated[Any, RUN]
    kept: Floats  # a vector for each run, in the data's units
    run_count: int
    offset: int  # where the runs start among all combinations of output, rate and seed
    rates: Floats
    margins: Floats  # for each rate, like the next
    grids: Floats
    rate_count: int
    seeds: Annotated[Any, np.dtype("i8")]
    seed_count: int
    group: int  # how many runs go through their epochs together
    stride: int  # the distance between vectors in `live`
    bias_at: int  # where a live vector has its bias
    live: Floats  # for each run of a group
    vectors_each: int
    tallies: Annotated[Any, TALLY]  # group
    order: Annotated[Any, np.dtype("u4")]  # rows, when shuffling
    history: Annotated[Any, EPOCH]  # capacity
    snapshots: Floats  # capacity vectors, when recording weights
    record_weights: int
    capacity: int
    score_at_pause: int  # bring `kept` up to date before returning unfinished
    steps: Floats  # when tracing, for each row met: its index, sum, output, error and a vector
    trace: int
    control: Control


class Moments(NamedTuple):
    """Columns to measure."""

    inputs: Inputs  # rows x width
    rows: int
    width: int
    seen: Bytes  # rows: which of them count
    share: float  # 1 / the number that count
    least: Floats  # width, like the three below
    most: Floats
    mean: Floats
    deviation: Floats


TRAIN = Kernel(Training, "gatelearn_core.training.compiled.loop:train")
MEASURE = Kernel(Moments, "gatelearn_core.training.compiled.moments:measure")
