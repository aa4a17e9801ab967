"""A training job, and its runs behind a server."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, ClassVar

import numpy as np

from gatelearn.client.job import Job
from gatelearn.client.kinds.contract import ClientKind, RemoteSource
from gatelearn.protocol import MOST_HISTORIES
from gatelearn.results.training import TrainingResults
from gatelearn_core.training.runs import History, RunRow


class TrainingJob(TrainingResults, Job):
    formats: ClassVar = {"model": ".json", "runs": ".csv", "history": ".csv"}

    def _exported(self, format: Any, module: str) -> Iterable[bytes]:
        return [self.model().to_json()] if format == "model" else self.csv(format)


class RemoteRuns(RemoteSource):
    """A RunSource."""

    def count(self) -> int:
        return int(self._get("runs/count")["count"])

    def rows(self, *, first_run: int = 0, skip: int = 0, limit: int) -> list[RunRow]:
        return _rows(self._get("runs", first_run=first_run, skip=skip, limit=limit))

    def best_rows(self) -> list[RunRow]:
        return _rows(self._get("runs/best"))

    def histories(self, first_run: int, last_run: int) -> dict[int, History]:
        found = {}
        for first in range(first_run, last_run + 1, MOST_HISTORIES):
            last = min(first + MOST_HISTORIES - 1, last_run)
            for each in self._get("histories", first_run=first, last_run=last)["histories"]:
                snapshots = each["weights"] and np.column_stack([each["weights"], each["bias"]])
                found[each["run"]] = History.of(each["errors"], each["loss"], snapshots)
        return found

    def summary(self, by: tuple[str, ...]) -> list[dict[str, Any]]:
        return list(self._get("summary", by=",".join(by) or None)["groups"])


def _rows(page: dict[str, Any]) -> list[RunRow]:
    return [RunRow.parsed(map(run.get, RunRow._fields)) for run in page["runs"]]


TRAINING = ClientKind(TrainingJob, "jobs", RemoteRuns)
