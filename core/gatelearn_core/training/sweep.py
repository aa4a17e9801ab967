"""How a job's runs are divided: into batches for workers, and into groups that share rows."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.training.admission import count_runs, is_shuffled
from gatelearn_core.training.settings import Settings

BLOCK_BYTES = 28 * 1024  # rows that stay in the first-level cache beside one run's weights
CACHE_BYTES = 4 * 1024**2  # a dataset of this size stays in some cache anyway
BATCH_SECONDS = 0.5
MOST_RUNS_IN_A_BATCH = 10_000
MOST_WEIGHTS_IN_A_BATCH = 1_000_000
ENOUGH_BATCHES = 256  # to busy a large fleet; slices keep long batches fair


class RunRange(NamedTuple):
    """The runs of one batch: consecutive combinations of output, rate and seed."""

    activation: int  # its position in the settings
    first: int
    size: int

    def run_numbers(self, settings: Settings) -> NDArray[np.int64]:
        """A job orders its runs by output, activation, learning rate and seed."""
        activations = len(settings.activation)
        each = settings.runs_per_output // activations
        output, rest = np.divmod(np.arange(self.first, self.first + self.size), each)
        numbers: NDArray[np.int64] = (output * activations + self.activation) * each + rest
        return numbers


def epoch_seconds(dataset: Dataset) -> float:
    """Roughly what one epoch of one run costs. Only sizes depend on it, never results."""
    rows, width = dataset.inputs.shape
    return 1e-7 + int(rows) * (1e-8 + 1e-10 * int(width))


def run_ranges(dataset: Dataset, settings: Settings, size: int) -> list[RunRange]:
    """All the job's runs, in ranges of nearly equal sizes up to `size`."""
    activations = len(settings.activation)
    runs = count_runs(dataset, settings) // activations
    parts = -(-runs // size)
    return [
        RunRange(activation, first := runs * part // parts, runs * (part + 1) // parts - first)
        for part in range(parts)
        for activation in range(activations)
    ]


def batches(dataset: Dataset, settings: Settings) -> list[RunRange]:
    """The ranges that workers claim, sized by the cost of runs that use their whole budget."""
    runs = count_runs(dataset, settings)
    by_cost = int(BATCH_SECONDS / (epoch_seconds(dataset) * settings.budget))
    to_share_rows = min(math.isqrt(runs), group_size(dataset, is_shuffled(dataset, settings)))
    size = max(by_cost, to_share_rows, -(-runs // ENOUGH_BATCHES))
    most = min(MOST_RUNS_IN_A_BATCH, MOST_WEIGHTS_IN_A_BATCH // dataset.inputs.shape[1])
    return run_ranges(dataset, settings, max(1, min(size, most)))


def group_size(dataset: Dataset, shuffled: bool) -> int:
    """How many runs go through their epochs together, so that a row is fetched once for all."""
    if shuffled or dataset.inputs.nbytes <= CACHE_BYTES:
        return 1
    # A slice ends between epochs, so a group's epoch must stay short.
    return max(1, min(64, int(BATCH_SECONDS / epoch_seconds(dataset))))


def block_size(dataset: Dataset, group: int) -> int:
    """How many rows a group visits before it moves on."""
    row_bytes = int(dataset.inputs.shape[1]) * dataset.inputs.itemsize
    return 1024 if group == 1 else max(1, min(1024, BLOCK_BYTES // row_bytes))
