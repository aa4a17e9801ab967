"""What one search knows, and what it has found so far."""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import dataclass

import numpy as np

from gatelearn_core.randomness import splitmix
from gatelearn_core.synthesis.arguments import HEAVIEST, WIDEST_FIT
from gatelearn_core.synthesis.circuit import Circuit
from gatelearn_core.synthesis.draft import Draft, Round
from gatelearn_core.synthesis.options import SynthesisOptions
from gatelearn_core.synthesis.table import Table

# A stage pauses many times a second. It yields True when the state holds all that it needs to go
# on. At its other pauses it can only be abandoned.
Pauses = Generator[bool | None, None, None]

NO_LIMIT = 2**31
_MOST_STEPS = 1_500_000_000  # of a search of length 1


@dataclass
class State:
    """All that a checkpoint holds."""

    stage: int = 0
    spent: int = 0  # the stage's steps
    progress: float = 0.0
    rounds: int = 0  # of the whole search; each has a seed of its own
    stalled: int = 0  # steps since the last gain
    lower_bound: int = 0
    obstacle: str | None = None  # why the limits cannot be met
    best: Circuit | None = None  # it keeps to all limits, except perhaps that on depth
    latest: Circuit | None = None  # likewise; rewiring goes on from here
    outputs_alone: Draft = ()  # a gate for each target, in a promising order
    draft: Draft = ()  # the one being annealed


def length_of(number: int) -> int:
    """Later searches are longer, so more effort also helps a table on which each is cut short."""
    return 1 + number // 4


class Quest:
    """A search's table, limits and state."""

    def __init__(self, table: Table, options: SynthesisOptions, number: int, state: State) -> None:
        self.table, self.state = table, state
        self.length = length_of(number)
        self.share = 0.0  # of the search's steps, for the stage under way
        self.max_fanin = options.max_fanin or NO_LIMIT
        self.max_weight = min(options.max_weight or NO_LIMIT, HEAVIEST)
        self.max_depth = options.max_depth or NO_LIMIT
        self._stream = splitmix(np.array([options.seed], np.uint64), np.array([number], np.uint64))

    @property
    def found(self) -> Circuit | None:
        """The best circuit within all the limits."""
        best = self.state.best
        return best if best and best.depth <= self.max_depth else None

    @property
    def is_smallest(self) -> bool:
        """Whether this search can do no better. It gives each of its targets a gate."""
        least = max(self.state.lower_bound, len(self.table.targets))
        return self.found is not None and len(self.found.nodes) <= least

    @property
    def budget(self) -> int:
        """The stage's steps. Small tables get fewer, as there is less to find in them."""
        best = self.state.best
        size = len(best.nodes) if best else 2 * len(self.table.targets)
        return int(self.share * self.length * min(_MOST_STEPS, 4000 * self.table.height * size**4))

    @property
    def has_steps(self) -> bool:
        return self.state.spent < self.budget

    @property
    def may_shrink(self) -> bool:
        return self.has_steps and not self.is_smallest and not self.state.obstacle

    def offer(self, circuit: Circuit | None) -> None:
        """Take note of a right circuit, unless its fan-in or weights are too large."""
        if not circuit or circuit.fanin > self.max_fanin or max(circuit.weights) > self.max_weight:
            return
        self.state.latest = circuit
        self.state.best = min(self.state.best or circuit, circuit, key=self._merit)

    def next_round(self, task: int, steps: int) -> Round:
        """A round within the limits, with a seed of its own."""
        seed = splitmix(self._stream, np.array([self.state.rounds], np.uint64)).item() >> 1
        fanin = min(self.max_fanin, WIDEST_FIT - 2)  # a fit tries one source more
        return Round(task, steps, seed, NO_LIMIT, NO_LIMIT, fanin, self.max_weight, self.max_depth)

    def _merit(self, circuit: Circuit) -> tuple[int, ...]:
        depth, weights = circuit.depth, circuit.weights
        return max(depth, self.max_depth), len(circuit.nodes), depth, max(weights), sum(weights)
