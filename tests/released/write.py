"""Writes a release's fixtures. Run it with that release installed: python -m tests.released.write

It reaches into version 0.1.0 to stop jobs at a known epoch.
"""

import re
import sqlite3
import subprocess
import tempfile
from pathlib import Path

import orjson

import gatelearn
from tests.released import requests
from tests.released.readings import reading, results
from tests.servers import PostgreSQL

FOLDER = Path(__file__).with_name(gatelearn.__version__)


def fill(url, scratch):
    from gatelearn.direct import Direct
    from gatelearn_store.upgrades import upgrade

    from gatelearn_core.training import batch
    from gatelearn_store import leases
    from gatelearn_store.database import Database
    from gatelearn_workers import analysis
    from gatelearn_workers.policy import Policy
    from gatelearn_workers.runner import Runner

    upgrade(database := Database(url))
    client, runner = gatelearn.Client(Direct(database)), Runner(database, Policy(), int)
    leases.process_name = lambda: "gatelearn worker:1"
    batch.MOST_EPOCHS_IN_A_SLICE = 7

    finished = [
        client.submit("and", activation=["step", "sigmoid"], learning_rate=[0.5, 0.1]),
        client.submit(requests.fruit(), holdout=0.25, epochs=10),
        client.analyze("comparator", minimize=True),
        *requests.keyed(client, scratch),
    ]
    while runner.work():
        pass
    half_trained = [
        client.submit(requests.NOISY, epochs=20, seed=[3, 4], holdout=0.2),
        client.submit("xor", epochs=20, weights=[0.3, -0.7], bias=0.1, keep="last"),
        client.submit(requests.SIGNED_XOR, epochs=20),
        client.submit("xor:3", epochs=20, activation=["step", "heaviside"]),
    ]
    for job in half_trained:
        runner.work(job.id)
    half_trained[2].cancel()
    leases.claim(database, -1, half_trained[3].id)  # as a killed worker leaves it

    whole = analysis.iter_verdicts
    analysis.iter_verdicts = lambda *given, **options: list(whole(*given, **options))[:5]
    runner.work(client.analyze("all:2", trials=10).id)
    analysis.iter_verdicts = whole

    leases.fail(database, leases.claim(database, 60, client.submit("or").id), "the disk was full")
    client.submit(requests.NOISY, epochs=12)
    client.analyze("majority")
    client.submit("not").delete()  # its id must never be used again
    return client, runner, finished


def finish(client, runner):
    for job in client.jobs():
        if job.state != "done":
            job.cancel().retry()
    while runner.work():
        pass
    return {str(job.id): results(job) for job in client.jobs()}


def write_json(name, value):
    (FOLDER / name).write_bytes(orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE))


def main(scratch):
    client, runner, finished = fill(f"sqlite:///{scratch}/gatelearn.db", scratch)
    (FOLDER / "sqlite.db").unlink(missing_ok=True)
    copying = sqlite3.connect(scratch / "gatelearn.db")
    copying.executescript(f"PRAGMA page_size = 1024; VACUUM INTO '{FOLDER / 'sqlite.db'}'")
    write_json("sqlite.json", [reading(job) for job in client.jobs()])
    write_json("finished.json", finish(client, runner))

    models = {
        "classes": (finished[1].model(), [[1.4, "red"], [None, "green"], [7.7, "red"]]),
        "file": (finished[4].model(), [[2.0], [8.75]]),
        "exercise": (finished[5].model(), [[0, 0], [0, 1], [1, 0], [1, 1]]),
        "circuit": (finished[6].model(), [[0, 1], [1, 1]]),
    }
    for name, (model, _) in models.items():
        model.save(FOLDER / f"{name}.model.json")
    answers = {
        name: [rows, model.predict(rows).tolist(), model.sums(rows).tolist()]
        for name, (model, rows) in models.items()
    }
    write_json("predictions.json", answers)

    server = PostgreSQL()
    try:
        client, *_ = fill(url := server.new_database(), scratch)
        write_json("postgres.json", [reading(job) for job in client.jobs()])
        command = [server.programs / "pg_dump", "--inserts", "--no-owner", url]
        dump = subprocess.check_output(command, text=True)
        (FOLDER / "postgres.sql").write_text(re.sub(r"(?m)^(--|\\).*\n|^\n", "", dump))
    finally:
        server.remove()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
