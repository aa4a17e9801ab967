"""The in-process workers of a client that has no broker."""

import multiprocessing
import signal
import subprocess
import sys

import pytest

import gatelearn
from gatelearn import ServiceError
from gatelearn.client import Client
from gatelearn.client.direct import open_direct
from tests.sameness import is_as_undisturbed, sql
from tests.servers import GATELEARN, Process, clean_environment, eventually
from tests.workers.conftest import BRISK
from tests.workers.jobs import LONG, ends_undisturbed

TRAIN_LONG = [
    "train",
    "xor:15",
    "--seed",
    "1,2",
    "--epochs",
    str(LONG["epochs"]),
    "--shuffle",
    "--record-weights",
]


def test_a_client_works_only_on_jobs_that_it_submitted_or_waits_for(sqlite_url):
    with Client(open_direct(sqlite_url, None, work_here=False)) as other:
        foreign = other.submit("or").id
    with gatelearn.connect(sqlite_url) as client:
        own = client.submit("and")
        eventually(lambda: own.state == "done")
        assert client.job(foreign).state == "queued"
        assert is_as_undisturbed(client.job(foreign).wait(60))


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_job_is_resumed(sqlite_url, blow, monkeypatch):
    for name, value in BRISK.items():
        monkeypatch.setenv(name, str(value))
    with gatelearn.connect(sqlite_url) as client:
        training = Process(
            [GATELEARN, *TRAIN_LONG, "--url", sqlite_url], env=clean_environment(**BRISK)
        )
        eventually(lambda: any(job.progress for job in client.jobs()))
        training.popen.send_signal(blow)
        status = training.popen.wait(60)
        if blow == signal.SIGINT:
            assert status == 130
            assert "resume it with `gatelearn show 1 --wait`" in training.log
            assert "Traceback" not in training.log
            assert not sql(sqlite_url, "SELECT 1 FROM batches WHERE token IS NOT NULL")
        assert client.job(1).state == "running"
        assert ends_undisturbed(client.job(1))


def test_a_plugin_that_hangs_fails_its_job_and_the_client_works_on(sqlite_url, faulty):
    script = f"""
import gatelearn, os
with gatelearn.connect({sqlite_url!r}) as client:
    hung = [client.submit("and", activation="hangs") for _ in range(os.cpu_count())]
    print(client.submit("and").wait(90).state)
    for job in hung:
        try:
            job.wait(90)
        except gatelearn.JobFailed as error:
            print(error)
"""
    environment = clean_environment(PYTHONPATH=faulty, GATELEARN_HANG_SECONDS=0.5)
    output = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert output.startswith("done\njob 1 failed: the activation 'hangs' hung for 0.5 s")


def test_a_database_that_takes_no_write_is_named_as_the_reason(sqlite_url):
    with gatelearn.connect(sqlite_url) as client:
        refuse = "SELECT RAISE(ABORT, 'the disk is full')"
        sql(sqlite_url, f"CREATE TRIGGER stuck BEFORE UPDATE ON jobs BEGIN {refuse}; END")
        job = client.submit("and")
        eventually(lambda: "the disk is full" in (job.note or ""))
        sql(sqlite_url, "DROP TRIGGER stuck")
        assert is_as_undisturbed(job.wait(60))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_client_still_works_after_a_fork(url):
    with gatelearn.connect(url) as client:
        client.submit("and").wait(60)
        fork = multiprocessing.get_context("fork")
        child = fork.Process(target=lambda: client.submit("or").wait(60))
        child.start()
        child.join(90)
        assert child.exitcode == 0
        assert [job.state for job in client.jobs()] == ["done", "done"]


def test_a_database_in_memory_lasts_until_the_client_closes():
    with gatelearn.connect("sqlite://") as client:
        assert client.submit("and").wait(60).id == 1
    with pytest.raises(ServiceError, match="closed"):
        client.submit("and")
