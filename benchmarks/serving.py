"""The cost of HTTP beside the direct client, and the server under 50 clients.

One PostgreSQL, one Redis, one Celery worker of two processes and one `gatelearn serve` share the
machine with the clients. Every job is AND with a seed of its own. The peer is gatelearn's direct
client on the same database, broker and worker, so a ratio below 1 is the cost of HTTP.

Alone: the median of 200 round trips, each a submit and a wait, and the best of three for a large
upload and for reading a sweep. Under load: 50 threads each submit a job and wait for it, over and
over. Through HTTP each has a client of its own, and they do 10,000 jobs. The direct threads share
one client, since 50 would exhaust PostgreSQL's connections, and do 2,000.

A job counts as lost unless its own id came back and the database holds exactly one run for it, with
the bits that `fit` gives for its seed. A first view is the time that the server takes to
make the results of a job's page, with nothing of that job in its memory.
"""

from __future__ import annotations

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
import psycopg

import gatelearn
from benchmarks.timing import Result, best_of, duration, seconds_of
from gatelearn_store.database import upgrades
from gatelearn_store.database.connection import Database
from tests.server.running import Server
from tests.servers import PostgreSQL, Redis, Worker

CLIENTS = 50
HTTP_JOBS = 10_000
DIRECT_JOBS = 2000
PEER = "the direct client"


@dataclass(frozen=True)
class Load:
    """Each job's id, and the seconds until it was accepted and until it was done, by seed."""

    ids: Sequence[int]
    accepted: Sequence[float]
    done: Sequence[float]
    seconds: float


def load(clients: Sequence[gatelearn.Client], jobs: int) -> Load:
    def work(number: int) -> list[tuple[int, int, float, float]]:
        trips = []
        for seed in range(number, jobs, len(clients)):
            started = time.perf_counter()
            job = clients[number].submit("and", seed=seed)
            accepted = time.perf_counter() - started
            trips.append((seed, job.wait(120).id, accepted, time.perf_counter() - started))
        return trips

    started = time.perf_counter()
    with ThreadPoolExecutor(len(clients)) as pool:
        trips = sorted(trip for some in pool.map(work, range(len(clients))) for trip in some)
    _, ids, accepted, done = zip(*trips, strict=True)
    return Load(ids, accepted, done, time.perf_counter() - started)


def lost(url: str, ids: Sequence[int]) -> int:
    stored: dict[int, list[tuple[object, ...]]] = {}
    with psycopg.connect(url) as connection:
        for job_id, *run in connection.execute("SELECT job_id, seed, weights, bias FROM runs"):
            stored.setdefault(job_id, []).append(tuple(run))
    expected = gatelearn.fit("and", seed=range(len(ids))).runs
    return sum(
        stored.get(job_id) != [(run.seed, run.weights.tolist(), run.bias)]
        for job_id, run in zip(ids, expected, strict=True)
    )


def bulk(direct: gatelearn.Client, http: gatelearn.Client) -> list[Result]:
    random = np.random.default_rng(0)

    def upload(client: gatelearn.Client) -> float:
        # New rows each time: a dataset that is stored already is not written again.
        rows = gatelearn.Dataset(random.normal(size=(62_500, 100)), np.arange(62_500) % 2)
        seconds = seconds_of(lambda: client.submit(rows, epochs=1))
        client.jobs(limit=1)[0].wait().delete()
        return seconds

    def read(client: gatelearn.Client) -> None:
        for run in client.job(sweep.id).runs:
            run.history.errors.sum()

    uploads = np.min([[upload(direct), upload(http)] for _ in range(3)], axis=0).tolist()
    sweep = direct.submit("majority:5", seed=range(20_000), record_weights=False).wait()
    reads = best_of(partial(read, direct), partial(read, http), repeats=3)
    return [
        Result("submit 50 MB of rows", PEER, *uploads),
        Result("read 20,000 runs with their histories", PEER, *reads),
    ]


def pages(server: Server, client: gatelearn.Client) -> list[tuple[str, str]]:
    sizes: dict[str, dict[str, Any]] = {
        "": {"dataset": "xor"},  # loads the kernels
        "a million epochs": {"dataset": "xor", "epochs": 10**6},
        "a million runs": {"dataset": "and", "seed": range(10**6)},
    }
    found = []
    with server.api() as api:
        for size, request in sizes.items():
            path, started = (
                f"/jobs/{client.submit(**request).wait().id}/results",
                time.perf_counter(),
            )
            api.get(path).raise_for_status()
            found.append(
                (f"first view of a job of {size}", duration(time.perf_counter() - started))
            )
    return found[1:]


def spread(seconds: Sequence[float]) -> str:
    return " / ".join(map(duration, np.percentile(seconds, [50, 95, 99])))


@cache
def _run() -> tuple[list[Result], list[tuple[str, str]]]:
    with ExitStack() as cleanup:
        cleanup.callback((postgres := PostgreSQL()).remove)
        cleanup.callback((redis := Redis()).stop)
        url = postgres.new_database()
        upgrades.upgrade(Database(url))
        cleanup.callback((worker := Worker(url, redis.url, concurrency=2)).kill)
        server = cleanup.enter_context(Server(url, GATELEARN_BROKER=redis.url))
        worker.wait_for("ready")
        direct = cleanup.enter_context(gatelearn.connect(url, broker=redis.url))
        clients = [cleanup.enter_context(server.client()) for _ in range(CLIENTS)]

        load([direct, *clients], 200)  # warms connections and both worker processes
        alone = [float(np.median(load([each], 200).done)) for each in (direct, clients[0])]
        theirs, ours = load([direct] * CLIENTS, DIRECT_JOBS), load(clients, HTTP_JOBS)
        missing = lost(url, ours.ids)
        each_job = theirs.seconds / DIRECT_JOBS, ours.seconds / HTTP_JOBS
        results = [
            Result("one small job through HTTP, submit to result", PEER, *alone),
            Result(f"a job's share of the time, under {CLIENTS} clients", PEER, *each_job),
            *bulk(direct, clients[0]),
        ]
        views = pages(server, direct)
    return results, [
        (f"jobs lost, of {HTTP_JOBS:,} from {CLIENTS} HTTP clients", f"{missing:,}"),
        ("jobs a second through HTTP", f"{HTTP_JOBS / ours.seconds:,.0f}"),
        ("HTTP submit under load: median / 95th / 99th percentile", spread(ours.accepted)),
        ("HTTP submit to result under load: the same", spread(ours.done)),
        ("direct submit to result under load: the same", spread(theirs.done)),
        *views,
    ]


def measure() -> list[Result]:
    return _run()[0]


def facts() -> list[tuple[str, str]]:
    return _run()[1]
