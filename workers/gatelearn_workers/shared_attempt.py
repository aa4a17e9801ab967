"""One attempt at several small jobs, which are then committed together.

It knows only success. A job that raises or takes long goes back to the queue, where it gets an
Attempt of its own, which finds the cause and deals with it.
"""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial

from gatelearn_core.errors import ServiceError, Unavailable
from gatelearn_core.wording import listing
from gatelearn_store import datasets
from gatelearn_store.queue import leases, small_jobs
from gatelearn_store.queue.leases import Claim
from gatelearn_store.queue.small_jobs import Finished
from gatelearn_workers.attempt import Workplace
from gatelearn_workers.dataset_cache import DatasetCache
from gatelearn_workers.heartbeat import Heartbeat
from gatelearn_workers.kinds import WORK
from gatelearn_workers.logs import log, log_job


class SharedAttempt:
    def __init__(
        self, here: Workplace, claims: Sequence[Claim], on_hang: Callable[[Claim, str], None]
    ) -> None:
        self._here, self._claims, self._current = here, claims, claims[0]
        self._heartbeat = Heartbeat(
            claims[0].job_id,
            partial(small_jobs.renew, here.database, claims),
            here.policy,
            here.stopping,
            lambda cause: on_hang(self._current, cause),
        )

    def work(self) -> None:
        here, heartbeat = self._here, self._heartbeat
        heartbeat.start()
        try:
            done = self._committed(self._finished())
            for claim in (claim for claim in self._claims if claim.job_id not in done):
                if heartbeat.patiently(partial(leases.release, here.database, claim)):
                    here.notify(claim.job_id)
        except ServiceError as error:  # the leases run out
            log_job(logging.WARNING, self._current.job_id, "cannot go on: %s", error)
            here.trouble = str(error)
        finally:
            heartbeat.end()

    def _finished(self) -> list[Finished]:
        database, heartbeat = self._here.database, self._heartbeat
        digests = {claim.digest for claim in self._claims}
        encoded = heartbeat.patiently(lambda: datasets.encoded(database, digests))
        deadline, finished = time.monotonic() + self._here.policy.slice_seconds, []
        for claim in self._claims:
            if heartbeat.must_stop or time.monotonic() > deadline:
                break
            self._current = claim
            heartbeat.preparing()
            try:
                with closing(WORK[claim.kind](claim, DatasetCache(database, encoded))) as work:
                    work.prepare()
                    with heartbeat.watching(work, deadline - time.monotonic()):
                        done = work.advance(claim.spent)
                done.check_spent(done.spent)
            except (Exception, SystemExit) as error:
                log_job(logging.DEBUG, claim.job_id, "is left to an attempt of its own: %r", error)
                continue
            if done.checkpoint is None:
                finished.append(Finished(claim, done.rows, work.versions))
        return finished

    def _committed(self, finished: list[Finished]) -> set[int]:
        if not finished:
            return set()
        try:
            self._heartbeat.patiently(lambda: small_jobs.commit(self._here.database, finished))
        except Unavailable:
            raise
        except Exception as error:
            log.warning("cannot store small jobs together, so each is done alone: %r", error)
            return set()
        ids = [each.claim.job_id for each in finished]
        log.info("finished the small jobs %s", listing(ids, small_jobs.MOST_AT_ONCE))
        return set(ids)
