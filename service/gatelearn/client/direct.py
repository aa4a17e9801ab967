"""The backend that talks to the database itself."""

from __future__ import annotations

import atexit
import logging
import os
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any, Protocol

from gatelearn_core.errors import ServiceError
from gatelearn_core.jobs import JobInfo, State
from gatelearn_core.kinds.contract import Request
from gatelearn_core.wording import listing
from gatelearn_store.database import upgrades
from gatelearn_store.database.connection import Database
from gatelearn_store.queue import fleet, jobs, submission
from gatelearn_store.queue.endings import Endings
from gatelearn_store.results import RESULT_TABLES, STORED
from gatelearn_store.results.contract import StoredResults
from gatelearn_workers.pools.threads import ThreadPool

log = logging.getLogger("gatelearn.client")

NO_WORKER = "no worker is alive; start one with `gatelearn worker`"
BUSY = "every worker is busy (with job {}); wait, cancel other jobs, or add workers"

_LONG_WAIT_SECONDS = 2.5


class Notifier(Protocol):
    """Whoever gets the work done: a broker, or a pool of threads or processes."""

    def notify(self, job_id: int) -> None: ...

    def close(self) -> None: ...


class Direct:
    """Stores jobs, and notifies workers. How it does that is the subclass's."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._pid, self._starting = os.getpid(), threading.Lock()
        self._endings = Endings(database)
        self._notifier: Notifier | None = None
        self._closed = False
        atexit.register(self.close)

    def submit(self, request: Request[Any], key: str | None) -> JobInfo:
        self._check_open()
        return self._notified(submission.submit(self.database, request, key))

    def info(self, job_id: int) -> JobInfo:
        return self._explained([jobs.info(self.database, job_id)])[0]

    def newest(
        self, state: State | None, before: int | None, limit: int, key: str | None = None
    ) -> list[JobInfo]:
        return self._explained(jobs.newest(self.database, state, before, limit, key))

    def wait(self, job_id: int, seconds: float) -> JobInfo:
        deadline, woken = time.monotonic() + seconds, threading.Event()
        with self.watching(job_id, woken.set):
            while not (job := jobs.info(self.database, job_id)).state.has_ended:
                self._awaited(job_id)
                if not woken.wait(deadline - time.monotonic()) or time.monotonic() > deadline:
                    return self.info(job_id)
                woken.clear()
        return job

    def watching(self, job_id: int, wake: Callable[[], object]) -> AbstractContextManager[None]:
        """Within the block, `wake` is called from another thread when the job may have ended."""
        self._check_open()
        return self._endings.watching(job_id, wake)

    def cancel(self, job_id: int) -> JobInfo:
        return jobs.cancel(self.database, job_id)

    def retry(self, job_id: int) -> JobInfo:
        self._check_open()
        return self._notified(jobs.retry(self.database, job_id))

    def delete(self, job_id: int) -> None:
        jobs.delete(self.database, job_id, RESULT_TABLES)

    def source(self, job: JobInfo) -> StoredResults:
        return STORED[job.kind](self.database, job.id)

    def close(self) -> None:
        atexit.unregister(self.close)
        if self._pid == os.getpid() and not self._closed:
            self._closed = True
            if self._notifier:
                self._notifier.close()
                self._say_what_is_left()
            self._endings.close()
            self.database.close()

    def _new_notifier(self) -> Notifier | None:
        """With none, jobs wait in the database for a `gatelearn worker`."""
        return None

    def _awaited(self, job_id: int) -> None:
        """Someone waits for this job."""

    def _is_served_here(self, job_id: int) -> bool:
        return False

    def _say_what_is_left(self) -> None:
        """The client has closed."""

    def _notify(self, job_id: int) -> None:
        with self._starting:
            self._notifier = self._notifier or self._new_notifier()
        if self._notifier:
            self._notifier.notify(job_id)

    def _notified(self, job: JobInfo) -> JobInfo:
        if job.state is State.QUEUED:
            self._notify(job.id)
        return job

    def _check_open(self) -> None:
        if self._closed:
            raise ServiceError("this client is closed; connect again")
        if self._pid != os.getpid():  # threads do not survive a fork
            self._pid, self._starting = os.getpid(), threading.Lock()
            self._endings, self._notifier = Endings(self.database), None

    def _explained(self, infos: list[JobInfo]) -> list[JobInfo]:
        """Note on each job that waits in vain, or for long, why it does."""
        active = {job.id for job in infos if not job.state.has_ended}
        notes: dict[int, str] = {}
        if elsewhere := {job_id for job_id in active if not self._is_served_here(job_id)}:
            workers = fleet.live_workers(self.database)
            if all(worker.trouble for worker in workers):
                note = f"the workers {workers[0].trouble}" if workers else NO_WORKER
                notes = dict.fromkeys(elsewhere - fleet.leased_jobs(self.database), note)
        unexplained = [job.id for job in infos if job.id in active and not job.note]
        late = unexplained and fleet.kept_waiting(self.database, unexplained, _LONG_WAIT_SECONDS)
        if late and (busy := fleet.leased_jobs(self.database)):
            notes = dict.fromkeys(late - busy, BUSY.format(listing(sorted(busy), 4))) | notes
        return [replace(job, note=notes[job.id]) if job.id in notes else job for job in infos]


class Queued(Direct):
    """Celery workers do the work."""

    def __init__(self, database: Database, broker_url: str) -> None:
        from gatelearn_workers.broker import check_url

        check_url(broker_url)
        super().__init__(database)
        self._broker_url = broker_url

    def _new_notifier(self) -> Notifier:
        from gatelearn_workers.broker import Broker

        return Broker(self._broker_url)


class Embedded(Direct):
    """Threads in this process work on the jobs that it submits or waits for."""

    _notifier: ThreadPool | None

    def _new_notifier(self) -> Notifier:
        return ThreadPool(self.database, self._endings.announce)

    def _notified(self, job: JobInfo) -> JobInfo:
        if not job.state.has_ended:
            self._notify(job.id)
        return job

    def _awaited(self, job_id: int) -> None:
        if not self._is_served_here(job_id):
            self._notify(job_id)

    def _is_served_here(self, job_id: int) -> bool:
        return self._notifier is not None and job_id in self._notifier

    def _explained(self, infos: list[JobInfo]) -> list[JobInfo]:
        if self._notifier and (trouble := self._notifier.trouble):
            return [job if job.state.has_ended else replace(job, note=trouble) for job in infos]
        return super()._explained(infos)

    def _say_what_is_left(self) -> None:
        if self._notifier and (left := self._notifier.unfinished()):
            others = f" (and {len(left) - 1:,} more)" if left[1:] else ""
            log.warning(
                f"job {left[0]}{others} is unfinished, and kept in {self.database}; resume it "
                f"with `gatelearn show {left[0]} --wait` or `client.job({left[0]}).wait()`, "
                "or run `gatelearn worker`"
            )


def open_direct(url: str, broker: str | None, *, work_here: bool = True) -> Direct:
    database = Database(url)
    backend = Queued(database, broker) if broker else (Embedded if work_here else Direct)(database)
    try:
        upgrades.require_current(database)
    except BaseException:
        backend.close()
        raise
    return backend
