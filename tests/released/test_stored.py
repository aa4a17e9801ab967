"""What version 0.1.0 stored opens whole, and its unfinished jobs end with that version's bits."""

import shutil
from pathlib import Path

import orjson
import psycopg
import pytest

import gatelearn
from tests.conftest import upgraded
from tests.released import requests
from tests.released.readings import reading, results
from tests.sameness import sql

STORED = Path(__file__).with_name("0.1.0")
DELETED_JOB = 16


def stored(name):
    return orjson.loads((STORED / f"{name}.json").read_bytes())


@pytest.fixture(params=["sqlite", "postgres"])
def released(request, tmp_path):
    """The URL of an upgraded copy of the release's database, and what the release read in it."""
    if request.param == "sqlite":
        return f"sqlite:///{shutil.copy(STORED / 'sqlite.db', tmp_path)}", stored("sqlite")
    url = request.getfixturevalue("postgres").new_database()
    with psycopg.connect(url) as connection:
        connection.execute((STORED / "postgres.sql").read_text())
    return upgraded(url), stored("postgres")


def test_every_job_reads_as_it_did(released):
    url, readings = released
    with gatelearn.connect(url) as client:
        assert [reading(job) for job in client.jobs()] == readings
    epochs = sum(run["epochs"] for job in readings for run in job["trained"])
    assert sql(url, "SELECT count(*) FROM epoch_history") == [(epochs,)]


def test_unfinished_jobs_end_with_the_releases_bits(released, monkeypatch):
    monkeypatch.setenv("GATELEARN_LEASE_SECONDS", "1")
    with gatelearn.connect(released[0]) as client:
        for job in client.jobs("failed") + client.jobs("cancelled"):
            job.retry()
        assert {str(job.id): results(job.wait(120)) for job in client.jobs()} == stored("finished")


def test_a_key_finds_its_job_again(released, tmp_path):
    with gatelearn.connect(released[0]) as client:
        assert [job.id for job in requests.keyed(client, tmp_path)] == [4, 5, 6, 7]
        with pytest.raises(gatelearn.Conflict, match="other settings"):
            client.submit("nor", key="gate", seed=[1, 2], epochs=7)


def test_no_id_is_used_again(released):
    with gatelearn.connect(released[0]) as client:
        assert client.submit("and").wait(60).id > DELETED_JOB


@pytest.mark.parametrize("name", stored("predictions"))
def test_a_model_file_predicts_as_it_did_also_when_saved_again(name):
    rows, labels, sums = stored("predictions")[name]
    model = gatelearn.Model.load(STORED / f"{name}.model.json")
    for each in (model, gatelearn.Model.from_json(model.to_json())):
        assert (each.predict(rows).tolist(), each.sums(rows).tolist()) == (labels, sums)
