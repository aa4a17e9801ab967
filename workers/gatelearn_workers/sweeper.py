"""The thread in every worker that recovers lost work. No separate scheduler is needed."""

from __future__ import annotations

import os
import secrets
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from gatelearn_core import versions
from gatelearn_core.errors import ServiceError
from gatelearn_core.plugins import registry
from gatelearn_store.database.connection import Database, process_name
from gatelearn_store.queue import fleet, leases
from gatelearn_workers.attempt import recover
from gatelearn_workers.logs import log
from gatelearn_workers.policy import Policy


class Sweeper(threading.Thread):
    """Takes back leases that ran out, and calls `top_up` to make good any lost notification.

    `top_up` returns what keeps this worker from working, if anything. With `slots`, the sweeper
    also lists its worker as alive.
    """

    def __init__(
        self,
        database: Database,
        policy: Policy,
        notify: Callable[[int], object],
        top_up: Callable[[], str | None] = lambda: None,
        slots: int = 0,
    ) -> None:
        super().__init__(name="sweeper", daemon=True)
        self._database, self._policy, self._notify, self._top_up = database, policy, notify, top_up
        self._slots, self._worker = slots, f"{process_name()} {secrets.token_hex(4)}"
        self._stopping = threading.Event()
        self._trouble: str | None = None
        self._frozen_child: int | None = None
        self._last_contact = self._in_contact_since = self._frozen_since = time.monotonic()

    def run(self) -> None:
        failing = False
        while True:
            try:
                self._sweep()
                failing = False
            except Exception as error:  # if this thread died, lost work would stay lost
                if not failing:
                    log.warning(
                        "cannot sweep: %s", error, exc_info=not isinstance(error, ServiceError)
                    )
                failing, self._in_contact_since = True, time.monotonic()
            if self._stopping.wait(self._policy.beat_seconds):
                break
        if self._slots:
            with suppress(ServiceError):
                fleet.check_out(self._database, self._worker)

    def stop(self) -> None:
        self._stopping.set()
        if self.is_alive():
            self.join(timeout=2)

    def child_died(self, pid: int, how: str) -> None:
        """Recover a dead process's work now, without waiting for its lease."""
        with suppress(ServiceError):
            for lease in leases.held_by(self._database, pid):
                self._recover(lease, f"its worker process died ({how})")

    def _sweep(self) -> None:
        policy = self._policy
        if self._slots:
            activations = registry.installed("activation")
            life = max(policy.lease_seconds, 5)  # asking a frozen broker takes a while
            fleet.check_in(
                self._database,
                self._worker,
                self._slots,
                activations,
                versions.of_this_worker(),
                life,
                self._trouble,
            )
        expired = leases.expired(self._database)
        now = time.monotonic()
        if now - self._last_contact > policy.lease_seconds / 2:
            self._in_contact_since = now
        # After an outage every lease looks expired, until its holder has had time to renew it.
        if now - self._in_contact_since > 2.5 * policy.beat_seconds:
            leases.end_stalled_commits(self._database)
            for lease in expired:
                self._recover(lease, "its worker died or froze")
        if self._slots:
            self._kill_frozen_child()
        self._trouble = self._top_up()
        self._last_contact = time.monotonic()

    def _kill_frozen_child(self) -> None:
        """Its pool then replaces it. While other processes keep up with the jobs, it may sleep."""
        pid, now = _stopped_child(), time.monotonic()
        if pid != self._frozen_child:
            self._frozen_child, self._frozen_since = pid, now
        overdue = now - self._frozen_since > self._policy.lease_seconds
        if pid and overdue and fleet.waiting_jobs(self._database, 2 * self._policy.beat_seconds):
            log.warning("process %d is frozen while jobs wait; replacing it", pid)
            os.kill(pid, signal.SIGKILL)

    def _recover(self, lease: leases.Lease, cause: str) -> None:
        recover(self._database, self._policy, lease, cause, self._notify)


def _stopped_child() -> int | None:
    with suppress(ChildProcessError, AttributeError):  # not every system has waitid
        if child := os.waitid(os.P_ALL, 0, os.WSTOPPED | os.WNOHANG | os.WNOWAIT):
            return child.si_pid
    return None
