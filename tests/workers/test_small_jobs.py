"""Small jobs share claims and commits, and never each other's fate."""

import pytest

from gatelearn import Conflict, Dataset, LimitError
from gatelearn.client import Client
from gatelearn.client.direct import Direct
from gatelearn_store.database.connection import Database
from gatelearn_store.queue import leases, small_jobs
from gatelearn_workers.attempt import Workplace
from gatelearn_workers.dataset_cache import DatasetCache
from gatelearn_workers.policy import Policy
from gatelearn_workers.runner import Runner
from gatelearn_workers.shared_attempt import SharedAttempt
from tests.sameness import is_as_undisturbed, sql
from tests.tables import noisy


def tables(count):
    return [Dataset(*noisy(30, seed=seed)) for seed in range(count)]


@pytest.fixture
def database(url):
    return Database(url)


@pytest.fixture
def idle(database):
    """A client that starts no work."""
    with Client(Direct(database)) as client:
        yield client


def work_on(database, claims):
    here = Workplace(database, Policy(slice_seconds=60), lambda _: None, DatasetCache(database))
    SharedAttempt(here, claims, lambda *_: None).work()


def drain(database):
    while Runner(database, Policy(slice_seconds=60), lambda _: None).work():
        pass


def test_a_backlog_of_plain_submits_takes_few_transactions(idle, database, monkeypatch):
    jobs, writes, write = [idle.submit(each) for each in tables(100)], [], database.write
    monkeypatch.setattr(database, "write", lambda work: writes.append(work) or write(work))
    drain(database)
    assert len(writes) < 20
    assert all(job.state == "done" and is_as_undisturbed(job) for job in jobs)
    assert jobs[0].versions == jobs[-1].versions and "numba" in jobs[-1].versions


def test_only_small_jobs_are_taken_along(idle, database):
    idle.submit("xor:16"), idle.submit("or", activation=["step", "sign"]), idle.analyze("or")
    small = idle.submit("and")
    assert [claim.job_id for claim in small_jobs.claim(database, 60, None)] == [small.id]


def test_a_job_that_is_cancelled_or_deleted_meanwhile_gets_no_results(idle, database, url):
    cancelled, deleted, kept = idle.submit_many(tables(3))
    claims = small_jobs.claim(database, 60, None)
    cancelled.cancel(), deleted.delete()
    work_on(database, claims)
    assert sql(url, "SELECT job_id FROM runs") == [(kept.id,)]
    assert (cancelled.state, kept.state) == ("cancelled", "done")
    assert list(idle.as_completed([deleted, kept, cancelled, kept])) == [cancelled, kept, deleted]


def test_a_lost_lease_commits_nothing_and_costs_no_attempt(idle, database, url):
    jobs = idle.submit_many(tables(3))
    claims = small_jobs.claim(database, -1, None)
    for lease in leases.expired(database):
        leases.recover(database, lease, "its worker froze", most_attempts=1)
    work_on(database, claims)
    assert not sql(url, "SELECT 1 FROM runs") and not small_jobs.renew(database, claims, 60)
    assert sql(url, "SELECT attempts FROM batches") == [(0,)] * 3
    assert not small_jobs.claim(database, 60, None)  # each is now tried alone
    drain(database)
    assert all(job.state == "done" and is_as_undisturbed(job) for job in jobs)


def test_a_job_past_a_limit_fails_alone(idle, database, set_limit):
    first, long, last = (idle.submit(gate, epochs=900) for gate in ("and", "xor", "or"))
    set_limit("max_history_epochs", 500)
    drain(database)
    assert [job.state for job in (first, long, last)] == ["done", "failed", "done"]
    assert "GATELEARN_MAX_HISTORY_EPOCHS" in long.error


def test_many_are_stored_all_or_none(idle, url, set_limit):
    first = idle.submit("and", key="a")
    with pytest.raises(Conflict, match="'a' belongs to job 1"):
        idle.submit_many([*tables(2), "or"], keys=["x", None, "a"])
    set_limit("max_jobs_at_once", 3)
    with pytest.raises(LimitError, match="GATELEARN_MAX_JOBS_AT_ONCE"):
        idle.submit_many(iter(lambda: "and", None))
    assert idle.jobs() == [first] and len(sql(url, "SELECT 1 FROM datasets")) == 1
    assert idle.submit_many(["or", "and"], keys=["b", "a"])[1] == first
