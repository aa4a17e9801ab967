"""Each feature on a small and a large input, on SQLite: embedded, as a command, and through HTTP.

The figures are the best of two, for Python, the command line and the Python client of a server, in
that order. A command's time is that of its whole process, and includes its report.
"""

from __future__ import annotations

import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import gatelearn
from benchmarks.timing import best_of, duration
from tests.server.running import Server
from tests.servers import GATELEARN, clean_environment
from tests.tables import documents, write_libsvm

Feature = tuple[str, Callable[[gatelearn.Client], object], str]


def write_table(path: Path, rows: int) -> Path:
    random = np.random.default_rng(rows)
    numbers = random.gamma(2, size=(rows, 24)).round(3)
    words = random.choice(["north", "south", "east"], rows)
    labels = np.array(["low", "middle", "high"])[np.digitize(numbers[:, :5].sum(axis=1), [8, 12])]
    pl.DataFrame(numbers).with_columns(region=words, label=labels).write_csv(path)
    return path


def features(folder: Path, rows: int, seeds: int, inputs: int) -> Iterator[Feature]:
    table, gate = write_table(folder / f"{rows}.csv", rows), f"random-threshold:{inputs},7"
    found: dict[gatelearn.Client, dict[str, Any]] = {}

    def train(client: gatelearn.Client) -> None:
        found.setdefault(client, {})["table"] = client.submit(table).wait()

    def sweep(client: gatelearn.Client) -> None:
        found[client]["sweep"] = job = client.submit("at-least:2,4", seed=range(seeds)).wait()
        job.summary()

    yield f"train on a CSV of {rows:,} rows", train, f"train {table}"
    job = next(iter(found.values()))["table"].id
    yield (
        "predict that file",
        lambda c: found[c]["table"].model().predict(table),
        f"predict {job} {table}",
    )
    yield f"sweep {seeds:,} seeds, and sum up", sweep, f"train at-least:2,4 --seed 0..{seeds - 1}"
    job = next(iter(found.values()))["sweep"].id
    export, plot = (
        f"export {job} --format history -o {folder}/a.csv",
        f"plot {job} -o {folder}/a.html",
    )
    yield (
        "its history as CSV",
        lambda c: found[c]["sweep"].to_csv(folder / "a.csv", "history"),
        export,
    )
    yield "its figures", lambda c: found[c]["sweep"].plot().write_html(folder / "a.html"), plot
    yield (
        f"the smallest gate of {inputs} inputs",
        lambda client: client.analyze(gate, minimize=True).wait().verdicts,
        f"analyze {gate} --minimize",
    )
    parity = f"xor:{min(inputs, 16)}"
    yield (
        f"a network for {parity}",
        lambda c: c.synthesize(parity).wait().network(),
        f"synthesize {parity}",
    )
    text = write_libsvm(folder / f"{rows}.svm", *documents(rows // 10, seeds))
    work = f"train on a libsvm file of {rows // 10:,} x {seeds:,}"
    yield work, lambda client: client.submit(text).wait().evaluation(), f"train {text}"


def facts() -> list[tuple[str, str]]:
    measured = []
    with tempfile.TemporaryDirectory() as folder:
        url = f"sqlite:///{folder}/embedded.db"

        def command(words: str) -> None:
            environment = clean_environment(GATELEARN_URL=url)
            subprocess.run(
                [GATELEARN, *words.split()], env=environment, check=True, capture_output=True
            )

        server = Server(f"sqlite:///{folder}/served.db", concurrency=2)
        with server, server.client() as remote, gatelearn.connect(url) as embedded:
            for size in ((300, 100, 6), (200_000, 100_000, 18)):
                for work, call, words in features(Path(folder), *size):
                    ways = partial(call, embedded), partial(command, words), partial(call, remote)
                    measured.append((work, " / ".join(map(duration, best_of(*ways, repeats=2)))))
    return measured
