"""The schema, but for the tables of results. A test holds it to what the migrations build."""

from __future__ import annotations

from typing import Any

import sqlalchemy as sa
from sqlalchemy import JSON, BigInteger, Double, Integer, LargeBinary, Table, Text

metadata = sa.MetaData()
Moment = sa.DateTime(timezone=True)


def column(name: str, *arguments: Any, nullable: bool = False, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, *arguments, nullable=nullable, **options)


def key(name: str, *arguments: Any) -> sa.Column[Any]:
    return sa.Column(name, *arguments, primary_key=True)


def result_table(name: str, *columns: sa.Column[Any]) -> Table:
    """A table of some kind's results, by job.

    It has no foreign key: checking one for each row would halve the speed of a sweep. The fencing
    token keeps a deleted job from gaining rows.
    """
    return Table(name, metadata, key("job_id", BigInteger), *columns)


def _index_where_set(table: str, name: str) -> sa.Index:
    is_set = sa.text(f"{name} IS NOT NULL")
    return sa.Index(f"{table}_by_{name}", name, postgresql_where=is_set, sqlite_where=is_set)


datasets = Table(
    "datasets",
    metadata,
    key("digest", Text),
    column("schema", LargeBinary),
    column("chunks", Integer),
)

dataset_chunks = Table(
    "dataset_chunks",
    metadata,
    key("digest", Text, sa.ForeignKey(datasets.c.digest, ondelete="CASCADE")),
    key("chunk", Integer),
    column("data", LargeBinary),
)

jobs = Table(
    "jobs",
    metadata,
    key("id", BigInteger().with_variant(Integer, "sqlite")),
    column("kind", Text),
    column("state", Text),
    column("dataset", Text),
    column("description", Text),
    column("digest", Text, sa.ForeignKey(datasets.c.digest)),
    column("runs", Integer),
    column("runs_done", Double),  # a run under way counts by its share of the budget
    column("spent", BigInteger),  # of the budget that all batches share, in the kind's own unit
    column("batches_left", Integer),
    column("batches_waiting", Integer),
    column("created_at", Moment),
    column("queued_at", Double, nullable=True),  # its place in the queue, while a batch waits
    column("started_at", Moment, nullable=True),
    column("ended_at", Moment, nullable=True),
    column("key", Text, nullable=True),
    column("error", Text, nullable=True),
    column("note", Text, nullable=True),
    column("versions", JSON),
    column("settings", Text),
    column("chosen", JSON, nullable=True),  # the names of the settings that the user gave
    column("worker_versions", JSON(none_as_null=True), nullable=True),  # once work is stored
    sa.UniqueConstraint("key", name="jobs_by_key"),
    sa.Index("jobs_by_state", "state", "id"),
    sa.Index("jobs_by_digest", "digest"),
    _index_where_set("jobs", "queued_at"),
    sqlite_autoincrement=True,  # an id is never used again
)

# Only unfinished batches have a row.
batches = Table(
    "batches",
    metadata,
    key("job_id", BigInteger, sa.ForeignKey(jobs.c.id, ondelete="CASCADE")),
    key("batch", Integer),
    column("part", JSON),  # of the job. Only its kind can read this, and the checkpoint
    column("slices", Integer),  # how many are stored
    column("runs_done", Double),
    column("attempts", Integer),  # claims since the last commit
    column("token", Text, nullable=True),
    column("holder", Text, nullable=True),
    column("lease_until", Double, nullable=True),
    column("checkpoint", LargeBinary, nullable=True),
    _index_where_set("batches", "lease_until"),
)

workers = Table(
    "workers",
    metadata,
    key("name", Text),
    column("slots", Integer),
    column("activations", JSON),
    column("versions", JSON),
    column("alive_until", Double),
    column("trouble", Text, nullable=True),
)

counters = Table("counters", metadata, key("name", Text), column("value", BigInteger))
