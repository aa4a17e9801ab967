"""Training's results: runs and their histories."""

from __future__ import annotations

from itertools import accumulate, pairwise, repeat, starmap
from typing import TYPE_CHECKING, Any

import numpy as np
import sqlalchemy as sa
from sqlalchemy import JSON, BigInteger, Double, Integer, Text, func

from gatelearn_core.jobs import State
from gatelearn_core.training.columns import by_run, plain, run_columns
from gatelearn_core.training.runs import History, Outcome, RunRow, merit
from gatelearn_core.training.selection import LocalRuns
from gatelearn_store.database.connection import Row
from gatelearn_store.database.tables import column, key, result_table
from gatelearn_store.queue import jobs
from gatelearn_store.results import bulk
from gatelearn_store.results.contract import LAST_NUMBER, StoredResults
from gatelearn_store.results.history_json import as_json, joined, split

if TYPE_CHECKING:
    from gatelearn_core.training.batch import Batch, Epochs

runs = result_table(
    "runs",
    key("run", Integer),
    column("output", Text),
    column("activation", Text),
    column("learning_rate", Double),
    column("seed", BigInteger),
    column("outcome", Text, nullable=True),
    column("epochs", BigInteger),
    column("accuracy", Double),
    column("holdout_accuracy", Double, nullable=True),
    column("weights", JSON),
    column("bias", Double),
)

# A row for each run and slice. The view epoch_history unfolds it into a row for each epoch.
history_slices = result_table(
    "history_slices",
    key("run", Integer),
    key("first_epoch", BigInteger),
    column("points", JSON),  # [errors, loss] for each epoch
    column("snapshots", JSON, nullable=True),  # [weights..., bias] for each epoch
)

_REPLACE = runs.delete().where(
    runs.c.job_id == sa.bindparam("job"), runs.c.run.in_(sa.bindparam("numbers"))
)
_RUNS = sa.select(*runs.columns[1:]).filter_by(job_id=sa.bindparam("job")).order_by(runs.c.run)
_PAGE = (
    _RUNS.where(runs.c.run >= sa.bindparam("first"))
    .offset(sa.bindparam("skip"))
    .limit(sa.bindparam("limit"))
)
_SLICES = (
    sa.select(history_slices.c.run, *(sa.cast(each, sa.Text) for each in history_slices.c[-2:]))
    .where(history_slices.c.job_id == sa.bindparam("job"))
    .where(history_slices.c.run.between(sa.bindparam("first"), sa.bindparam("last")))
    .order_by(history_slices.c.run, history_slices.c.first_epoch)
)
_CONVERGED = runs.c.outcome == Outcome.CONVERGED.value
_CONVERGED_AS_NUMBER = sa.case((_CONVERGED, 1), else_=0)
_OUTCOME_TEXTS = {None: None} | {outcome: outcome.value for outcome in Outcome}


class NewRuns:
    """The runs that a slice touched, from `first` on, and the epochs that it trained.

    Everything is formatted here, before the transaction opens.
    """

    def __init__(self, batch: Batch, first: int, resumed: int, epochs: Epochs) -> None:
        plan = batch.plan
        columns = run_columns(batch, slice(first, batch.started))
        weights, numbers = columns.pop("weights"), columns["run"]
        fields = plain(columns, plan.dataset.outputs, plan.settings.activation)
        fields["outcome"] = list(map(_OUTCOME_TEXTS.__getitem__, fields["outcome"]))
        fields["weights"] = [f"[{row}]" for row in as_json(weights)[2:-2].split("],[")]
        self._runs = [fields[each.name] for each in runs.columns[1:]]
        self._replaced = fields["run"][:resumed]

        epochs = by_run([epochs])
        records, snapshots = epochs.records, epochs.snapshots
        counts = np.bincount(records["run"] - first, minlength=len(numbers))
        trained = counts > 0
        ends = np.cumsum(counts[trained])
        # Errors are whole numbers, and only they are followed by a comma.
        points = as_json(np.column_stack([records["errors"], records["loss"]])).replace(".0,", ",")
        self._history = [
            numbers[trained].tolist(),
            (columns["epochs"] - counts + 1)[trained].tolist(),
            split(points, ends),
            [None] * len(ends) if snapshots is None else split(as_json(snapshots), ends),
        ]

    def write(self, connection: sa.Connection, job_id: int) -> None:
        if self._replaced:
            connection.execute(_REPLACE, {"job": job_id, "numbers": self._replaced})
        bulk.insert(connection, runs, zip(repeat(job_id), *self._runs))
        bulk.insert(connection, history_slices, zip(repeat(job_id), *self._history))


class StoredRuns(StoredResults, LocalRuns):
    tables = (runs, history_slices)

    def count(self) -> int:
        # With no run missing, the index has the answer at its end.
        done = jobs.info(self._database, self._job_id).state is State.DONE
        count = func.max(runs.c.run) + 1 if done else func.count()
        return int(self._read(sa.select(count).where(runs.c.job_id == self._job_id))[0][0] or 0)

    def rows(self, *, first_run: int = 0, skip: int = 0, limit: int) -> list[RunRow]:
        if skip and jobs.info(self._database, self._job_id).state is State.DONE:
            first_run, skip = first_run + skip, 0  # no run is missing, so the index can jump
        first = min(first_run, LAST_NUMBER)
        return _run_rows(self._read(_PAGE, job=self._job_id, first=first, skip=skip, limit=limit))

    def best_neurons(self) -> list[RunRow]:
        ranking = merit(runs.c.accuracy, _CONVERGED_AS_NUMBER).desc(), runs.c.run
        if self.schema().output_count == 1:
            return _run_rows(
                self._read(_RUNS.order_by(None).order_by(*ranking).limit(1), job=self._job_id)
            )
        # No join: just after a sweep, PostgreSQL takes it for a few rows and ranks them for each.
        place = func.row_number().over(partition_by=runs.c.output, order_by=ranking).label("place")
        ranked = _RUNS.order_by(None).add_columns(place).subquery()
        best = sa.select(*ranked.c[:-1]).where(ranked.c.place == 1).order_by(ranked.c.run)
        return _run_rows(self._read(best, job=self._job_id))

    def histories(self, first_run: int, last_run: int) -> dict[int, History]:
        first, last = min(first_run, LAST_NUMBER), min(last_run, LAST_NUMBER)
        rows = self._read(_SLICES, job=self._job_id, first=first, last=last)
        if not rows:
            return {}
        numbers, points, snapshots = zip(*rows, strict=True)
        lengths, whole = joined(points, snapshots)
        ends = dict(zip(numbers, accumulate(lengths), strict=True))  # a run's last slice wins
        parts = starmap(slice, pairwise([0, *ends.values()]))
        return {run: whole[part] for run, part in zip(ends, parts, strict=True)}

    def summary_of_neurons(self, by: tuple[str, ...]) -> list[dict[str, Any]]:
        groups = [runs.c[field] for field in by]
        count, converged = func.count(), func.sum(_CONVERGED_AS_NUMBER)
        epochs = sa.case((_CONVERGED, sa.cast(runs.c.epochs, sa.Double)))
        statement = (
            sa.select(
                *groups,
                count.label("runs"),
                converged.label("converged"),
                func.avg(sa.cast(_CONVERGED_AS_NUMBER, sa.Double)).label("converged_share"),
                func.avg(epochs).label("epochs_to_converge"),
                func.avg(runs.c.accuracy).label("accuracy"),
                func.avg(runs.c.holdout_accuracy).label("holdout_accuracy"),
            )
            .where(runs.c.job_id == self._job_id, runs.c.outcome.is_not(None))
            .group_by(runs.c.job_id, *groups)
            .order_by(func.min(runs.c.run))
        )
        return [row._asdict() for row in self._read(statement)]


def _run_rows(rows: list[Row]) -> list[RunRow]:
    return [RunRow.parsed(row) for row in rows]
