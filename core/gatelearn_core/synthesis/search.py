"""One search for a small network. It can stop, and go on from a checkpoint."""

from __future__ import annotations

from dataclasses import dataclass

import orjson

from gatelearn_core.compiler.arguments import ABANDON, PAUSE
from gatelearn_core.compiler.kernels import compiled
from gatelearn_core.data.dataset import Dataset
from gatelearn_core.formats import SEARCH, Stamp
from gatelearn_core.jobs import Abandoned
from gatelearn_core.limits import limits
from gatelearn_core.synthesis.arguments import SEARCH_KERNEL
from gatelearn_core.synthesis.circuit import Circuit
from gatelearn_core.synthesis.naming import checked_network
from gatelearn_core.synthesis.network import Network
from gatelearn_core.synthesis.options import SynthesisOptions
from gatelearn_core.synthesis.stages import STAGES
from gatelearn_core.synthesis.state import Pauses, Quest, State, length_of
from gatelearn_core.synthesis.table import Table
from gatelearn_core.validation import parsed_json
from gatelearn_core.wording import counted

_LENGTH_AN_EFFORT = 2


def count_searches(dataset: Dataset, options: SynthesisOptions) -> int:
    """How many independent searches a synthesis consists of."""
    count = total = 0
    while total < _LENGTH_AN_EFFORT * options.effort:
        count, total = count + 1, total + length_of(count)
    return count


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
        self._state = _restored(checkpoint) if checkpoint else State()
        # Only every other search merges outputs, since that can also do harm.
        table = Table(dataset, merge=number % 2 == 0 and options.max_depth != 1)
        self._quest = Quest(table, options, number, self._state)
        if not table.targets:
            self._state.best = Circuit(table.width, (), ())
        self._pauses: Pauses | None = None
        self._enter(self._state.stage if table.targets else len(STAGES))
        self._stop = 0
        self._checked: tuple[Circuit, int, Network] | None = None
        self.beats = 0

    def compiled(self) -> None:
        """Load the kernel if it is needed, which the first time means compiling it."""
        while self._state.stage == 0:
            self._step()
        if not self.done:
            compiled(SEARCH_KERNEL)

    @property
    def done(self) -> bool:
        return self._state.stage == len(STAGES)

    @property
    def progress(self) -> float:
        """From 0 to 1. It jumps ahead when a network meets the lower bound."""
        return 1.0 if self.done else self._state.progress

    @property
    def best(self) -> Network | None:
        """The best network so far. The checker has run it on every row."""
        circuit, bound = self._quest.found, self._state.lower_bound
        if circuit is None:
            return None
        if not self._checked or self._checked[:2] != (circuit, bound):
            table = self._quest.table
            network = checked_network(self._dataset, self._options, table, circuit, bound)
            self._checked = circuit, bound, network
        return self._checked[2]

    @property
    def shortfall(self) -> str | None:
        """Why the search has ended without a network, and what it reached."""
        if not self.done or self._quest.found:
            return None
        nearest, obstacle = self._state.best, self._state.obstacle
        if not (nearest or obstacle):
            return (
                "the first network, which the search would shrink, is past the limit of "
                f"{limits().max_synthesis_gates:,} gates; use fewer inputs, outputs or rows, "
                "or raise GATELEARN_MAX_SYNTHESIS_GATES"
            )
        given = self._options.model_dump(exclude={"effort", "seed"}, exclude_none=True)
        asked = ", ".join(f"{name}={value}" for name, value in given.items())
        verdict = f"is impossible, as {obstacle}" if obstacle else "was not found"
        remedy = "raise max_depth" if obstacle else "raise a limit or the effort"
        if not nearest:
            return f"a network with {asked} {verdict}; {remedy}"
        return (
            f"a network with {asked} {verdict}; the nearest has "
            f"{counted(len(nearest.nodes), 'gate')} at depth {nearest.depth}, with fan-in "
            f"{nearest.fanin} and largest weight {max(nearest.weights)}, so {remedy}"
        )

    def stop(self, *, abandon: bool = False) -> None:
        """Make `advance` return at the next checkpoint or, to abandon it, raise `Abandoned`."""
        self._stop = max(self._stop, ABANDON if abandon else PAUSE)

    def advance(self) -> None:
        """Work until the search is done or `stop` is called. It always gets a little further."""
        while not self.done:
            can_resume = self._step()
            if self._stop == ABANDON:
                raise Abandoned
            if self._stop and can_resume:
                self._stop = 0
                return

    def checkpoint(self) -> bytes:
        return orjson.dumps({"version": SEARCH.version, "state": self._state}, default=tuple)

    def _step(self) -> bool:
        """Go on to the next pause, and say whether a checkpoint could be taken there."""
        state, quest = self._state, self._quest
        self._pauses = self._pauses or STAGES[state.stage].run(quest)
        try:
            can_resume = bool(next(self._pauses))
        except StopIteration:
            can_resume, state.spent, state.stalled, state.draft = True, 0, 0, ()
            # A symmetric network that is small enough needs no polish, and so no kernel.
            is_settled = state.stage == 0 and quest.is_smallest
            self._enter(len(STAGES) if is_settled else state.stage + 1)
        past = sum(stage.share for stage in STAGES[: state.stage])
        now = past + quest.share * min(state.spent / (1 + quest.budget), 1)
        state.progress = max(state.progress, min(now, 0.99))  # the budget may have grown
        self.beats += 1
        return can_resume

    def _enter(self, stage: int) -> None:
        self._state.stage = stage
        self._pauses = None
        self._quest.share = 0.0 if self.done else STAGES[stage].share


@dataclass(frozen=True)
class _Saved:
    state: State


def _restored(checkpoint: bytes) -> State:
    SEARCH.check(parsed_json(Stamp, checkpoint, SEARCH.what).version)
    saved: _Saved = parsed_json(_Saved, checkpoint, SEARCH.what)
    return saved.state
