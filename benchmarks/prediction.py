"""Prediction beside scikit-learn's Perceptron, on one core.

Both models are trained on the same rows and answer with the user's labels. The times are those of
one call, with the checks that each makes of its input. For each large batch, a last line compares
gatelearn with one BLAS pass over the same array, which is the speed of memory.
"""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import Perceptron

import gatelearn
from benchmarks.timing import Result, best_of, one_core

# rows, inputs, classes, and whether they come as a pandas frame
SHAPES = [
    (1, 4, 3, False),
    (1, 100, 2, False),
    (1000, 20, 2, False),
    (1_000_000, 10, 2, False),
    (100_000, 100, 2, False),
    (60_000, 784, 10, False),
    (1, 40, 2, True),
    (100_000, 40, 2, True),
]


def draw(random: np.random.Generator, count: int, width: int, framed: bool) -> Any:
    rows = random.normal(size=(count, width))
    return pd.DataFrame(rows).add_prefix("column") if framed else rows


def one_pass(rows: Any) -> object:
    cells = np.asarray(rows).ravel(order="K")
    return cells @ cells


def measure() -> list[Result]:
    random = np.random.default_rng(0)
    results = []
    for count, width, classes, framed in SHAPES:
        inputs, labels = draw(random, 500, width, framed), random.integers(classes, size=500)
        peer = Perceptron(tol=None, max_iter=5).fit(inputs, labels)
        model = gatelearn.fit(gatelearn.Dataset(inputs, labels), epochs=5).model()
        rows = draw(random, count, width, framed)
        calls = 500 if count <= 1000 else 1
        works = (peer.predict, model.predict, one_pass)
        with one_core():
            theirs, ours, memory = best_of(*(partial(work, rows) for work in works), calls=calls)
        work = f"predict {count:,} x {width}, {classes} classes{', a pandas frame' * framed}"
        results.append(Result(work, "scikit-learn", theirs, ours, 2))
        if calls == 1:
            results.append(Result(work, "one pass over the memory", memory, ours))
    return results
