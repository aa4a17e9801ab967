import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

import gatelearn
from gatelearn import InputError, ServiceError
from gatelearn_store.database import upgrades
from gatelearn_store.database.connection import Database
from gatelearn_store.database.tables import metadata
from tests.sameness import sql
from tests.servers import free_port


def test_the_migrations_build_the_declared_schema(url):
    with Database(url).connect() as connection:
        context = MigrationContext.configure(
            connection, opts={"version_table": upgrades.VERSION_TABLE}
        )
        assert compare_metadata(context, metadata) == []


def test_head_is_the_last_migration():
    config = Config()
    config.set_main_option("script_location", "gatelearn_migrations:.")
    assert ScriptDirectory.from_config(config).get_heads() == [upgrades.HEAD]


def test_postgresql_names_the_upgrade_and_many_may_run_it_at_once(postgres):
    url = postgres.new_database()
    with pytest.raises(ServiceError, match="no gatelearn schema; run `gatelearn db upgrade`"):
        gatelearn.connect(url)
    with ThreadPoolExecutor(4) as pool:
        assert any(list(pool.map(upgrades.upgrade, [Database(url) for _ in range(4)])))
    sql(url, "UPDATE gatelearn_version SET version_num = '0'")
    with pytest.raises(ServiceError, match="version 0, not 2; run `gatelearn db upgrade`"):
        gatelearn.connect(url)


def test_a_later_schema_is_left_alone(url):
    sql(url, "UPDATE gatelearn_version SET version_num = '99'")
    with pytest.raises(ServiceError, match="from a later gatelearn"):
        gatelearn.connect(url)


def test_runs_and_histories_read_in_plain_sql(url):
    with gatelearn.connect(url) as client:
        job = client.submit("xor", seed=[4, 9], activation="sigmoid", epochs=300_000).wait()
        run = job.runs[1]
        columns = "seed, activation, outcome, epochs, bias, CAST(weights AS text)"
        ((*fields, weights),) = sql(url, f"SELECT {columns} FROM runs WHERE run = 1")
        assert fields == [9, "sigmoid", "exhausted", 300_000, run.bias]
        assert weights.strip("[]").split(",") == list(map(repr, run.weights.tolist()))
        query = "SELECT epoch, errors, loss FROM epoch_history WHERE run = 1 ORDER BY epoch"
        epochs, errors, loss = zip(*sql(url, query), strict=True)
        assert epochs == tuple(range(1, 300_001))
        assert list(errors) == run.history.errors.tolist()
        assert list(loss[:999]) == pytest.approx(run.history.loss[:999], rel=1e-15)
        assert sql(url, "SELECT count(*) FROM history_slices WHERE run = 1") > [(1,)]


def test_eight_processes_open_one_new_sqlite_file(sqlite_url):
    gatelearn.fit("and")  # so that the eight need not compile
    script = f"""
import sys, gatelearn, gatelearn.client.direct, alembic.command
print(flush=True)
sys.stdin.read()
with gatelearn.connect({sqlite_url!r}) as client:
    for job in [client.submit("and", seed=seed, key=str(seed)) for seed in range(10)]:
        job.wait(60)
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    processes = [subprocess.Popen([sys.executable, "-c", script], **pipes) for _ in range(8)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        process.stdin.close()
    assert [process.wait() for process in processes] == [0] * 8
    assert sorted(sql(sqlite_url, "SELECT seed FROM runs")) == [(seed,) for seed in range(10)]


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@127.0.0.1:{port}/x",
        "postgresql://127.0.0.1:{port}/x?user=me&password=hunter2",
        "postgresql://me:x@hunter2@127.0.0.1:{port}/x",
        "postgresql://me:hunter2/x",
        "me:hunter2@127.0.0.1/x",
        "mysql://me:hunter2@127.0.0.1:{port}/x",
    ],
)
def test_no_error_shows_a_password(url):
    with pytest.raises(gatelearn.GatelearnError) as raised:
        gatelearn.connect(url.format(port=free_port()))
    assert "hunter2" not in str(raised.value)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize(
    "broker",
    [
        "redis://:hunter2/x@127.0.0.1",
        "redis://:1#hunter2@127.0.0.1",
        "hunter2",
        "redis://:a hunter2@127.0.0.1",
    ],
)
def test_an_unreadable_broker_url_is_refused_unseen(sqlite_url, broker):
    with pytest.raises(InputError, match="broker URL") as raised:
        gatelearn.connect(sqlite_url, broker=broker)
    assert "hunter2" not in str(raised.value)


def test_a_file_that_is_no_database_is_left_alone(tmp_path):
    (notes := tmp_path / "notes.txt").write_text("not a database, " * 100)
    with pytest.raises(ServiceError, match="not a database"):
        gatelearn.connect(f"sqlite:///{notes}")
    assert notes.read_text() == "not a database, " * 100
