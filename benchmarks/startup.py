"""Whole processes, beside a script that imports scikit-learn and fits AND.

Each is the best of seven. `train` has its kernel in the cache, and a database that exists. The
first run has neither.
"""

from __future__ import annotations

import subprocess
import sys
import tempfile
from functools import partial

from benchmarks.timing import Result, best_of, duration, seconds_of
from tests.servers import GATELEARN, clean_environment

PEER = """
from sklearn.linear_model import Perceptron
print(Perceptron().fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]).coef_)
"""


def run(folder: str, *command: str) -> None:
    environment = clean_environment(GATELEARN_CACHE_DIR=folder)
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)


def measure() -> list[Result]:
    targets = {"train and": 1, "train xor": None, "--help": 3}
    with tempfile.TemporaryDirectory() as folder:
        peer, *ours = best_of(
            partial(run, folder, sys.executable, "-c", PEER),
            *(partial(run, folder, GATELEARN, *words.split()) for words in targets),
            repeats=7,
        )
    return [
        Result(f"`gatelearn {words}`", "the script", peer, seconds, target)
        for (words, target), seconds in zip(targets.items(), ours, strict=True)
    ]


def facts() -> list[tuple[str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        first = seconds_of(partial(run, folder, GATELEARN, "train", "and"))
    return [("the first `gatelearn train and`, which compiles", duration(first))]
