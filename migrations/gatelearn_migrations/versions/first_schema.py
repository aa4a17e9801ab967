"""The first schema."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None

_EPOCH_HISTORY = {
    "sqlite": """
        CREATE VIEW epoch_history AS
        SELECT job_id, run, first_epoch + point.key AS epoch,
               json_extract(point.value, '$[0]') AS errors,
               json_extract(point.value, '$[1]') AS loss
        FROM history_slices, json_each(points) AS point""",
    "postgresql": """
        CREATE VIEW epoch_history AS
        SELECT job_id, run, first_epoch + point.number - 1 AS epoch,
               (point.value ->> 0)::bigint AS errors,
               (point.value ->> 1)::double precision AS loss
        FROM history_slices,
             json_array_elements(points) WITH ORDINALITY AS point (value, number)""",
}

_ANNOUNCE_ENDED_JOBS = [
    """CREATE FUNCTION gatelearn_announce() RETURNS trigger LANGUAGE plpgsql AS
       $$ BEGIN PERFORM pg_notify('gatelearn_ended', NEW.id::text); RETURN NULL; END $$""",
    """CREATE TRIGGER announce AFTER UPDATE OF state ON jobs FOR EACH ROW
       WHEN (NEW.state IN ('done', 'failed', 'cancelled')) EXECUTE FUNCTION gatelearn_announce()""",
]


def _required(**types: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name, kind in types.items()]


def _optional(**types: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind) for name, kind in types.items()]


def _index_where_set(table: str, column: str) -> None:
    is_set = sa.text(f"{column} IS NOT NULL")
    op.create_index(
        f"{table}_by_{column}", table, [column], postgresql_where=is_set, sqlite_where=is_set
    )


def upgrade() -> None:
    big, integer, real, text = sa.BigInteger, sa.Integer, sa.Double, sa.Text
    moment = sa.DateTime(timezone=True)
    op.create_table(
        "datasets",
        *_required(digest=text, schema=sa.LargeBinary, chunks=integer),
        sa.PrimaryKeyConstraint("digest"),
    )
    op.create_table(
        "dataset_chunks",
        *_required(digest=text, chunk=integer, data=sa.LargeBinary),
        sa.PrimaryKeyConstraint("digest", "chunk"),
        sa.ForeignKeyConstraint(["digest"], ["datasets.digest"], ondelete="CASCADE"),
    )
    op.create_table(
        "jobs",
        sa.Column("id", big().with_variant(integer, "sqlite"), primary_key=True),
        *_required(kind=text, state=text, dataset=text, description=text, digest=text),
        *_required(runs=integer, runs_done=real, epochs_stored=big),
        *_required(batches_left=integer, batches_waiting=integer, created_at=moment),
        *_optional(turn=real, started_at=moment, ended_at=moment, key=text, error=text, note=text),
        *_required(versions=sa.JSON, settings=text),
        sa.UniqueConstraint("key", name="jobs_by_key"),
        sa.ForeignKeyConstraint(["digest"], ["datasets.digest"]),
        sqlite_autoincrement=True,
    )
    op.create_index("jobs_by_state", "jobs", ["state", "id"])
    op.create_index("jobs_by_digest", "jobs", ["digest"])
    _index_where_set("jobs", "turn")
    op.create_table(
        "batches",
        *_required(job_id=big, batch=integer, activation=integer, first=integer, size=integer),
        *_required(runs_done=real, attempts=integer),
        *_optional(token=text, holder=text, lease_until=real, checkpoint=sa.LargeBinary),
        sa.PrimaryKeyConstraint("job_id", "batch"),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], ondelete="CASCADE"),
    )
    _index_where_set("batches", "lease_until")
    op.create_table(
        "runs",
        *_required(job_id=big, run=integer, output=text, activation=text),
        *_required(learning_rate=real, seed=big),
        *_optional(outcome=text),
        *_required(epochs=big, accuracy=real),
        *_optional(holdout_accuracy=real),
        *_required(weights=sa.JSON, bias=real),
        sa.PrimaryKeyConstraint("job_id", "run"),
    )
    op.create_table(
        "history_slices",
        *_required(job_id=big, run=integer, first_epoch=big, points=sa.JSON),
        *_optional(snapshots=sa.JSON),
        sa.PrimaryKeyConstraint("job_id", "run", "first_epoch"),
    )
    op.create_table(
        "verdicts",
        *_required(job_id=big, position=integer, output=text),
        *_optional(separable=sa.Boolean),
        *_required(proof=sa.JSON),
        sa.PrimaryKeyConstraint("job_id", "position"),
    )
    op.create_table(
        "workers",
        *_required(name=text, slots=integer, activations=sa.JSON, alive_until=real),
        *_optional(trouble=text),
        sa.PrimaryKeyConstraint("name"),
    )
    counters = op.create_table(
        "counters", *_required(name=text, value=big), sa.PrimaryKeyConstraint("name")
    )
    op.bulk_insert(
        counters, [{"name": name, "value": 0} for name in ("recoveries", "deleted_runs")]
    )

    dialect = op.get_bind().dialect.name
    op.execute(_EPOCH_HISTORY[dialect])
    if dialect == "postgresql":
        for statement in _ANNOUNCE_ENDED_JOBS:
            op.execute(statement)
