"""Claims and commits several small jobs at once, since a transaction costs more than their work.

They share one token, and the claim counts as no job's attempt: if it breaks off, nobody knows whose
fault that was.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy import bindparam as given

from gatelearn_core import versions
from gatelearn_core.jobs import State
from gatelearn_store.database import bulk
from gatelearn_store.database.clock import Now
from gatelearn_store.database.connection import Database
from gatelearn_store.database.lists import among
from gatelearn_store.database.tables import batches, jobs
from gatelearn_store.queue.leases import SMALL_AND_NEW, UNTIL, Claim, dequeuing, new_lease
from gatelearn_store.queue.slices import Rows

MOST_AT_ONCE = 64

_THE_JOBS, _THEIR_BATCHES = among(jobs.c.id, "ids"), among(batches.c.job_id, "ids")
_FENCE = sa.and_(_THEIR_BATCHES, batches.c.token == given("the_token"))
_FIRST = (
    sa.select(jobs.c.id)
    .where(SMALL_AND_NEW)
    .order_by(jobs.c.queued_at)
    .limit(MOST_AT_ONCE)
    .with_for_update(key_share=True, skip_locked=True)
)
_FIRST_OF_SOME = _FIRST.where(_THE_JOBS)
_TAKE = batches.update().where(_THEIR_BATCHES).values(lease_until=UNTIL).returning(batches)
_RENEW = batches.update().where(_FENCE).values(lease_until=UNTIL)
_LOCK = sa.select(jobs.c.id).where(_THE_JOBS).order_by(jobs.c.id).with_for_update(key_share=True)
_REMOVE = batches.delete().where(_FENCE).returning(batches.c.job_id)
_END = (
    jobs.update()
    .where(_THE_JOBS)
    .values(state=State.DONE.value, ended_at=Now(), runs_done=jobs.c.runs, batches_left=0)
)


class Finished(NamedTuple):
    claim: Claim
    rows: Rows
    versions: dict[str, str]  # that it was made with


def claim(database: Database, seconds: float, only: Collection[int] | None) -> list[Claim]:
    """Lease the first small jobs in the queue that no worker has tried yet."""

    def work(connection: sa.Connection) -> list[Claim]:
        first = _FIRST if only is None else _FIRST_OF_SOME
        if not (ids := connection.scalars(first, {"ids": list(only or ())}).all()):
            return []
        taken = {job.id: job for job in connection.execute(_take(database.is_sqlite), {"ids": ids})}
        rows = connection.execute(_TAKE, {"ids": ids, **new_lease(seconds)})
        return [Claim.of(taken[batch.job_id], batch) for batch in rows]

    return database.write(work)


@cache
def _take(is_sqlite: bool) -> sa.Update:
    return dequeuing(_THE_JOBS, is_sqlite)


def renew(database: Database, claims: Sequence[Claim], seconds: float) -> bool:
    """Whether any of the leases still holds."""
    parameters = _fence(claims) | {"seconds": seconds}
    return database.write(lambda connection: connection.execute(_RENEW, parameters).rowcount > 0)


def commit(database: Database, finished: Sequence[Finished]) -> None:
    """Store the results of each job whose lease still holds, and end it as done."""
    fence = _fence([each.claim for each in finished])

    def work(connection: sa.Connection) -> None:
        connection.execute(_LOCK, fence)
        held = set(connection.scalars(_REMOVE, fence))
        by_versions = defaultdict(list)
        with bulk.gathering(connection):
            for claim, rows, ours in finished:
                if claim.job_id in held:
                    rows.write(connection, claim.job_id)
                    named = versions.merged(claim.versions, ours)
                    by_versions[tuple(named.items())].append(claim.job_id)
        for pairs, ids in by_versions.items():
            connection.execute(_END, {"ids": ids, "versions": dict(pairs)})

    database.write(work)


def _fence(claims: Sequence[Claim]) -> dict[str, object]:
    return {"ids": [claim.job_id for claim in claims], "the_token": claims[0].token}
