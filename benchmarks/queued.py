"""Jobs through Redis and PostgreSQL, beside a stock Celery stack.

Each side has two worker processes on the same private servers, which share the machine's cores
with them and with the client. PostgreSQL has its default settings, so commits wait for the disk.

The sweep is timed from submit until every run is stored, ours with its history. The peer does
8,000 runs, 500 to a task and a commit, with no history, and its time is scaled up. The small job is
AND, 500 times in a row, from submit until the client has the weights. The peer returns them
through a Redis result backend, and stores nothing durably.
"""

from __future__ import annotations

import statistics
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

import gatelearn
from benchmarks import stock_stack
from benchmarks.timing import Result, best_of, duration, seconds_of
from gatelearn_store.database.connection import Database
from gatelearn_store.database.upgrades import upgrade
from tests.servers import PostgreSQL, Redis, Worker, eventually

RUNS, PEER_RUNS, RUNS_A_TASK, SMALL_JOBS = 200_000, 8000, 500, 500


@contextmanager
def servers() -> Iterator[tuple[PostgreSQL, Redis, str]]:
    """PostgreSQL, Redis, and the URL of a database that has the schema."""
    with ExitStack() as stack:
        stack.callback((postgres := PostgreSQL()).remove)
        stack.callback((redis := Redis()).stop)
        database = Database(url := postgres.new_database())
        upgrade(database)
        database.close()
        yield postgres, redis, url


@contextmanager
def working(url: str, broker: str, processes: int) -> Iterator[gatelearn.Client]:
    """A client, once every process of a new worker has done some work."""
    worker = Worker(url, broker, processes)
    try:
        with gatelearn.connect(url, broker=broker) as client:
            sweep(client, 100_000)
            yield client
    finally:
        worker.kill()


def sweep(client: gatelearn.Client, runs: int = RUNS) -> None:
    settings = {"seed": range(runs), "epochs": 100, "record_weights": False}
    assert len(client.submit("majority:5", **settings).wait().runs) == runs


def small_job(client: gatelearn.Client) -> object:
    return client.submit("and").wait().runs[0].weights


def percentiles(job: Callable[[], object]) -> tuple[float, float]:
    seconds = [seconds_of(job) for _ in range(SMALL_JOBS + 50)][50:]
    return statistics.median(seconds), statistics.quantiles(seconds, n=20)[-1]


def stock(url: str, broker: str) -> tuple[float, float, float]:
    """The seconds of the sweep, and the median and 95th percentile of the small job."""
    with stock_stack.running(url, broker) as (app, stored):

        def peer_sweep() -> None:
            wanted = stored() + PEER_RUNS
            for seed in range(0, PEER_RUNS, RUNS_A_TASK):
                app.tasks["sweep_and_store"].delay(3, 5, seed, RUNS_A_TASK)
            eventually(lambda: stored() == wanted)

        small = percentiles(lambda: app.tasks["fit"].delay(2, 2, 0).get(timeout=60))
        return best_of(peer_sweep, repeats=2)[0] * RUNS / PEER_RUNS, *small


def measure() -> list[Result]:
    with servers() as (_, redis, url):
        peer_sweep, peer_median, peer_tail = stock(url, redis.url)
        with working(url, redis.url, 2) as client:
            median, tail = percentiles(partial(small_job, client))
            (seconds,) = best_of(partial(sweep, client), repeats=3)
    peer = "Celery and scikit-learn"
    return [
        Result(f"{RUNS:,} runs of majority:5, submit until stored", peer, peer_sweep, seconds, 20),
        Result("one small job, median", peer, peer_median, median, 0.5),
        Result("one small job, 95th percentile", peer, peer_tail, tail, 0.5),
    ]


def facts() -> list[tuple[str, str]]:
    works = {
        f"{RUNS:,} short runs": sweep,
        "16 runs of xor:16, 500 epochs": lambda client: client.submit(
            "xor:16", seed=range(16), epochs=500
        ).wait(),
    }
    seconds: dict[str, list[float]] = {name: [] for name in works}
    with servers() as (_, redis, url):
        for processes in (1, 2):
            with working(url, redis.url, processes) as client:
                for name, work in works.items():
                    seconds[name] += best_of(partial(work, client), repeats=2)
    return [
        (
            f"{name}: one worker process, then two",
            f"{duration(one)}, {duration(two)} ({one / two:.1f}x)",
        )
        for name, (one, two) in seconds.items()
    ]
