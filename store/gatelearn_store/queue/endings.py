"""Tells waiters when jobs end. One thread serves any number of them."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from gatelearn_core.errors import cause_of
from gatelearn_core.redaction import redacted
from gatelearn_store.database.connection import Database
from gatelearn_store.queue import jobs

log = logging.getLogger("gatelearn.store")

_SQLITE_POLL_SECONDS = 0.02
_RECHECK_SECONDS = 0.5


class Endings:
    """PostgreSQL announces an ending. SQLite cannot, so one query asks for all the waiters.

    A waiter looks at its job after it has begun to watch, and again when it is woken.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiters: dict[int, list[Callable[[], object]]] = {}
        self._changed = threading.Condition()
        self._thread: threading.Thread | None = None
        self._closed = False

    @contextmanager
    def watching(self, job_ids: Collection[int], wake: Callable[[], object]) -> Iterator[None]:
        """Within the block, `wake` is called from another thread when one of the jobs has ended."""
        with self._changed:
            for job_id in job_ids:
                self._waiters.setdefault(job_id, []).append(wake)
            if self._thread is None:
                self._thread = threading.Thread(target=self._watch, name="endings", daemon=True)
                self._thread.start()
            self._changed.notify()
        try:
            yield
        finally:
            with self._changed:
                for job_id in job_ids:
                    self._waiters[job_id].remove(wake)
                    if not self._waiters[job_id]:
                        del self._waiters[job_id]

    def announce(self, job_ids: Iterable[int]) -> None:
        with self._changed:
            for job_id in job_ids:
                for wake in self._waiters.get(job_id, ()):
                    wake()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    def _watch(self) -> None:
        while not self._closed:
            try:
                self._poll() if self._database.is_sqlite else self._listen()
            except Exception as error:  # waiters must outlast any outage
                log.debug("cannot watch jobs: %s", redacted(cause_of(error)))
                time.sleep(_RECHECK_SECONDS)

    def _poll(self) -> None:
        time.sleep(_SQLITE_POLL_SECONDS)
        with self._changed:
            self._changed.wait_for(lambda: self._waiters or self._closed)
        self._check()

    def _listen(self) -> None:
        with self._database.connect() as connection:
            driver: Any = connection.connection.driver_connection
            driver.execute("LISTEN gatelearn_ended")
            while not self._closed:
                self._check()  # for what ended before we listened
                for notice in driver.notifies(timeout=_RECHECK_SECONDS):
                    self.announce([int(notice.payload)])
            connection.invalidate()  # it still listens, so the pool must not lend it again

    def _check(self) -> None:
        with self._changed:
            watched = set() if self._closed else set(self._waiters)
        self.announce(watched - jobs.active(self._database, watched).keys())
