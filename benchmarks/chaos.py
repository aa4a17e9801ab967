"""10,000 jobs through 50 seeded faults, with the default leases.

Two Celery workers of one process each serve Redis and PostgreSQL. Around each fault 200 jobs are
submitted. Most are small, and come with `submit_many`. Two trainings and a synthesis take over a
second, so that the fault meets work under way. At the end each job's runs and histories, or its
network, are compared bit for bit with those made in memory.

For a fault in a worker, recovery lasts from the fault until its batch is claimed again or finished.
For a fault in a server, it lasts from the server's return until the next slice is stored. A
stopped or frozen server stays so for two to four seconds.
"""

from __future__ import annotations

import json
import logging
import random
import signal
import statistics
import time
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

import gatelearn
from benchmarks.queued import servers
from benchmarks.timing import seconds_of
from tests.sameness import same_runs, sql
from tests.servers import PostgreSQL, Redis, Worker, eventually

FAULTS, JOBS_A_FAULT = 50, 200
NARROW = {"max_fanin": 4}  # which makes the search take seconds


class Chaos:
    """Each fault returns its seconds of recovery."""

    def __init__(self, postgres: PostgreSQL, redis: Redis, url: str) -> None:
        self.postgres, self.redis, self.url = postgres, redis, url
        self.random = random.Random(2027)
        self.workers = [Worker(url, redis.url) for _ in range(2)]
        self.client = gatelearn.connect(url, broker=redis.url)
        self.job_ids: list[int] = []

    def submit(self, count: int, dataset: str, **settings: Any) -> None:
        for _ in range(count):
            self.job_ids.append(
                self.client.submit(dataset, **{"seed": len(self.job_ids)} | settings).id
            )

    def submit_many(self, count: int) -> None:
        """Small jobs, which workers claim and commit together."""
        datasets = self.random.choices(["xor", "majority:5", "all:1"], k=count)
        self.job_ids += [
            job.id for job in self.client.submit_many(datasets, seed=len(self.job_ids))
        ]

    def killed_process(self) -> float:
        worker, token = self._frozen_with_a_lease()
        worker.children()[0].kill()
        worker.signal_all(signal.SIGCONT)
        return self._until_taken_over(token)

    def killed_worker(self) -> float:
        worker, token = self._frozen_with_a_lease()
        worker.kill()
        self.workers[self.workers.index(worker)] = Worker(self.url, self.redis.url)
        return self._until_taken_over(token)

    def frozen_worker(self) -> float:
        worker, token = self._frozen_with_a_lease()
        seconds = self._until_taken_over(token)
        worker.signal_all(signal.SIGCONT)
        return seconds

    def wiped_redis(self) -> float:
        self.redis.client.flushall()
        return self._until_work_goes_on()

    def doubled_messages(self) -> float:
        if messages := self.redis.client.lrange("gatelearn", 0, -1):
            self.redis.client.lpush("gatelearn", *messages)
        return self._until_work_goes_on()

    def stopped_redis(self) -> float:
        return self._outage(self.redis.stop, self.redis.start)

    def frozen_redis(self) -> float:
        send = self.redis.process.signal_all
        return self._outage(partial(send, signal.SIGSTOP), partial(send, signal.SIGCONT))

    def crashed_postgresql(self) -> float:
        return self._outage(self.postgres.stop, self.postgres.start)

    def _outage(self, begin: Any, end: Any) -> float:
        begin()
        time.sleep(self.random.uniform(2, 4))
        end()
        return self._until_work_goes_on()

    def _frozen_with_a_lease(self) -> tuple[Worker, tuple[Any, ...]]:
        worker = self.random.choice(self.workers)
        held = "SELECT job_id, batch, token FROM batches WHERE holder LIKE :holder"

        def lease() -> Any:
            if not sql(self.url, "SELECT 1 FROM jobs WHERE queued_at IS NOT NULL"):
                self.submit(1, "xor:15", epochs=3000, seed=0)
            worker.signal_all(signal.SIGSTOP)
            if found := sql(self.url, held, holder=f"%:{worker.children()[0].pid}"):
                return found[0]
            return worker.signal_all(signal.SIGCONT)

        eventually(worker.children)
        return worker, eventually(lease)

    def _until_taken_over(self, lease: tuple[Any, ...]) -> float:
        job, batch, token = lease
        stuck = "SELECT 1 FROM batches WHERE job_id = :job AND batch = :batch "
        stuck += "AND coalesce(token, :token) = :token"
        return seconds_of(
            lambda: eventually(lambda: not sql(self.url, stuck, job=job, batch=batch, token=token))
        )

    def _until_work_goes_on(self) -> float:
        epochs = partial(sql, self.url, "SELECT sum(spent) FROM jobs")
        before = epochs()
        self.submit(1, "and")
        return seconds_of(lambda: eventually(lambda: epochs() != before))


@lru_cache(maxsize=1000)
def in_memory(function: Any, dataset: str, settings: str) -> Any:
    return function(dataset, **json.loads(settings))


def is_undisturbed(job: gatelearn.Job) -> bool:
    request = job.last_seen.dataset, json.dumps(job.settings)
    if job.kind == "synthesis":
        return job.network() == in_memory(gatelearn.synthesize, *request)
    return same_runs(job, in_memory(gatelearn.fit, *request))


def facts() -> list[tuple[str, str]]:
    logging.getLogger("gatelearn").setLevel(logging.ERROR)
    kinds = [name for name in vars(Chaos) if name[0] != "_" and not name.startswith("submit")]
    recoveries = defaultdict(list)
    with servers() as (postgres, redis, url):
        chaos = Chaos(postgres, redis, url)
        try:
            for fault in range(1, FAULTS + 1):
                chaos.submit(2, "xor:15", epochs=4000, shuffle=True, seed=fault % 3)
                chaos.job_ids.append(chaos.client.synthesize("xor:7", **NARROW, seed=fault % 3).id)
                chaos.submit(JOBS_A_FAULT // 5, chaos.random.choice(["xor", "majority:5"]))
                chaos.submit_many(JOBS_A_FAULT * 3 // 4)
                kind = chaos.random.choice(kinds)
                recoveries[kind].append(getattr(chaos, kind)())
                chaos.submit(fault * JOBS_A_FAULT - len(chaos.job_ids), "or:3")
                eventually(lambda: len(sql(url, "SELECT 1 FROM batches")) < 5, seconds=300)
            lost = differing = 0
            for job_id in chaos.job_ids:
                job = None
                with suppress(gatelearn.GatelearnError):
                    job = chaos.client.job(job_id).wait(120)
                lost += job is None
                differing += job is not None and not is_undisturbed(job)
        finally:
            chaos.client.close()
            for worker in chaos.workers:
                worker.kill()
    return [
        ("jobs, and faults", f"{len(set(chaos.job_ids)):,} and {FAULTS}"),
        ("jobs lost, failed or unfinished", str(lost)),
        ("results that differ", str(differing)),
        *(
            (
                f"{kind.replace('_', ' ')} ({len(seconds)} times): median and longest recovery",
                f"{statistics.median(seconds):.1f} s and {max(seconds):.1f} s",
            )
            for kind, seconds in sorted(recoveries.items())
        ),
    ]
