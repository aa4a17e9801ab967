"""The protocol of claims and commits, step by step."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import gatelearn
from gatelearn.client import Client
from gatelearn.client.direct import Direct
from gatelearn_core.errors import ServiceError
from gatelearn_store.database.connection import Database
from gatelearn_store.queue import fleet, leases, slices
from gatelearn_workers.dataset_cache import DatasetCache
from gatelearn_workers.kinds.training import TrainingWork
from gatelearn_workers.policy import Policy
from gatelearn_workers.runner import Runner
from tests.sameness import is_as_undisturbed, sql

TABLES = ["jobs", "batches", "runs", "history_slices", "verdicts", "datasets", "dataset_chunks"]


@pytest.fixture
def database(url):
    return Database(url)


@pytest.fixture
def client(database):
    """It starts no work."""
    with Client(Direct(database)) as client:
        yield client


def trained(database, claim):
    return TrainingWork(claim, DatasetCache(database)).advance(claim.spent)


def commit(database, claim, done, versions=None):
    return slices.commit(database, claim, done, versions or {})


def drain(database):
    runner = Runner(database, Policy(), lambda _: None)
    while runner.work():
        pass


def rows_in(url):
    return {table: sql(url, f"SELECT count(*) FROM {table}")[0][0] for table in TABLES}


def test_only_the_latest_token_commits(client, database, url):
    job = client.submit("and")
    stale = leases.claim(database, seconds=-1)
    assert leases.claim(database, 60) is None
    (lease,) = leases.expired(database)
    assert leases.recover(database, lease, "it froze", most_attempts=4)
    assert "attempt 1 of 4 broke off: it froze" in sql(url, "SELECT note FROM jobs")[0][0]
    fresh = leases.claim(database, 60)

    assert not leases.renew(database, stale, 60)
    assert not leases.fail(database, stale, "too late")
    commit(database, stale, trained(database, stale))
    assert (job.state, len(job.runs)) == ("running", 0)

    commit(database, fresh, trained(database, fresh))
    with pytest.raises(ServiceError):
        commit(database, fresh, trained(database, fresh))
    assert (job.state, job.note) == ("done", None)
    assert is_as_undisturbed(job)
    assert fleet.statistics(database).recoveries == 1


def test_attempts_count_from_the_last_commit(client, database):
    job = client.submit("xor", epochs=10**9)
    for _ in range(3):
        leases.recover(database, leases.claim(database, 60), "a crash", most_attempts=2)
        claim = leases.claim(database, 60)
        commit(database, claim, trained(database, claim))
    leases.release(database, leases.claim(database, 60))
    leases.recover(database, leases.claim(database, 60), "a crash", most_attempts=2)
    assert job.state == "running"
    leases.recover(database, leases.claim(database, 60), "a crash", most_attempts=2)
    assert job.error.startswith("gave up after 2 attempts: a crash")


def test_jobs_take_turns_and_recovered_work_goes_first(client, database):
    huge, small = client.submit("xor", seed=range(9), epochs=10**9), client.submit("and")
    time.sleep(0.005)  # SQLite's clock has milliseconds
    first, second, third = (leases.claim(database, 60) for _ in range(3))
    assert [first.job_id, second.job_id, third.job_id] == [huge.id, small.id, huge.id]
    leases.recover(database, second, "a crash", most_attempts=4)
    assert leases.claim(database, 60).job_id == small.id


def test_racing_claims_never_share_a_batch(client, database):
    for _ in range(3):
        client.submit("xor", seed=range(20), epochs=10**9)
    with ThreadPoolExecutor(6) as pool:
        claims = list(filter(None, pool.map(lambda _: leases.claim(database, 60), range(80))))
    assert len({(claim.job_id, claim.batch) for claim in claims}) == len(claims) == 60


def test_claims_that_wait_for_the_last_batches_do_not_deadlock(client, database):
    for _ in range(15):
        client.submit_many(["and"] * 3, activation=["step"] * 4)
        with ThreadPoolExecutor(10) as pool:
            assert sum(map(bool, pool.map(lambda _: leases.claim(database, 60), range(20)))) == 12


def test_a_commit_after_cancel_or_delete_stores_nothing(client, database, url):
    cancelled, deleted = client.submit("and"), client.submit("or")
    claims = [leases.claim(database, 60) for _ in range(2)]
    slices = [trained(database, claim) for claim in claims]
    cancelled.cancel()
    deleted.delete()
    for claim, done in zip(claims, slices, strict=True):
        commit(database, claim, done)
    assert rows_in(url) == dict.fromkeys(TABLES, 1) | {
        "runs": 0,
        "history_slices": 0,
        "verdicts": 0,
    }
    cancelled.retry()
    drain(database)
    assert is_as_undisturbed(cancelled)


def test_a_dataset_is_stored_once_and_goes_with_its_last_job(client, database, url):
    jobs = [client.submit("and"), client.analyze("and"), client.submit("table:0x8")]
    drain(database)
    assert rows_in(url)["datasets"] == 1
    for job in jobs[:2]:
        job.delete()
    assert is_as_undisturbed(jobs[2])
    jobs[2].delete()
    assert rows_in(url) == dict.fromkeys(TABLES, 0)
    assert fleet.statistics(database).runs_done == 2


def test_submitting_races_deleting_the_same_dataset(client, url):
    def churn(_):
        job = client.submit("nand")
        assert job.dataset.inputs.shape == (4, 2)
        job.delete()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(churn, range(100)))
    assert rows_in(url) == dict.fromkeys(TABLES, 0)


def test_a_large_dataset_comes_back_whole(client):
    gate = gatelearn.load("random-threshold:17")
    dataset = gatelearn.Dataset(gate.inputs * 0.1, gate.targets[:, 0])
    assert client.submit(dataset).dataset.inputs.tobytes() == dataset.inputs.tobytes()


def test_the_history_limit_counts_stored_epochs_and_keeps_them(client, database, set_limit):
    set_limit("max_history_epochs", 5000)
    modest, greedy = client.submit("and", epochs=10**12), client.submit("xor", epochs=6000)
    drain(database)
    assert (modest.state, greedy.state, greedy.runs[0].epochs) == ("done", "failed", 5000)
    assert "GATELEARN_MAX_HISTORY_EPOCHS" in greedy.error
    set_limit("max_history_epochs", 6000)
    greedy.retry()
    drain(database)
    assert is_as_undisturbed(greedy)
