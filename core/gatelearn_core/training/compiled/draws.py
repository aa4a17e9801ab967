"""What a run's seed draws: its start and its shuffles.

Each draw is a function of the seed, the epoch and a position (SplitMix64), so there is no random
state to store, and a run resumes anywhere with the same bits.
"""

import math

import numpy as np

from gatelearn_core.compiler.control import beat
from gatelearn_core.compiler.jit import Pointer, inlined
from gatelearn_core.randomness import splitmix
from gatelearn_core.training.arguments import TRUE, Training


@inlined
def draw_start(work: Training, given: Pointer, seed: int, vector: Pointer) -> None:
    """The given start in training's units, with the rest uniform in [-1, 1)."""
    stream = splitmix(np.uint64(seed), np.uint64(0))
    shift = 0.0
    for at in range(work.width, work.bias_at):
        vector[at] = 0.0  # the run before may have left NaN in the padding
    for at in range(work.width + 1):
        value = given[at]
        if math.isnan(value):
            value = (splitmix(stream, np.uint64(at)) >> np.uint64(11)) * 2.0**-52 - 1.0
        else:
            value = value + shift if at == work.width else value and value / work.scale[at]
        if at < work.width:
            shift += value * work.scale[at] * work.centre[at]
        vector[at if at < work.width else work.bias_at] = value + 0.0  # never -0.0


@inlined
def shuffle(work: Training, marks: Pointer, seed: int, epoch: int) -> int:
    """Put the training rows into `work.order` (Fisher and Yates, inside out), and count them."""
    stream = splitmix(np.uint64(seed), np.uint64(epoch))
    count = 0
    for index in range(work.rows):
        if index & 0xFFFF == 0xFFFF and not beat(work):
            return 0
        if marks[index] <= TRUE:
            draw = splitmix(stream, np.uint64(count)) >> np.uint64(32)
            place = np.int64(draw * np.uint64(count + 1) >> np.uint64(32))
            work.order[count] = work.order[place]
            work.order[place] = index
            count += 1
    return count
