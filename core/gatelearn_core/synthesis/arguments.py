"""The memory that Python shares with the search's kernel."""

from typing import Annotated, Any, NamedTuple

import numpy as np

from gatelearn_core.compiler.arguments import Floats
from gatelearn_core.compiler.kernels import Kernel

Integers = Annotated[Any, np.dtype("i8")]

# A gate is true when its weighted sum plus its bias is positive. Once its weights are integers, its
# bias is one half minus its threshold.
GATE = np.dtype(
    [
        ("fanin", "i8"),
        ("bias", "f8"),
        ("duty", "i8"),  # the target that it carries, or HIDDEN
        ("level", "i8"),  # it reads only signals of lower levels, and inputs have level 0
        ("cost", "f8"),  # how far it is from its target: 0 when it is right, in integers
        ("height", "i8"),  # the most gates on a path after it
        ("readers", "i8"),
        ("affected", "i8"),  # whether the move under way reaches it
        ("mark", "i8"),  # the tally's mark, if the pass under way has marked it
        ("saved", "i8"),  # whether its twin holds what it was before that move
    ]
)
HIDDEN = -1  # the duty of a gate that is no output

TALLY = np.dtype(
    [
        ("size", "i8"),  # the gates in `order`
        ("steps", "i8"),  # the work done, weighted so that a step takes roughly a nanosecond
        ("draws", "i8"),
        ("wrong", "i8"),  # not 0 if the gate that was last measured has a row wrong
        ("choices", "i8"),  # the signals in `choices`
        ("mark", "i8"),  # a new one for each pass that marks signals
        ("stalled", "i8"),  # steps since the last gain
    ]
)

# The tasks. Polishing is rewiring for less depth and smaller weights.
ANNEAL, REWIRE, POLISH = range(3)

WIDEST_FIT = 320  # the most sources of a gate that is solved for
HEAVIEST = 2**20  # the most that a gate's weights may add up to, so that float32 sums stay exact
SAMPLE_ROWS, SAMPLE_SIGNALS, SAMPLE_REACH = 256, 32, 512  # what a new gate is chosen on


class Work(NamedTuple):
    """A network to work on.

    Each input and each gate has a slot, and slot `s + slots` is the twin of slot `s`, which holds
    another version of it. The last slot is for trials. A column has one bit for each row.
    """

    task: int
    budget: int  # in steps
    seed: int
    record: int  # the size of the best network known
    patience: int  # steps without a gain, after which a gate may be added
    max_fanin: int
    max_weight: int
    max_depth: int
    width: int  # the number of inputs
    words: int  # in a column
    slots: int
    stride: int  # the room for one gate's sources, and for its weights
    duties: int  # the number of targets; the next is for trials, and the last cares for every row
    tally: Annotated[Any, TALLY]  # (1,)
    gates: Annotated[Any, GATE]  # (2 * slots,)
    sources: Integers  # (2 * slots, stride): the slots that each gate reads
    weights: Floats  # (2 * slots, stride)
    columns: Integers  # (2 * slots, words): each signal's value in every row
    targets: Integers  # (duties + 2, words)
    cares: Integers  # (duties + 2, words)
    order: Integers  # (slots - width,): the gates, each after all that it reads; then free slots
    old_order: Integers  # (slots,)
    choices: Integers  # (slots,): signals that a gate may read
    active: Integers  # (words,): the rows within the margin of the gate last measured
    residuals: Annotated[Any, np.dtype("f4")]  # (64 * words,): how far each row's sum should move
    gathered: Integers  # (equations, words), where there are at most WIDEST_FIT + 2 equations
    matrix: Floats  # (equations, equations)
    vector: Floats  # (stride + 2,)
    sample: Integers  # (SAMPLE_SIGNALS + 2, SAMPLE_ROWS): rows, their sums, and each signal's bits
    histogram: Floats  # (SAMPLE_ROWS + 2 * SAMPLE_REACH + 1,): their residuals, then bins by sum


SEARCH_KERNEL = Kernel(Work, "gatelearn_core.synthesis.compiled.tasks:run")
