"""Trains a batch of runs. Its budget counts the epochs that are stored."""

from __future__ import annotations

from gatelearn_core import versions
from gatelearn_core.data.dataset import Dataset
from gatelearn_core.plugins import registry
from gatelearn_core.training.batch import Batch
from gatelearn_core.training.plan import Plan
from gatelearn_core.training.settings import Settings
from gatelearn_core.training.sweep import RunRange
from gatelearn_store.queue.leases import Claim
from gatelearn_store.queue.slices import Slice
from gatelearn_store.results.training import NewRuns
from gatelearn_workers.dataset_cache import DatasetCache
from gatelearn_workers.kinds.contract import Work


class TrainingWork(Work):
    def __init__(self, claim: Claim, datasets: DatasetCache) -> None:
        plan = datasets.prepared(claim.digest, claim.settings, _plan)
        self._batch = Batch(plan, RunRange(**claim.part), claim.checkpoint)
        plugin = registry.versions("activation", self._batch.activation)
        self.what = f"the activation {self._batch.activation!r}"
        self.versions = versions.of_packages("gatelearn", "numba") | plugin

    def prepare(self) -> None:
        self._batch.compiled()

    def advance(self, spent: int) -> Slice:
        batch, history_room = self._batch, self._batch.plan.history_room
        first, resumed = batch.cursor, batch.started - batch.cursor
        epochs = batch.advance(history_room(spent), to_store=True)
        return Slice(
            rows=NewRuns(batch, first, resumed, epochs),
            runs_done=batch.runs_done,
            checkpoint=None if batch.done else batch.checkpoint(),
            spent=len(epochs.records),
            check_spent=history_room,
        )

    def stop(self, *, abandon: bool) -> None:
        self._batch.stop(abandon=abandon)

    @property
    def beats(self) -> int:
        return self._batch.beats


def _plan(dataset: Dataset, settings: str) -> Plan:
    return Plan(dataset, Settings.model_validate_json(settings))
