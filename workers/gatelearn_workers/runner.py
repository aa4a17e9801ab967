"""The one runner, which shares a worker's time among jobs. Celery and the pools call it.

A job gets a turn of `slice_seconds`, however many slices that takes. A job that overruns its turn,
as with one long epoch, is set back in the queue by as much.
"""

from __future__ import annotations

import os
import time
from collections import deque
from collections.abc import Callable

from gatelearn_core.errors import ServiceError
from gatelearn_store.database.connection import Database
from gatelearn_store.queue import leases
from gatelearn_store.queue.leases import Claim, Wanted
from gatelearn_workers.attempt import Attempt, Workplace, recover
from gatelearn_workers.dataset_cache import DatasetCache
from gatelearn_workers.policy import Policy

Paused = dict[int, deque[Attempt]]  # by job: the batches that only this process can continue

EXIT_HUNG = 70
MOST_PAUSED_JOBS = 8  # each holds memory. Further jobs of their kinds wait in the queue


class Runner:
    """`notify(job_id)` is called whenever a job joins the queue. Threads may share a runner."""

    def __init__(self, database: Database, policy: Policy, notify: Callable[[int], object]) -> None:
        self.database, self.policy = database, policy
        self._here = Workplace(database, policy, notify, DatasetCache(database))
        self.stopping = self._here.stopping  # set it to end the slices under way

    @property
    def trouble(self) -> str | None:
        """Why the database keeps this runner from working."""
        return self._here.trouble

    def work(self, only: int | None = None) -> bool:
        """Give a turn to the first job in the queue, or to `only`. Returns whether any waited.

        While batches are paused here it does not return: the queue and they get turns alike.
        """
        paused: Paused = {}
        found = self._turn_from_queue(paused, only)
        while paused:
            turn_end = self._turn_end()
            while self._lasts(turn_end) and self._serve_queue(paused):
                pass
            for job_id in list(paused):
                self._turn_of_paused(paused, job_id)
        return found

    def give_up_hung(self, claim: Claim, cause: str) -> None:
        """Compiled code cannot be interrupted, so the process ends and is replaced."""
        try:
            recover(self.database, self.policy, claim, cause, self._here.notify)
        finally:
            os._exit(EXIT_HUNG)

    def _serve_queue(self, paused: Paused) -> bool:
        """Give a turn to the job that is next, without waiting for one."""
        return self._turn_from_queue(paused, None)

    def _turn_ended(self, job_id: int, overrun: float) -> None:
        """For a pool that keeps a queue of its own."""

    def _turn_from_queue(self, paused: Paused, only: int | None) -> bool:
        turn_end = self._turn_end()
        if (claim := self._claim(paused, only)) is None:
            return False
        # The queue needs one notification for each job in it, and the job's last one is used up.
        job_id, unannounced = claim.job_id, claim.job_still_waits
        while claim:
            if unannounced and claim.job_still_waits:
                self._here.notify(job_id)
            attempt = Attempt(self._here, claim, self.give_up_hung)
            committed = attempt.work_slice(self._left_until(turn_end))
            if attempt.paused:
                paused.setdefault(job_id, deque()).append(attempt)
            unannounced = committed is not None and committed.joined_queue
            goes_on = committed and committed.job_waits and self._lasts(turn_end)
            claim = self._claim(paused, job_id) if goes_on else None
        self._turn_ended(job_id, time.monotonic() - turn_end)
        if unannounced:
            self._here.notify(job_id)
        return True

    def _turn_of_paused(self, paused: Paused, job_id: int) -> None:
        attempts, turn_end = paused[job_id], self._turn_end()
        while attempts:
            attempt = attempts.popleft()
            attempt.work_slice(self._left_until(turn_end))
            if attempt.paused:
                attempts.append(attempt)
            if time.monotonic() >= turn_end:
                break
        if not attempts:
            del paused[job_id]
        self._turn_ended(job_id, 0)

    def _claim(self, paused: Paused, only: int | None) -> Claim | None:
        here, now = self._here, time.monotonic()
        left = {
            job_id: until for job_id, until in here.left_to_others.copy().items() if until > now
        }
        here.left_to_others = left
        is_full = len(paused) >= MOST_PAUSED_JOBS and only not in paused
        kinds = {attempts[0].claim.kind for attempts in paused.values()} if is_full else set()
        try:
            claim = leases.claim(
                self.database, self.policy.lease_seconds, Wanted(only, left, kinds)
            )
        except ServiceError as error:
            here.trouble = str(error)  # the sweeper notifies again
            return None
        here.trouble = None
        if claim is None and left:  # the notification may have been for another worker
            self.stopping.wait(self.policy.beat_seconds / 20)
            here.notify(next(iter(left)))
        return claim

    def _turn_end(self) -> float:
        return time.monotonic() + self.policy.slice_seconds

    def _lasts(self, turn_end: float) -> bool:
        return time.monotonic() < turn_end and not self.stopping.is_set()

    def _left_until(self, turn_end: float) -> float:
        return max(0.0, turn_end - time.monotonic())
