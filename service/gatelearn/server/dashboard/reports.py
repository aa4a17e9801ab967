"""What a job's page shows. The work is bounded, whatever the size of the job."""

from __future__ import annotations

import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from gatelearn.client.direct import Direct
from gatelearn.figures.excerpt import Curve, Excerpt
from gatelearn.results import sentences
from gatelearn.results.formula import formula, neuron_of
from gatelearn_core.data.dataset import Dataset
from gatelearn_core.data.sparse import row_of
from gatelearn_core.errors import Conflict, PluginError, UnknownPlugin
from gatelearn_core.jobs import JobInfo, State
from gatelearn_core.models.evaluation import Evaluation
from gatelearn_core.proofs.verdict import Verdict
from gatelearn_core.training.holdout import evaluated, held_out_rows
from gatelearn_core.training.preparation.defaults import is_table
from gatelearn_core.training.runs import Outcome, RunRow
from gatelearn_core.training.selection import combination, exact_runs, model_of
from gatelearn_core.training.verdicts import is_too_sparse, quick_verdicts
from gatelearn_store.results import excerpts
from gatelearn_store.results.training import StoredRuns

MOST_ROWS = 32
MOST_COLUMNS = 8

_MOST_DATASET_BYTES = 2_000_000
_MOST_HISTORY_NUMBERS = 2_000_000
_MOST_VERDICTS = 3
_MOST_LIVE_RUNS = 10_000
_solving = threading.Lock()  # a class that opens one page together must not start a solver each


@dataclass(frozen=True)
class Row:
    """One row of a dataset, with a run's answer or a witness's multiplier."""

    number: int  # its line in the file, if it came from one
    inputs: list[str]
    target: bool | None  # None where it does not matter
    value: Any
    answer: bool | None = None
    held_out: bool = False

    @property
    def is_wrong(self) -> bool:
        return None not in (self.target, self.answer) and self.answer != self.target


@dataclass(frozen=True)
class Answers:
    """All the rows of a small dataset, or the first wrong ones of a larger."""

    rows: list[Row]
    wrong: int
    total: int


def rows_of(dataset: Dataset, output: int, entries: Iterable[tuple[Any, ...]]) -> list[Row]:
    """From each row's position and the fields that follow `target`."""
    return [
        Row(
            dataset.row_number(number),
            [f"{cell:.6g}" for cell in row_of(dataset.matrix, number)[:MOST_COLUMNS]],
            bool(dataset.targets[number, output]) if dataset.cares[number, output] else None,
            *rest,
        )
        for number, *rest in entries
    ]


def small_dataset(backend: Direct, job_id: int) -> Dataset | None:
    return StoredRuns(backend.database, job_id).dataset() if _is_small(backend, job_id) else None


def _is_small(backend: Direct, job_id: int) -> bool:
    return excerpts.dataset_size(backend.database, job_id) <= _MOST_DATASET_BYTES


class Report(Excerpt):
    """A training job, as far as a page reads it."""

    def __init__(self, backend: Direct, job: JobInfo) -> None:
        super().__init__(StoredRuns(backend.database, job.id))
        self._backend, self._job = backend, job

    @cached_property
    def dataset(self) -> Dataset | None:
        # Rows are shown with the activation's answers, and it may be what crashed the worker.
        failed = self._job.state is State.FAILED
        return None if failed else small_dataset(self._backend, self._job.id)

    def curve(self, run: RunRow) -> Curve:
        return excerpts.history(self._backend.database, self._job.id, run, _MOST_HISTORY_NUMBERS)

    @cached_property
    def best(self) -> list[RunRow]:
        return combination(self.source, 0) if self._is_costly else super().best

    @cached_property
    def groups(self) -> list[dict[str, Any]]:
        return [] if self._is_costly else super().groups

    @property
    def _is_costly(self) -> bool:
        """Ranking a classifier's models means predicting with each, too much for every refresh."""
        if not self.is_classifier or self._job.state.has_ended:
            return False
        return self.dataset is None or self.run_count > _MOST_LIVE_RUNS

    @cached_property
    def totals(self) -> dict[str, Any]:
        """The summary of all ended runs."""
        return self.source.summary(())[0]

    @cached_property
    def evaluations(self) -> list[Evaluation]:
        """Of a table's model: on any held-out rows, and on the training rows."""
        is_done = self._job.state is State.DONE
        dataset = self.dataset or (self.source.dataset() if is_done else None)
        if dataset and is_table(dataset):
            with suppress(Conflict, UnknownPlugin, PluginError):
                model = model_of(self.source, self.best)
                parts = ["held-out", "training"] if self.settings.holdout else ["training"]
                return [evaluated(model, dataset, self.settings, rows) for rows in parts]
        return []

    def formula(self, run: RunRow) -> str:
        return formula(run, self.schema.features, self.dataset, self.settings, MOST_COLUMNS)

    def in_doubt(self, run: RunRow) -> list[int]:
        """The outputs that need a verdict: this run's, and the first whose best runs fell short."""
        short = (row for row in (run, *self.best) if self._falls_short(row))
        return list(dict.fromkeys(map(self.output_of, short)))[:_MOST_VERDICTS]

    def _falls_short(self, run: RunRow) -> bool:
        under_way = run.outcome is None and self.settings.keep != "average"
        return under_way or sentences.needs_verdict(run, self.settings)

    def answers(self, run: RunRow) -> Answers | None:
        if not (dataset := self.dataset):
            return None
        with suppress(UnknownPlugin, PluginError):
            neuron = neuron_of(run, exact_runs(dataset, self.settings, [run])[0])
            sums, fires = (part[:, 0] for part in neuron.respond(dataset.matrix))
            output, held = self.output_of(run), held_out_rows(dataset, self.settings)
            wrong = np.flatnonzero((fires != dataset.targets[:, output]) & dataset.cares[:, output])
            shown = range(len(sums)) if len(sums) <= MOST_ROWS else wrong[:MOST_ROWS]
            entries = ((int(at), sums[at], bool(fires[at]), bool(held[at])) for at in shown)
            return Answers(rows_of(dataset, output, entries), len(wrong), len(sums))
        return None


def report_on(backend: Direct, job: JobInfo) -> Report:
    return _final_report(backend, job.id, job.ended_at) if job.ended_at else Report(backend, job)


@lru_cache(maxsize=8)
def _final_report(backend: Direct, job_id: int, _ended_at: object) -> Report:
    """A retry changes the results, and with them the time of the end."""
    return Report(backend, backend.info(job_id))


def advice(backend: Direct, job: JobInfo, output: int) -> str:
    """For an output that one neuron can get right, although a run did not."""
    report = report_on(backend, job)
    run = next((row for row in report.best if report.output_of(row) == output), None)
    if not (run and report.dataset):
        return ""
    if run.outcome is Outcome.CONVERGED:
        return f"Run {run.run:,} found such weights, so its settings suit better."
    return sentences.remedy_if_separable(run, report.dataset, report.settings)


def quick_verdict(backend: Direct, job_id: int, output: int) -> Verdict | None:
    """A verdict on the rows that a training job trains on, if they are few enough for a page."""
    if not _is_small(backend, job_id):
        return None
    with _solving:
        return _verdict(backend, job_id, output)


@lru_cache(maxsize=256)
def _verdict(backend: Direct, job_id: int, output: int) -> Verdict | None:
    source = StoredRuns(backend.database, job_id)
    if is_too_sparse(dataset := source.dataset()):
        return None
    return quick_verdicts(dataset, source.options, [output])[0]
