"""What one search knows, and what it has found so far."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from gatelearn_core.randomness import splitmix
from gatelearn_core.synthesis.arguments import HEAVIEST
from gatelearn_core.synthesis.circuit import Circuit
from gatelearn_core.synthesis.draft import Draft, Round
from gatelearn_core.synthesis.options import SynthesisOptions
from gatelearn_core.synthesis.table import Table

NO_LIMIT = 2**31


@dataclass
class State:
    """All that a checkpoint holds."""

    stage: int = 0
    replay: int = 0  # pauses of the stage since this state was last complete
    spent: int = 0  # the stage's steps
    rounds: int = 0  # of the whole search; each has a seed of its own
    stalled: int = 0
    lower_bound: int = 0
    obstacle: str | None = None  # why the limits cannot be met
    best: Circuit | None = None  # it keeps to all limits, except perhaps that on depth
    latest: Circuit | None = None  # likewise; rewiring goes on from here
    outputs_alone: Draft = ()  # a gate for each target, in a promising order
    draft: Draft = ()  # the one being annealed


class Quest:
    """A search's table, limits and state."""

    def __init__(self, table: Table, options: SynthesisOptions, number: int, state: State) -> None:
        self.table, self.number, self.state = table, number, state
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
    def is_minimal(self) -> bool:
        return self.found is not None and len(self.found.nodes) == self.state.lower_bound

    def offer(self, circuit: Circuit | None) -> None:
        """Take note of a right circuit, unless its fan-in or weights are too large."""
        if not circuit or circuit.fanin > self.max_fanin or max(circuit.weights) > self.max_weight:
            return
        self.state.latest = circuit
        self.state.best = min(self.state.best or circuit, circuit, key=self._merit)

    def next_round(self, task: int, budget: int, record: int, max_depth: int, patience: int = NO_LIMIT) -> Round:
        seed = splitmix(self._stream, np.array([self.state.rounds], np.uint64)).item() >> 1
        return Round(task, budget, seed, record, patience, self.max_fanin, self.max_weight, max_depth)

    def _merit(self, circuit: Circuit) -> tuple[int, ...]:
        depth, weights = circuit.depth, circuit.weights
        return max(depth, self.max_depth), len(circuit.nodes), depth, max(weights), sum(weights)
