"""What the routes work with: the backend, and the requests that wait on it."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from typing import Annotated

from fastapi import Depends, Path, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BeforeValidator

from gatelearn.client.direct import Direct, Notifier, Queued
from gatelearn.client.job import Job
from gatelearn.client.kinds import job_of
from gatelearn_core.errors import ServiceError
from gatelearn_core.jobs import JobInfo, job_number
from gatelearn_store.database import upgrades
from gatelearn_store.database.connection import Database
from gatelearn_store.queue import jobs
from gatelearn_store.results.contract import StoredResults
from gatelearn_workers.addresses import Addresses
from gatelearn_workers.broker import Broker
from gatelearn_workers.pools.processes import ProcessPool
from gatelearn_workers.worker import wait_for


class Pooled(Direct):
    """Child processes do the work, so that a job that crashes cannot take the server along."""

    def __init__(self, database: Database, slots: int) -> None:
        super().__init__(database)
        self._slots = slots
        self._notifier = self._new_notifier()  # at once: jobs may be left from the last time

    def _new_notifier(self) -> Notifier:
        return ProcessPool(self.database, self._slots)


class Service:
    def __init__(self, addresses: Addresses, concurrency: int) -> None:
        database, url = Database(addresses.url), addresses.broker
        self._broker = Broker(url) if url else None
        wait_for(database)
        self.backend = Queued(database, url) if url else Pooled(database, concurrency)
        self.probing = asyncio.Lock()
        self._waiters: set[asyncio.Event] = set()
        self._stopping = False

    def job(self, job_id: int) -> Job:
        return job_of(self.backend, self.backend.info(job_id))

    def source(self, job_id: int) -> StoredResults:
        return StoredResults(self.backend.database, job_id)

    async def wait(self, job_id: int, seconds: float) -> JobInfo:
        """The job when it has ended, or after so many seconds. Waiting takes no thread."""
        loop, woken = asyncio.get_running_loop(), asyncio.Event()
        deadline = loop.time() + seconds
        self._waiters.add(woken)
        try:
            with self.backend.watching(job_id, lambda: loop.call_soon_threadsafe(woken.set)):
                while not self._stopping and loop.time() < deadline:
                    job = await run_in_threadpool(jobs.info, self.backend.database, job_id)
                    if job.state.has_ended:
                        return job
                    with suppress(TimeoutError):
                        await asyncio.wait_for(woken.wait(), deadline - loop.time())
                    woken.clear()
        finally:
            self._waiters.discard(woken)
        return await run_in_threadpool(self.backend.info, job_id)  # with why it waits

    def dismiss_waiters(self) -> None:
        """Answer those who wait with their jobs as they stand."""
        self._stopping = True
        for woken in self._waiters:
            woken.set()

    def readiness(self) -> dict[str, bool]:
        """Whether the database and, if there is one, the broker answer."""
        answers = {"database": False} | ({"broker": False} if self._broker else {})
        with suppress(ServiceError):
            upgrades.require_current(self.backend.database)
            answers["database"] = True
        if self._broker:
            with suppress(ServiceError):
                self._broker.backlog()
                answers["broker"] = True
        return answers

    def close(self) -> None:
        self.backend.close()
        if self._broker:
            self._broker.close()


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


TheService = Annotated[Service, Depends(_service)]
JobId = Annotated[int, Path(alias="id", description="The job's id."), BeforeValidator(job_number)]
