"""Checks the schema's version, and brings it up to date."""

from __future__ import annotations

import threading
from contextlib import closing, nullcontext

import sqlalchemy as sa

from gatelearn_core.errors import ServiceError, Unavailable
from gatelearn_store.database.connection import Database
from gatelearn_store.database.rebuilding import keeping_sqlite_whole

HEAD = "2"  # a test holds this to the last migration: reading them needs Alembic, a slow import
VERSION_TABLE = "gatelearn_version"

_SCRIPTS = "gatelearn_migrations:."
_LOCK_NUMBER = int.from_bytes(b"gatelrn")
_alembic = threading.Lock()  # its context is global, even across databases
_VERSION = sa.text(f"SELECT version_num FROM {VERSION_TABLE}")


def require_current(database: Database) -> None:
    """SQLite upgrades itself. A shared PostgreSQL is upgraded only on request."""
    version = _version(database)
    if version == HEAD:
        return
    if not database.is_sqlite:
        found = f"schema version {version}, not {HEAD}" if version else "no gatelearn schema"
        raise ServiceError(f"the database {database} has {found}; run `gatelearn db upgrade`")
    upgrade(database)


def upgrade(database: Database) -> bool:
    """Returns whether anything changed. Any number of processes may call this at once."""
    from alembic import command
    from alembic.config import Config

    def migrate(connection: sa.Connection) -> None:
        if not database.is_sqlite:
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_LOCK_NUMBER)))
        config = Config(attributes={"connection": connection, "version_table": VERSION_TABLE})
        config.set_main_option("script_location", _SCRIPTS)
        with keeping_sqlite_whole(connection) if database.is_sqlite else nullcontext():
            command.upgrade(config, "head")

    if _version(database) == HEAD:
        return False
    with _alembic:
        if database.is_sqlite:  # dropping a table to rebuild it would cascade to the rows below it
            with closing(Database(database.url, foreign_keys=False)) as unchecked:
                unchecked.write(migrate)
        else:
            database.write(migrate)
    return True


def _version(database: Database) -> str | None:
    try:
        rows = database.read(_VERSION)
    except Unavailable:
        raise
    except ServiceError as error:
        if "no such table" in str(error) or "UndefinedTable" in str(error):
            return None
        raise
    version: str | None = rows[0][0] if rows else None
    if version and not (version.isdecimal() and int(version) <= int(HEAD)):
        raise ServiceError(
            f"the database {database} has schema version {version}, from a later gatelearn; "
            "upgrade gatelearn"
        )
    return version
