"""What workers do with batches: claim, renew, release and fail.

A claim is a lease with a fencing token. Only the token can commit, so a slice is stored at most
once, however many workers believe that it is theirs. A job with waiting batches has one place in
the queue, and goes to the back with each claim: a small job never waits for all of a large one.
"""

from __future__ import annotations

import secrets
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import bindparam as given

from gatelearn_core.errors import JobNotFound
from gatelearn_core.jobs import State
from gatelearn_core.wording import counted
from gatelearn_store.database.clock import Now, Seconds
from gatelearn_store.database.connection import Database, Rollback, Row, process_name
from gatelearn_store.database.tables import batches, jobs
from gatelearn_store.queue import jobs as job_rows
from gatelearn_store.queue.jobs import UNCLAIMED


@dataclass(frozen=True)
class Lease:
    job_id: int
    batch: int
    token: str

    @property
    def parameters(self) -> dict[str, Any]:
        return {"the_job": self.job_id, "the_batch": self.batch, "the_token": self.token}


@dataclass(frozen=True)
class Claim(Lease):
    """A lease, and all that is needed to work on its batch."""

    kind: str
    digest: str
    settings: str
    versions: dict[str, str]
    worker_versions: dict[str, str]
    spent: int
    part: dict[str, Any]
    slices: int
    runs_done: float
    checkpoint: bytes | None
    job_still_waits: bool  # another of its batches does
    small_jobs_wait: bool  # it is a small job, and more of them could be claimed together

    @classmethod
    def of(cls, job: Row, batch: Row, small_jobs_wait: bool = False) -> Claim:
        """From what `dequeuing` returns, and the batch's row."""
        return cls(
            job_id=job.id,
            batch=batch.batch,
            token=batch.token,
            kind=job.kind,
            digest=job.digest,
            settings=job.settings,
            versions=job.versions,
            worker_versions=job.worker_versions or {},
            spent=job.spent,
            part=batch.part,
            slices=batch.slices,
            runs_done=batch.runs_done,
            checkpoint=batch.checkpoint,
            job_still_waits=job.batches_waiting > 0,
            small_jobs_wait=small_jobs_wait,
        )


FENCE = sa.and_(
    batches.c.job_id == given("the_job"),
    batches.c.batch == given("the_batch"),
    batches.c.token == given("the_token"),
)
UNTIL = Seconds() + given("seconds", type_=sa.Double)
_waiting = batches.alias("waiting")
_FIRST_WAITING = (
    sa.select(_waiting.c.batch)
    .where(_waiting.c.job_id == given("the_job"), _waiting.c.token.is_(None))
    .order_by(_waiting.c.batch)
    .limit(1)
)
_TAKE_BATCH = (
    batches.update()
    .where(
        batches.c.job_id == given("the_job"), batches.c.batch == _FIRST_WAITING.scalar_subquery()
    )
    .values(attempts=batches.c.attempts + 1, lease_until=UNTIL)
    .returning(batches)
)
# A small job shares only its first claim. If that breaks off, it gets claims of its own.
SMALL_AND_NEW = sa.and_(jobs.c.queued_at.is_not(None), jobs.c.is_small, jobs.c.started_at.is_(None))
_TAKE_SMALL_BATCH = _TAKE_BATCH.returning(
    sa.select(jobs.c.id).where(SMALL_AND_NEW).order_by(jobs.c.queued_at).limit(1).scalar_subquery()
)
_RENEW = batches.update().where(FENCE).values(lease_until=UNTIL)
_RETURN_BATCH = batches.update().where(FENCE).values(**UNCLAIMED)

_REJOIN = {
    "batches_waiting": jobs.c.batches_waiting + 1,
    "queued_at": sa.func.coalesce(jobs.c.queued_at, Seconds()),
}


class Wanted(NamedTuple):
    """The jobs that a worker would take."""

    only: int | None = None
    not_jobs: Collection[int] = ()
    not_kinds: Collection[str] = ()


ANY_JOB = Wanted()


def claim(database: Database, seconds: float, wanted: Wanted = ANY_JOB) -> Claim | None:
    """Lease the first waiting batch of the first wanted job in the queue."""
    filters = {
        "only": wanted.only,
        "not_jobs": [*wanted.not_jobs],
        "not_kinds": [*wanted.not_kinds],
    }

    def work(connection: sa.Connection) -> Claim | None:
        dequeue_free, first, dequeue_that = _dequeues(database.is_sqlite, *map(bool, wanted))
        if not (job := connection.execute(dequeue_free, filters).first()):
            # Waiting for a locked job is the second choice: its holder may be frozen.
            if (locked := connection.scalar(first, filters)) is None:
                return None
            if not (job := connection.execute(dequeue_that, {"the_job": locked}).first()):
                raise Rollback  # to wait for the next with this one's lock could deadlock
        take = _TAKE_SMALL_BATCH if job.is_small else _TAKE_BATCH
        batch = connection.execute(take, {"the_job": job.id, **new_lease(seconds)}).one()
        return Claim.of(job, batch, job.is_small and bool(batch[-1]))

    while True:
        with suppress(Rollback):
            return database.write(work)


@cache
def _dequeues(
    is_sqlite: bool, only: bool, not_jobs: bool, not_kinds: bool
) -> tuple[sa.Update, sa.Select[Any], sa.Update]:
    """To take the first job that is not locked, to find the first of all, and to take that."""
    queue = jobs.alias("queue")
    first = (
        sa.select(queue.c.id)
        .where(queue.c.queued_at.is_not(None))
        .order_by(queue.c.queued_at)
        .limit(1)
    )
    if only:
        first = first.where(queue.c.id == given("only"))
    if not_jobs:
        first = first.where(queue.c.id.not_in(given("not_jobs")))
    if not_kinds:
        first = first.where(queue.c.kind.not_in(given("not_kinds")))
    free = first.with_for_update(key_share=True, skip_locked=True).scalar_subquery()
    that = sa.and_(jobs.c.id == given("the_job"), jobs.c.queued_at.is_not(None))
    return dequeuing(jobs.c.id == free, is_sqlite), first, dequeuing(that, is_sqlite)


def dequeuing(which: sa.ColumnElement[bool], is_sqlite: bool) -> sa.Update:
    """Counts one batch of each of these jobs as claimed, and returns what a Claim needs."""
    needed = ("id", "kind", "digest", "settings", "versions", "worker_versions", "spent")
    statement = (
        jobs.update()
        .where(which)
        .values(
            state=State.RUNNING.value,
            started_at=sa.func.coalesce(jobs.c.started_at, Now()),
            batches_waiting=jobs.c.batches_waiting - 1,
            queued_at=sa.case((jobs.c.batches_waiting > 1, Seconds())),
        )
        .returning(*(jobs.c[name] for name in needed), jobs.c.batches_waiting, jobs.c.is_small)
    )
    # A claim need not wait for the disk: if a crash loses it, its token commits nothing.
    unsynced = sa.func.set_config("synchronous_commit", "off", True)
    return statement if is_sqlite else statement.returning(unsynced)


def new_lease(seconds: float) -> dict[str, Any]:
    return {"token": secrets.token_hex(12), "holder": process_name(), "seconds": seconds}


def renew(database: Database, lease: Lease, seconds: float) -> bool:
    """Whether the lease still holds. A cancelled or deleted job has taken it away."""
    parameters = lease.parameters | {"seconds": seconds}
    return database.write(lambda connection: connection.execute(_RENEW, parameters).rowcount > 0)


def release(database: Database, lease: Lease, note: str | None = None) -> bool:
    """Give the batch back through no fault of the job's. Returns whether the lease held."""

    def work(connection: sa.Connection, attempts: int) -> None:
        connection.execute(_RETURN_BATCH, lease.parameters | {"attempts": max(attempts - 1, 0)})
        connection.execute(jobs.update().filter_by(id=lease.job_id).values(note=note, **_REJOIN))

    return _if_held(database, lease, work)


def fail(database: Database, lease: Lease, error: str) -> bool:
    """End the job as failed. Returns whether the lease held."""
    return _if_held(
        database, lease, lambda link, _: job_rows.end(link, lease.job_id, State.FAILED, error)
    )


def recover(database: Database, lease: Lease, cause: str, most_attempts: int) -> bool:
    """Put a batch whose attempt broke off at the head of the queue, or fail its job at last."""

    def work(connection: sa.Connection, attempts: int) -> None:
        if attempts >= most_attempts:
            tries = counted(attempts, "attempt")
            error = f"gave up after {tries}: {cause}; mend that, then retry the job"
            job_rows.end(connection, lease.job_id, State.FAILED, error)
            return
        connection.execute(_RETURN_BATCH, lease.parameters)
        which = f"attempt {attempts} of {most_attempts}" if attempts else "a shared attempt"
        note = job_rows.storable(f"{which} broke off: {cause}")
        first = sa.select(sa.func.min(jobs.alias().c.queued_at) - 0.001).scalar_subquery()
        at_head = _REJOIN | {"queued_at": sa.func.coalesce(first, Seconds())}
        connection.execute(jobs.update().filter_by(id=lease.job_id).values(note=note, **at_head))
        job_rows.count(connection, "recoveries")

    return _if_held(database, lease, work)


def _if_held(database: Database, lease: Lease, work: Callable[[sa.Connection, int], None]) -> bool:
    def checked(connection: sa.Connection) -> bool:
        job_rows.lock(connection, lease.job_id)
        held = sa.select(batches.c.attempts).where(FENCE)
        if (attempts := connection.scalar(held, lease.parameters)) is not None:
            work(connection, attempts)
        return attempts is not None

    try:
        return database.write(checked)
    except JobNotFound:
        return False


def held_by(database: Database, pid: int) -> list[Lease]:
    """The leases of a process on this machine."""
    leased = sa.select(batches.c.job_id, batches.c.batch, batches.c.token).where(
        batches.c.lease_until.is_not(None), batches.c.holder == process_name(pid)
    )
    return [Lease(*row) for row in database.read(leased)]


def expired(database: Database) -> list[Lease]:
    """The leases that have run out."""
    leased = sa.select(batches.c.job_id, batches.c.batch, batches.c.token)
    return [Lease(*row) for row in database.read(leased.where(batches.c.lease_until < Seconds()))]


def end_stalled_commits(database: Database) -> None:
    """No timeout frees the locks of a worker that froze in a COPY, and has since lost its lease."""
    if not database.is_sqlite:
        database.read(_END_STALLED_COMMITS)


_END_STALLED_COMMITS = sa.text(
    """SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND usename = current_user
      AND application_name LIKE 'gatelearn %' AND state = 'active' AND query LIKE 'COPY %'
      AND wait_event = 'ClientRead' AND query_start < now() - interval '1 second'
      AND application_name NOT IN
        (SELECT holder FROM batches WHERE lease_until > date_part('epoch', now()))"""
)
