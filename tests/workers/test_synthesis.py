"""However a synthesis is cut up, shared or interrupted, it ends with the network of the call."""

import json
from functools import cache

import numpy as np
import pytest

import gatelearn
from gatelearn import Conflict, Dataset, Gate, ServiceError
from gatelearn.client import Client
from gatelearn.client.direct import open_direct
from gatelearn_core.synthesis.search import Search
from gatelearn_workers.policy import Policy
from gatelearn_workers.runner import Runner
from tests.sameness import sql
from tests.servers import eventually
from tests.workers.test_worker_faults import freeze_mid_slice, recoveries

# With no structure, no search meets the lower bound and stops early.
TABLE = Dataset.from_outputs(np.random.default_rng(0).integers(2, size=(32, 2)))


@cache
def undisturbed():
    return gatelearn.synthesize(TABLE)


@pytest.fixture
def by_hand(url):
    """A client whose jobs get on only by the runner's turns, which are very short."""
    with Client(backend := open_direct(url, None, work_here=False)) as client:
        yield client, Runner(backend.database, Policy(slice_seconds=0.01), lambda _: None)


def test_small_slices_a_cancel_and_a_retry_change_nothing(by_hand, url):
    client, runner = by_hand
    job = client.synthesize(TABLE)
    with pytest.raises(Conflict, match="none is found yet"):
        job.network()
    while not (job.progress and sql(url, "SELECT 1 FROM networks")):
        assert runner.work()
    so_far = job.network()
    assert job.state == "running" and 0 < job.progress < 1 and so_far.check(TABLE)
    assert job.cancel().network() == so_far and not runner.work()
    job.retry()
    progress = [job.progress]
    while runner.work():
        progress.append(job.progress)
    assert len(set(progress)) > 4 and progress == sorted(progress)
    assert (job.state, job.network()) == ("done", undisturbed())


def test_workers_share_the_searches_and_outlive_a_killed_one(client, celery_worker, postgres_url):
    # Its searches take several slices each, so the kill meets one that has a checkpoint.
    table = Dataset.from_outputs(np.random.default_rng(0).integers(2, size=128))
    expected = gatelearn.synthesize(table)  # it also compiles, so that workers need not
    doomed, job = celery_worker(), client.synthesize(table)
    eventually(lambda: job.progress > 0)
    freeze_mid_slice(doomed, postgres_url)
    doomed.kill()
    celery_worker(concurrency=2)
    assert job.wait(90).network() == expected
    assert recoveries(postgres_url) >= 1


@pytest.mark.parametrize("short", [0, 1])
def test_one_search_that_falls_short_does_not_fail_the_job(by_hand, url, monkeypatch, short):
    def unless_short(real, instead):
        return property(lambda self: instead if self is searches[short] else real.fget(self))

    searches, start = {0: None, 1: None}, Search.__init__

    def remember(self, dataset, options, number, checkpoint):
        searches[number] = self
        start(self, dataset, options, number, checkpoint)

    monkeypatch.setattr(Search, "__init__", remember)
    monkeypatch.setattr(Search, "best", unless_short(Search.best, None))
    monkeypatch.setattr(Search, "shortfall", unless_short(Search.shortfall, "too deep"))
    client, runner = by_hand
    job = client.synthesize("xor")
    while runner.work():
        pass
    assert (job.state, job.network().size) == ("done", 2)
    assert sql(url, "SELECT search FROM searches WHERE shortfall = 'too deep'") == [(short,)]


def test_the_best_network_reads_in_plain_sql_and_goes_with_its_job(url):
    names = {"features": ["it's", 'a "b"\\', "ü"], "outputs": ["sum", "never", "not ü"]}
    rows = Dataset.rows_of(3)
    table = Dataset(
        rows, np.column_stack([rows.sum(1) % 2, 0 * rows[:, 0], 1 - rows[:, 2]]), **names
    )
    with gatelearn.connect(url) as client:
        job = client.synthesize(table, effort=2).wait()
        network = job.network()
        measures = "size, depth, fanin, largest_weight, lower_bound, minimal"
        ((*stored, outputs),) = sql(url, f"SELECT {measures}, CAST(outputs AS text) FROM networks")
        assert stored == [getattr(network, name) for name in measures.split(", ")]
        assert json.loads(outputs) == network.outputs
        columns = "position, name, CAST(inputs AS text), CAST(weights AS text), threshold"
        assert [*enumerate(network.gates)] == [
            (position, Gate(name, (*json.loads(inputs),), (*json.loads(weights),), threshold))
            for position, name, inputs, weights, threshold in sorted(
                sql(url, f"SELECT {columns} FROM gates")
            )
        ]
        assert set(sql(url, "SELECT gate, input, weight FROM gate_inputs")) == {
            (gate.name, *term)
            for gate in network.gates
            for term in zip(gate.inputs, gate.weights, strict=True)
        }

        wrong = json.dumps(dict.fromkeys(network.outputs, network.gates[0].name))
        sql(url, f"UPDATE searches SET outputs = '{wrong}'")
        with pytest.raises(ServiceError, match="gets rows wrong"):
            job.network()
        job.delete()
    assert sql(url, "SELECT 1 FROM searches") == []
