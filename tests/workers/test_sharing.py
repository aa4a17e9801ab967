"""Jobs share a worker by time, and an analysis works in slices like any other job."""

import threading
import time
from collections import Counter

import numpy as np
import pytest
import sqlalchemy as sa

import gatelearn
from gatelearn.client.direct import Direct
from gatelearn_store.database.connection import Database
from gatelearn_store.queue import leases
from gatelearn_store.queue.slices import Slice
from gatelearn_store.results.analysis import NewVerdicts
from gatelearn_workers import attempt, runner
from gatelearn_workers.kinds import WORK
from gatelearn_workers.kinds.contract import Work
from gatelearn_workers.policy import Policy
from tests.conftest import upgraded
from tests.sameness import is_as_undisturbed, sql
from tests.servers import eventually

AN_HOUR = {"minimize": True, "time_limit": 3600}


def hard_gates(count=1, rows=400, width=50):
    """Quick to decide, but far too hard to minimize."""
    generator = np.random.default_rng(0)
    bits = generator.integers(2, size=(rows, width))
    sums = bits @ generator.normal(size=(width, count))
    return gatelearn.Dataset(bits, sums > np.median(sums, axis=0))


@pytest.fixture
def database(sqlite_url):
    return Database(upgraded(sqlite_url))


@pytest.fixture
def client(database):
    """It starts no work."""
    with gatelearn.Client(Direct(database)) as client:
        yield client


@pytest.fixture
def start_runner(database):
    """Starts a worker of one thread, and gives a function that shuts it down."""
    stops = []

    def start():
        one = runner.Runner(database, Policy(slice_seconds=0.05), int)

        def serve():
            while not one.stopping.is_set():
                one.work() or time.sleep(0.01)

        (thread := threading.Thread(target=serve, daemon=True)).start()
        stops.append(lambda: (one.stopping.set(), thread.join()))
        return stops[-1]

    yield start
    for stop in stops:
        stop()


def test_jobs_finish_beside_a_long_analysis_on_one_process(celery_worker, postgres_url, redis):
    celery_worker()
    with gatelearn.connect(postgres_url, broker=redis.url) as client:
        long = client.analyze(hard_gates(), **AN_HOUR)
        eventually(lambda: long.progress)
        assert is_as_undisturbed(client.submit("xor:12", epochs=10_000).wait(60))
        assert client.submit("and").wait(60).state == "done"
        assert client.analyze("all:2").wait(60).verdicts == gatelearn.analyze("all:2")
        assert long.state == "running"
        (verdict,) = long.cancel().verdicts
        assert (verdict.check(long.dataset), verdict.minimal) == (True, False)


@pytest.mark.parametrize(
    ("long", "other"),
    [
        ({"step": 0.1, "pauses": True}, {"step": 0.1}),
        ({"step": 0.1, "pauses": True}, {"step": 0.004}),
        ({"step": 0.1, "pauses": True}, {"step": 0.1, "pauses": True}),
        ({"step": 0.1}, {"step": 0.004}),
        ({"step": 0.7}, {"step": 0.1}),
    ],
)
def test_each_of_two_jobs_gets_about_half_whatever_its_slices(
    client, database, monkeypatch, long, other
):
    """On a clock that only the work moves, which the database reads too."""
    now, used = [1000.0], Counter()
    clock = type("Time", (), {"monotonic": lambda: now[0]})
    for module in (runner, attempt):
        monkeypatch.setattr(module, "time", clock)
    database.engine.dispose()

    def julianday(_):
        now[0] += 1e-4
        return 2440587.5 + now[0] / 86400

    sa.event.listen(
        database.engine, "connect", lambda link, _: link.create_function("julianday", 1, julianday)
    )
    shapes = {client.submit("and").id: long, client.submit("or").id: other}
    one = runner.Runner(database, Policy(slice_seconds=0.1, lease_seconds=3600), int)

    class Endless(Work):
        what, beats = "nothing", 0

        def __init__(self, claim, _):
            self.job, self.versions = claim.job_id, {}

        def advance(self, spent):
            now[0] += (seconds := shapes[self.job]["step"])
            used[self.job] += seconds
            if used.total() > 3:
                one.stopping.set()
            return Slice(NewVerdicts({}, ()), 0, b"on", keeps_lease="pauses" in shapes[self.job])

        def stop(self, *, abandon):
            pass

    monkeypatch.setitem(WORK, "training", Endless)
    while not one.stopping.is_set():
        one.work()
    assert min(used.values()) / used.total() > 0.35 and len(used) == 2


def test_verdicts_are_stored_as_they_come_and_a_retry_goes_on(client, start_runner):
    every = gatelearn.load("all:4")
    some = gatelearn.Dataset(every.inputs, every.targets[:, :3000])
    job = client.analyze(some, minimize=True)
    start_runner()
    eventually(lambda: job.progress)
    assert 0 < len(job.cancel().verdicts) < 3000
    assert job.retry().wait(120).verdicts == gatelearn.analyze(some, minimize=True)


def test_a_second_worker_takes_other_outputs(client, database):
    job = client.analyze(hard_gates(3), **AN_HOUR)
    parts = [leases.claim(database, 60).part for _ in range(3)]
    assert parts == [{"first": output, "size": 1} for output in range(3)]
    assert job.state == "running"


def test_hard_outputs_share_the_time_limit_and_each_gets_a_verdict(
    client, start_runner, sqlite_url, monkeypatch
):
    monkeypatch.setattr("gatelearn_core.kinds.analysis._LEAST_SECONDS_OF_LIMIT_EACH", 0.1)
    job = client.analyze(hard_gates(3), minimize=True, time_limit=3, trials=0)
    start_runner()
    assert [verdict.check(job.dataset) for verdict in job.wait(120).verdicts] == [True] * 3
    assert sql(sqlite_url, "SELECT spent FROM jobs")[0][0] in range(3000, 9000)


def test_a_worker_that_shuts_down_hands_over_the_best_gate_so_far(client, start_runner, sqlite_url):
    def size():
        return sum(abs(weight) for verdict in job.verdicts for weight in verdict.weights)

    job, stop = client.analyze(hard_gates(rows=200, width=24), **AN_HOUR), start_runner()
    eventually(size)
    stop()
    assert sql(sqlite_url, "SELECT token, attempts FROM batches") == [(None, 0)]
    before, ((slices,),) = size(), sql(sqlite_url, "SELECT slices FROM batches")
    start_runner()
    eventually(lambda: not sql(sqlite_url, f"SELECT 1 FROM batches WHERE slices < {slices + 3}"))
    assert 0 < size() <= before


def test_a_paused_analysis_ends_with_the_verdict_of_one_that_ran_through(client, start_runner):
    gate, blocker = hard_gates(rows=120, width=20), client.submit("xor:8", epochs=10**9)
    job = client.analyze(gate, **AN_HOUR)
    start_runner()
    assert job.wait(120).verdicts == gatelearn.analyze(gate, **AN_HOUR)
    assert job.verdicts[0].minimal and blocker.progress > 0


def test_a_job_that_is_kept_waiting_says_why(client, start_runner, monkeypatch, sqlite_url):
    monkeypatch.setattr(runner, "MOST_PAUSED_JOBS", 1)
    first, second = (client.analyze(hard_gates(), **AN_HOUR) for _ in range(2))
    sql(
        sqlite_url,
        "INSERT INTO workers (name, slots, activations, alive_until) VALUES ('one', 1, '[]', 1e12)",
    )
    start_runner()
    assert client.submit("and").wait(60)
    assert f"every worker is busy (with job {first.id})" in eventually(lambda: second.note)
    first.cancel()
    eventually(lambda: second.progress)
    assert second.note is None
