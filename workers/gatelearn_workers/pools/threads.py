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
from gatelearn_workers.runner import Paused, Runner
from gatelearn_workers.sweeper import Sweeper

_CLOSE_SECONDS = 10


class ThreadPool(Runner):
    """The compiled loop releases the GIL, so threads use every core."""

    def __init__(self, database: Database, announce: Callable[[Iterable[int]], None]) -> None:
        super().__init__(database, Policy.read(), self._notify_if_ours)
        self._announce = announce
        self._ours: set[int] = set()
        self._queue: OrderedDict[int, None] = OrderedDict()
        self._set_back: dict[int, float] = {}  # jobs that overran their turn, and until when
        self._changed = threading.Condition()
        self._threads = self._idle = 0
        self._sweeper = Sweeper(database, self.policy, self._notify_if_ours, self._top_up)
        self._sweeper.start()

    def __contains__(self, job_id: int) -> bool:
        return job_id in self._ours

    def notify(self, job_id: int) -> None:
        """Take the job on."""
        with self._changed:
            self._ours.add(job_id)
            self._queue[job_id] = None
            if len(self._queue) > self._idle and self._threads < cores():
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

    def give_up_hung(self, claim: leases.Claim, cause: str) -> None:
        """A thread cannot be killed. Another attempt would only hang another, so the job fails."""
        while not self.stopping.is_set():
            with suppress(ServiceError):
                leases.fail(self.database, claim, f"{cause}; mend that, then retry the job")
                break
            time.sleep(self.policy.beat_seconds)
        with self._changed:
            self._threads -= 1

    def _notify_if_ours(self, job_id: int) -> None:
        if job_id in self._ours:
            self.notify(job_id)

    def _serve(self) -> None:
        while (job_id := self._next()) is not None:
            self.work(job_id)

    def _serve_queue(self, paused: Paused) -> bool:
        with self._changed:
            # An idle thread is about to take the job, and has no paused batch to hold up.
            job_id = self._pop() if len(self._queue) > self._idle else None
        return job_id is not None and self._turn_from_queue(paused, job_id)

    def _turn_ended(self, job_id: int, overrun: float) -> None:
        if overrun > 0:
            self._set_back[job_id] = time.monotonic() + overrun
        self._announce([job_id])

    def _pop(self) -> int:
        now = time.monotonic()
        due = (job_id for job_id in self._queue if self._set_back.get(job_id, 0) <= now)
        job_id = next(due, None) or min(self._queue, key=self._set_back.__getitem__)
        del self._queue[job_id]
        self._set_back.pop(job_id, None)
        return job_id

    def _next(self) -> int | None:
        with self._changed:
            self._idle += 1
            self._changed.wait_for(lambda: self._queue or self.stopping.is_set())
            self._idle -= 1
            if not self.stopping.is_set():
                return self._pop()
            self._threads -= 1
            self._changed.notify_all()
            return None

    def _top_up(self) -> None:
        """Forget the jobs that ended, and take up those that another process let go."""
        with self._changed:
            asked = self._ours - self._queue.keys()
            if self._queue:
                self.notify(next(iter(self._queue)))  # a hung thread may need replacing
        active = jobs.active(self.database, asked)
        with self._changed:
            ended = asked - active.keys() - self._queue.keys()
            self._ours -= ended
            for job_id in ended:
                self._set_back.pop(job_id, None)
        for job_id in (job_id for job_id, waits in active.items() if waits):
            self.notify(job_id)
