"""Which workers are alive, and how the line stands."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy import func

from gatelearn_store.database.clock import Seconds
from gatelearn_store.database.connection import Database, Row
from gatelearn_store.database.tables import batches, counters, jobs, workers

_ALIVE = workers.c.alive_until > Seconds()
_IN_LINE = jobs.c.turn.is_not(None)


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
    seconds: float,
    trouble: str | None,
) -> None:
    """Say that a worker lives for `seconds` more."""
    life = {"alive_until": Seconds() + seconds, "trouble": trouble}
    new = database.insert(workers).values(
        name=name, slots=slots, activations=list(activations), **life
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
    """The first jobs in the line, if they have waited so long."""
    waited = jobs.c.turn <= Seconds() - for_seconds
    first = sa.select(jobs.c.id, waited).where(_IN_LINE).order_by(jobs.c.turn).limit(most)
    return [job_id for job_id, long_enough in database.read(first) if long_enough]


def leased_jobs(database: Database) -> set[int]:
    """The jobs that someone is working on now."""
    leased = sa.select(batches.c.job_id).where(batches.c.lease_until.is_not(None))
    return {row[0] for row in database.read(leased.where(batches.c.lease_until > Seconds()))}


def statistics(database: Database) -> Statistics:
    training = func.sum(
        sa.case((jobs.c.kind == "training", sa.cast(jobs.c.runs_done, sa.Double)), else_=0)
    )
    by_state = database.read(sa.select(jobs.c.state, func.count(), training).group_by(jobs.c.state))
    line = sa.select(
        func.count(), func.sum(jobs.c.batches_waiting), Seconds() - func.min(jobs.c.turn)
    )
    ((waiting, waiting_batches, oldest),) = database.read(line.where(_IN_LINE))
    counted = {row.name: row.value for row in database.read(sa.select(counters))}
    return Statistics(
        jobs_by_state={state: count for state, count, _ in by_state},
        waiting_jobs=waiting,
        waiting_batches=waiting_batches or 0,
        oldest_wait_seconds=oldest or 0.0,
        runs_done=counted["deleted_runs"] + int(sum(done for _, _, done in by_state) + 1e-6),
        recoveries=counted["recoveries"],
        live_workers=len(live_workers(database)),
    )
