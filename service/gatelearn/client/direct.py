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
from typing import Protocol

from gatelearn_core import versions
from gatelearn_core.data.dataset import Dataset
from gatelearn_core.errors import ServiceError
from gatelearn_core.jobs import JobInfo, State
from gatelearn_core.proofs.options import AnalysisOptions
from gatelearn_core.training.settings import Settings
from gatelearn_core.training.sweep import RunRange, batches
from gatelearn_store.database import upgrades
from gatelearn_store.database.connection import Database
from gatelearn_store.queue import fleet, jobs
from gatelearn_store.queue.endings import Endings
from gatelearn_store.results.training import StoredResults
from gatelearn_workers.pools.threads import ThreadPool

log = logging.getLogger("gatelearn.client")

NO_WORKER = "no worker is alive; start one with `gatelearn worker`"


class Bell(Protocol):
    """Whoever gets the work done: a broker, or a pool of threads or processes."""

    def ring(self, job_id: int) -> None: ...

    def close(self) -> None: ...


class Direct:
    """Stores jobs, and rings for workers. How it rings is the subclass's."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._pid, self._starting = os.getpid(), threading.Lock()
        self._endings = Endings(database)
        self._bell: Bell | None = None
        self._closed = False
        atexit.register(self.close)

    def submit(
        self, dataset: Dataset, settings: Settings | AnalysisOptions, key: str | None
    ) -> JobInfo:
        is_training = isinstance(settings, Settings)
        outputs = [RunRange(0, 0, dataset.schema.output_count)]
        submission = jobs.Submission(
            kind="training" if is_training else "analysis",
            dataset=dataset,
            settings=settings.model_dump_json(),
            spans=batches(dataset, settings) if isinstance(settings, Settings) else outputs,
            key=key,
            versions=versions.merged(versions.of_packages("gatelearn"), dataset.versions),
        )
        self._check_open()
        return self._rung(jobs.submit(self.database, submission))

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
        return self._rung(jobs.retry(self.database, job_id))

    def delete(self, job_id: int) -> None:
        jobs.delete(self.database, job_id)

    def source(self, job_id: int) -> StoredResults:
        return StoredResults(self.database, job_id)

    def close(self) -> None:
        atexit.unregister(self.close)
        if self._pid == os.getpid() and not self._closed:
            self._closed = True
            if self._bell:
                self._bell.close()
                self._say_what_is_left()
            self._endings.close()
            self.database.close()

    def _new_bell(self) -> Bell | None:
        """With none, jobs wait in the database for a `gatelearn worker`."""
        return None

    def _awaited(self, job_id: int) -> None:
        """Someone waits for this job."""

    def _is_served_here(self, job_id: int) -> bool:
        return False

    def _say_what_is_left(self) -> None:
        """The client has closed."""

    def _ring(self, job_id: int) -> None:
        with self._starting:
            self._bell = self._bell or self._new_bell()
        if self._bell:
            self._bell.ring(job_id)

    def _rung(self, job: JobInfo) -> JobInfo:
        if job.state is State.QUEUED:
            self._ring(job.id)
        return job

    def _check_open(self) -> None:
        if self._closed:
            raise ServiceError("this client is closed; connect again")
        if self._pid != os.getpid():  # threads do not survive a fork
            self._pid, self._starting = os.getpid(), threading.Lock()
            self._endings, self._bell = Endings(self.database), None

    def _explained(self, infos: list[JobInfo]) -> list[JobInfo]:
        """Note on each job that waits in vain why it does."""
        waiting = {
            job.id for job in infos if not (job.state.has_ended or self._is_served_here(job.id))
        }
        if not waiting:
            return infos
        workers = fleet.live_workers(self.database)
        if any(worker.trouble is None for worker in workers):
            return infos
        note = f"the workers {workers[0].trouble}" if workers else NO_WORKER
        waiting -= fleet.leased_jobs(self.database)
        return [replace(job, note=note) if job.id in waiting else job for job in infos]


class Queued(Direct):
    """Celery workers do the work."""

    def __init__(self, database: Database, broker_url: str) -> None:
        from gatelearn_workers.broker import check_url

        check_url(broker_url)
        super().__init__(database)
        self._broker_url = broker_url

    def _new_bell(self) -> Bell:
        from gatelearn_workers.broker import Broker

        return Broker(self._broker_url)


class Embedded(Direct):
    """Threads in this process work on the jobs that it submits or waits for."""

    _bell: ThreadPool | None

    def _new_bell(self) -> Bell:
        return ThreadPool(self.database, self._endings.announce)

    def _rung(self, job: JobInfo) -> JobInfo:
        if not job.state.has_ended:
            self._ring(job.id)
        return job

    def _awaited(self, job_id: int) -> None:
        if not self._is_served_here(job_id):
            self._ring(job_id)

    def _is_served_here(self, job_id: int) -> bool:
        return self._bell is not None and job_id in self._bell

    def _explained(self, infos: list[JobInfo]) -> list[JobInfo]:
        if self._bell and (trouble := self._bell.trouble):
            return [job if job.state.has_ended else replace(job, note=trouble) for job in infos]
        return super()._explained(infos)

    def _say_what_is_left(self) -> None:
        if self._bell and (left := self._bell.unfinished()):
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
