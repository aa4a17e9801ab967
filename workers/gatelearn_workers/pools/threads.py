"""The in-process workers of an embedded client. They work on its jobs, and on no others."""

from __future__ import annotations

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterable
from contextlib import suppress

from gatelearn_core.environment import cores
from gatelearn_core.errors import ServiceError
from gatelearn_store.database.connection import Database
from gatelearn_store.queue import jobs, leases
from gatelearn_workers.policy import Policy
from gatelearn_workers.runner import Runner
from gatelearn_workers.sweeper import Sweeper

_CLOSE_SECONDS = 10


class ThreadPool(Runner):
    """The compiled loop releases the GIL, so threads use every core."""

    def __init__(self, database: Database, announce: Callable[[Iterable[int]], None]) -> None:
        super().__init__(database, Policy.read(), self._ring_if_ours)
        self._announce = announce
        self._ours: set[int] = set()
        self._line: OrderedDict[int, None] = OrderedDict()
        self._changed = threading.Condition()
        self._threads = self._idle = 0
        self._sweeper = Sweeper(database, self.policy, self._ring_if_ours, self._top_up)
        self._sweeper.start()

    def __contains__(self, job_id: int) -> bool:
        return job_id in self._ours

    def ring(self, job_id: int) -> None:
        """Take the job on."""
        with self._changed:
            self._ours.add(job_id)
            self._line[job_id] = None
            if len(self._line) > self._idle and self._threads < cores():
                self._threads += 1
                threading.Thread(target=self._serve, name="runner", daemon=True).start()
            self._changed.notify()

    def close(self) -> None:
        """Commit the slices under way. Unfinished jobs stay in the database, ready to go on."""
        self.stopping.set()
        with self._changed:
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._threads <= 0, _CLOSE_SECONDS)
        self._sweeper.stop()

    def unfinished(self) -> list[int]:
        try:
            return sorted(jobs.active(self.database, self._ours.copy()))
        except ServiceError:
            return sorted(self._ours.copy())

    def others_wait(self) -> bool:
        return bool(self._line)

    def give_up_hung(self, claim: leases.Claim, cause: str) -> None:
        """A thread cannot be killed. Another attempt would only hang another, so the job fails."""
        while not self.stopping.is_set():
            with suppress(ServiceError):
                leases.fail(self.database, claim, f"{cause}; mend that, then retry the job")
                break
            time.sleep(self.policy.beat_seconds)
        with self._changed:
            self._threads -= 1

    def _ring_if_ours(self, job_id: int) -> None:
        if job_id in self._ours:
            self.ring(job_id)

    def _serve(self) -> None:
        while (job_id := self._next()) is not None:
            self.work(job_id)
            self._announce([job_id])

    def _next(self) -> int | None:
        with self._changed:
            self._idle += 1
            self._changed.wait_for(lambda: self._line or self.stopping.is_set())
            self._idle -= 1
            if not self.stopping.is_set():
                return self._line.popitem(last=False)[0]
            self._threads -= 1
            self._changed.notify_all()
            return None

    def _top_up(self) -> None:
        """Forget the jobs that ended, and take up those that another process let go."""
        with self._changed:
            asked = self._ours - self._line.keys()
            if self._line:
                self.ring(next(iter(self._line)))  # a hung thread may need replacing
        active = jobs.active(self.database, asked)
        with self._changed:
            self._ours -= asked - active.keys() - self._line.keys()
        for job_id in (job_id for job_id, waits in active.items() if waits):
            self.ring(job_id)
