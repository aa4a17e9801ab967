"""The plain rule and in-memory sweeps, beside the faster of scikit-learn and mlpack, on one core.

These are not the default settings: both sides go through the same epochs in order, without scaling,
and keep the last weights. The labels follow a linear rule with one in twenty flipped, so nobody
stops early. Coin flips are the worst case, since the CPU cannot guess which rows are wrong. Our
time includes building the Dataset and recording the history. Each time is the best of several
turns. In the sweeps the peer does 8 large or 5,000 small fits, and its time is scaled up.
"""

from __future__ import annotations

import statistics
import warnings
from typing import Any

import mlpack
import numpy as np
from sklearn.linear_model import Perceptron

import gatelearn
from benchmarks.timing import Result, best_of, one_core

PLAIN = {"shuffle": False, "standardize": False, "keep": "last"}

NOISY, COIN_FLIPS = 0.05, 0.5

# rows, inputs, type, epochs
SHAPES = [
    (16, 4, "float64", 1000),
    (351, 34, "float64", 300),
    (3000, 7, "float64", 100),
    (50_000, 18, "uint8", 10),
    (20_000, 50, "float32", 20),
    (200_000, 12, "float64", 10),
    (30_000, 400, "float64", 10),
]


def noise(rows: int, width: int, dtype: str, flipped: float = 0.5) -> tuple[Any, Any]:
    """Inputs, and the labels of a linear rule with some share flipped."""
    generator = np.random.default_rng(rows)
    if dtype == "uint8":
        inputs = generator.integers(0, 2 if width < 20 else 256, (rows, width), dtype=np.uint8)
    else:
        inputs = generator.standard_normal((rows, width), dtype=dtype)
    sums = np.einsum("ij,j->i", inputs, generator.standard_normal(width))
    flips = generator.permutation(rows) < flipped * rows
    if rows < 100:  # so few rows might still be separable, unless one repeats with another label
        inputs[-1], sums[-1], flips[-1] = inputs[0], sums[0], not flips[0]
    return inputs, ((sums > np.median(sums)) ^ flips).astype(int)


def fit_all_epochs(inputs: Any, labels: Any, epochs: int, **settings: Any) -> Any:
    """A function that fits, once it is seen to use every epoch."""

    def ours() -> gatelearn.Fit:
        return gatelearn.fit(gatelearn.Dataset(inputs, labels), epochs=epochs, **settings)

    assert all(len(run.history.errors) == epochs for run in ours().runs)
    return ours


def one_fit(rows: int, width: int, dtype: str, epochs: int, flipped: float) -> Result:
    inputs, labels = noise(rows, width, dtype, flipped)
    ours, scikit, other = best_of(
        fit_all_epochs(inputs, labels, epochs, **PLAIN),
        lambda: Perceptron(tol=None, max_iter=epochs, shuffle=False, eta0=0.1).fit(inputs, labels),
        lambda: mlpack.perceptron(training=inputs, labels=labels, max_iterations=epochs),
        repeats=9,
        calls=max(1, min(50, 10**7 // (rows * width * epochs))),
    )
    peer = "scikit-learn" if scikit < other else "mlpack"
    work = f"{rows:,} x {width} {dtype}, {epochs:,} epochs"
    return Result(work, peer, min(scikit, other), ours, 2.5)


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


def many_large_runs(runs: int = 64, peer_runs: int = 8, epochs: int = 5) -> Result:
    """scikit-learn's time is that of 8 fits, scaled up."""
    inputs, labels = noise(60_000, 784, "float64", NOISY)

    def loop() -> None:
        for _ in range(peer_runs):
            Perceptron(tol=None, max_iter=epochs, shuffle=False).fit(inputs, labels)

    sweep = fit_all_epochs(inputs, labels, epochs, seed=range(runs), **PLAIN)
    ours, theirs = best_of(sweep, loop, repeats=2)
    work = f"{runs} runs on 60,000 x 784 float64, {epochs} epochs"
    return Result(work, f"{runs} scikit-learn fits", theirs * runs / peer_runs, ours, 8)


def mean_of(fits: list[Result], work: str, target: float | None) -> Result:
    theirs = statistics.geometric_mean(fit.peer_seconds for fit in fits)
    ours = statistics.geometric_mean(fit.our_seconds for fit in fits)
    return Result(work, "the faster", theirs, ours, target)


def measure() -> list[Result]:
    with one_core(), warnings.catch_warnings(action="ignore"):
        fits, worst = ([one_fit(*shape, each) for shape in SHAPES] for each in (NOISY, COIN_FLIPS))
        means = mean_of(fits, "geometric mean", 4), mean_of(worst, "the same, coin flips", None)
        return [*fits, *means, many_large_runs(), many_small_runs()]
