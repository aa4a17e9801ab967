"""One search for a small network. It can stop at any time, and go on from a checkpoint."""

from __future__ import annotations

import orjson

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.formats import SEARCH
from gatelearn_core.limits import limits
from gatelearn_core.synthesis.naming import checked_network
from gatelearn_core.synthesis.network import Network
from gatelearn_core.synthesis.options import SynthesisOptions
from gatelearn_core.synthesis.starts.cover import cover
from gatelearn_core.synthesis.table import Table
from gatelearn_core.training.batch import Abandoned

_SEARCHES_AN_EFFORT = 2


def count_searches(dataset: Dataset, options: SynthesisOptions) -> int:
    """How many independent searches a synthesis consists of."""
    return _SEARCHES_AN_EFFORT * options.effort


def rank(network: Network) -> tuple[int, ...]:
    """A sort key that puts the best network first."""
    total = sum(abs(weight) for gate in network.gates for weight in gate.weights)
    return network.size, network.depth, network.largest_weight, total, -network.lower_bound


class Search:
    """Search `number`, counted from 0, of a synthesis that `check_options` has admitted."""

    def __init__(
        self,
        dataset: Dataset,
        options: SynthesisOptions,
        number: int,
        checkpoint: bytes | None = None,
    ) -> None:
        self._dataset, self._options = dataset, options
        self._abandoned = False
        self.beats = 0
        self.done = False
        self.best: Network | None = None
        self.shortfall: str | None = None
        if checkpoint:
            saved = orjson.loads(checkpoint)
            SEARCH.check(saved["version"])
            if saved["done"]:
                self.advance()

    def compiled(self) -> None:
        """Load the kernels, which the first time means compiling them."""

    @property
    def progress(self) -> float:
        return float(self.done)

    def stop(self, *, abandon: bool = False) -> None:
        """Make `advance` return soon or, to abandon the search, raise `Abandoned`."""
        self._abandoned = abandon

    def advance(self) -> None:
        """Work until the search is done or `stop` is called."""
        table, options = Table(self._dataset, merge=False), self._options
        steps = cover(table, options.max_fanin or 2**31, limits().max_synthesis_gates)
        try:
            while not self._abandoned:
                next(steps)
                self.beats += 1
            raise Abandoned
        except StopIteration as end:
            circuit = end.value
        if circuit is None:
            self.shortfall = "the first network has too many gates; use a smaller table"
        elif circuit.depth > (options.max_depth or circuit.depth):
            self.shortfall = f"the least depth reached is {circuit.depth}; raise max_depth"
        else:
            bound = min(1, len(table.targets))
            self.best = checked_network(self._dataset, options, table, circuit, bound)
        self.done = True

    def checkpoint(self) -> bytes:
        return orjson.dumps({"version": SEARCH.version, "done": self.done})
