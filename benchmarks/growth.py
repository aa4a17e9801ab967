"""Time and memory at ten times the work, through Redis, PostgreSQL and one worker process.

A job is timed from submit until done, once, on a new worker that has loaded its kernel. Memory is
how far the worker process's peak rose above its size before the job. Reading is timed in the
client, whose memory is the peak that tracemalloc sees in a second pass.
"""

from __future__ import annotations

import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import gatelearn
from benchmarks.fit import noise
from benchmarks.queued import percentiles, servers, small_job
from benchmarks.timing import duration, seconds_of
from tests.servers import Worker


def megabytes(pid: int, field: str) -> float:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def job_cost(url: str, broker: str, dataset: Any, **settings: Any) -> str:
    worker = Worker(url, broker)
    try:
        with gatelearn.connect(url, broker=broker) as client:
            for warming in ("and", gatelearn.Dataset(*noise(10, 2, "float64"))):
                client.submit(warming).wait()
            pid = worker.children()[0].pid
            Path(f"/proc/{pid}/clear_refs").write_text("5")  # resets the peak
            before = megabytes(pid, "VmRSS")
            seconds = seconds_of(lambda: client.submit(dataset, **settings).wait())
            return f"{duration(seconds)}, +{megabytes(pid, 'VmHWM') - before:,.0f} MB"
    finally:
        worker.kill()


def reading_cost(read: Callable[[], object]) -> str:
    seconds = seconds_of(read)
    tracemalloc.start()
    read()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{duration(seconds)}, {peak / 2**20:,.0f} MB"


def facts() -> list[tuple[str, str]]:
    with servers() as (_, redis, url), gatelearn.connect(url, broker=redis.url) as client:
        cost = partial(job_cost, url, redis.url)
        tables = (gatelearn.Dataset(*noise(rows, 100, "float64")) for rows in (50_000, 500_000))
        found = {
            "50,000, then 500,000 rows of 100 floats (38, then 381 MB), 10 epochs": [
                cost(table, epochs=10) for table in tables
            ],
            "1, then 10 million epochs of XOR": [cost("xor", epochs=n) for n in (10**6, 10**7)],
            "100,000, then a million runs of majority:5": [
                cost("majority:5", seed=range(runs), epochs=100) for runs in (10**5, 10**6)
            ],
        }
        sweeps = [job for job in client.jobs() if job.last_seen.runs > 1][::-1]
        found["a loop over those runs"] = [
            reading_cost(lambda job=job: sum(run.epochs for run in job.runs)) for job in sweeps
        ]
        found["their summary"] = [duration(seconds_of(job.summary)) for job in sweeps]
        found["AND with a budget of 1,000, then 10^18 epochs"] = [
            cost("and", epochs=epochs) for epochs in (1000, 10**18)
        ]

        medians, worker = [], Worker(url, redis.url, 2)
        try:
            for stored in (2000, 20_000):
                for job in [client.submit("and") for _ in range(stored - len(client.jobs()))]:
                    job.wait()
                medians.append(duration(percentiles(partial(small_job, client))[0]))
        finally:
            worker.kill()
        found["a small job's median, after 2,000, then 20,000 jobs (two processes)"] = medians
    return [(work, "; then ".join(costs)) for work, costs in found.items()]
