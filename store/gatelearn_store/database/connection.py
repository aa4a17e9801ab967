"""Connections and transactions on SQLite and PostgreSQL."""

from __future__ import annotations

import os
import socket
import sqlite3
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

import orjson
import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from gatelearn_core.errors import InputError, ServiceError, Unavailable, cause_of
from gatelearn_core.redaction import redacted

Result = TypeVar("Result")
Row = sa.Row[*tuple[Any, ...]]

_PROMPT_SECONDS = 5
_SQLITE_BUSY_SECONDS = 30
_SQLITE_OUTAGES = {sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL}
_POSTGRESQL_OPTIONS = {"connect_timeout": 5, "keepalives_idle": 10, "tcp_user_timeout": 20_000}
# Classes of SQLSTATE: a lost connection, a deadlock, too many connections, a server that shuts
# down or starts, a standby, and a transaction that the server ended for stalling.
_POSTGRESQL_OUTAGES = ("08", "40", "53300", "57P", "25006", "25P03")


class Rollback(Exception):
    """Raised inside a transaction to undo it."""


def process_name(pid: int | None = None) -> str:
    """Names a process as the holder of leases, and its sessions on PostgreSQL (63 bytes)."""
    return f"gatelearn {socket.gethostname()[:40]}:{pid or os.getpid()}"


class Database:
    """An engine that is safe across threads and forks, and that raises only gatelearn's errors."""

    def __init__(
        self, url: str | sa.URL, *, stall_seconds: float = 60, foreign_keys: bool = True
    ) -> None:
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        self.url = self._parsed(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.insert: Callable[[sa.Table], Any] = _dialect_insert(self.url)
        self._stall_seconds, self._foreign_keys = stall_seconds, foreign_keys
        self._open()

    @classmethod
    def for_worker(cls, url: str) -> Database:
        """A frozen worker's locks must not outlast its lease."""
        return cls(url, stall_seconds=5)

    def __str__(self) -> str:
        return redacted(self.url.render_as_string(hide_password=True))

    def read(self, statement: sa.Executable, **parameters: Any) -> list[Row]:
        """The rows of one statement, outside any transaction."""
        return self._run(lambda link: list(link.execute(statement, parameters).all()), write=False)

    def read_promptly(self, statement: sa.Executable, **parameters: Any) -> list[Row]:
        """As `read`, for a trivial query. A frozen PostgreSQL would keep it waiting for ever."""
        if self.is_sqlite:
            return self.read(statement, **parameters)

        def work(connection: sa.Connection) -> list[Row]:
            driver: Any = connection.connection.driver_connection
            driver.wait = partial(driver.wait, timeout=_PROMPT_SECONDS)
            try:
                return list(connection.execute(statement, parameters))
            except Exception as error:
                if "Timeout" not in type(getattr(error, "orig", error)).__name__:
                    raise
                connection.invalidate()
                raise self._unavailable(f"no answer in {_PROMPT_SECONDS} s") from None
            finally:
                del driver.wait

        return self._run(work, write=False)

    def write(self, work: Callable[[sa.Connection], Result]) -> Result:
        """Do `work` in one transaction. It may be called twice, if the connection was stale."""
        # SQLite's own wait for its lock sleeps in long steps, so threads queue here.
        with self._own().writers if self.is_sqlite else nullcontext():
            return self._run(work, write=True)

    @contextmanager
    def connect(self) -> Iterator[sa.Connection]:
        with self._own().engine.connect() as connection:
            try:
                yield connection
            except self._driver_error:  # raised past SQLAlchemy, which cannot know if it is fatal
                connection.invalidate()
                raise

    def close(self) -> None:
        self._own().engine.dispose()
        if self._scratch:
            self._scratch.cleanup()

    def _run(
        self, work: Callable[[sa.Connection], Result], write: bool, again: bool = True
    ) -> Result:
        try:
            with self.connect() as connection:
                if write:
                    # Plain BEGIN fails on SQLite when a read is followed by a write.
                    connection.exec_driver_sql("BEGIN IMMEDIATE" if self.is_sqlite else "BEGIN")
                result = work(connection)
                if write:
                    again = False  # a commit that got no answer may have happened
                    connection.commit()
                return result
        except (SQLAlchemyError, self._driver_error) as error:
            if again and isinstance(error, DBAPIError) and error.connection_invalidated:
                return self._run(work, write, again=False)
            raise self._translated(error) from error.__cause__ or error

    def _translated(self, error: Exception) -> ServiceError:
        original = getattr(error, "orig", None) or error
        cause = redacted(cause_of(original))
        if self.is_sqlite:
            outage = getattr(original, "sqlite_errorcode", 0) & 0xFF in _SQLITE_OUTAGES
        elif state := getattr(original, "sqlstate", None):
            outage = state.startswith(_POSTGRESQL_OUTAGES)
        else:
            outage = type(original).__name__ in ("OperationalError", "ConnectionTimeout")
        if outage or isinstance(error, sa.exc.TimeoutError):
            return self._unavailable(cause)
        return ServiceError(f"the database {self} refused ({cause}); check its state and the URL")

    def _unavailable(self, cause: str) -> Unavailable:
        return Unavailable(f"cannot reach the database {self} ({cause}); check that it runs")

    def _own(self) -> Database:
        if self._pid != os.getpid():  # a forked child would read its parent's answers
            self.engine.dispose(close=False)
            self._scratch = None
            self._open()
        return self

    def _open(self) -> None:
        self._pid, self.writers = os.getpid(), threading.Lock()
        options: dict[str, Any] = {"timeout": _SQLITE_BUSY_SECONDS}
        if not self.is_sqlite:
            options = {"application_name": process_name()} | {
                name: value
                for name, value in _POSTGRESQL_OPTIONS.items()
                if name not in self.url.query
            }
        self.engine = sa.create_engine(
            self.url,
            connect_args=options,
            isolation_level="AUTOCOMMIT",  # a read is then one round trip; `write` says BEGIN
            pool_size=10,
            hide_parameters=True,
            json_serializer=lambda value: orjson.dumps(value).decode(),
            json_deserializer=orjson.loads,
        )
        self._driver_error: type[Exception] = self.engine.dialect.loaded_dbapi.Error
        sa.event.listen(self.engine, "connect", self._prepare)

    def _prepare(self, connection: Any, _: object) -> None:
        if not self.is_sqlite:
            milliseconds = int(self._stall_seconds * 1000)
            # A sweep outgrows the planner's statistics within seconds, and a plan made for the
            # small table would then read all of the large one. Our queries all have an index.
            connection.execute(
                f"SET idle_in_transaction_session_timeout = {milliseconds}; "
                "SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off"
            )
            return
        deadline = time.monotonic() + _SQLITE_BUSY_SECONDS
        while True:
            try:  # the switch to WAL ignores the busy timeout
                connection.execute("PRAGMA journal_mode = WAL")
                break
            except sqlite3.OperationalError as error:
                if (
                    error.sqlite_errorcode & 0xFF not in _SQLITE_OUTAGES
                    or time.monotonic() > deadline
                ):
                    raise
                time.sleep(0.01)
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute(f"PRAGMA foreign_keys = {int(self._foreign_keys)}")

    def _parsed(self, text: str | sa.URL) -> sa.URL:
        example = "write it as sqlite:///gatelearn.db or postgresql://USER:PASSWORD@HOST/NAME"
        try:
            url = sa.make_url(text)
        except (SQLAlchemyError, ValueError):
            # The text is not shown: nobody can tell which part of it is the password.
            raise InputError(f"the database URL cannot be read; {example}", field="url") from None
        if "@" in f"{url.host}{url.database}" and url.password:
            raise InputError("the database URL has a second @; write it as %40", field="url")
        if url.get_backend_name() in ("postgres", "postgresql"):
            return url.set(drivername="postgresql+psycopg")
        if url.get_backend_name() != "sqlite":
            raise InputError(f"{url.drivername} is not supported; {example}", field="url")
        if url.database in (None, "", ":memory:"):  # threads cannot share a database in memory
            self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
            url = url.set(database=f"{self._scratch.name}/gatelearn.db")
        path = Path(str(url.database)).expanduser().absolute()
        if not path.parent.is_dir():
            raise InputError(f"there is no folder {path.parent}; create it", field="url")
        return sa.URL.create("sqlite", database=str(path))


def _dialect_insert(url: sa.URL) -> Any:
    """The INSERT that has ON CONFLICT. Only the dialect in use is imported."""
    return import_module(f"sqlalchemy.dialects.{url.get_backend_name()}").insert
