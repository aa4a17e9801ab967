"""Stores a new job with its dataset and batches, or finds the job that has its key."""

from __future__ import annotations

from functools import cache
from typing import Any

import numpy as np
import sqlalchemy as sa

from gatelearn_core import versions
from gatelearn_core.data.dataset import Dataset
from gatelearn_core.errors import Conflict, JobNotFound, ServiceError
from gatelearn_core.jobs import JobInfo, State
from gatelearn_core.kinds.contract import Request
from gatelearn_core.wording import brief
from gatelearn_store import datasets
from gatelearn_store.database.clock import Now, Seconds
from gatelearn_store.database.connection import Database, Rollback
from gatelearn_store.database.tables import batches, jobs
from gatelearn_store.queue.jobs import SHOWN, as_info, storable

_ADD_BATCH = batches.insert().values(runs_done=0, slices=0, attempts=0)


def submit(database: Database, request: Request[Any], key: str | None) -> JobInfo:
    dataset, parts = request.dataset, request.kind.split(request.dataset, request.options)
    dataset_row = datasets.identify(dataset)
    job_row = {
        "kind": request.kind.name,
        "digest": dataset_row["digest"],
        "settings": request.options.model_dump_json(),
        "key": key,
        "chosen": request.chosen,
        "dataset": storable(dataset.name),
        "description": storable(dataset.describe()),
        "runs": sum(part.size for part in parts),
        "batches_left": len(parts),
        "batches_waiting": len(parts),
        "versions": versions.merged(versions.of_packages("gatelearn"), dataset.versions),
    }

    def add(connection: sa.Connection) -> JobInfo:
        datasets.add(database, connection, dataset, dataset_row)
        try:
            job = connection.execute(_add_job(database.insert), job_row).first()
        except sa.exc.IntegrityError as error:
            if getattr(error.orig, "sqlstate", None) == "23503":  # its dataset was just deleted
                raise Rollback from None
            raise
        if job is None:  # the key is taken
            raise Rollback
        rows = [{"batch": at, "part": part._asdict()} for at, part in enumerate(parts)]
        connection.execute(_ADD_BATCH, [row | {"job_id": job.id} for row in rows])
        return as_info(job)

    for _ in range(20):
        try:
            return database.write(add)
        except Rollback:
            if key and (first := _job_with_key(database, key, request, dataset_row["digest"])):
                return first
    raise ServiceError("the job's dataset keeps being deleted; submit again")


@cache
def _add_job(insert: Any) -> Any:
    fresh = insert(jobs).values(
        state=State.QUEUED.value, runs_done=0, spent=0, created_at=Now(), queued_at=Seconds()
    )
    return fresh.on_conflict_do_nothing(index_elements=["key"]).returning(*SHOWN)


def _job_with_key(
    database: Database, key: str, request: Request[Any], digest: str
) -> JobInfo | None:
    """None if that job has been deleted since."""
    for job in database.read(sa.select(jobs).filter_by(key=key)):
        try:
            # A later version may encode the same rows with more about their file.
            same = job.digest == digest or _same_rows(
                datasets.load(database, job.digest), request.dataset
            )
        except JobNotFound:
            return None
        if same and job.kind == request.kind.name and request.repeats(job.settings, job.chosen):
            return as_info(job)
        what = "other settings" if same else "another dataset"
        raise Conflict(
            f"the key {brief(key)} belongs to job {job.id}, which has {what}; use a new key",
            field="key",
        )
    return None


def _same_rows(one: Dataset, other: Dataset) -> bool:
    return all(
        getattr(one, name) == getattr(other, name) for name in ("features", "outputs", "labels")
    ) and all(
        np.array_equal(getattr(one, name), getattr(other, name))
        for name in ("inputs", "targets", "cares")
    )
