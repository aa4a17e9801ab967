"""One attempt at a batch: from its claim until it is committed, given back or given up."""

from __future__ import annotations

import logging
import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from gatelearn_core import versions
from gatelearn_core.errors import (
    GatelearnError,
    PluginError,
    ServiceError,
    Unavailable,
    UnknownPlugin,
    cause_of,
)
from gatelearn_core.jobs import Abandoned
from gatelearn_core.redaction import redacted
from gatelearn_store.database.connection import Database, Row, process_name
from gatelearn_store.queue import fleet, leases, slices
from gatelearn_store.queue.leases import Claim
from gatelearn_store.queue.slices import Committed, OtherVersions
from gatelearn_workers.dataset_cache import DatasetCache
from gatelearn_workers.heartbeat import Heartbeat
from gatelearn_workers.kinds import WORK
from gatelearn_workers.kinds.contract import Work
from gatelearn_workers.logs import log_job
from gatelearn_workers.policy import Policy

Result = TypeVar("Result")


@dataclass
class Workplace:
    """What the attempts in one process share."""

    database: Database
    policy: Policy
    notify: Callable[[int], object]  # is called whenever a job joins the queue
    datasets: DatasetCache
    stopping: threading.Event = field(default_factory=threading.Event)
    left_to_others: dict[int, float] = field(default_factory=dict)  # jobs, and until when
    trouble: str | None = None  # why the database keeps this process from working


class _ForAnotherWorker(Exception):
    """Says why this one leaves the job alone."""


class Attempt:
    """After a slice it is over, unless the batch keeps its lease. It is then `paused`."""

    def __init__(
        self, here: Workplace, claim: Claim, on_hang: Callable[[Claim, str], None]
    ) -> None:
        self.claim, self.paused = claim, False
        self._here, self._database = here, here.database
        self._work: Work | None = None
        self._heartbeat = Heartbeat(
            here.database, claim, here.policy, here.stopping, partial(on_hang, claim)
        )
        self._heartbeat.start()

    def work_slice(self, seconds: float) -> Committed | None:
        """Work for about so long, and commit. None if nothing was stored, which is dealt with."""
        self.paused = False
        try:
            return self._slice_or_setback(seconds)
        except ServiceError as error:  # not even that can be recorded, so the lease runs out
            self._log(logging.WARNING, "cannot go on: %s", error)
            self._here.trouble = str(error)
            self.paused = False
            return None
        finally:
            if not self.paused:
                self._heartbeat.end()
                if self._work:
                    self._work.close()

    def _slice_or_setback(self, seconds: float) -> Committed | None:
        setback: Callable[[], object]
        try:
            return self._slice(seconds)
        except Abandoned:
            self._log(logging.INFO, "left batch %d, which is no longer ours", self.claim.batch)
            return None
        except Unavailable:
            raise
        except OtherVersions:
            setback = self._release
        except _ForAnotherWorker as reason:
            setback = partial(self._leave, str(reason))
        except UnknownPlugin as error:
            setback = partial(self._lack, error)
        except ServiceError as error:
            setback = partial(self._break_off, str(error))
        except GatelearnError as error:
            setback = partial(self._fail, str(error))
        except (Exception, SystemExit) as error:
            log_job(logging.ERROR, self.claim.job_id, "unexpected error", exc_info=True)
            setback = partial(self._break_off, redacted(cause_of(error)))
        self._patiently(setback)
        return None

    def _slice(self, seconds: float) -> Committed | None:
        if self._work and self._heartbeat.must_stop:  # its last slice is stored
            self._patiently(self._release)
            return None
        turn_end = time.monotonic() + seconds
        work = self._work or self._patiently(self._begin)
        with self._heartbeat.watching(work, seconds):
            done = work.advance(self.claim.spent)
        overrun = max(0.0, time.monotonic() - turn_end)
        committed = self._patiently(
            lambda: slices.commit(self._database, self.claim, done, work.versions, overrun)
        )
        if committed and done.checkpoint is None:
            if not committed.job_waits:
                self._here.datasets.done_with(self.claim.digest)
            self._log(logging.INFO, "finished batch %d", self.claim.batch)
        elif committed:
            self.claim, self.paused = committed.claim, done.keeps_lease
        return committed

    def _begin(self) -> Work:
        self._work = work = self._work or WORK[self.claim.kind](self.claim, self._here.datasets)
        if pinned := versions.differing(self.claim.worker_versions, work.versions):
            self._judge_versions(pinned, work.versions)
        work.prepare()
        return work

    def _judge_versions(self, pinned: dict[str, str], ours: dict[str, str]) -> None:
        """One job's results come from one version, for as long as any worker has that version."""
        plugins = [package for package in pinned if package not in versions.INTERCHANGEABLE]
        package = next(iter(plugins or pinned))
        cause = f"the job began with {package} {pinned[package]}, and a worker has {ours[package]}"
        needed = {name: pinned[name] for name in plugins or pinned}
        if any(needed.items() <= other.versions.items() for other in self._other_workers()):
            raise _ForAnotherWorker(f"{cause}, so it leaves the job to one that has the former")
        if plugins:
            raise PluginError(
                f"{cause}, whose results may differ; submit the job anew, or install "
                f"{pinned[package]} on a worker and retry it"
            )

    def _lack(self, error: UnknownPlugin) -> None:
        lack = f"a worker lacks the {error.field} {error.name!r}"
        if any(error.name in worker.activations for worker in self._other_workers()):
            self._leave(f"{lack}, and leaves the job to one that has it")
        else:
            remedy = "install its package on the workers, restart them, and retry the job"
            self._fail(f"{lack}, and no other has it; {remedy}")

    def _other_workers(self) -> list[Row]:
        """Our parent lists what was installed when it started, which may since have changed."""
        parent = f"{process_name(os.getppid())} "
        return [
            each for each in fleet.live_workers(self._database) if not each.name.startswith(parent)
        ]

    def _leave(self, note: str) -> None:
        here = self._here
        here.left_to_others[self.claim.job_id] = time.monotonic() + here.policy.lease_seconds
        self._log(logging.WARNING, "left to another worker: %s", note)
        self._release(note)

    def _release(self, note: str | None = None) -> None:
        if leases.release(self._database, self.claim, note):
            self._here.notify(self.claim.job_id)

    def _break_off(self, cause: str) -> None:
        recover(self._database, self._here.policy, self.claim, cause, self._here.notify)

    def _fail(self, error: str) -> None:
        if leases.fail(self._database, self.claim, error):
            self._log(logging.ERROR, "failed: %s", error)

    def _patiently(self, work: Callable[[], Result]) -> Result:
        """Wait out a database outage, unless the process is shutting down."""
        told = False
        while True:
            try:
                return work()
            except Unavailable as error:
                if not told:
                    self._log(logging.WARNING, "waiting: %s", error)
                told = True
                self._heartbeat.waiting_for_database()
                if self._here.stopping.wait(self._here.policy.beat_seconds / 2):
                    raise

    def _log(self, level: int, message: str, *arguments: object) -> None:
        log_job(level, self.claim.job_id, message, *arguments)


def recover(
    database: Database,
    policy: Policy,
    lease: leases.Lease,
    cause: str,
    notify: Callable[[int], object],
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
        notify(lease.job_id)
