"""One suite for every client: embedded, on Celery workers, and through a server."""

import csv
import io
import pickle
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import pytest

import gatelearn
from gatelearn import Conflict, Dataset, InputError, JobCancelled, JobNotFound, WaitTimeout, fit
from gatelearn.proofs import blif
from tests import servers
from tests.conftest import started, upgraded
from tests.sameness import bits, same_runs
from tests.server.running import Server
from tests.servers import eventually
from tests.tables import documents, noisy

ENDLESS = {"dataset": "xor:12", "epochs": 10**9}
QUICK = {"GATELEARN_SLICE_SECONDS": "0.1"}


@pytest.fixture(scope="module", params=["embedded", "celery", "http"])
def client(request, tmp_path_factory):
    url = f"sqlite:///{tmp_path_factory.mktemp('client')}/gatelearn.db"
    options = {}
    with ExitStack() as stack:
        if request.param == "embedded":
            stack.enter_context(pytest.MonkeyPatch.context()).setenv(*next(iter(QUICK.items())))
        elif request.param == "celery":
            url = upgraded(request.getfixturevalue("postgres").new_database())
            stack.callback((redis := started(servers.Redis)).stop)
            stack.callback(servers.Worker(url, redis.url, 2, **QUICK).kill)
            options = {"broker": redis.url}
        else:
            server = stack.enter_context(Server(url, concurrency=2, **QUICK))
            url, options = server.url, {"token": server.token}
        yield stack.enter_context(gatelearn.connect(url, **options))


@pytest.fixture
def endless(client):
    job = client.submit(**ENDLESS)
    eventually(lambda: job.progress > 0)
    yield job
    job.cancel()


def test_a_gate_is_trained_and_found_again(client):
    job = client.submit("and", weights=0, bias=0)
    assert job.wait(60) is job
    again = client.job(str(job.id))
    assert again == job == client.jobs()[0] == client.jobs("done", limit=1)[0]
    assert (again.state, again.progress, again.error) == ("done", 1, None)
    assert again.runs[0].history.errors.tolist() == [1, 3, 3, 2, 1, 0]
    assert again.model().predict([[1, 1], [0, 1]]).tolist() == [1, 0]
    assert again.info().dataset == "and"


@pytest.mark.parametrize(
    ("file", "positive"), [("iris.data", "Iris-setosa"), ("sonar.all-data", None)]
)
def test_real_data_gives_the_bits_of_fit(client, data_dir, file, positive):
    dataset = gatelearn.load(data_dir / file, positive=positive)
    job, expected = client.submit(dataset).wait(60), fit(dataset)
    assert same_runs(job, expected)
    assert job.model().to_json() == expected.model().to_json()


def test_many_jobs_are_submitted_at_once_and_come_as_they_end(client, endless):
    datasets = [Dataset(*noisy(20, seed=seed)) for seed in range(150)]
    jobs = client.submit_many(iter(datasets), epochs=5)
    ending = client.as_completed([endless, *jobs], timeout=120)
    assert {next(ending) for _ in jobs} == set(jobs)
    assert {job.last_seen.state for job in jobs} == {"done"} and jobs[0].key is None
    assert all(same_runs(jobs[at], fit(datasets[at], epochs=5)) for at in (0, 77, 149))
    with pytest.raises(WaitTimeout, match=f"job {endless.id} is still"):
        list(client.as_completed([endless], timeout=0.05))
    endless.cancel()
    assert [job.last_seen.state for job in ending] == ["cancelled"]


def test_submit_many_takes_keys_and_names_what_is_wrong(client):
    jobs = client.submit_many(["and", "or"], keys=["many-and", None])
    assert client.submit_many(["nor", "and"], keys=[None, "many-and"])[1] == jobs[0]
    assert client.submit_many([]) == list(client.as_completed([])) == []
    for datasets, keys, message in (
        (["and", "nothing"], None, r"datasets\[1\]: .*'nothing'"),
        (["and", "or"], ["k", "k"], "given 2 times"),
        (["and", "or"], "ab", "a key for each of the 2"),
        ("and", None, "use submit for just one"),
    ):
        with pytest.raises(InputError, match=message):
            client.submit_many(datasets, keys=keys)


def test_a_sweep_gives_what_fit_gives(client):
    settings = {"activation": ["step", "sigmoid"], "learning_rate": [0.5, 0.1], "seed": range(40)}
    job = client.submit("all:2", epochs=30, **settings).wait(60)
    expected = fit("all:2", epochs=30, **settings)
    assert len(job.runs) == 2560
    assert same_runs(job, expected)
    for by in (None, "outcome", ["activation", "learning_rate"], ("output", "seed")):
        assert job.summary(by=by) == [pytest.approx(group) for group in expected.summary(by=by)]
    assert job.best_runs() == expected.best_runs()
    assert job.runs[-1] == expected.runs[2559]
    assert job.runs[1990:2010] == expected.runs[1990:2010] == list(job.runs)[1990:2010]
    assert job.runs[::-1000] == list(expected.runs)[::-1000]
    with pytest.raises(IndexError):
        job.runs[2560]
    with pytest.raises(InputError, match="did you mean 'seed'"):
        job.summary(by="sead")


def test_a_classifier_with_the_settings_for_tables_gives_what_fit_gives(client):
    dataset = Dataset(*noisy(classes=3))
    sweep = {"learning_rate": [0.1, 1], "margin": 0.5, "class_weight": {2: 3}, "holdout": 0.25}
    for settings in sweep, {"start": fit(dataset).model(), "keep": "average"}:
        job, expected = client.submit(dataset, **settings).wait(60), fit(dataset, **settings)
        assert same_runs(job, expected)
        assert job.summary("learning_rate") == expected.summary("learning_rate")
        for run in None, 1:
            assert job.model(run).to_json() == expected.model(run).to_json()
        assert job.evaluation().to_json() == expected.evaluation().to_json()
        assert job.verdict().separable is False
        assert same_runs(fit(dataset, **job.settings), expected)


def test_sparse_rows_are_stored_sparse(client):
    dataset = Dataset(*documents(300, 50_000))
    job = client.submit(dataset, holdout=0.2).wait(60)
    assert job.dataset.is_sparse and same_runs(job, fit(dataset, holdout=0.2))


def test_awkward_numbers_and_names_are_stored_exactly(client):
    generator = np.random.default_rng(0)
    names = ["=1+1", 'it\'s "x"\t\\N', "näme,]["]
    dataset = Dataset(
        generator.normal(size=(40, 3)), generator.random((40, 3)) < 0.5, outputs=names
    )
    settings = {
        "learning_rate": [1e-320, 1e150, 1e308],
        "seed": 2**63 - 1,
        "holdout": 0.25,
        "epochs": 4,
    }
    job = client.submit(dataset, activation="linear", **settings).wait(60)
    expected = fit(dataset, activation="linear", **settings)
    assert same_runs(job, expected)
    assert {run.outcome for run in job.runs} == {"exhausted", "diverged"}
    assert job.holdout_accuracy() == expected.holdout_accuracy()
    rows = list(csv.DictReader(io.StringIO(b"".join(job.csv()).decode())))
    assert [row["output"] for row in rows[::3]] == ["'=1+1", *names[1:]]


@pytest.mark.parametrize("library", ["polars", "pandas"])
def test_runs_and_histories_come_as_frames(client, library):
    job = client.submit("or", seed=range(5)).wait(60)
    runs, history = job.runs_frame(library), job.history_frame(library)
    assert list(runs["weight[x1]"]) == [run.weights[1] for run in job.runs]
    assert list(history["errors"]) == [count for run in job.runs for count in run.history.errors]
    assert list(history["epoch"]) == [epoch + 1 for run in job.runs for epoch in range(run.epochs)]
    assert list(job.summary("seed").frame(library)["seed"]) == [0, 1, 2, 3, 4]


def test_a_run_can_be_pickled_with_its_history(client):
    run = client.submit("or").wait(60).runs[0]
    assert bits(pickle.loads(pickle.dumps(run))) == bits(run)


def test_an_analysis_is_a_job(client):
    job = client.analyze("all:2", minimize=True).wait(60)
    assert job.verdicts == gatelearn.analyze("all:2", minimize=True)
    assert sum(verdict.separable for verdict in job.verdicts) == 14
    assert (job.kind, len(job.runs)) == ("analysis", 0)
    assert (job.summary(), job.best_runs(), client.submit("or").verdicts) == ([], [], [])
    for training_only in (job.accuracy, job.holdout_accuracy, job.runs_frame, job.csv):
        with pytest.raises(Conflict, match="a job of analysis has no"):
            training_only()
    assert client.analyze("nand").wait(60).model().predict("nand").tolist() == [1, 1, 1, 0]


def test_a_synthesis_is_a_job_that_gives_the_network_of_the_call(client):
    options = {"max_fanin": 2, "effort": 2, "seed": 5}
    job = client.synthesize("xor", **options).wait(120)
    network = job.network()
    assert isinstance(network, gatelearn.Network) and network.fanin == 2
    assert network == gatelearn.synthesize("xor", **options) == job.predictor()
    assert (job.kind, len(job.runs), job.verdicts) == ("synthesis", 0, [])
    assert list(job.plot()) == ["network"]
    assert b"".join(job.export("network")) == network.to_json()
    assert b"".join(job.export("blif", module="m")).decode() == blif("xor", network, module="m")
    with pytest.raises(Conflict, match="a job of training has no network"):
        client.submit("or").network()
    job.delete()
    with pytest.raises(JobNotFound):
        job.network()


def test_limits_that_no_search_meets_fail_the_job_as_they_fail_the_call(client):
    with pytest.raises(InputError, match="max_depth=1") as refusal:
        gatelearn.synthesize("xor", max_depth=1, effort=2)
    job = client.synthesize("xor", max_depth=1, effort=2)
    for _ in range(2):
        with pytest.raises(gatelearn.JobFailed):
            job.wait(120)
        assert job.error == str(refusal.value)
        with pytest.raises(Conflict, match="has no network: .*max_depth=1"):
            job.network()
        job.retry()
    with pytest.raises(InputError, match="only 0 and 1"):
        client.synthesize(Dataset([[0.5], [1]], [0, 1]))


@pytest.mark.parametrize(
    ("dataset", "settings"),
    [
        ("nope", {}),
        ("and:64", {}),
        ("and", {"epoch": 5}),
        ("and", {"activation": "x"}),
        ("and", {"key": ""}),
    ],
)
def test_bad_input_stores_nothing(client, dataset, settings):
    before = client.jobs(limit=1)
    with pytest.raises(InputError):
        client.submit(dataset, **settings)
    assert client.jobs(limit=1) == before


@pytest.mark.parametrize("wrong", [10**9, "nope", -1, 10**30, None])
def test_an_unknown_job_is_named(client, wrong):
    with pytest.raises(JobNotFound, match="there is no job"):
        client.job(wrong)


def test_a_key_makes_submitting_idempotent_even_in_a_race(client):
    with ThreadPoolExecutor(8) as pool:
        jobs = set(pool.map(lambda _: client.submit("nor", key="once", seed=[1, 2]), range(16)))
    (job,) = jobs
    assert len(job.wait(60).runs) == 2
    assert client.submit("nor", key="once", seed=range(1, 3)) == job
    assert (client.jobs(key="once"), client.jobs(key="never")) == ([job], [])
    with pytest.raises(Conflict, match=f"job {job.id}, which has other settings"):
        client.submit("nor", key="once")
    with pytest.raises(Conflict, match="another dataset"):
        client.submit("or", key="once", seed=[1, 2])


def test_a_running_job_shows_its_progress_and_history(client, endless):
    first = endless.runs[0]
    assert (endless.state, first.outcome) == ("running", None)
    assert len(first.history) >= first.epochs > 0
    progress = endless.progress
    eventually(lambda: endless.progress > progress and endless.runs[0].epochs > first.epochs)
    with pytest.raises(WaitTimeout, match="still running"):
        endless.wait(0.05)
    with pytest.raises(Conflict, match="is running"):
        endless.retry()


def test_a_small_job_gets_its_turn_behind_a_huge_one(client):
    huge = client.submit(**ENDLESS, seed=range(5000))
    try:
        assert client.submit("and").wait(60).state == "done"
        assert huge.state == "running"
    finally:
        huge.cancel()


def test_a_cancelled_job_keeps_its_history_and_goes_on_when_retried(client, endless):
    assert endless.cancel().state == "cancelled"
    with pytest.raises(JobCancelled):
        endless.wait()
    stopped = endless.runs[0]
    client.submit("and").wait(60)
    assert endless.runs[0].epochs == len(stopped.history) > 0
    assert endless in client.jobs("cancelled")

    endless.retry()
    eventually(lambda: endless.runs[0].epochs > stopped.epochs)
    run = endless.cancel().runs[0]
    expected = fit(ENDLESS["dataset"], epochs=run.epochs).runs[0]
    assert run.history.errors.tolist() == expected.history.errors.tolist()
    assert run.weights.tolist() == expected.weights.tolist()


def test_cancelling_a_finished_job_changes_nothing(client):
    assert client.submit("and").wait(60).cancel().state == "done"


def test_a_deleted_job_is_gone_even_for_those_who_wait(client):
    job = client.submit(**ENDLESS)
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(client.job(job.id).wait, 60)
        job.delete()
        assert isinstance(waiting.exception(), JobNotFound | JobCancelled)
    for look in (lambda: job.state, lambda: list(job.runs), job.summary, job.delete):
        with pytest.raises(JobNotFound):
            look()
    assert client.submit("and").id > job.id
