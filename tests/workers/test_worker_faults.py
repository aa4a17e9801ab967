"""Real workers are killed, frozen and crashed. No result may be lost, doubled or changed."""

import os
import signal
from contextlib import suppress
from functools import partial

import pytest

import gatelearn
from gatelearn import JobFailed, WaitTimeout
from gatelearn.client import Client
from gatelearn.client.direct import open_direct
from tests.sameness import is_as_undisturbed, sql
from tests.servers import eventually
from tests.workers.jobs import ends_undisturbed, under_way


def recoveries(url):
    return sql(url, "SELECT value FROM counters WHERE name = 'recoveries'")[0][0]


def freeze_mid_slice(worker, url):
    def holds_a_lease():
        worker.signal_all(signal.SIGCONT)
        eventually(lambda: sql(url, "SELECT 1 FROM batches WHERE token IS NOT NULL"))
        worker.signal_all(signal.SIGSTOP)
        return sql(url, "SELECT 1 FROM batches WHERE token IS NOT NULL")

    eventually(holds_a_lease)


def test_a_killed_pool_child(client, celery_worker, postgres_url):
    worker = celery_worker(GATELEARN_LEASE_SECONDS=600)  # the parent must notice by itself
    job = under_way(client)
    freeze_mid_slice(worker, postgres_url)
    worker.children()[0].kill()
    worker.signal_all(signal.SIGCONT)
    assert ends_undisturbed(job)
    assert f"job {job.id}: an attempt at batch 0 broke off: its worker process died" in worker.log


def test_a_killed_worker(client, celery_worker, postgres_url):
    worker = celery_worker()
    job = under_way(client)
    freeze_mid_slice(worker, postgres_url)
    worker.kill()
    eventually(lambda: "no worker is alive" in (job.note or ""))
    celery_worker()
    assert ends_undisturbed(job)
    assert recoveries(postgres_url) >= 1


def test_a_worker_frozen_past_its_lease_and_woken(client, celery_worker, postgres_url):
    sleeper = celery_worker()
    job = under_way(client)
    freeze_mid_slice(sleeper, postgres_url)
    celery_worker()
    eventually(lambda: recoveries(postgres_url))
    sleeper.signal_all(signal.SIGCONT)
    assert ends_undisturbed(job)


@pytest.mark.parametrize("retried", [False, True])
def test_a_worker_frozen_in_the_middle_of_a_commit(client, celery_worker, postgres_url, retried):
    sleeper = celery_worker()
    sweep = partial(client.submit, "majority:5", seed=range(100_000), epochs=100)
    job = sweep()
    copying = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() "
    copying += "AND state = 'active' AND query LIKE 'COPY%'"

    def frozen_in_copy():
        nonlocal job
        sleeper.signal_all(signal.SIGCONT)
        eventually(lambda: sql(postgres_url, copying) or job.state == "done")
        sleeper.signal_all(signal.SIGSTOP)
        if job.state == "done":  # on a busy machine, every COPY may slip through
            job = sweep()
        return sql(postgres_url, copying)

    eventually(frozen_in_copy)
    if retried:  # which takes the lease away before it can run out
        job.cancel().retry()
    celery_worker()
    assert job.wait(60).summary()[0]["runs"] == 100_000
    sleeper.signal_all(signal.SIGCONT)
    assert job.runs[::9973] == gatelearn.fit("majority:5", **job.settings).runs[::9973]


@pytest.mark.parametrize("whole_group", [False, True])
def test_sigterm_finishes_the_slice_and_exits(client, celery_worker, postgres_url, whole_group):
    worker = celery_worker(GATELEARN_SLICE_SECONDS=600, GATELEARN_LEASE_SECONDS=20)
    job = client.submit("xor:16", epochs=10**9)
    eventually(lambda: job.state == "running")
    lease = partial(sql, postgres_url, "SELECT lease_until FROM batches")
    claimed = lease()
    eventually(lambda: lease() != claimed)  # by the first renewal, the compiled loop has the thread
    (os.killpg if whole_group else os.kill)(worker.popen.pid, signal.SIGTERM)
    assert worker.popen.wait(60) == 0
    assert job.runs[0].epochs > 0
    assert sql(postgres_url, "SELECT token, attempts FROM batches") == [(None, 0)]
    assert "no worker is alive" in job.note


@pytest.fixture(params=["celery", "no broker"])
def any_worker(request, start_worker, sqlite_url):
    """A client, and a way to start a worker for it."""
    url, broker = sqlite_url, None
    if request.param == "celery":
        url, broker = request.getfixturevalue("postgres_url"), request.getfixturevalue("redis").url
    with Client(open_direct(url, broker, work_here=False)) as client:
        yield client, lambda **variables: start_worker(url, broker, **variables)


def test_a_frozen_child_is_replaced_when_jobs_wait(any_worker):
    client, start = any_worker
    worker = start()
    job = under_way(client)
    worker.children()[0].suspend()
    assert ends_undisturbed(job)
    assert "is frozen while jobs wait" in worker.log


def test_plugins_that_raise_exit_or_hang_fail_their_own_jobs_alone(any_worker, faulty, request):
    client, start = any_worker
    causes = {
        "exits": r"gave up after 1 attempt: its worker process died \(exitcode 3",
        "raises": "package faulty raised ValueError: no sums today",
        "hangs": "gave up after 1 attempt: the activation 'hangs' hung for 1 s",
    }
    if "no broker" in request.node.name:  # the pools differ only in how they see a process end
        del causes["raises"], causes["hangs"]
    good, bad = client.submit_many(["or"] * 3), {}
    for name in causes:
        bad[name] = client.submit("and", activation=name)
        good += client.submit_many(["nor"] * 3)
    # The first shared attempt crashes, and the good jobs in it have no attempt to spare.
    patient = {"GATELEARN_LEASE_SECONDS": 30, "GATELEARN_SLICE_SECONDS": 60}
    worker = start(PYTHONPATH=faulty, GATELEARN_HANG_SECONDS=1, GATELEARN_MAX_ATTEMPTS=1, **patient)
    for name, job in bad.items():
        with pytest.raises(JobFailed, match=causes[name]):
            job.wait(120)
    assert all(is_as_undisturbed(job.wait(60)) for job in [*good, client.submit("nor")])
    assert f"job {good[-1].id}: an attempt at batch 0 broke off" in worker.log


def test_a_worker_that_lacks_a_plugin_says_so_or_leaves_the_job_to_another(
    client, celery_worker, faulty, postgres_url
):
    lacking = celery_worker()
    job = client.submit("and", activation="rare")
    with pytest.raises(
        JobFailed, match="a worker lacks the activation 'rare', and no other has it"
    ):
        job.wait(60)

    able = celery_worker(PYTHONPATH=faulty).wait_for("ready")
    eventually(lambda: len(sql(postgres_url, "SELECT 1 FROM workers")) == 2)
    blocker = client.submit("xor:14", activation="rare", epochs=10**9, seed=[0, 1])
    eventually(lambda: "left to another worker" in lacking.log)
    assert is_as_undisturbed(job.retry().wait(90))
    assert blocker.cancel().error is None
    assert f"job {job.id}: finished" in able.log


def test_a_worker_without_a_broker_serves_the_database(start_worker, sqlite_url):
    with Client(open_direct(sqlite_url, None, work_here=False)) as client:
        waiting = client.submit("and")
        with pytest.raises(WaitTimeout, match="no worker is alive; start one with"):
            waiting.wait(0)
        worker = start_worker(sqlite_url, concurrency=2, GATELEARN_LOG_FORMAT="json")
        job = under_way(client)
        for child in worker.children():
            child.kill()
        assert ends_undisturbed(job) and waiting.state == "done"
        worker.popen.terminate()
        assert worker.popen.wait(60) == 0
        assert f'"job_id":{job.id},' in worker.log


def test_an_analysis_gives_way_to_small_jobs_and_survives_its_worker(client, celery_worker):
    worker = celery_worker()
    table = gatelearn.load("random-threshold:14,3")
    hard = client.analyze(table, trials=1_000_000, time_limit=600, noise=0.001)
    eventually(lambda: hard.state == "running")
    assert client.submit("and").wait(60) and hard.state == "running"
    hard.cancel()

    family = client.analyze("all:3", minimize=True)
    worker.kill()
    celery_worker()
    assert family.wait(90).verdicts == gatelearn.analyze("all:3", minimize=True)


def test_cancel_and_delete_race_commits(client, celery_worker, postgres_url):
    celery_worker(concurrency=2, GATELEARN_SLICE_SECONDS=0.002)
    client.submit("and").wait(60)
    kept = []
    for turn in range(40):
        job = client.submit(
            "xor:9", seed=[turn, 99], epochs=4000 + turn % 4 * 10**6, record_weights=False
        )
        with suppress(WaitTimeout):
            job.wait(turn / 1000)
        if turn % 2:
            job.delete()
        else:
            job.cancel()
            kept.append((job, list(job.runs)))
    client.submit("and").wait(60)
    assert any(runs for _, runs in kept)
    for job, runs in kept:
        assert list(job.runs) == runs
        for run in runs:
            expected = gatelearn.fit("xor:9", seed=run.seed, epochs=run.epochs).runs[0]
            assert run.history.errors.tolist() == expected.history.errors.tolist()
    for table in ("runs", "history_slices", "batches"):
        assert not sql(
            postgres_url, f"SELECT 1 FROM {table} WHERE job_id NOT IN (SELECT id FROM jobs)"
        )
