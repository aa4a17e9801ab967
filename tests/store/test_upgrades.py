"""Later migrations, settings, formats and versions of packages lose and mix nothing."""

import shutil
import struct
from dataclasses import replace
from importlib.resources import files

import pytest
from pydantic import Field

import gatelearn
from gatelearn import Conflict, Dataset, ServiceError
from gatelearn.client.direct import Direct
from gatelearn_core.kinds import TRAINING
from gatelearn_core.models import model_file
from gatelearn_core.training.settings import Settings
from gatelearn_store.database import upgrades
from gatelearn_store.database.connection import Database
from gatelearn_store.queue import fleet, leases, slices
from gatelearn_workers.policy import Policy
from gatelearn_workers.runner import Runner
from tests import packages
from tests.sameness import is_as_undisturbed, sql
from tests.store.test_leases import commit, drain, trained

ENDLESS = {"dataset": "xor:8", "epochs": 10**9}


@pytest.fixture
def client(url):
    """It starts no work."""
    with gatelearn.Client(Direct(Database(url))) as client:
        yield client


@pytest.fixture
def migrate(tmp_path, monkeypatch):
    """Upgrades a database by one more migration than there is."""

    def migrate(url, *statements):
        scripts, later = shutil.copytree(files("gatelearn_migrations"), tmp_path / "scripts"), "9"
        lines = [
            "from alembic import op",
            f"revision, down_revision = '{later}', '{upgrades.HEAD}'",
        ]
        text = "\n".join([*lines, "def upgrade():", *(f"    {line}" for line in statements)])
        (scripts / "versions" / "later.py").write_text(text)
        monkeypatch.setattr(upgrades, "_SCRIPTS", str(scripts))
        monkeypatch.setattr(upgrades, "HEAD", later)
        upgrades.upgrade(Database(url))

    return migrate


def test_rebuilding_tables_keeps_batches_views_and_the_last_id(sqlite_url, migrate):
    upgrades.upgrade(database := Database(sqlite_url))
    client = gatelearn.Client(Direct(database))
    waiting, deleted = client.submit("and"), client.submit("or")
    deleted.delete()
    migrate(
        sqlite_url,
        "for table in ('jobs', 'datasets', 'history_slices'):",
        "    with op.batch_alter_table(table, recreate='always'): pass",
    )
    drain(database)
    assert is_as_undisturbed(waiting)
    assert sql(sqlite_url, "SELECT count(*) FROM epoch_history") == [(waiting.runs[0].epochs,)]
    (later := client.submit("not")).delete()
    assert client.submit("nor").id > later.id > deleted.id


def test_a_migration_that_would_orphan_rows_is_undone(sqlite_url, migrate):
    upgrades.upgrade(database := Database(sqlite_url))
    gatelearn.Client(Direct(database)).submit("and")
    with pytest.raises(ServiceError, match="was undone"):
        migrate(sqlite_url, "op.execute('DELETE FROM datasets')")
    assert sql(sqlite_url, "SELECT count(*) FROM datasets") == [(1,)]


def test_a_key_outlasts_a_new_setting_and_a_new_default(client):
    class Later(Settings):
        momentum: float = 0
        holdout_seed: int = Field(7)

    def again(key, **settings):
        return client.store(
            replace(TRAINING, options=Later).request(gatelearn.load("or"), settings), key
        )

    plain, seeded = (
        client.submit("or", key="plain"),
        client.submit("or", key="seeded", holdout_seed=0),
    )
    assert again("plain") == again("plain", momentum=0, holdout_seed=0) == plain
    assert again("seeded", holdout_seed=0) == seeded
    for key, settings in [("plain", {"momentum": 0.5}), ("seeded", {})]:
        with pytest.raises(Conflict, match="other settings"):
            again(key, **settings)


def test_a_key_finds_its_job_when_the_same_rows_have_other_bytes(client):
    rows = gatelearn.load({"a": [0.5, 2, 3], "y": [0, 1, 1]})
    first = client.submit(rows, key="rows")
    same = Dataset(rows.inputs, [0, 1, 1], features=["a"])
    assert client.submit(same, key="rows") == first
    with pytest.raises(Conflict, match="another dataset"):
        client.submit(Dataset(rows.inputs, [0, 1, 1], features=["b"]), key="rows")


def test_a_checkpoint_of_a_later_format_is_refused_and_kept(client, url):
    job, runner = client.submit(**ENDLESS), Runner(Database(url), Policy(slice_seconds=0.01), int)
    runner.work()
    ((checkpoint,),) = sql(url, "SELECT checkpoint FROM batches")
    sql(
        url, "UPDATE batches SET checkpoint = :it", it=struct.pack("<q", 99) + bytes(checkpoint[8:])
    )
    epochs = job.runs[0].epochs
    runner.work()
    assert "checkpoint has format 99, of a later gatelearn" in job.error
    assert job.runs[0].epochs == epochs


def test_a_model_file_opens_in_a_later_version_and_not_in_an_earlier(monkeypatch):
    model, current = gatelearn.fit("and").model(), model_file.MODEL
    today = model.to_json()
    monkeypatch.setattr(model_file, "MODEL", current._replace(version=current.version + 1))
    assert gatelearn.Model.from_json(today).weights.tolist() == model.weights.tolist()
    later = model.to_json()
    monkeypatch.undo()
    with pytest.raises(gatelearn.InputError, match="of a later gatelearn"):
        gatelearn.Model.from_json(later)


def test_of_two_versions_that_begin_a_job_together_only_one_stores_work(client, url):
    database, job = Database(url), client.submit("and", activation=["step", "sigmoid"])
    first, second = leases.claim(database, 60), leases.claim(database, 60)
    assert commit(database, first, trained(database, first), {"numba": "1"})
    with pytest.raises(slices.OtherVersions):
        commit(database, second, trained(database, second), {"numba": "2"})
    assert (len(job.runs), job.versions["numba"]) == (1, "1")
    assert commit(database, second, trained(database, second), {"numba": "1", "extra": "3"})
    assert job.versions == {"gatelearn": gatelearn.__version__, "numba": "1", "extra": "3"}


def test_a_job_keeps_to_its_version_while_a_worker_has_it_and_then_names_both(client, url):
    database, job = Database(url), client.submit("and", activation=["step", "sigmoid"])
    claim = leases.claim(database, 60)
    commit(database, claim, trained(database, claim), {"numba": "0.1"})
    fleet.check_in(database, "old", 1, [], {"numba": "0.1"}, 60, None)
    drain(database)
    assert (len(job.runs), job.state) == (1, "running")
    assert "the job began with numba 0.1" in job.note
    fleet.check_out(database, "old")
    drain(database)
    assert is_as_undisturbed(job)
    assert job.versions["numba"].startswith("0.1, ")


def test_a_job_never_goes_on_under_another_version_of_its_plugin(client, url, install):
    install("rarity", packages.FAULTY, activations=["rare"])
    job = client.submit(**ENDLESS, activation="rare")
    runner = Runner(Database(url), Policy(slice_seconds=0.01), int)
    runner.work()
    epochs = job.runs[0].epochs
    sql(url, """UPDATE jobs SET worker_versions = '{"rarity": "0.9"}'""")
    runner.work()
    assert "began with rarity 0.9, and a worker has 1.0" in job.error
    assert job.runs[0].epochs == epochs > 0
