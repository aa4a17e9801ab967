"""Whole processes, beside a script that does the same with scikit-learn.

The table has 300 rows, and its script uses pandas and a scaled LogisticRegression. Each time is the
best of seven. `train` has its kernel in the cache, and a database that exists. The first run has
neither.
"""

from __future__ import annotations

import subprocess
import sys
import tempfile
from functools import partial

import pandas

from benchmarks.timing import Result, best_of, duration, seconds_of
from tests.servers import GATELEARN, clean_environment
from tests.tables import noisy

PEER = """
from sklearn.linear_model import Perceptron
print(Perceptron().fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]).coef_)
"""
TABLE_PEER = """
import pandas
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
table = pandas.read_csv("table.csv")
labels = table.pop("label")
print(make_pipeline(StandardScaler(), LogisticRegression()).fit(table, labels).score(table, labels))
"""


def run(folder: str, *command: str) -> None:
    environment = clean_environment(GATELEARN_CACHE_DIR=folder)
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)


def measure() -> list[Result]:
    works = [("train table.csv", TABLE_PEER, 1), ("train and", PEER, 1), ("--help", PEER, 3)]
    results = []
    with tempfile.TemporaryDirectory() as folder:
        inputs, labels = noisy(300, 8)
        table = pandas.DataFrame(inputs).add_prefix("x").assign(label=labels)
        table.to_csv(f"{folder}/table.csv", index=False)
        for words, script, target in works:
            commands = (sys.executable, "-c", script), (GATELEARN, *words.split())
            seconds = best_of(*(partial(run, folder, *each) for each in commands), repeats=7)
            results.append(Result(f"`gatelearn {words}`", "the script", *seconds, target))
    return results


def facts() -> list[tuple[str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        first = seconds_of(partial(run, folder, GATELEARN, "train", "and"))
    return [("the first `gatelearn train and`, which compiles", duration(first))]
