"""The thread beside an attempt: it renews the lease, times each slice and notices a hang."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from gatelearn_core.errors import ServiceError
from gatelearn_store.database.connection import Database
from gatelearn_store.queue import leases
from gatelearn_workers.kinds.contract import Work
from gatelearn_workers.logs import log_job
from gatelearn_workers.policy import Policy

_PREPARATION_SECONDS = 120


class Heartbeat:
    def __init__(
        self,
        database: Database,
        lease: leases.Lease,
        policy: Policy,
        stopping: threading.Event,
        on_hang: Callable[[str], None],
    ) -> None:
        self._database, self._lease, self._policy = database, lease, policy
        self._stopping, self._on_hang = stopping, on_hang
        self._ended = threading.Event()
        self._work: Work | None = None
        self._what = "loading the dataset and plugins"
        self._patience: float | None = policy.hang_seconds + _PREPARATION_SECONDS
        self._slice_end = self._silence = 0.0
        self._lost = False

    def start(self) -> None:
        threading.Thread(target=self._beat, name="heartbeat", daemon=True).start()

    def end(self) -> None:
        self._ended.set()

    @property
    def must_stop(self) -> bool:
        """The lease is gone, or the process is shutting down."""
        return self._lost or self._stopping.is_set()

    @contextmanager
    def watching(self, work: Work, seconds: float) -> Iterator[None]:
        """Within the block, the work is told to stop after so many seconds, and must not hang."""
        self._slice_end = time.monotonic() + seconds
        self._work, self._what, self._silence = work, work.what, 0.0
        self._patience = self._policy.hang_seconds + work.extra_patience
        try:
            yield
        finally:
            self._work = self._patience = None

    def waiting_for_database(self) -> None:
        """An outage is no hang, however long it lasts."""
        self._silence = 0.0

    def _beat(self) -> None:
        policy, beats = self._policy, -1
        tick = min(policy.slice_seconds, policy.beat_seconds) / 10
        renewal = time.monotonic() + policy.beat_seconds
        while not self._ended.wait(tick):
            # Counting ticks, not seconds, keeps a frozen process from taking itself for hung.
            self._silence += tick
            if work := self._work:
                if self.must_stop or time.monotonic() > self._slice_end:
                    work.stop(abandon=self._lost)
                if beats != (beats := work.beats):
                    self._silence = 0.0
            if self._patience and self._silence > self._patience:
                self._on_hang(f"{self._what} hung for {self._patience:g} s")
                return
            if time.monotonic() > renewal and not self._lost:
                self._renew()
                renewal = time.monotonic() + policy.beat_seconds

    def _renew(self) -> None:
        try:
            self._lost = not leases.renew(self._database, self._lease, self._policy.lease_seconds)
        except ServiceError as error:
            log_job(logging.DEBUG, self._lease.job_id, "cannot renew its lease: %s", error)
