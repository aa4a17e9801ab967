"""Proofs, against one scipy `linprog` or `milp` call on all rows of a truth table.

gatelearn's time is that of `analyze` with its defaults on bare arrays: building the dataset, the
exact check of each proof, and each gate's margin and yield are all in it. scipy's time is that of
the call alone, on a sparse matrix built beforehand, and gives no exact proof. The answers of the
two must agree. For `all:4`, scipy is timed on every 61st output and scaled up to all 65,536.
Each time is the best of three turns.

The counts for 5 inputs come from the 7,581 monotone functions: a threshold function is a
monotone one with some of its relevant inputs negated. Peak memory is that of a fresh process that
builds the truth table and analyzes it.
"""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import LinearConstraint, linprog, milp
from scipy.sparse import csr_array

import gatelearn
from benchmarks.timing import Result, best_of
from gatelearn import Dataset, Verdict

Bits = NDArray[np.bool_]

_SAMPLE_STEP = 61


def measure() -> list[Result]:
    return [
        *(_deciding(name, dataset) for name, dataset in _gates_of_16_inputs()),
        _deciding("all:4", gatelearn.load("all:4"), step=_SAMPLE_STEP),
        *(_minimizing(name, dataset) for name, dataset in _gates_to_minimize()),
    ]


def facts() -> list[tuple[str, str]]:
    functions = _monotone_functions(5)
    verdicts = gatelearn.analyze(Dataset.from_outputs(functions.T), minimize=True, trials=0)
    gates = [verdict.weights for verdict in verdicts if verdict.minimal and verdict.weights]
    count = sum(2 ** int(np.count_nonzero(weights)) for weights in gates)
    largest = max(max(weights) for weights in gates)
    _agree("the published numbers for 5 inputs", (count, largest), (94_572, 5))
    return [
        ("Threshold functions of 5 inputs (OEIS A000609: 94,572)", f"{count:,}"),
        ("Largest weight that 5 inputs need (OEIS A003218: 5)", str(largest)),
        ("Peak memory, analyzing random-threshold:20", _peak_memory("random-threshold:20")),
        ("Peak memory, analyzing random-threshold:24", _peak_memory("random-threshold:24")),
    ]


def _gates_of_16_inputs() -> Iterator[tuple[str, Dataset]]:
    for reference in ("majority:16", "and:16", "comparator:8", "random-threshold:16", "xor:16"):
        yield reference, gatelearn.load(reference)
    yield "16 inputs, Gaussian weights", _gaussian_gate(16)
    rows = Dataset.rows_of(16)
    # Weights of very different sizes take the most rounds.
    yield "16 inputs, weights 1.5^i", Dataset(rows, rows @ 1.5 ** np.arange(16) > 650)
    # No input of these acts in both directions, so only the solver can refute them.
    pairs = (rows[:, ::2] & rows[:, 1::2]).any(axis=1)
    yield "16 inputs, an OR of 8 ANDs", Dataset(rows, pairs)
    sums = rows @ np.random.default_rng(0).integers(1, 30, (16, 2))
    yield "16 inputs, an AND of two gates", Dataset(rows, (sums > sums.mean(axis=0)).all(axis=1))


def _gates_to_minimize() -> Iterator[tuple[str, Dataset]]:
    for reference in ("majority:12", "comparator:6", "random-threshold:12", "random-threshold:14"):
        yield reference, gatelearn.load(reference)
    yield "12 inputs, Gaussian weights", _gaussian_gate(12)
    gate = _gaussian_gate(12)
    cares = np.random.default_rng(0).random(len(gate.inputs)) < 0.5
    yield "12 inputs, half don't-cares", Dataset(gate.inputs, gate.targets, cares=cares)


def _gaussian_gate(arity: int) -> Dataset:
    rows = Dataset.rows_of(arity)
    sums = rows @ np.random.default_rng(0).normal(size=arity)
    return Dataset(rows, sums > np.quantile(sums, 0.6))


def _deciding(name: str, dataset: Dataset, step: int = 1) -> Result:
    sample = range(0, len(dataset.outputs), step)
    programs = [_inequalities(dataset, output) for output in sample]
    costs = np.zeros(dataset.inputs.shape[1] + 1)
    answers: dict[str, Any] = {}

    def peer() -> None:
        answers["peer"] = [linprog(costs, *each, bounds=(None, None)).success for each in programs]

    def ours() -> None:
        answers["ours"] = [verdict.separable for verdict in _analyze(dataset)[::step]]

    peer_seconds, our_seconds = _race(peer, ours)
    _agree(name, answers["ours"], answers["peer"])
    peer_seconds *= len(dataset.outputs) / len(sample)
    return Result(f"Decide {name}", "scipy linprog", peer_seconds, our_seconds, 20)


def _minimizing(name: str, dataset: Dataset) -> Result:
    matrix, limits = _inequalities(dataset, 0)
    # Each variable is split into a positive and a negative part. The threshold costs nothing.
    sides = LinearConstraint(csr_array(np.hstack([matrix.toarray(), -matrix.toarray()])), ub=limits)
    costs = np.tile([*[1] * dataset.inputs.shape[1], 0], 2)
    answers: dict[str, Any] = {}

    def peer() -> None:
        found = milp(costs, constraints=sides, integrality=1, options={"mip_rel_gap": 0})
        answers["peer"] = round(found.fun)

    def ours() -> None:
        (verdict,) = _analyze(dataset, minimize=True)
        answers["ours"] = verdict.minimal and sum(map(abs, verdict.weights or ()))

    peer_seconds, our_seconds = _race(peer, ours)
    _agree(name, answers["ours"], answers["peer"])
    return Result(f"Minimize {name}", "scipy milp", peer_seconds, our_seconds, 2)


def _race(peer: Callable[[], None], ours: Callable[[], None]) -> tuple[float, float]:
    peer_seconds, our_seconds = best_of(peer, ours, repeats=3)
    return peer_seconds, our_seconds


def _analyze(dataset: Dataset, **options: Any) -> list[Verdict]:
    cares = dataset.cares if dataset.has_dont_cares else None
    return gatelearn.analyze(Dataset(dataset.inputs, dataset.targets, cares=cares), **options)


def _inequalities(dataset: Dataset, output: int) -> tuple[Any, NDArray[np.float64]]:
    """`matrix @ (w, threshold) <= limits`: true rows reach it, false rows are 1 short."""
    cared = dataset.cares[:, output]
    rows, true = dataset.inputs[cared], dataset.targets[cared, output]
    matrix = np.column_stack([rows, -np.ones(len(rows))]) * np.where(true, -1, 1)[:, None]
    return csr_array(matrix), np.where(true, 0.0, -1.0)


def _monotone_functions(arity: int) -> Bits:
    """Functions by rows. Each is a pair of smaller ones, the first nowhere above the second."""
    if arity == 0:
        return np.array([[False], [True]])
    halves = _monotone_functions(arity - 1)
    first, second = np.nonzero((halves[:, None] <= halves).all(axis=2))
    return np.hstack([halves[first], halves[second]])


def _peak_memory(reference: str) -> str:
    # getrusage would report this process's peak, which a child inherits.
    script = (
        "import sys, gatelearn; assert gatelearn.analyze(sys.argv[1])[0].separable;"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    kibibytes = int(subprocess.check_output([sys.executable, "-c", script, reference]))
    return f"{kibibytes * 1024 / 1e6:,.0f} MB"


def _agree(what: str, found: object, expected: object) -> None:
    if found != expected:
        raise AssertionError(f"{what}: gatelearn found {found}, not {expected}")
