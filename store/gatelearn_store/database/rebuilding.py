"""SQLite changes a table by copying it. This keeps such a migration from losing anything."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa

from gatelearn_core.errors import ServiceError

_COUNTING = "SELECT name FROM sqlite_master WHERE type = 'table' AND sql LIKE '%AUTOINCREMENT%'"
_COPY_PREFIX = "_alembic_tmp_"


@contextmanager
def keeping_sqlite_whole(connection: sa.Connection) -> Iterator[None]:
    """Within a transaction whose connection has foreign keys off. It raises rather than lose rows.

    Alembic's copy of a table forgets AUTOINCREMENT, and SQLite the last id that it gave out.
    """
    run = connection.exec_driver_sql
    counting = set(run(_COUNTING).scalars())
    last_ids = [*run("SELECT name, seq FROM sqlite_sequence")] if counting else []

    def keep_counting(table: sa.Table, link: sa.Connection, **_: Any) -> None:
        if link is connection and table.name.removeprefix(_COPY_PREFIX) in counting:
            table.dialect_options["sqlite"]["autoincrement"] = True

    run("PRAGMA legacy_alter_table = ON")  # or a view would refuse the renaming of a copy
    sa.event.listen(sa.Table, "before_create", keep_counting)
    try:
        yield
    finally:
        sa.event.remove(sa.Table, "before_create", keep_counting)
    for name, last in last_ids:
        run("DELETE FROM sqlite_sequence WHERE name = ? AND seq < ?", (name, last))
        if not run("SELECT 1 FROM sqlite_sequence WHERE name = ?", (name,)).first():
            run("INSERT INTO sqlite_sequence VALUES (?, ?)", (name, last))
    if run("PRAGMA foreign_key_check").first() or counting - set(run(_COUNTING).scalars()):
        raise ServiceError(
            "the upgrade would leave rows without their job or dataset, or use ids again, so it "
            "was undone; go on with the earlier gatelearn, and report this"
        )
