"""The search's kernel. It is one kernel for all tasks, so that what they share is compiled once."""

from gatelearn_core.compiler.calls import called
from gatelearn_core.synthesis.arguments import ANNEAL, Work
from gatelearn_core.synthesis.compiled.annealing import anneal
from gatelearn_core.synthesis.compiled.rewiring import rewire


@called
def run(work: Work) -> int:
    """Work on the network in place, and say whether it is right. `Work` has every shape."""
    if work.task == ANNEAL:
        return anneal(work) == 0
    rewire(work)
    return True
