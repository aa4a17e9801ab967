"""A small run row by row, as the compiled loop met it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.errors import InputError
from gatelearn_core.training.admission import count_runs
from gatelearn_core.training.batch import Batch
from gatelearn_core.training.plan import Plan
from gatelearn_core.training.settings import Settings
from gatelearn_core.training.sweep import RunRange

MOST_STEPS = 1000
MOST_INPUTS = 16


class Step(NamedTuple):
    """One row of one epoch. If the run standardizes, so do `inputs`, `weights` and `bias`."""

    epoch: int
    row: int
    inputs: list[float]
    sum: float
    output: float
    error: float
    weights: list[float]
    bias: float


def check_traceable(dataset: Dataset, settings: Settings) -> None:
    rows, width = dataset.inputs.shape
    if count_runs(dataset, settings) > 1:
        raise InputError("a trace shows one run; choose one output, activation, rate and seed")
    if rows > MOST_STEPS or width > MOST_INPUTS:
        raise InputError(
            f"a trace shows up to {MOST_STEPS:,} rows of {MOST_INPUTS} inputs, "
            f"not {rows:,} of {width:,}; use a smaller dataset"
        )


def trace(dataset: Dataset, settings: Settings) -> list[Step]:
    """The run's first whole epochs, up to MOST_STEPS rows."""
    check_traceable(dataset, settings)
    plan = Plan(dataset, settings)
    epochs = min(settings.budget, MOST_STEPS // plan.rows)
    lines = np.full((epochs, plan.rows, plan.width + 5), -1.0)
    Batch(plan, RunRange(0, 0, 1)).advance(epochs, steps=lines)
    centre, scale = plan.scaling
    inputs = ((dataset.inputs - centre) * scale).tolist()
    return [
        Step(epoch, int(row), inputs[int(row)], z, output, error, weights, bias)
        for epoch, steps in enumerate(lines.tolist(), 1)
        for row, z, output, error, *weights, bias in steps
        if row >= 0
    ]
