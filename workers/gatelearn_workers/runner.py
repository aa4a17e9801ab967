"""The one runner: claim a batch, work on it for a slice, commit. Celery and the pools call it."""

from __future__ import annotations

import logging
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from gatelearn_core.errors import GatelearnError, ServiceError, Unavailable, UnknownPlugin, cause_of
from gatelearn_core.redaction import redacted
from gatelearn_core.training.batch import Abandoned
from gatelearn_store.database.connection import Database
from gatelearn_store.queue import fleet, leases
from gatelearn_store.queue.leases import Claim, Slice
from gatelearn_store.results import training
from gatelearn_workers.dataset_cache import DatasetCache
from gatelearn_workers.heartbeat import Heartbeat
from gatelearn_workers.kinds.training import train_slice
from gatelearn_workers.logs import log_job
from gatelearn_workers.policy import Policy

Result = TypeVar("Result")

EXIT_HUNG = 70


class Runner:
    """`ring(job_id)` is called whenever a job joins the line. Threads may share a runner."""

    def __init__(self, database: Database, policy: Policy, ring: Callable[[int], object]) -> None:
        self.database, self.policy, self._ring = database, policy, ring
        self.stopping = threading.Event()  # set it to end the slices under way
        self.trouble: str | None = None  # why the database keeps this runner from working
        self._datasets = DatasetCache(database)
        self._left_to_others: dict[int, float] = {}  # jobs whose plugin is missing here, until when

    def work(self, only: int | None = None) -> bool:
        """Work a slice of the job whose turn it is, or of `only`. Returns whether any waited."""
        now = time.monotonic()
        never = {
            job_id: until for job_id, until in self._left_to_others.copy().items() if until > now
        }
        self._left_to_others = never
        try:
            claim = leases.claim(self.database, self.policy.lease_seconds, only, never)
        except ServiceError as error:
            self.trouble = str(error)  # the sweeper rings again
            return False
        self.trouble = None
        if claim is None:
            if never:  # the call may have been for a worker that has the plugin
                self.stopping.wait(self.policy.beat_seconds / 20)
                self._ring(next(iter(never)))
            return False
        if claim.job_still_waits:
            self._ring(claim.job_id)
        on_hang = partial(self.give_up_hung, claim)
        heartbeat = Heartbeat(self.database, claim, self.policy, self.stopping, on_hang)
        try:
            with heartbeat:
                self._attempt(claim, heartbeat)
        except ServiceError as error:  # not even that can be recorded, so the lease runs out
            log_job(logging.WARNING, claim.job_id, "cannot go on: %s", error)
            self.trouble = str(error)
        return True

    def others_wait(self) -> bool:
        """Whether a job has waited so long that no worker can be idle."""
        with suppress(ServiceError):
            return bool(fleet.waiting_jobs(self.database, self.policy.slice_seconds / 2))
        return False

    def give_up_hung(self, claim: Claim, cause: str) -> None:
        """Compiled code cannot be interrupted, so the process ends and is replaced."""
        try:
            self._broke_off(claim, cause)
        finally:
            os._exit(EXIT_HUNG)

    def _attempt(self, claim: Claim, heartbeat: Heartbeat) -> None:
        patiently = partial(self._patiently, claim, heartbeat)
        try:
            done = patiently(lambda: self._slice(claim, heartbeat))
            if patiently(lambda: leases.commit(self.database, claim, done)):
                self._ring(claim.job_id)
            if done.checkpoint is None:
                if not claim.job_still_waits:
                    self._datasets.done_with(claim.digest)
                log_job(logging.INFO, claim.job_id, "finished batch %d", claim.batch)
        except Abandoned:
            log_job(
                logging.INFO, claim.job_id, "left batch %d, which is no longer ours", claim.batch
            )
        except Unavailable:
            raise
        except UnknownPlugin as error:
            patiently(partial(self._lacks_plugin, claim, error))
        except ServiceError as error:
            patiently(partial(self._broke_off, claim, str(error)))
        except GatelearnError as error:
            patiently(partial(self._fail, claim, str(error)))
        except (Exception, SystemExit) as error:
            log_job(logging.ERROR, claim.job_id, "unexpected error", exc_info=True)
            patiently(partial(self._broke_off, claim, redacted(cause_of(error))))

    def _slice(self, claim: Claim, heartbeat: Heartbeat) -> Slice:
        if claim.kind == "training":
            return train_slice(self._datasets.plan(claim.digest, claim.settings), claim, heartbeat)
        from gatelearn_workers.kinds.analysis import analyze_slice

        dataset = self._datasets.dataset(claim.digest)
        decided = training.decided_outputs(self.database, claim.job_id)
        first_turn = self.policy.slice_seconds
        return analyze_slice(dataset, decided, claim, heartbeat, first_turn, self.others_wait)

    def _patiently(self, claim: Claim, heartbeat: Heartbeat, work: Callable[[], Result]) -> Result:
        """Wait out a database outage, unless the process is shutting down."""
        told = False
        while True:
            try:
                return work()
            except Unavailable as error:
                if not told:
                    log_job(logging.WARNING, claim.job_id, "waiting: %s", error)
                told = True
                heartbeat.waiting_for_database()
                if self.stopping.wait(self.policy.beat_seconds / 2):
                    raise

    def _broke_off(self, claim: Claim, cause: str) -> None:
        recover(self.database, self.policy, claim, cause, self._ring)

    def _fail(self, claim: Claim, error: str) -> None:
        if leases.fail(self.database, claim, error):
            log_job(logging.ERROR, claim.job_id, "failed: %s", error)

    def _lacks_plugin(self, claim: Claim, error: UnknownPlugin) -> None:
        plan = self._datasets.plan(claim.digest, claim.settings)
        name = plan.settings.activation[claim.span.activation]
        lack = f"a worker lacks the activation {name!r}"
        if not any(name in worker.activations for worker in fleet.live_workers(self.database)):
            remedy = "install its package on the workers, restart them, and retry the job"
            self._fail(claim, f"{lack}, and no other has it; {remedy}")
            return
        self._left_to_others[claim.job_id] = time.monotonic() + self.policy.lease_seconds
        if leases.release(self.database, claim, f"{lack}, and leaves the job to one that has it"):
            log_job(logging.WARNING, claim.job_id, "left to another worker: %s", error)
            self._ring(claim.job_id)


def recover(
    database: Database,
    policy: Policy,
    lease: leases.Lease,
    cause: str,
    ring: Callable[[int], object],
) -> None:
    """Count an attempt that broke off, and call for the next."""
    if leases.recover(database, lease, cause, policy.max_attempts):
        log_job(
            logging.WARNING,
            lease.job_id,
            "an attempt at batch %d broke off: %s",
            lease.batch,
            cause,
        )
        ring(lease.job_id)
