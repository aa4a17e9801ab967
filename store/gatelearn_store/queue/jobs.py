"""What clients do with jobs: submit, look up, cancel, retry and delete.

Every transaction that touches a job's batches locks the job's row first.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, partial
from typing import Any

import sqlalchemy as sa

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.errors import Conflict, ServiceError
from gatelearn_core.jobs import JobInfo, Kind, State, no_such_job
from gatelearn_core.training.sweep import RunRange
from gatelearn_core.wording import brief
from gatelearn_store import datasets
from gatelearn_store.database.clock import Now, Seconds
from gatelearn_store.database.connection import Database, Rollback, Row
from gatelearn_store.database.tables import batches, counters, history_slices, jobs, runs, verdicts

ACTIVE = (State.QUEUED.value, State.RUNNING.value)
UNCLAIMED = {"token": None, "holder": None, "lease_until": None}

_SHOWN = [
    jobs.c[name if name != "progress" else "runs_done"] for name in JobInfo.__dataclass_fields__
]
_THE_JOB = jobs.c.id == sa.bindparam("job_id")
_INFO = sa.select(*_SHOWN).where(_THE_JOB)
_REQUEST = sa.select(jobs.c.kind, jobs.c.digest, jobs.c.settings).where(_THE_JOB)
_STATES = sa.select(jobs.c.id, jobs.c.turn).where(
    jobs.c.id.in_(sa.bindparam("ids")), jobs.c.state.in_(ACTIVE)
)
_ADD_BATCH = batches.insert().values(runs_done=0, attempts=0)


@dataclass(frozen=True)
class Submission:
    """A job that has passed every check."""

    kind: Kind
    dataset: Dataset
    settings: str  # JSON
    spans: Sequence[RunRange]
    key: str | None
    versions: dict[str, str]


def submit(database: Database, submission: Submission) -> JobInfo:
    """Commit the job, or find the one that has its key."""
    dataset, spans = submission.dataset, submission.spans
    dataset_row = datasets.identify(dataset)
    request = {
        "kind": submission.kind,
        "digest": dataset_row["digest"],
        "settings": submission.settings,
    }
    job_row = request | {
        "key": submission.key,
        "dataset": storable(dataset.name),
        "description": storable(dataset.describe()),
        "runs": sum(span.size for span in spans),
        "batches_left": len(spans),
        "batches_waiting": len(spans),
        "versions": submission.versions,
    }

    def add(connection: sa.Connection) -> JobInfo:
        datasets.add(database, connection, dataset, dataset_row)
        try:
            job = connection.execute(_add_job(database.insert), job_row).first()
        except sa.exc.IntegrityError as error:
            if getattr(error.orig, "sqlstate", None) == "23503":  # its dataset was just deleted
                raise Rollback from None
            raise
        if job is None:
            return _job_with_key(connection, str(submission.key), request)
        rows = [{"job_id": job.id, "batch": at, **span._asdict()} for at, span in enumerate(spans)]
        connection.execute(_ADD_BATCH, rows)
        return _info(job)

    return _until_committed(database, add)


@cache
def _add_job(insert: Any) -> Any:
    fresh = insert(jobs).values(
        state=State.QUEUED.value, runs_done=0, epochs_stored=0, created_at=Now(), turn=Seconds()
    )
    return fresh.on_conflict_do_nothing(index_elements=["key"]).returning(*_SHOWN)


def _job_with_key(connection: sa.Connection, key: str, request: dict[str, Any]) -> JobInfo:
    job = connection.execute(sa.select(jobs).filter_by(key=key)).first()
    if job is None:  # deleted since the insert met it
        raise Rollback
    if different := [name for name, value in request.items() if getattr(job, name) != value]:
        what = "another dataset" if "digest" in different else "other settings"
        raise Conflict(
            f"the key {brief(key)} belongs to job {job.id}, which has {what}; use a new key",
            field="key",
        )
    return _info(job)


def info(database: Database, job_id: int) -> JobInfo:
    return _info(_found(database.read_promptly(_INFO, job_id=job_id), job_id))


def request(database: Database, job_id: int) -> Row:
    """The job's `kind`, the `digest` of its dataset, and its `settings` as JSON."""
    return _found(database.read(_REQUEST, job_id=job_id), job_id)


def newest(
    database: Database, state: State | None, before: int | None, limit: int, key: str | None
) -> list[JobInfo]:
    statement = sa.select(*_SHOWN).order_by(jobs.c.id.desc()).limit(limit)
    if state:
        statement = statement.where(jobs.c.state == state.value)
    if key is not None:
        statement = statement.where(jobs.c.key == key)
    if before is not None:
        statement = statement.where(jobs.c.id < before)
    return [_info(row) for row in database.read(statement)]


def active(database: Database, job_ids: Collection[int]) -> dict[int, bool]:
    """Those of the jobs that have not ended, and whether each has a batch waiting."""
    ids = list(job_ids)
    return {
        job_id: turn is not None
        for start in range(0, len(ids), 10_000)
        for job_id, turn in database.read_promptly(_STATES, ids=ids[start : start + 10_000])
    }


def cancel(database: Database, job_id: int) -> JobInfo:
    """A job that has already ended stays as it is."""

    def work(connection: sa.Connection) -> JobInfo:
        if lock(connection, job_id).state in ACTIVE:
            end(connection, job_id, State.CANCELLED)
        return _info(lock(connection, job_id))

    return database.write(work)


def end(connection: sa.Connection, job_id: int, state: State, error: str | None = None) -> None:
    """End a locked job early. Without their tokens, its workers can commit nothing more."""
    stopped = {"turn": None, "batches_waiting": 0, "note": None, "ended_at": Now()}
    reason = error and storable(error)
    connection.execute(
        jobs.update().filter_by(id=job_id).values(state=state.value, error=reason, **stopped)
    )
    connection.execute(batches.update().filter_by(job_id=job_id).values(attempts=0, **UNCLAIMED))


def retry(database: Database, job_id: int) -> JobInfo:
    """Queue a failed or cancelled job again. It goes on from its checkpoints."""

    def work(connection: sa.Connection) -> JobInfo:
        state = lock(connection, job_id).state
        if state not in (State.FAILED, State.CANCELLED):
            raise Conflict(
                f"job {job_id} is {state}; only a failed or cancelled job can be retried"
            )
        queued = {"turn": Seconds(), "batches_waiting": jobs.c.batches_left, "ended_at": None}
        statement = (
            jobs.update()
            .filter_by(id=job_id)
            .values(state=State.QUEUED.value, error=None, **queued)
        )
        return _info(connection.execute(statement.returning(*_SHOWN)).one())

    return database.write(work)


def delete(database: Database, job_id: int) -> None:
    """Cancel the job, then remove it with its results and, if no other job uses it, its dataset."""

    def remove(connection: sa.Connection, cancelled: JobInfo) -> None:
        # Results go before the job is locked: a worker that is committing locks them in that order.
        for table in (runs, history_slices, verdicts):
            connection.execute(table.delete().filter_by(job_id=job_id))
        if _info(lock(connection, job_id)) != cancelled:  # retried in between
            raise Rollback
        gone = jobs.delete().filter_by(id=job_id).returning(jobs.c.digest, jobs.c.kind)
        digest, kind = connection.execute(gone).one()
        datasets.remove_if_unused(connection, digest)
        if kind == "training":  # the count of runs done must never fall
            count(connection, "deleted_runs", int(cancelled.progress * cancelled.runs + 1e-6))

    while True:
        try:
            return database.write(partial(remove, cancelled=cancel(database, job_id)))
        except Rollback:
            continue


def lock(connection: sa.Connection, job_id: int) -> Row:
    locked = connection.execute(_INFO.with_for_update(key_share=True), {"job_id": job_id})
    return _found(locked.all(), job_id)


def count(connection: sa.Connection, counter: str, amount: int = 1) -> None:
    connection.execute(
        counters.update().filter_by(name=counter).values(value=counters.c.value + amount)
    )


def _until_committed(database: Database, work: Callable[[sa.Connection], JobInfo]) -> JobInfo:
    for _ in range(20):
        try:
            return database.write(work)
        except Rollback:
            continue
    raise ServiceError("the job's dataset keeps being deleted; submit again")


def _found(rows: Sequence[Row], job_id: int) -> Row:
    if not rows:
        raise no_such_job(job_id)
    return rows[0]


def _info(row: Row) -> JobInfo:
    fields = {column.name: getattr(row, column.name) for column in _SHOWN}
    state, share = State(fields.pop("state")), fields.pop("runs_done") / row.runs
    fields |= {name: _in_utc(fields[name]) for name in ("created_at", "started_at", "ended_at")}
    progress = 1.0 if state is State.DONE else min(max(share, 0.0), 1 - 1e-9)
    return JobInfo(state=state, progress=progress, **fields)


def _in_utc(moment: datetime | None) -> datetime | None:
    if moment is None:
        return None
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def storable(text: str) -> str:
    """PostgreSQL refuses NUL, and neither database takes a lone surrogate."""
    return text.replace("\0", "?").encode(errors="replace").decode()
