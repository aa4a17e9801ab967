"""Trains a whole job in this process, and answers for its runs from arrays."""

from __future__ import annotations

import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import numpy as np

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.data.schema import Schema
from gatelearn_core.environment import cores
from gatelearn_core.training import arguments
from gatelearn_core.training.admission import count_runs
from gatelearn_core.training.batch import Batch, Epochs
from gatelearn_core.training.columns import Columns, by_run, names_of, plain, run_columns
from gatelearn_core.training.plan import Plan
from gatelearn_core.training.runs import History, RunRow, merit
from gatelearn_core.training.selection import LocalRuns
from gatelearn_core.training.settings import Settings
from gatelearn_core.training.summaries import summarized
from gatelearn_core.training.sweep import epoch_seconds, run_ranges

_SECONDS_BETWEEN_INTERRUPTS = 0.1
_SECONDS_WORTH_A_THREAD = 0.02


class TrainedInMemory(LocalRuns):
    """Making one trains all its runs, on every core if they are many."""

    def __init__(self, dataset: Dataset, settings: Settings) -> None:
        self._plan = plan = Plan(dataset, settings)
        self._count = count_runs(dataset, settings)
        cost = epoch_seconds(dataset)
        self._slice_epochs = int(_SECONDS_BETWEEN_INTERRUPTS / cost)
        self._slices: dict[Batch, list[Epochs]] = {}
        self._epochs: dict[Batch, int] = {}
        worth_threads = (
            self._count > 1 and self._count * settings.budget * cost > _SECONDS_WORTH_A_THREAD
        )
        threads = cores() if worth_threads else 1
        for run_range in run_ranges(dataset, settings, -(-self._count // threads)):
            batch = Batch(plan, run_range)
            self._slices[batch], self._epochs[batch] = [], 0
        if threads == 1:
            for batch in self._slices:
                self._finish(batch, None)
            return
        abandoned = threading.Event()
        with ThreadPoolExecutor(threads) as pool:
            try:
                list(pool.map(lambda batch: self._finish(batch, abandoned), self._slices))
            finally:
                abandoned.set()

    def _finish(self, batch: Batch, abandoned: threading.Event | None) -> None:
        while not (batch.done or (abandoned and abandoned.is_set())):
            epochs = batch.advance(self._slice_epochs)
            self._slices[batch].append(epochs)
            self._epochs[batch] += len(epochs.records)
            self._plan.history_room(sum(self._epochs.values()))

    def dataset(self) -> Dataset:
        return self._plan.dataset

    def schema(self) -> Schema:
        return self._plan.dataset.schema

    def settings(self) -> dict[str, Any]:
        return self._plan.settings.model_dump(mode="json")

    def count(self) -> int:
        return self._count

    def rows(self, *, first_run: int = 0, skip: int = 0, limit: int) -> list[RunRow]:
        return self._rows(slice(first_run + skip, first_run + skip + limit))

    def best_neurons(self) -> list[RunRow]:
        columns, each = self._columns, self._plan.settings.runs_per_output
        merits = merit(columns["accuracy"], columns["outcome"] == arguments.CONVERGED)
        best = merits.reshape(-1, each).argmax(axis=1)
        return self._rows(best + np.arange(0, self._count, each))

    def histories(self, first_run: int, last_run: int) -> dict[int, History]:
        found = {}
        for numbers, ends, whole in self._histories:
            for index in range(*np.searchsorted(numbers, [first_run, last_run + 1])):
                found[int(numbers[index])] = whole[ends[index] : ends[index + 1]]
        return found

    def summary_of_neurons(self, by: tuple[str, ...]) -> list[dict[str, Any]]:
        names = names_of(self.dataset().outputs, self._plan.settings.activation)
        return summarized(self._columns, by, self._columns["outcome"] == arguments.CONVERGED, names)

    def _rows(self, which: Any) -> list[RunRow]:
        chosen = {field: column[which] for field, column in self._columns.items()}
        lists = plain(chosen, self.dataset().outputs, self._plan.settings.activation)
        return list(map(RunRow._make, zip(*lists.values(), strict=True)))

    @cached_property
    def _columns(self) -> Columns:
        parts = [run_columns(batch) for batch in self._slices]
        if len(parts) == 1:
            return parts[0]
        order = np.argsort(np.concatenate([part["run"] for part in parts]), kind="stable")
        return {field: np.concatenate([part[field] for part in parts])[order] for field in parts[0]}

    @cached_property
    def _histories(self) -> list[tuple[Any, list[int], History]]:
        """For each batch: its run numbers, where each run's epochs end, and the epochs."""
        histories = []
        for batch, slices in self._slices.items():
            slices[:] = [epochs := by_run(slices)]
            whole = History.of(epochs.records["errors"], epochs.records["loss"], epochs.snapshots)
            ends = [0, *np.cumsum(batch.runs["epochs"]).tolist()]
            histories.append((batch.run_range.run_numbers(self._plan.settings), ends, whole))
        return histories
