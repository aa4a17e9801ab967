"""An analysis's results: verdicts."""

from __future__ import annotations

from collections.abc import Collection, Mapping

import orjson
import sqlalchemy as sa
from sqlalchemy import JSON, Boolean, Integer, Text

from gatelearn_core.proofs.verdict import Verdict
from gatelearn_store.database.tables import column, key, result_table
from gatelearn_store.results import bulk
from gatelearn_store.results.contract import LAST_NUMBER, StoredResults

verdicts = result_table(
    "verdicts",
    key("position", Integer),
    column("output", Text),
    column("separable", Boolean, nullable=True),
    column("proof", JSON),
)

_REPLACE = verdicts.delete().filter_by(job_id=sa.bindparam("job"), position=sa.bindparam("at"))


class NewVerdicts:
    """Verdicts by position. Those at the positions `replaced` take the place of stored drafts."""

    def __init__(self, found: Mapping[int, Verdict], replaced: Collection[int]) -> None:
        self._replaced = replaced
        self._rows = [
            (position, each.output, each.separable, orjson.dumps(each.to_json()).decode())
            for position, each in found.items()
        ]

    def write(self, connection: sa.Connection, job_id: int) -> None:
        if self._replaced:
            connection.execute(_REPLACE, [{"job": job_id, "at": at} for at in self._replaced])
        bulk.insert(connection, verdicts, ((job_id, *row) for row in self._rows))


class StoredVerdicts(StoredResults):
    """A VerdictSource."""

    tables = (verdicts,)

    def verdicts(self, first: int, limit: int) -> dict[int, Verdict]:
        rows = self._read(
            sa.select(verdicts.c.position, verdicts.c.proof)
            .where(
                verdicts.c.job_id == self._job_id, verdicts.c.position >= min(first, LAST_NUMBER)
            )
            .order_by(verdicts.c.position)
            .limit(limit)
        )
        return {position: Verdict.from_json(proof) for position, proof in rows}
