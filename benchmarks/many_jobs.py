"""Many small jobs, each with its own data, beside a stock Celery task with scikit-learn.

There are 4,000 tables of 200 rows and 8 inputs, with one label in ten flipped. Each side has two
worker processes on the same private Redis and PostgreSQL, which share the machine's cores with
them and with the client. The time runs from the first submit until every result is committed, and
is the better of two turns. Both use their defaults. The peer sends each table as JSON, fits a
`Perceptron` and inserts one row. gatelearn also stores each table and each epoch's history.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

import numpy as np

import gatelearn
from benchmarks import stock_stack
from benchmarks.queued import servers, working
from benchmarks.timing import Result, seconds_of
from tests.server.running import Server
from tests.servers import eventually

JOBS, ROWS, WIDTH = 4000, 200, 8
_SEEDS = count()


def tables(jobs: int) -> list[tuple[Any, Any]]:
    """New ones each time, since gatelearn would store a table that it has seen only once."""
    generator = np.random.default_rng(next(_SEEDS))
    inputs = generator.normal(size=(jobs, ROWS, WIDTH)).round(4)
    sums = np.einsum("jri,ji->jr", inputs, generator.normal(size=(jobs, WIDTH)))
    labels = (sums > 0) ^ (generator.random(sums.shape) < 0.1)
    return list(zip(inputs, labels.astype(int), strict=True))


def best_seconds(work: Any) -> float:
    work(tables(200))
    return min(seconds_of(lambda given=given: work(given)) for given in map(tables, [JOBS] * 2))


@contextmanager
def stock(url: str, broker: str) -> Iterator[Any]:
    with stock_stack.running(url, broker) as (app, stored):

        def work(given: list[tuple[Any, Any]]) -> None:
            wanted = stored() + len(given)
            for inputs, labels in given:
                app.tasks["fit_rows_and_store"].delay(inputs.tolist(), labels.tolist())
            eventually(lambda: stored() == wanted)

        yield work


def ours(client: gatelearn.Client, at_once: bool) -> Any:
    def work(given: list[tuple[Any, Any]]) -> None:
        datasets = (gatelearn.Dataset(*table) for table in given)
        jobs = client.submit_many(datasets) if at_once else list(map(client.submit, datasets))
        assert all(job.last_seen.state == "done" for job in client.as_completed(jobs))

    return work


def measure() -> list[Result]:
    with servers() as (_, redis, url):
        with stock(url, redis.url) as work:
            theirs = best_seconds(work)
        with working(url, redis.url, 2) as client:
            seconds = {"`submit_many`": best_seconds(ours(client, True))}
            seconds["`submit` in a loop"] = best_seconds(ours(client, False))
            with Server(url, GATELEARN_BROKER=redis.url) as server, server.client() as remote:
                seconds["`submit_many` over HTTP"] = best_seconds(ours(remote, True))
    return [
        Result(f"{JOBS:,} jobs, {way}", "Celery and scikit-learn", theirs, time, target)
        for (way, time), target in zip(seconds.items(), (3, None, None), strict=True)
    ]
