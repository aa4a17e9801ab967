"""Reads a job's results."""

from __future__ import annotations

from functools import cached_property
from itertools import accumulate, pairwise, starmap
from typing import TYPE_CHECKING, Any

import numpy as np
import orjson
import sqlalchemy as sa
from sqlalchemy import func

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.data.schema import Schema
from gatelearn_core.jobs import State
from gatelearn_core.training.runs import History, Outcome, RunRow
from gatelearn_store import datasets
from gatelearn_store.database.connection import Database, Row
from gatelearn_store.database.tables import history_slices, runs, verdicts
from gatelearn_store.queue import jobs

if TYPE_CHECKING:
    from gatelearn_core.proofs.verdict import Verdict

_RUNS = sa.select(*runs.columns[1:]).filter_by(job_id=sa.bindparam("job")).order_by(runs.c.run)
_PAGE = (
    _RUNS.where(runs.c.run >= sa.bindparam("first"))
    .offset(sa.bindparam("skip"))
    .limit(sa.bindparam("limit"))
)
_SLICES = (
    sa.select(history_slices.c.run, *(sa.cast(column, sa.Text) for column in history_slices.c[-2:]))
    .where(history_slices.c.job_id == sa.bindparam("job"))
    .where(history_slices.c.run.between(sa.bindparam("first"), sa.bindparam("last")))
    .order_by(history_slices.c.run, history_slices.c.first_epoch)
)
_CONVERGED = runs.c.outcome == Outcome.CONVERGED.value
_CONVERGED_AS_NUMBER = sa.case((_CONVERGED, 1), else_=0)
_NO_BRACKETS = str.maketrans("", "", "[]")
_LAST_RUN_NUMBER = 2**31 - 1


class StoredResults:
    """A job's runs or verdicts in the database. Its methods are those of `JobSource`."""

    def __init__(self, database: Database, job_id: int) -> None:
        self._database, self._job_id = database, job_id

    def dataset(self) -> Dataset:
        name = jobs.info(self._database, self._job_id).dataset
        return datasets.load(self._database, self._request.digest).named(name)

    def schema(self) -> Schema:
        return self._schema

    def settings(self) -> dict[str, Any]:
        given: dict[str, Any] = orjson.loads(self._request.settings)
        return given

    def count(self) -> int:
        job = jobs.info(self._database, self._job_id)
        if job.state is State.DONE and job.kind == "training":
            return job.runs
        return int(self._read(sa.select(func.count()).where(runs.c.job_id == self._job_id))[0][0])

    def rows(self, *, first_run: int = 0, skip: int = 0, limit: int) -> list[RunRow]:
        if skip and jobs.info(self._database, self._job_id).state is State.DONE:
            first_run, skip = first_run + skip, 0  # no run is missing, so the index can jump
        first = min(first_run, _LAST_RUN_NUMBER)
        return _run_rows(self._read(_PAGE, job=self._job_id, first=first, skip=skip, limit=limit))

    def best_rows(self) -> list[RunRow]:
        merit = runs.c.accuracy.desc(), _CONVERGED_AS_NUMBER.desc(), runs.c.run
        if self.schema().output_count == 1:
            return _run_rows(
                self._read(_RUNS.order_by(None).order_by(*merit).limit(1), job=self._job_id)
            )
        # No join: just after a sweep, PostgreSQL takes it for a few rows and ranks them for each.
        place = func.row_number().over(partition_by=runs.c.output, order_by=merit).label("place")
        ranked = _RUNS.order_by(None).add_columns(place).subquery()
        best = sa.select(*ranked.c[:-1]).where(ranked.c.place == 1).order_by(ranked.c.run)
        return _run_rows(self._read(best, job=self._job_id))

    def histories(self, first_run: int, last_run: int) -> dict[int, History]:
        first, last = min(first_run, _LAST_RUN_NUMBER), min(last_run, _LAST_RUN_NUMBER)
        rows = self._read(_SLICES, job=self._job_id, first=first, last=last)
        if not rows:
            return {}
        numbers, points, snapshots = zip(*rows, strict=True)
        lengths, whole = joined(points, snapshots)
        ends = dict(zip(numbers, accumulate(lengths), strict=True))  # a run's last slice wins
        parts = starmap(slice, pairwise([0, *ends.values()]))
        return {run: whole[part] for run, part in zip(ends, parts, strict=True)}

    def summary(self, by: tuple[str, ...]) -> list[dict[str, Any]]:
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

    def verdicts(self, first: int, limit: int) -> dict[int, Verdict]:
        from gatelearn_core.proofs.verdict import Verdict

        rows = self._read(
            sa.select(verdicts.c.position, verdicts.c.proof)
            .where(
                verdicts.c.job_id == self._job_id,
                verdicts.c.position >= min(first, _LAST_RUN_NUMBER),
            )
            .order_by(verdicts.c.position)
            .limit(limit)
        )
        return {position: Verdict.from_json(proof) for position, proof in rows}

    def _read(self, statement: sa.Executable, **parameters: Any) -> list[Row]:
        rows = self._database.read(statement, **parameters)
        if not rows:  # a deleted job must not look like one without results
            jobs.info(self._database, self._job_id)
        return rows

    @cached_property
    def _request(self) -> Row:
        return jobs.request(self._database, self._job_id)

    @cached_property
    def _schema(self) -> Schema:
        return datasets.schema(self._database, self._request.digest)


def decided_outputs(database: Database, job_id: int) -> set[int]:
    return {
        row[0] for row in database.read(sa.select(verdicts.c.position).filter_by(job_id=job_id))
    }


def _run_rows(rows: list[Row]) -> list[RunRow]:
    return [RunRow.parsed(row) for row in rows]


def joined(points: tuple[str, ...], snapshots: tuple[str, ...]) -> tuple[list[int], History]:
    """How many epochs each stored slice has, and all of them as one history."""
    lengths = [text.count("[") - 1 for text in points]
    errors, loss = _as_array(points, sum(lengths)).T
    vectors = _as_array(snapshots, sum(lengths)) if snapshots[0] else None
    return lengths, History.of(errors, loss.copy(), vectors)


def _as_array(slices: tuple[str, ...], rows: int) -> Any:
    """Several JSON lists of rows as one array, without a Python list for each row."""
    step = max(1, 10_000 * len(slices) // rows)
    texts = (",".join(slices[at : at + step]) for at in range(0, len(slices), step))
    parts = [np.array(orjson.loads(f"[{text.translate(_NO_BRACKETS)}]"), float) for text in texts]
    return np.concatenate(parts).reshape(rows, -1)
