"""Stores new jobs with their datasets and batches, or finds the jobs that have their keys."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any

import numpy as np
import sqlalchemy as sa

from gatelearn_core import versions
from gatelearn_core.data.dataset import Dataset
from gatelearn_core.data.sparse import same_cells
from gatelearn_core.errors import Conflict, JobNotFound, ServiceError
from gatelearn_core.jobs import JobInfo, State
from gatelearn_core.kinds.contract import Request
from gatelearn_core.wording import brief
from gatelearn_store import datasets
from gatelearn_store.database.clock import Now, Seconds
from gatelearn_store.database.connection import Database, Rollback, Row
from gatelearn_store.database.lists import among, inserting
from gatelearn_store.database.tables import batches, jobs
from gatelearn_store.queue.jobs import SHOWN, as_info, storable

_KEYED = sa.select(jobs).where(among(jobs.c.key, "keys"))
_FOREIGN_KEY_VIOLATION = "23503"


class _NewJob:
    """A job's rows, which are made before the transaction opens."""

    def __init__(self, request: Request[Any], key: str | None) -> None:
        self.request, self.key, dataset = request, key, request.dataset
        self.dataset = datasets.identify(dataset)
        self.parts = request.kind.split(dataset, request.options)
        self.row = {
            "kind": request.kind.name,
            "digest": self.dataset.digest,
            "settings": request.options.model_dump_json(),
            "key": key,
            "chosen": request.chosen,
            "dataset": storable(dataset.name),
            "description": storable(dataset.describe()),
            "runs": sum(part.size for part in self.parts),
            "batches_left": len(self.parts),
            "batches_waiting": len(self.parts),
            "versions": versions.merged(versions.of_packages("gatelearn"), dataset.versions),
            "is_small": request.is_small,
        }


def submit(
    database: Database, requests: Sequence[Request[Any]], keys: Sequence[str | None]
) -> list[JobInfo]:
    """A job for each request, stored all or none."""
    wanted = list(map(_NewJob, requests, keys))
    found: dict[_NewJob, JobInfo] = {}
    for _ in range(20):
        try:
            if new := [job for job in wanted if job not in found]:
                found |= zip(new, database.write(partial(_add, database, new)), strict=True)
            return [found[job] for job in wanted]
        except Rollback:
            found = _jobs_with_keys(database, wanted)
    raise ServiceError("a job's dataset keeps being deleted; submit again")


def _add(database: Database, new: list[_NewJob], connection: sa.Connection) -> list[JobInfo]:
    add_jobs, add_batches = _statements(database.insert, database.is_sqlite, *new[0].row)
    datasets.add(database, connection, (job.dataset for job in new))
    try:
        rows = connection.execute(add_jobs, {"rows": [job.row for job in new]}).all()
    except sa.exc.IntegrityError as error:
        if getattr(error.orig, "sqlstate", None) == _FOREIGN_KEY_VIOLATION:
            raise Rollback from None  # a dataset was just deleted
        raise
    if len(rows) < len(new):  # a key is taken
        raise Rollback
    added = sorted(map(as_info, rows), key=lambda job: job.id)
    parts = [
        {"job_id": info.id, "batch": at, "part": part._asdict()}
        for job, info in zip(new, added, strict=True)
        for at, part in enumerate(job.parts)
    ]
    connection.execute(add_batches, {"rows": parts})
    return added


@cache
def _statements(insert: Any, is_sqlite: bool, *names: str) -> tuple[Any, Any]:
    fresh = {"state": State.QUEUED.value, "created_at": Now(), "queued_at": Seconds()}
    add_jobs = inserting(insert(jobs), is_sqlite, [*names], runs_done=0, spent=0, **fresh)
    unbegun = {"runs_done": 0, "slices": 0, "attempts": 0}
    return (
        add_jobs.on_conflict_do_nothing(index_elements=["key"]).returning(*SHOWN),
        inserting(insert(batches), is_sqlite, ["job_id", "batch", "part"], **unbegun),
    )


def _jobs_with_keys(database: Database, wanted: list[_NewJob]) -> dict[_NewJob, JobInfo]:
    by_key, found = {job.key: job for job in wanted if job.key}, {}
    for stored in database.read(_KEYED, keys=list(by_key)):
        with suppress(JobNotFound):  # it has been deleted since
            _check_repeats(database, by_key[stored.key], stored)
            found[by_key[stored.key]] = as_info(stored)
    return found


def _check_repeats(database: Database, new: _NewJob, stored: Row) -> None:
    request = new.request
    # A later version may encode the same rows with more about their file.
    same = stored.digest == new.dataset.digest or _same_rows(
        datasets.load(database, stored.digest), request.dataset
    )
    if (
        same
        and stored.kind == request.kind.name
        and request.repeats(stored.settings, stored.chosen)
    ):
        return
    what = "other settings" if same else "another dataset"
    raise Conflict(
        f"the key {brief(new.key)} belongs to job {stored.id}, which has {what}; use a new key",
        field="key",
    )


def _same_rows(one: Dataset, other: Dataset) -> bool:
    names, arrays = ("features", "outputs", "labels"), ("targets", "cares")
    return (
        all(getattr(one, name) == getattr(other, name) for name in names)
        and all(np.array_equal(getattr(one, name), getattr(other, name)) for name in arrays)
        and same_cells(one.matrix, other.matrix)
    )
