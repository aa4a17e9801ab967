"""One fit and in-memory sweeps, beside scikit-learn and mlpack.

Everything runs on one core. "Noisy" labels follow a linear rule with one in ten flipped. "Random"
labels are coin flips, the worst case, since the CPU cannot guess which rows are wrong. 4 x 2 is
XOR. So nobody can stop early, and the benchmark asserts that gatelearn used every epoch. Our time
includes building the Dataset and recording the history. Each peer gets the same array, and converts
it if it must. Each time is the best of several turns.

"One fit" is the plain rule: no shuffle or scaling, and keep="last". "Defaults" standardizes,
shuffles and keeps the average, for as many epochs as StandardScaler with Perceptron or
SGDClassifier; softsign is the example plugin's. In the sweeps the peer does 8 large or 5,000 small
fits, scaled up.
"""

from __future__ import annotations

import statistics
import warnings
from collections.abc import Iterator
from typing import Any

import mlpack
import numpy as np
from sklearn.linear_model import Perceptron, SGDClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import gatelearn
from benchmarks.timing import Result, best_of, one_core

PLAIN = {"shuffle": False, "standardize": False, "keep": "last"}

FLIPPED = {"noisy": 0.1, "random": 0.5}

# rows, inputs, type, epochs
SHAPES = [
    (4, 2, "float64", 1000),
    (32, 5, "uint8", 1000),
    (150, 4, "float64", 1000),
    (1024, 10, "float64", 100),
    (208, 60, "float64", 1000),
    (65_536, 16, "uint8", 10),
    (20_000, 30, "float32", 20),
    (100_000, 100, "float64", 10),
    (60_000, 784, "uint8", 5),
    (60_000, 784, "float32", 5),
    (60_000, 784, "float64", 5),
]


def noise(rows: int, width: int, dtype: str, flipped: float = 0.5) -> tuple[Any, Any]:
    """Inputs, and the labels of a linear rule with some share flipped."""
    if (rows, width) == (4, 2):
        return gatelearn.load("xor").inputs.astype(dtype), np.array([0, 1, 1, 0])
    generator = np.random.default_rng(rows)
    if dtype == "uint8":
        inputs = generator.integers(0, 2 if width < 20 else 256, (rows, width), dtype=np.uint8)
    else:
        inputs = generator.standard_normal((rows, width), dtype=dtype)
    sums = np.einsum("ij,j->i", inputs, generator.standard_normal(width))
    return inputs, ((sums > np.median(sums)) ^ (generator.random(rows) < flipped)).astype(int)


def fit_all_epochs(inputs: Any, labels: Any, epochs: int, **settings: Any) -> Any:
    """A function that fits, once it is seen to use every epoch."""

    def ours() -> gatelearn.Fit:
        return gatelearn.fit(gatelearn.Dataset(inputs, labels), epochs=epochs, **settings)

    assert all(len(run.history.errors) == epochs for run in ours().runs)
    return ours


def one_fit(rows: int, width: int, dtype: str, epochs: int, kind: str) -> Result:
    inputs, labels = noise(rows, width, dtype, FLIPPED[kind])
    ours, scikit, other = best_of(
        fit_all_epochs(inputs, labels, epochs, **PLAIN),
        lambda: Perceptron(tol=None, max_iter=epochs, shuffle=False, eta0=0.1).fit(inputs, labels),
        lambda: mlpack.perceptron(training=inputs, labels=labels, max_iterations=epochs),
        repeats=9,
        calls=max(1, min(50, 10**7 // (rows * width * epochs))),
    )
    peer = "scikit-learn" if scikit < other else "mlpack"
    work = f"one fit, {rows:,} x {width} {dtype}, {epochs:,} epochs, {kind}"
    return Result(work, peer, min(scikit, other), ours, 2.5)


def pipelines(rows: int, width: int, epochs: int, kind: str) -> Iterator[Result]:
    """Our defaults (standardize, shuffle, average) beside StandardScaler and a classifier.

    softsign is the example plugin's.
    """
    inputs, labels = noise(rows, width, "float64", FLIPPED[kind])
    fixed = {"penalty": None, "learning_rate": "constant", "tol": None, "max_iter": epochs}
    peers = {
        "step": Perceptron(tol=None, max_iter=epochs),
        "sigmoid": SGDClassifier("log_loss", eta0=0.1, **fixed),
        "softsign": SGDClassifier("log_loss", eta0=0.1, **fixed),
    }
    for activation, classifier in peers.items():
        pipeline = make_pipeline(StandardScaler(), classifier)
        ours, theirs = best_of(
            fit_all_epochs(inputs, labels, epochs, activation=activation),
            lambda pipeline=pipeline: pipeline.fit(inputs, labels),
        )
        work = f"defaults, {activation}, {rows:,} x {width}, {epochs:,} epochs, {kind}"
        yield Result(work, "scikit-learn pipeline", theirs, ours, 2)


def many_small_runs(runs: int = 200_000, peer_runs: int = 5000) -> Result:
    """mlpack's time is that of 5,000 fits, scaled up."""
    gate = gatelearn.load("majority:5")
    inputs, labels = gate.inputs.astype(float), gate.targets[:, 0].astype(int)

    def loop() -> None:
        for _ in range(peer_runs):
            mlpack.perceptron(training=inputs, labels=labels, max_iterations=100)

    ours, theirs = best_of(
        lambda: gatelearn.fit("majority:5", seed=range(runs), epochs=100, record_weights=False),
        loop,
        repeats=3,
    )
    work = f"{runs:,} runs of majority:5 with fit"
    return Result(work, "a loop over mlpack", theirs * runs / peer_runs, ours, 20)


def many_large_runs(kind: str, runs: int = 64, peer_runs: int = 8, epochs: int = 5) -> Result:
    """scikit-learn's time is that of 8 fits, scaled up."""
    inputs, labels = noise(60_000, 784, "float64", FLIPPED[kind])

    def loop() -> None:
        for _ in range(peer_runs):
            Perceptron(tol=None, max_iter=epochs, shuffle=False).fit(inputs, labels)

    sweep = fit_all_epochs(inputs, labels, epochs, seed=range(runs), **PLAIN)
    ours, theirs = best_of(sweep, loop, repeats=2)
    work = f"{runs} runs on 60,000 x 784 float64, {epochs} epochs, {kind}"
    return Result(work, f"{runs} scikit-learn fits", theirs * runs / peer_runs, ours, 8)


def with_labels(kind: str) -> Iterator[Result]:
    fits = [one_fit(*shape, kind) for shape in SHAPES]
    yield from fits
    theirs = statistics.geometric_mean(fit.peer_seconds for fit in fits)
    ours = statistics.geometric_mean(fit.our_seconds for fit in fits)
    yield Result(f"one fit, geometric mean of the above, {kind}", "the faster", theirs, ours, 4)
    for shape in ((569, 30, 200), (5000, 8, 100), (100_000, 100, 10)):
        yield from pipelines(*shape, kind)
    yield many_large_runs(kind)


def measure() -> list[Result]:
    with one_core(), warnings.catch_warnings(action="ignore"):
        return [*with_labels("noisy"), *with_labels("random"), many_small_runs()]
