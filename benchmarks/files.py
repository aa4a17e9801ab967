"""From a 100 MB CSV file to a model, beside pandas and scikit-learn.

The file has 40 columns of normal numbers with six decimals, and a label that no neuron can learn,
so nobody stops early. Both sides read it from the page cache, may use every core, and train for
the same epochs. "Plain" is the bare rule, in file order. "Defaults" standardizes and shuffles on
both sides, and gatelearn also averages its weights. The peer is pandas, with its default C
parser or with pyarrow's, followed by Perceptron(tol=None).
"""

from __future__ import annotations

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from sklearn.linear_model import Perceptron
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import gatelearn
from benchmarks.timing import Result, best_of

ROWS, COLUMNS = 265_000, 40
EPOCHS = 10


def write_table(path: Path) -> None:
    random = np.random.default_rng(0)
    inputs = random.normal(size=(ROWS, COLUMNS)).round(6)
    noisy_sums = inputs @ random.normal(size=COLUMNS) + random.normal(size=ROWS)
    labels = pl.Series(np.where(noisy_sums > 0, "yes", "no"))
    pl.DataFrame(inputs).with_columns(label=labels).write_csv(path)


def peer(path: Path, engine: str, defaults: bool) -> object:
    frame = pd.read_csv(path, engine=engine)
    perceptron = Perceptron(tol=None, max_iter=EPOCHS, shuffle=defaults)
    steps = [StandardScaler(), perceptron] if defaults else [perceptron]
    labels = frame.pop("label")
    return make_pipeline(*steps).fit(frame, labels)


def ours(path: Path, defaults: bool) -> object:
    settings = {} if defaults else {"standardize": False, "shuffle": False, "keep": "last"}
    return gatelearn.fit(path, epochs=EPOCHS, **settings).model()


def measure() -> list[Result]:
    results = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        write_table(path)
        for name, defaults in (("plain", False), ("defaults", True)):
            peers = [partial(peer, path, engine, defaults) for engine in ("c", "pyarrow")]
            *peer_seconds, our_seconds = best_of(*peers, partial(ours, path, defaults), repeats=3)
            work = f"100 MB CSV to model, {EPOCHS} epochs, {name}"
            results += [
                Result(work, f"pandas ({engine}) + scikit-learn", seconds, our_seconds, 2)
                for engine, seconds in zip(("C", "pyarrow"), peer_seconds, strict=True)
            ]
    return results
