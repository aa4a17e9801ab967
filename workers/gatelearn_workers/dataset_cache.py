"""The datasets and plans that a process has used lately, so that each slice need not load them."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.limits import limits
from gatelearn_core.training.plan import Plan
from gatelearn_core.training.settings import Settings
from gatelearn_store import datasets
from gatelearn_store.database.connection import Database

_SPARE_BYTES = 256 * 1024**2  # of datasets whose work here is done
_MOST_DATASETS = 32
_MOST_PLANS_EACH = 16


@dataclass
class _Entry:
    dataset: Dataset
    plans: dict[str, Plan] = field(default_factory=dict)
    wanted: bool = True  # a job will be back for it

    @property
    def size(self) -> int:
        return self.dataset.inputs.nbytes + self.dataset.targets.nbytes


class DatasetCache:
    """Keyed by content, so that nothing here can go stale. Threads share one copy."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._entries: dict[str, _Entry] = {}  # the least recently used first
        self._loading = threading.Lock()

    def dataset(self, digest: str) -> Dataset:
        return self._entry(digest).dataset

    def plan(self, digest: str, settings: str) -> Plan:
        entry = self._entry(digest)
        if (plan := entry.plans.get(settings)) is None:
            plan = Plan(entry.dataset, Settings.model_validate_json(settings))
            if len(entry.plans) >= _MOST_PLANS_EACH:
                entry.plans.clear()
            entry.plans[settings] = plan
        return plan

    def done_with(self, digest: str) -> None:
        if entry := self._entries.get(digest):
            entry.wanted = False

    def _entry(self, digest: str) -> _Entry:
        with self._loading:
            if (entry := self._entries.pop(digest, None)) is None:
                self._keep_within(_SPARE_BYTES, lambda entry: not entry.wanted)
                self._keep_within(limits().max_dataset_bytes, lambda _: True)
                entry = _Entry(datasets.load(self._database, digest))
            self._entries[digest], entry.wanted = entry, True
            return entry

    def _keep_within(self, room: int, counts: Callable[[_Entry], bool]) -> None:
        newest_first = [item for item in reversed(self._entries.items()) if counts(item[1])]
        for place, (digest, entry) in enumerate(newest_first):
            room -= entry.size
            if room < 0 or place >= _MOST_DATASETS:
                del self._entries[digest]
