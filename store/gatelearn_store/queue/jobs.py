"""What clients do with stored jobs: look up, cancel, retry and delete.

Every transaction that touches a job's batches locks the job's row first.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, datetime
from functools import partial

import sqlalchemy as sa

from gatelearn_core.errors import Conflict
from gatelearn_core.jobs import JobInfo, State, no_such_job
from gatelearn_core.kinds import KINDS
from gatelearn_store import datasets
from gatelearn_store.database.clock import Now, Seconds
from gatelearn_store.database.connection import Database, Rollback, Row
from gatelearn_store.database.tables import batches, counters, jobs

ACTIVE = (State.QUEUED.value, State.RUNNING.value)
UNCLAIMED = {"token": None, "holder": None, "lease_until": None}

SHOWN = [
    jobs.c[name if name != "progress" else "runs_done"] for name in JobInfo.__dataclass_fields__
]
_THE_JOB = jobs.c.id == sa.bindparam("job_id")
_INFO = sa.select(*SHOWN).where(_THE_JOB)
_REQUEST = sa.select(jobs.c.kind, jobs.c.digest, jobs.c.settings).where(_THE_JOB)
_STATES = sa.select(jobs.c.id, jobs.c.queued_at).where(
    jobs.c.id.in_(sa.bindparam("ids")), jobs.c.state.in_(ACTIVE)
)
COUNTED_AS_RUNS = [kind.name for kind in KINDS.values() if kind.unit == "run"]


def info(database: Database, job_id: int) -> JobInfo:
    return as_info(_found(database.read_promptly(_INFO, job_id=job_id), job_id))


def request(database: Database, job_id: int) -> Row:
    """The job's `kind`, the `digest` of its dataset, and its `settings` as JSON."""
    return _found(database.read(_REQUEST, job_id=job_id), job_id)


def newest(
    database: Database, state: State | None, before: int | None, limit: int, key: str | None
) -> list[JobInfo]:
    statement = sa.select(*SHOWN).order_by(jobs.c.id.desc()).limit(limit)
    if state:
        statement = statement.where(jobs.c.state == state.value)
    if key is not None:
        statement = statement.where(jobs.c.key == key)
    if before is not None:
        statement = statement.where(jobs.c.id < before)
    return [as_info(row) for row in database.read(statement)]


def active(database: Database, job_ids: Collection[int]) -> dict[int, bool]:
    """Those of the jobs that have not ended, and whether each has a batch waiting."""
    ids = list(job_ids)
    return {
        job_id: queued_at is not None
        for start in range(0, len(ids), 10_000)
        for job_id, queued_at in database.read_promptly(_STATES, ids=ids[start : start + 10_000])
    }


def cancel(database: Database, job_id: int) -> JobInfo:
    """A job that has already ended stays as it is."""

    def work(connection: sa.Connection) -> JobInfo:
        if lock(connection, job_id).state in ACTIVE:
            end(connection, job_id, State.CANCELLED)
        return as_info(lock(connection, job_id))

    return database.write(work)


def end(connection: sa.Connection, job_id: int, state: State, error: str | None = None) -> None:
    """End a locked job early. Without their tokens, its workers can commit nothing more."""
    stopped = {"queued_at": None, "batches_waiting": 0, "note": None, "ended_at": Now()}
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
        queued = {"queued_at": Seconds(), "batches_waiting": jobs.c.batches_left, "ended_at": None}
        statement = (
            jobs.update()
            .filter_by(id=job_id)
            .values(state=State.QUEUED.value, error=None, **queued)
        )
        return as_info(connection.execute(statement.returning(*SHOWN)).one())

    return database.write(work)


def delete(database: Database, job_id: int, result_tables: Iterable[sa.Table]) -> None:
    """Cancel the job, then remove it with its results and, if no other job uses it, its dataset."""

    def remove(connection: sa.Connection, cancelled: JobInfo) -> None:
        # Results go before the job is locked: a worker that is committing locks them in that order.
        for table in result_tables:
            connection.execute(table.delete().filter_by(job_id=job_id))
        if as_info(lock(connection, job_id)) != cancelled:  # retried in between
            raise Rollback
        gone = jobs.delete().filter_by(id=job_id).returning(jobs.c.digest, jobs.c.kind)
        digest, kind = connection.execute(gone).one()
        datasets.remove_if_unused(connection, digest)
        if kind in COUNTED_AS_RUNS:  # the count of runs done must never fall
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


def _found(rows: Sequence[Row], job_id: int) -> Row:
    if not rows:
        raise no_such_job(job_id)
    return rows[0]


def as_info(row: Row) -> JobInfo:
    fields = {column.name: getattr(row, column.name) for column in SHOWN}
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
