"""The schema. A test holds it equal to what the migrations build."""

from __future__ import annotations

from typing import Any

import sqlalchemy as sa
from sqlalchemy import JSON, BigInteger, Boolean, Double, Integer, LargeBinary, Table, Text

metadata = sa.MetaData()
Moment = sa.DateTime(timezone=True)


def _column(name: str, *arguments: Any, nullable: bool = False, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, *arguments, nullable=nullable, **options)


def _key(name: str, *arguments: Any) -> sa.Column[Any]:
    return sa.Column(name, *arguments, primary_key=True)


def _index_where_set(table: str, column: str) -> sa.Index:
    is_set = sa.text(f"{column} IS NOT NULL")
    return sa.Index(f"{table}_by_{column}", column, postgresql_where=is_set, sqlite_where=is_set)


datasets = Table(
    "datasets",
    metadata,
    _key("digest", Text),
    _column("schema", LargeBinary),
    _column("chunks", Integer),
)

dataset_chunks = Table(
    "dataset_chunks",
    metadata,
    _key("digest", Text, sa.ForeignKey(datasets.c.digest, ondelete="CASCADE")),
    _key("chunk", Integer),
    _column("data", LargeBinary),
)

jobs = Table(
    "jobs",
    metadata,
    _key("id", BigInteger().with_variant(Integer, "sqlite")),
    _column("kind", Text),
    _column("state", Text),
    _column("dataset", Text),
    _column("description", Text),
    _column("digest", Text, sa.ForeignKey(datasets.c.digest)),
    _column("runs", Integer),
    _column("runs_done", Double),  # a run under way counts by its share of the budget
    _column("epochs_stored", BigInteger),
    _column("batches_left", Integer),
    _column("batches_waiting", Integer),
    _column("created_at", Moment),
    _column("turn", Double, nullable=True),  # its place in the line, while a batch waits
    _column("started_at", Moment, nullable=True),
    _column("ended_at", Moment, nullable=True),
    _column("key", Text, nullable=True),
    _column("error", Text, nullable=True),
    _column("note", Text, nullable=True),
    _column("versions", JSON),
    _column("settings", Text),
    sa.UniqueConstraint("key", name="jobs_by_key"),
    sa.Index("jobs_by_state", "state", "id"),
    sa.Index("jobs_by_digest", "digest"),
    _index_where_set("jobs", "turn"),
    sqlite_autoincrement=True,  # an id is never used again
)

# Only unfinished batches have a row.
batches = Table(
    "batches",
    metadata,
    _key("job_id", BigInteger, sa.ForeignKey(jobs.c.id, ondelete="CASCADE")),
    _key("batch", Integer),
    _column("activation", Integer),
    _column("first", Integer),
    _column("size", Integer),
    _column("runs_done", Double),
    _column("attempts", Integer),  # claims since the last commit
    _column("token", Text, nullable=True),
    _column("holder", Text, nullable=True),
    _column("lease_until", Double, nullable=True),
    _column("checkpoint", LargeBinary, nullable=True),
    _index_where_set("batches", "lease_until"),
)

# Results have no foreign keys: checking one for each row would halve the speed of a sweep. The
# fencing token keeps a deleted job from gaining rows.
runs = Table(
    "runs",
    metadata,
    _key("job_id", BigInteger),
    _key("run", Integer),
    _column("output", Text),
    _column("activation", Text),
    _column("learning_rate", Double),
    _column("seed", BigInteger),
    _column("outcome", Text, nullable=True),
    _column("epochs", BigInteger),
    _column("accuracy", Double),
    _column("holdout_accuracy", Double, nullable=True),
    _column("weights", JSON),
    _column("bias", Double),
)

# A row for each run and slice. The view epoch_history unfolds it into a row for each epoch.
history_slices = Table(
    "history_slices",
    metadata,
    _key("job_id", BigInteger),
    _key("run", Integer),
    _key("first_epoch", BigInteger),
    _column("points", JSON),  # [errors, loss] for each epoch
    _column("snapshots", JSON, nullable=True),  # [weights..., bias] for each epoch
)

verdicts = Table(
    "verdicts",
    metadata,
    _key("job_id", BigInteger),
    _key("position", Integer),
    _column("output", Text),
    _column("separable", Boolean, nullable=True),
    _column("proof", JSON),
)

workers = Table(
    "workers",
    metadata,
    _key("name", Text),
    _column("slots", Integer),
    _column("activations", JSON),
    _column("alive_until", Double),
    _column("trouble", Text, nullable=True),
)

counters = Table("counters", metadata, _key("name", Text), _column("value", BigInteger))
