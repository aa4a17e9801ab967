"""Batches that only their kind can read, jobs that know their workers' versions, and networks."""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"

# The defaults of version 0.1.0. Any other value was the user's choice.
_DEFAULTS: dict[str, dict[str, Any]] = {
    "training": {"activation": ["step"], "epochs": 1000, "seed": [0], "learn_bias": True}
    | {"holdout": 0, "holdout_seed": 0, "keep": "best"},
    "analysis": {"minimize": False, "time_limit": 60, "noise": 0.05, "trials": 1000, "seed": 0},
}

_NETWORKS = """
    CREATE VIEW networks AS
    SELECT job_id, search, size, depth, fanin, largest_weight, lower_bound,
           size = lower_bound AS minimal, gates, outputs
    FROM (SELECT *, row_number() OVER (PARTITION BY job_id ORDER BY sort_key, search) AS place
          FROM searches WHERE sort_key IS NOT NULL) AS ranked
    WHERE place = 1"""

_GATES_AND_THEIR_INPUTS = {
    "sqlite": [
        """CREATE VIEW gates AS
        SELECT job_id, gate.key AS position, json_extract(gate.value, '$.name') AS name,
               json_extract(gate.value, '$.inputs') AS inputs,
               json_extract(gate.value, '$.weights') AS weights,
               json_extract(gate.value, '$.threshold') AS threshold
        FROM networks, json_each(networks.gates) AS gate""",
        """CREATE VIEW gate_inputs AS
        SELECT job_id, name AS gate, term.value AS input,
               json_extract(weights, '$[' || term.key || ']') AS weight
        FROM gates, json_each(gates.inputs) AS term""",
    ],
    "postgresql": [
        """CREATE VIEW gates AS
        SELECT job_id, gate.number - 1 AS position, gate.value ->> 'name' AS name,
               gate.value -> 'inputs' AS inputs, gate.value -> 'weights' AS weights,
               (gate.value ->> 'threshold')::bigint AS threshold
        FROM networks,
             json_array_elements(networks.gates) WITH ORDINALITY AS gate (value, number)""",
        """CREATE VIEW gate_inputs AS
        SELECT job_id, name AS gate, term.value AS input,
               (weights ->> (term.number::integer - 1))::bigint AS weight
        FROM gates,
             json_array_elements_text(gates.inputs) WITH ORDINALITY AS term (value, number)""",
    ],
}

_jobs = sa.table(
    "jobs",
    *map(sa.column, ["id", "kind", "state", "key", "settings", "runs_done"]),
    *(sa.column(name, sa.JSON) for name in ["versions", "worker_versions", "chosen"]),
)


def upgrade() -> None:
    _change_jobs()
    _change_batches()
    _add_searches()
    _compress_quickly()
    op.execute("DELETE FROM workers")  # each checks in again
    op.add_column("workers", sa.Column("versions", sa.JSON, nullable=False, server_default="{}"))


def _add_searches() -> None:
    measures = ["size", "depth", "fanin", "largest_weight", "lower_bound"]
    op.create_table(
        "searches",
        sa.Column("job_id", sa.BigInteger, primary_key=True),
        sa.Column("search", sa.Integer, primary_key=True),
        *(sa.Column(name, sa.Text) for name in ["shortfall", "sort_key"]),
        *(sa.Column(name, sa.BigInteger) for name in measures),
        *(sa.Column(name, sa.JSON) for name in ["gates", "outputs"]),
    )
    for view in [_NETWORKS, *_GATES_AND_THEIR_INPUTS[op.get_bind().dialect.name]]:
        op.execute(view)


def _change_jobs() -> None:
    op.drop_index("jobs_by_turn", "jobs")
    op.execute("ALTER TABLE jobs RENAME COLUMN turn TO queued_at")
    op.execute("ALTER TABLE jobs RENAME COLUMN epochs_stored TO spent")
    is_set = sa.text("queued_at IS NOT NULL")
    op.create_index(
        "jobs_by_queued_at", "jobs", ["queued_at"], postgresql_where=is_set, sqlite_where=is_set
    )
    op.add_column("jobs", sa.Column("chosen", sa.JSON))
    op.add_column("jobs", sa.Column("worker_versions", sa.JSON))
    op.add_column(
        "jobs", sa.Column("is_small", sa.Boolean, nullable=False, server_default=sa.false())
    )
    _fill("chosen", _jobs.c.key.is_not(None), _chosen)
    _fill("worker_versions", (_jobs.c.state != "done") & (_jobs.c.runs_done > 0), _latest_versions)


def _fill(column: str, condition: Any, value_of: Any) -> None:
    connection, last = op.get_bind(), 0
    page = sa.select(_jobs).where(condition).order_by(_jobs.c.id).limit(5000)
    update = _jobs.update().where(_jobs.c.id == sa.bindparam("job"))
    while jobs := connection.execute(page.where(_jobs.c.id > last)).all():
        connection.execute(update, [{"job": job.id, column: value_of(job)} for job in jobs])
        last = jobs[-1].id


def _chosen(job: Any) -> list[str]:
    defaults = _DEFAULTS[job.kind]
    return [name for name, value in json.loads(job.settings).items() if value != defaults.get(name)]


def _latest_versions(job: Any) -> dict[str, str]:
    return {package: numbers.split(", ")[-1] for package, numbers in job.versions.items()}


def _compress_quickly() -> None:
    """PostgreSQL's default method takes longer than the training that it stores."""
    has_lz4 = "SELECT 1 FROM pg_settings WHERE name = 'default_toast_compression' "
    has_lz4 += "AND 'lz4' = ANY(enumvals)"
    connection = op.get_bind()
    if connection.dialect.name == "postgresql" and connection.scalar(sa.text(has_lz4)):
        op.execute("ALTER TABLE dataset_chunks ALTER data SET COMPRESSION lz4")
        for column in ("points", "snapshots"):
            op.execute(f"ALTER TABLE history_slices ALTER {column} SET COMPRESSION lz4")


def _change_batches() -> None:
    op.add_column("batches", sa.Column("part", sa.JSON))
    op.add_column("batches", sa.Column("slices", sa.Integer))
    as_json = "json_object" if op.get_bind().dialect.name == "sqlite" else "json_build_object"
    outputs = "'first', first, 'size', size"
    op.execute(
        f"UPDATE batches SET slices = 0, part = {as_json}('activation', activation, {outputs})"
    )
    # An analysis's checkpoint held only the length of its next slice.
    op.execute(
        f"UPDATE batches SET checkpoint = NULL, part = {as_json}({outputs}) "
        "WHERE job_id IN (SELECT id FROM jobs WHERE kind = 'analysis')"
    )
    with op.batch_alter_table("batches") as batches:
        for name in ("activation", "first", "size"):
            batches.drop_column(name)
        for name in ("part", "slices"):
            batches.alter_column(name, nullable=False)
