"""The datasets and plans that a process has used lately, so that each slice need not load them."""

from __future__ import annotations

import threading
from collections import OrderedDict

from gatelearn_core.dataset import Dataset
from gatelearn_core.settings import Settings
from gatelearn_core.training.plan import Plan
from gatelearn_store import datasets
from gatelearn_store.database import Database

_SPARE_BYTES = 512 * 1024**2  # beside the dataset in use
_MOST_DATASETS = 32
_MOST_PLANS_EACH = 4


class Recent:
    """Keyed by content, so that nothing here can go stale. Threads share one copy."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._entries: OrderedDict[str, tuple[Dataset, dict[str, Plan]]] = OrderedDict()
        self._loading = threading.Lock()

    def dataset(self, digest: str) -> Dataset:
        return self._entry(digest)[0]

    def plan(self, digest: str, settings: str) -> Plan:
        dataset, plans = self._entry(digest)
        if (plan := plans.get(settings)) is None:
            plan = Plan(dataset, Settings.model_validate_json(settings))
            if len(plans) >= _MOST_PLANS_EACH:
                plans.clear()
            plans[settings] = plan
        return plan

    def _entry(self, digest: str) -> tuple[Dataset, dict[str, Plan]]:
        with self._loading:
            entries = self._entries
            if digest not in entries:
                while len(entries) >= _MOST_DATASETS or self._bytes() > _SPARE_BYTES:
                    entries.popitem(last=False)
                entries[digest] = datasets.load(self._database, digest), {}
            entries.move_to_end(digest)
            return entries[digest]

    def _bytes(self) -> int:
        return sum(each.inputs.nbytes + each.targets.nbytes for each, _ in self._entries.values())
