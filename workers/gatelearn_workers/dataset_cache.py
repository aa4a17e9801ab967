"""The datasets that a process has used lately, so that each slice need not load them."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.limits import limits
from gatelearn_store import datasets
from gatelearn_store.database.connection import Database

Prepared = TypeVar("Prepared")

_SPARE_BYTES = 256 * 1024**2  # of datasets whose work here is done
_MOST_DATASETS = 32
_MOST_PREPARED_EACH = 16


@dataclass
class _Entry:
    dataset: Dataset
    prepared: dict[object, Any] = field(default_factory=dict)
    wanted: bool = True  # a job will be back for it

    @property
    def size(self) -> int:
        return self.dataset.inputs.nbytes + self.dataset.targets.nbytes


class DatasetCache:
    """Keyed by content, so that nothing here can go stale. Threads share one copy."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._entries: dict[str, _Entry] = {}  # the least recently used first
        self._loading = threading.Lock()

    def dataset(self, digest: str) -> Dataset:
        return self._entry(digest).dataset

    def prepared(
        self, digest: str, settings: str, prepare: Callable[[Dataset, str], Prepared]
    ) -> Prepared:
        """What all slices of a job share, such as its scaling. It goes when the dataset does."""
        entry = self._entry(digest)
        prepared: Prepared | None = entry.prepared.get((prepare, settings))
        if prepared is None:
            prepared = prepare(entry.dataset, settings)
            if len(entry.prepared) >= _MOST_PREPARED_EACH:
                entry.prepared.clear()
            entry.prepared[prepare, settings] = prepared
        return prepared

    def done_with(self, digest: str) -> None:
        if entry := self._entries.get(digest):
            entry.wanted = False

    def _entry(self, digest: str) -> _Entry:
        with self._loading:
            if (entry := self._entries.pop(digest, None)) is None:
                self._keep_within(_SPARE_BYTES, lambda entry: not entry.wanted)
                self._keep_within(limits().max_dataset_bytes, lambda _: True)
                entry = _Entry(datasets.load(self.database, digest))
            self._entries[digest], entry.wanted = entry, True
            return entry

    def _keep_within(self, room: int, counts: Callable[[_Entry], bool]) -> None:
        newest_first = [item for item in reversed(self._entries.items()) if counts(item[1])]
        for place, (digest, entry) in enumerate(newest_first):
            room -= entry.size
            if room < 0 or place >= _MOST_DATASETS:
                del self._entries[digest]
