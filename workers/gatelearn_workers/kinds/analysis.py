"""Analyzes a batch of outputs. Its budget counts the milliseconds of the job's time limit.

A solver's state cannot be stored. So between slices the batch keeps its lease, and its solver waits
in this process. If the process ends, the outputs without a final verdict start afresh elsewhere.
"""

from __future__ import annotations

import math
import time

import orjson

from gatelearn_core import versions
from gatelearn_core.formats import CHECKPOINT
from gatelearn_core.kinds.analysis import OutputRange
from gatelearn_core.proofs.options import AnalysisOptions
from gatelearn_core.proofs.pausing import PausingAnalysis
from gatelearn_store.queue.leases import Claim
from gatelearn_store.queue.slices import Slice
from gatelearn_store.results.analysis import NewVerdicts, StoredVerdicts
from gatelearn_workers.dataset_cache import DatasetCache
from gatelearn_workers.kinds.contract import Work


class AnalysisWork(Work):
    what = "the solver"

    def __init__(self, claim: Claim, datasets: DatasetCache) -> None:
        dataset, (first, size) = datasets.dataset(claim.digest), OutputRange(**claim.part)
        options = AnalysisOptions.model_validate_json(claim.settings)
        self.versions = versions.of_packages("gatelearn", "highspy")
        self.extra_patience = self._time_limit = options.time_limit
        # However much the others take, a batch gets half of its even share of the time.
        self._assured = options.time_limit * size / dataset.schema.output_count / 2
        self._drafts, stored = {}, {}
        if claim.checkpoint or claim.runs_done:
            stored = StoredVerdicts(datasets.database, claim.job_id).verdicts(first, size)
        if claim.checkpoint:
            state = orjson.loads(claim.checkpoint)
            CHECKPOINT.check(state["format"])
            self._assured = state["assured"]
            self._drafts = {output: stored.pop(output) for output in state["drafts"]}
        outputs = [output for output in range(first, first + size) if output not in stored]
        self._final = size - len(outputs)
        self._analysis = PausingAnalysis(dataset, options, outputs, self._drafts)

    def advance(self, spent: int) -> Slice:
        analysis, began = self._analysis, time.monotonic()
        final = analysis.advance(max(self._time_limit - spent / 1000, self._assured))
        seconds = time.monotonic() - began
        self._assured -= seconds
        self._final += len(final)
        stored, self._drafts = self._drafts, dict(analysis.drafts)
        found = {at: each for at, each in self._drafts.items() if each != stored.get(at)} | final
        state = {"format": CHECKPOINT.version, "assured": self._assured, "drafts": [*self._drafts]}
        return Slice(
            rows=NewVerdicts(found, replaced=found.keys() & stored.keys()),
            runs_done=self._final + len(self._drafts) / 2,
            checkpoint=None if analysis.done else orjson.dumps(state),
            spent=math.ceil(1000 * seconds),
            keeps_lease=True,
        )

    def stop(self, *, abandon: bool) -> None:
        self._analysis.pause()

    @property
    def beats(self) -> int:
        return self._analysis.beats

    def close(self) -> None:
        self._analysis.close()
