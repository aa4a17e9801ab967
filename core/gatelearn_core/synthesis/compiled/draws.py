"""The search's random choices. Each is a function of the seed and of how many came before."""

import numpy as np

from gatelearn_core.compiler.calls import called
from gatelearn_core.compiler.pointers import record
from gatelearn_core.compiler.words import lowest_bit
from gatelearn_core.randomness import splitmix
from gatelearn_core.synthesis.arguments import Work


@called
def uniform(work: Work) -> float:
    """From 0 up to, but without, 1."""
    tally = record(work.tally, 0)
    tally.draws += 1
    return float(splitmix(np.uint64(work.seed), np.uint64(tally.draws)) >> np.uint64(11)) / 2**53


@called
def below(work: Work, count: int) -> int:
    return int(uniform(work) * count)


@called
def exponential(work: Work) -> float:
    """Roughly exponential with mean 1. A logarithm would differ between C libraries."""
    return float(lowest_bit(below(work, 2**30)) + uniform(work)) / 1.5
