"""Which workers are alive, and how the queue stands."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy import func

from gatelearn_store.database.clock import Seconds
from gatelearn_store.database.connection import Database, Row
from gatelearn_store.database.tables import batches, counters, jobs, workers
from gatelearn_store.queue.jobs import COUNTED_AS_RUNS

_ALIVE = workers.c.alive_until > Seconds()
_QUEUED = jobs.c.queued_at.is_not(None)


@dataclass(frozen=True)
class Statistics:
    jobs_by_state: dict[str, int]
    waiting_jobs: int
    waiting_batches: int
    oldest_wait_seconds: float
    runs_done: int
    recoveries: int
    live_workers: int


def check_in(
    database: Database,
    name: str,
    slots: int,
    activations: Collection[str],
    versions: dict[str, str],
    seconds: float,
    trouble: str | None,
) -> None:
    """Say that a worker lives for `seconds` more."""
    life = {"alive_until": Seconds() + seconds, "trouble": trouble}
    new = database.insert(workers).values(
        name=name, slots=slots, activations=list(activations), versions=versions, **life
    )
    renewed = new.on_conflict_do_update(index_elements=["name"], set_=life)
    database.write(lambda connection: connection.execute(renewed))


def check_out(database: Database, name: str) -> None:
    """Remove a worker, and those that died a day ago."""
    gone = (workers.c.name == name) | (workers.c.alive_until < Seconds() - 86_400)
    database.write(lambda connection: connection.execute(workers.delete().where(gone)))


def live_workers(database: Database) -> list[Row]:
    return database.read(sa.select(workers).where(_ALIVE))


def waiting_jobs(database: Database, for_seconds: float = 0, most: int = 1) -> list[int]:
    """The first jobs in the queue, if they have waited so long or were set back for an overrun."""
    waited = func.abs(Seconds() - jobs.c.queued_at) >= for_seconds
    first = sa.select(jobs.c.id, waited).where(_QUEUED).order_by(jobs.c.queued_at).limit(most)
    return [job_id for job_id, long_enough in database.read(first) if long_enough]


def kept_waiting(database: Database, job_ids: Collection[int], seconds: float) -> set[int]:
    """Those of the jobs that have been in the queue for so long."""
    long = sa.select(jobs.c.id).where(
        jobs.c.id.in_(job_ids), jobs.c.queued_at < Seconds() - seconds
    )
    return {row[0] for row in database.read(long)}


def leased_jobs(database: Database) -> set[int]:
    """The jobs that someone is working on now."""
    leased = sa.select(batches.c.job_id).where(batches.c.lease_until.is_not(None))
    return {row[0] for row in database.read(leased.where(batches.c.lease_until > Seconds()))}


def statistics(database: Database) -> Statistics:
    runs_done = func.sum(
        sa.case((jobs.c.kind.in_(COUNTED_AS_RUNS), sa.cast(jobs.c.runs_done, sa.Double)), else_=0)
    )
    by_state = database.read(
        sa.select(jobs.c.state, func.count(), runs_done).group_by(jobs.c.state)
    )
    queue = sa.select(
        func.count(), func.sum(jobs.c.batches_waiting), Seconds() - func.min(jobs.c.queued_at)
    )
    ((waiting, waiting_batches, oldest),) = database.read(queue.where(_QUEUED))
    counted = {row.name: row.value for row in database.read(sa.select(counters))}
    return Statistics(
        jobs_by_state={state: count for state, count, _ in by_state},
        waiting_jobs=waiting,
        waiting_batches=waiting_batches or 0,
        oldest_wait_seconds=max(oldest or 0.0, 0.0),
        runs_done=counted["deleted_runs"] + int(sum(done for _, _, done in by_state) + 1e-6),
        recoveries=counted["recoveries"],
        live_workers=len(live_workers(database)),
    )
