"""Commits a slice of work: its results, its checkpoint and its job's progress, all or nothing."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol

import sqlalchemy as sa
from sqlalchemy import bindparam as given

from gatelearn_core import versions
from gatelearn_core.jobs import State
from gatelearn_store.database.clock import Now, Seconds
from gatelearn_store.database.connection import Database, Rollback, Row
from gatelearn_store.database.tables import batches, jobs
from gatelearn_store.queue.jobs import UNCLAIMED
from gatelearn_store.queue.leases import FENCE, Claim


class Rows(Protocol):
    def write(self, connection: sa.Connection, job_id: int) -> None: ...


@dataclass(frozen=True)
class Slice:
    """What one slice of work adds to its job."""

    rows: Rows
    runs_done: float  # of the batch, in all
    checkpoint: bytes | None  # None when the batch is finished
    spent: int = 0  # of the budget that the job's batches share
    check_spent: Callable[[int], object] = int  # gets the job's total, and raises to refuse it
    keeps_lease: bool = False  # the batch is best continued by this very process
    # Sees the results of all batches when the last has finished, and raises to fail the job.
    check_end: Callable[[sa.Connection, int], None] | None = None


class Committed(NamedTuple):
    claim: Claim  # as it now stands
    job_waits: bool  # some batch of it does
    joined_queue: bool  # none did before


class OtherVersions(Exception):
    """Since the claim, a worker with other versions of its packages has stored work of this job."""


def _progress(waiting: Any, **more: Any) -> sa.Update:
    is_first = jobs.c.worker_versions.is_(None)
    at_the_back = Seconds() + given("overrun", type_=sa.Double)
    return (
        jobs.update()
        .where(jobs.c.id == given("the_job"))
        .values(
            runs_done=jobs.c.runs_done + given("more_runs"),
            spent=jobs.c.spent + given("more_spent"),
            versions=sa.case((is_first, given("named", type_=sa.JSON)), else_=jobs.c.versions),
            worker_versions=sa.func.coalesce(jobs.c.worker_versions, given("ours", type_=sa.JSON)),
            note=None,
            batches_waiting=waiting,
            queued_at=sa.case((waiting > 0, at_the_back)),
            **more,
        )
        .returning(jobs.c.spent, jobs.c.batches_left, jobs.c.batches_waiting)
        .returning(jobs.c.versions, jobs.c.worker_versions)
    )


_WAS_LAST = jobs.c.batches_left == 1
# A lease that is kept also keeps its token, so the count of slices stops a repeated commit.
_BATCH = sa.and_(FENCE, batches.c.slices == given("the_slice"))
_CHECKPOINT = batches.update().where(_BATCH).values(slices=batches.c.slices + 1)

# For each end of a slice, the statements for the job and for the batch.
_KEEP = _progress(jobs.c.batches_waiting), _CHECKPOINT.values(attempts=1)
_RETURN = _progress(jobs.c.batches_waiting + 1), _CHECKPOINT.values(attempts=0, **UNCLAIMED)
_FINISH = (
    _progress(
        jobs.c.batches_waiting,
        batches_left=jobs.c.batches_left - 1,
        state=sa.case((_WAS_LAST, State.DONE.value), else_=jobs.c.state),
        ended_at=sa.case((_WAS_LAST, Now())),
    ),
    batches.delete().where(_BATCH),
)


def commit(
    database: Database, claim: Claim, done: Slice, ours: dict[str, str], overrun: float = 0
) -> Committed | None:
    """Store the slice, unless the lease is lost. `ours` are the versions that it was made with.

    The job goes to the back of the queue, and `overrun` seconds further.
    """
    ending = _FINISH if done.checkpoint is None else _KEEP if done.keeps_lease else _RETURN
    progress = {
        "the_job": claim.job_id,
        "more_runs": done.runs_done - claim.runs_done,
        "more_spent": done.spent,
        "named": versions.merged(claim.versions, ours),
        "ours": ours,
        "overrun": overrun,
    }
    state = claim.parameters | {"the_slice": claim.slices}
    if ending is not _FINISH:
        state |= {"checkpoint": done.checkpoint, "runs_done": done.runs_done}

    def work(connection: sa.Connection) -> Committed:
        # The rows go first, so that workers on one job do not wait for each other's writes.
        done.rows.write(connection, claim.job_id)
        job = connection.execute(ending[0], progress).first()
        if job is None or not connection.execute(ending[1], state).rowcount:
            raise Rollback
        done.check_spent(job.spent)
        if done.check_end and not job.batches_left:
            done.check_end(connection, claim.job_id)
        if (
            versions.differing(job.worker_versions, ours)
            or ours.keys() - job.worker_versions.keys()
        ):
            _pin(connection, claim, job, ours)
        now = replace(
            claim,
            slices=claim.slices + 1,
            runs_done=done.runs_done,
            spent=job.spent,
            worker_versions=job.worker_versions | ours,
        )
        return Committed(
            now, job.batches_waiting > 0, ending is _RETURN and job.batches_waiting == 1
        )

    try:
        return database.write(work)
    except Rollback:
        return None


def _pin(connection: sa.Connection, claim: Claim, job: Row, ours: dict[str, str]) -> None:
    """Make our versions the job's. The worker has judged those that it saw at the claim."""
    seen = versions.differing(claim.worker_versions, ours)
    if not versions.differing(job.worker_versions, ours).items() <= seen.items():
        raise OtherVersions
    named, pinned = versions.merged(job.versions, ours), job.worker_versions | ours
    connection.execute(
        jobs.update().filter_by(id=claim.job_id).values(versions=named, worker_versions=pinned)
    )
