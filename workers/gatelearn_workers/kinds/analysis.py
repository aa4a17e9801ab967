"""One slice of an analysis job.

A solver's state cannot be stored, so an analysis keeps its worker until it ends, unless another job
waits. It then commits the verdicts that are final, and starts the others afresh in a turn twice as
long. So it always ends, and it is given its whole time limit.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Collection

from gatelearn_core import versions
from gatelearn_core.data.dataset import Dataset
from gatelearn_core.proofs.analysis import iter_verdicts
from gatelearn_core.proofs.options import AnalysisOptions
from gatelearn_store.queue.leases import Claim, Slice
from gatelearn_store.results.bulk import VerdictRows
from gatelearn_workers.heartbeat import Heartbeat


class _Turn:
    """An Activity that gives way when its time is up and another job waits."""

    def __init__(
        self, seconds: float, heartbeat: Heartbeat, others_wait: Callable[[], bool]
    ) -> None:
        self.beats = 0
        self._heartbeat, self._others_wait = heartbeat, others_wait
        self._next_look = time.monotonic() + seconds

    def stop(self, *, abandon: bool) -> None:
        """The usual end of a slice does not apply."""

    def is_over(self) -> bool:
        self.beats += 1
        if self._heartbeat.must_stop:
            return True
        if time.monotonic() < self._next_look:
            return False
        self._next_look = time.monotonic() + 0.25
        return self._others_wait()


def analyze_slice(
    dataset: Dataset,
    decided: Collection[int],
    claim: Claim,
    heartbeat: Heartbeat,
    first_turn: float,
    others_wait: Callable[[], bool],
) -> Slice:
    options = AnalysisOptions.model_validate_json(claim.settings)
    outputs = [output for output in range(claim.span.size) if output not in decided]
    seconds = float(claim.checkpoint or first_turn)
    turn = _Turn(seconds, heartbeat, others_wait)
    heartbeat.watch(turn, "the solver", extra_patience=options.time_limit)
    verdicts = list(iter_verdicts(dataset, options, outputs=outputs, interrupt=turn.is_over))
    heartbeat.committing()
    return Slice(
        rows=VerdictRows(verdicts),
        runs_done=len(decided) + len(verdicts),
        checkpoint=None if len(verdicts) == len(outputs) else repr(2 * seconds).encode(),
        versions=versions.merged(claim.versions, versions.of_packages("gatelearn", "highspy")),
    )
