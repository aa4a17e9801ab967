"""What all runs of a job share: its defaults resolved, its rows marked and its columns measured."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gatelearn_core.compiler.arguments import address, padded
from gatelearn_core.compiler.kernels import compiled
from gatelearn_core.data.dataset import Dataset
from gatelearn_core.errors import LimitError
from gatelearn_core.limits import limits
from gatelearn_core.plugins import registry
from gatelearn_core.training.admission import count_runs, is_shuffled, is_standardized
from gatelearn_core.training.arguments import (
    DONT_CARE,
    HELD_FALSE,
    HELD_TRUE,
    MEASURE,
    TRUE,
    Moments,
)
from gatelearn_core.training.holdout import held_out_rows
from gatelearn_core.training.preparation.exactness import Decimals
from gatelearn_core.training.preparation.start import start_vectors
from gatelearn_core.training.preparation.weighting import row_weights
from gatelearn_core.training.settings import DEFAULT_RATE, Settings

Floats = NDArray[np.float64]

SNAPSHOTS_BY_DEFAULT = 1_000_000
_FEWEST_SAMPLES_AN_EPOCH = 16
_LONGEST_INTERVAL = 64


class Plan:
    def __init__(self, dataset: Dataset, settings: Settings) -> None:
        self.dataset, self.settings = dataset, settings
        self.rows, self.width = dataset.inputs.shape
        self.shuffle = is_shuffled(dataset, settings)
        self.standardize, record = is_standardized(dataset, settings), settings.record_weights
        self.averages, self.exact = settings.keep == "average", bool(settings.exact)
        snapshots = count_runs(dataset, settings) * settings.budget * (self.width + 1)
        self.record_weights = snapshots <= SNAPSHOTS_BY_DEFAULT if record is None else record
        self.marks = self._marks()

        seeds = settings.seed
        self.seeds = (
            np.arange(len(seeds)) + seeds[0] if isinstance(seeds, range) else np.array(seeds)
        ).astype(np.int64, copy=False)
        self.padded = padded(self.width)
        self.start = start_vectors(dataset, settings)
        self.row_weights = row_weights(dataset, settings)
        self.padded_scaling = np.zeros((2, self.padded + 8))
        self.scaling[:] = self._standardizing() if self.standardize else [[0], [1]]
        self._rates: dict[str, Floats] = {}

    @property
    def scaling(self) -> Floats:
        """The centre and the scale of each column. Training sees (input - centre) * scale."""
        return self.padded_scaling[:, : self.width]

    @property
    def has_extras(self) -> bool:
        """Whether there is more to do than the plain rule."""
        settings = self.settings
        return bool(self.averages or self.exact or settings.margin or settings.class_weight)

    def rates(self, name: str) -> Floats:
        """For an activation: the learning rates, and the margin and the grid that go with each."""
        if name not in self._rates:
            activation, settings = registry.activation(name), self.settings
            rates, margins, grids = found = np.zeros((3, len(settings.learning_rate or [None])))
            rates[:] = settings.learning_rate or DEFAULT_RATE
            if not (settings.learning_rate or activation.bounded):
                rates[:] = max(DEFAULT_RATE / self._mean_square, 5e-324)
            margins[:] = settings.margin or 0
            if settings.margin is None and self.averages and activation.threshold:
                with np.errstate(over="ignore"):
                    margins[:] = rates * (activation.high - activation.low) * self._mean_square
            if self.exact:
                decimals = Decimals(self.dataset, settings)
                grids[:] = [decimals.grid(activation, rate) for rate in rates.tolist()]
            self._rates[name] = found
        return self._rates[name]

    @cached_property
    def sample_interval(self) -> int:
        """How many rows lie between the samples of an average: a power of two."""
        rows = int(self.row_counts[0].max())
        return min(
            1 << max(rows // _FEWEST_SAMPLES_AN_EPOCH, 1).bit_length() - 1, _LONGEST_INTERVAL
        )

    @cached_property
    def _mean_square(self) -> float:
        """The mean of ‖x‖² + 1 as training sees the rows: how far a step of 1 moves a row's sum."""
        mean, deviation = self._moments
        centre, scale = self.scaling
        with np.errstate(over="ignore"):
            squares = ((mean - centre) * scale) ** 2 + (deviation * scale) ** 2
            return float(np.cumsum(squares)[-1] + 1)  # cumsum adds from left to right on every CPU

    @cached_property
    def row_counts(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """For each output, how many rows it trains on and how many are held out."""
        if not (self.settings.holdout or self.dataset.has_dont_cares):
            held = np.zeros(len(self.marks), np.int64)
            return held + self.rows, held
        trained = np.count_nonzero(self.marks <= TRUE, axis=1)
        return trained, np.count_nonzero(self.marks <= HELD_TRUE, axis=1) - trained

    def history_room(self, stored: int) -> int:
        """How many more epochs the job may store, when it has stored so many."""
        most, variable = limits().max_history_epochs, "GATELEARN_MAX_HISTORY_EPOCHS"
        remedy = "use fewer runs or epochs"
        if self.record_weights and (fit := limits().max_weights // (self.width + 1)) < most:
            most, variable, remedy = fit, "GATELEARN_MAX_WEIGHTS", "turn record_weights off"
        if stored > most:
            raise LimitError(
                f"the history is past the limit of {most:,} epochs; {remedy}, or raise {variable}"
            )
        return most - stored

    def _marks(self) -> NDArray[np.uint8]:
        marks = np.array(self.dataset.targets.T, np.uint8, order="C")
        if self.settings.holdout:
            marks += held_out_rows(self.dataset, self.settings) * np.uint8(HELD_FALSE)
        if self.dataset.has_dont_cares:
            marks[~self.dataset.cares.T] = DONT_CARE
        return marks

    @cached_property
    def _moments(self) -> tuple[Floats, Floats]:
        """The mean and standard deviation of each column, over the rows that are trained on."""
        inputs, seen = self.dataset.inputs, np.logical_or.reduce(self.marks <= TRUE)
        _, _, mean, deviation = results = np.zeros((4, self.width))
        if count := np.count_nonzero(seen):
            work = Moments(
                address(inputs), self.rows, self.width, address(seen), 1 / count,
                *map(address, results),
            )  # fmt: skip
            compiled(MEASURE, inputs.dtype)(work)
        return mean, deviation

    def _standardizing(self) -> tuple[Floats, Floats]:
        mean, deviation = self._moments
        varies = deviation > 1e-300
        # A constant column says nothing that the bias does not, so it gets no weight: a drawn one
        # would sway predictions on rows where that column differs.
        silent = (
            self.settings.learn_bias and self.settings.weights is None and not self.settings.start
        )
        scale = np.full(self.width, 0.0 if silent else 1.0)
        scale[varies] = 1 / deviation[varies]
        centre = mean if self.settings.learn_bias else np.zeros(self.width)
        return centre, scale
