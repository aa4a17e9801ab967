"""Reads docker-compose.yml, and runs its gatelearn commands and environment as local processes.

Nothing here builds an image or starts a container.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tomllib
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import httpx
import psycopg
import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

import gatelearn
from tests.servers import (
    GATELEARN,
    MissingProgram,
    PostgreSQL,
    Process,
    Redis,
    clean_environment,
    eventually,
    free_port,
)

ROOT = Path(__file__).parents[2]
COMPOSE = (ROOT / "docker-compose.yml").read_text()


def write_env(folder, *options):
    command = [sys.executable, ROOT / "scripts/write_env.py", *options]
    printed = subprocess.check_output(command, cwd=folder, env=clean_environment(), text=True)
    return dict(line.split("=") for line in (folder / ".env").read_text().split()), printed


def services(values, text=COMPOSE):
    def value_of(match):
        name, kind, default = match.groups()
        return values[name] if kind == "?" else values.get(name, default)

    return yaml.safe_load(re.sub(r"\$\{(\w+):([?-])(.*?)}", value_of, text))["services"]


def test_secrets_are_random_private_and_written_once(tmp_path):
    (other := tmp_path / "other").mkdir()
    (tmp_path / ".env").write_text("GATELEARN_PORT=9000")
    values, printed = write_env(tmp_path)
    assert not printed and (tmp_path / ".env").stat().st_mode & 0o077 == 0
    assert len({*values.values(), *write_env(other)[0].values()}) == 7
    link = f"Log in at http://127.0.0.1:9000/login#token={values['GATELEARN_TOKEN']}\n"
    assert write_env(tmp_path, "--link") == (values, link)


def test_compose_needs_the_secrets_and_publishes_only_the_api_on_loopback(tmp_path):
    if not shutil.which("docker-compose"):
        pytest.skip("docker-compose is not installed")
    (tmp_path / "docker-compose.yml").write_text(COMPOSE)
    command = ["docker-compose", "config", "--format", "json"]
    options = {"cwd": tmp_path, "env": clean_environment(), "capture_output": True, "text": True}
    refused = subprocess.run(command, **options)
    assert refused.returncode and "run make up" in refused.stderr

    values, _ = write_env(tmp_path)
    found = json.loads(subprocess.run(command, check=True, **options).stdout)["services"]
    ports = {name: each["ports"] for name, each in found.items() if "ports" in each}
    assert list(ports) == ["api"] and [port["host_ip"] for port in ports["api"]] == ["127.0.0.1"]
    assert [name for name in found if values["GATELEARN_TOKEN"] in str(found[name])] == ["api"]
    image_user = re.findall(r"^USER (\S+)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)[-1]
    for name, each in found.items():
        assert (image_user if "build" in each else each["user"]) not in ("root", "0")
        assert each["restart"] == ("no" if name == "migrate" else "unless-stopped")


def test_the_build_context_has_every_package():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    needed = {"pyproject.toml", project["project"]["readme"], *map(os.path.dirname, packages)}
    assert {f"!{name}" for name in needed} <= set((ROOT / ".dockerignore").read_text().split())


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    """The file's services, with their hosts and ports changed to loopback ones."""
    values, port = write_env(tmp_path_factory.mktemp("compose"))[0], free_port()
    values["GATELEARN_WORKER_PROCESSES"] = "1"
    declared = services(values)
    with ExitStack() as cleanup:
        try:
            postgres = PostgreSQL(declared["postgres"]["environment"]["POSTGRES_PASSWORD"])
            cleanup.callback(postgres.remove)
            redis = Redis(declared["redis"]["command"][-1])
            cleanup.callback(redis.stop)
        except MissingProgram as missing:
            pytest.skip(str(missing))
        with psycopg.connect(postgres.url("postgres"), autocommit=True) as connection:
            connection.execute(
                f"CREATE DATABASE {declared['postgres']['environment']['POSTGRES_DB']}"
            )
        moves = {
            "@postgres:5432": f"@127.0.0.1:{postgres.port}",
            "@redis:6379": f"@127.0.0.1:{redis.port}",
            "0.0.0.0": "127.0.0.1",
            "8000": str(port),
        }
        local = services(values, re.sub("|".join(moves), lambda found: moves[found[0]], COMPOSE))

        def start(name):
            program, *arguments = local[name]["command"]
            assert program == "gatelearn"
            environment = clean_environment(**local[name]["environment"])
            cleanup.callback((process := Process([GATELEARN, *arguments], env=environment)).kill)
            return process

        migration = start("migrate")
        assert migration.popen.wait() == 0, migration.log
        processes = [start("worker"), start("api")]
        for process in processes:
            process.wait_for("ready")
        url, token = f"http://127.0.0.1:{port}", values["GATELEARN_TOKEN"]
        headers = {"Authorization": f"Bearer {token}"}
        yield SimpleNamespace(
            api=cleanup.enter_context(httpx.Client(base_url=url, headers=headers, timeout=60)),
            client=cleanup.enter_context(gatelearn.connect(url, token=token)),
            health_check=[sys.executable, *local["api"]["healthcheck"]["test"][2:]],
            postgres=postgres,
            redis=redis,
        )
        for process in processes:
            process.popen.send_signal(signal.SIGTERM)
        for process in processes:
            assert process.popen.wait(30) == 0, process.log
            assert not any(values[name] in process.log for name in values if len(values[name]) > 1)


def metrics(api):
    families = text_string_to_metric_families(api.get("/metrics").text)
    return {
        " ".join([sample.name.removeprefix("gatelearn_"), *sample.labels.values()]): sample.value
        for family in families
        for sample in family.samples
    }


def test_a_job_goes_through_the_api_redis_a_worker_and_postgresql(stack):
    assert subprocess.run(stack.health_check).returncode == 0
    before = metrics(stack.api)
    job = stack.client.submit("xor", seed=range(5), epochs=9).wait(60)
    assert list(job.runs) == list(gatelearn.fit("xor", seed=range(5), epochs=9).runs)
    assert "Decision line" in stack.api.get(f"/jobs/{job.id}/results").text
    after = metrics(stack.api)
    assert [after[name] - before[name] for name in ("runs_done_total", "jobs done")] == [5, 1]
    assert (after["live_workers"], after["waiting_jobs"], after["recoveries_total"]) == (1, 0, 0)


def test_a_dump_restores_finished_jobs_and_those_under_way(stack, tmp_path):
    settings = {"epochs": 10**6, "record_weights": False}
    done, going = stack.client.submit("or").wait(60), stack.client.submit("xor:16", **settings)
    eventually(lambda: going.progress)
    programs, restored = stack.postgres.programs, stack.postgres.new_database()
    dump = subprocess.check_output(
        [programs / "pg_dump", "--format=custom", stack.postgres.url("gatelearn")]
    )
    going.cancel()
    restore = [programs / "pg_restore", "--single-transaction", "--dbname", restored]
    subprocess.run(restore, input=dump, check=True)

    with gatelearn.connect(restored, broker="") as client:
        assert list(client.job(done.id).csv("history")) == list(done.csv("history"))
        job = client.job(going.id).cancel()  # its lease would otherwise have to run out first
        stored = job.runs[0].epochs
        job.retry()
        eventually(lambda: job.runs[0].epochs > stored)
        run = job.cancel().runs[0]
        undisturbed = gatelearn.fit("xor:16", **settings | {"epochs": run.epochs}).runs[0]
        assert run.history.errors.tolist() == undisturbed.history.errors.tolist()
        assert client.submit("and").id > going.id


def test_with_the_broker_down_it_is_not_ready_but_loses_no_job(stack):
    stack.redis.stop()
    try:
        ready = stack.api.get("/readyz")
        assert (ready.status_code, ready.json()) == (503, {"database": True, "broker": False})
        assert subprocess.run(stack.health_check, capture_output=True).returncode != 0
        job = stack.client.submit("and")
        waiting = metrics(stack.api)
        assert waiting["waiting_jobs"] == 1 and waiting["oldest_wait_seconds"] > 0
    finally:
        stack.redis.start()
    assert job.wait(60).state == "done"


def test_a_database_outage_is_a_503_and_passes(stack):
    stack.postgres.stop()
    try:
        paths = ("/healthz", "/readyz", "/v1/jobs", "/v1/jobs/1?wait=1", "/")
        answers = [stack.api.get(path, headers={"Accept": "text/html"}) for path in paths]
        assert [each.status_code for each in answers] == [200, 503, 503, 503, 503]
        assert "Try again" in answers[-1].text
        assert not any(stack.postgres.password in each.text for each in answers)
        assert metrics(stack.api)["up database"] == 0
        with pytest.raises(gatelearn.ServiceError, match="cannot reach the database"):
            stack.client.submit("and")
    finally:
        stack.postgres.start()
    assert stack.client.submit("and").wait(60).state == "done"
