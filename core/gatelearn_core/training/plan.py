"""What all runs of a job share: its defaults resolved, its rows marked and its columns measured."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gatelearn_core.compiler.arguments import padded
from gatelearn_core.data.dataset import Dataset
from gatelearn_core.data.sparse import Matrix, SparseRows
from gatelearn_core.errors import LimitError
from gatelearn_core.limits import limits
from gatelearn_core.models.neurons import needs_every_cell
from gatelearn_core.plugins import registry
from gatelearn_core.training.admission import count_runs, is_shuffled, is_standardized
from gatelearn_core.training.arguments import (
    DONT_CARE,
    HELD_FALSE,
    HELD_TRUE,
    TRUE,
)
from gatelearn_core.training.holdout import held_out_rows
from gatelearn_core.training.preparation.exactness import Decimals
from gatelearn_core.training.preparation.scaling import DenseColumns, SparseColumns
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
        self.rows, self.width = dataset.matrix.shape
        self.shuffle = is_shuffled(dataset, settings)
        self.standardize, record = is_standardized(dataset, settings), settings.record_weights
        self.averages, self.exact = settings.keep == "average", bool(settings.exact)
        self.matrix = self._matrix()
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
        self.scaling[:] = self._columns.standardizing(settings) if self.standardize else [[0], [1]]
        self._rates: dict[str, Floats] = {}

    @property
    def scaling(self) -> Floats:
        """The centre and the scale of each column. Training sees (input - centre) * scale."""
        return self.padded_scaling[:, : self.width]

    @property
    def has_extras(self) -> bool:
        """Whether there is more to do than the plain rule."""
        settings = self.settings
        is_sparse = isinstance(self.matrix, SparseRows)
        return any((self.averages, self.exact, settings.margin, settings.class_weight, is_sparse))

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
        interval = min(rows // _FEWEST_SAMPLES_AN_EPOCH, _LONGEST_INTERVAL)
        if isinstance(self.matrix, SparseRows):
            # A sample touches every weight, and must cost no more than the rows before it.
            as_costly = self.width * self.rows // max(len(self.matrix.values), 1)
            interval = min(max(interval, 2 * as_costly), rows)
        return 1 << max(interval, 1).bit_length() - 1

    @cached_property
    def _mean_square(self) -> float:
        """The mean of ‖x‖² + 1 as training sees the rows: how far a step of 1 moves a row's sum."""
        with np.errstate(over="ignore"):
            return self._columns.mean_square(self.scaling if self.standardize else None) + 1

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

    def _matrix(self) -> Matrix:
        """The inputs as the loop reads them."""
        matrix = self.dataset.matrix
        if not isinstance(matrix, SparseRows) or needs_every_cell(self.width, self.exact):
            return self.dataset.inputs
        return matrix.tidy() if self.standardize else matrix

    def _marks(self) -> NDArray[np.uint8]:
        marks = np.array(self.dataset.targets.T, np.uint8, order="C")
        if self.settings.holdout:
            marks += held_out_rows(self.dataset, self.settings) * np.uint8(HELD_FALSE)
        if self.dataset.has_dont_cares:
            marks[~self.dataset.cares.T] = DONT_CARE
        return marks

    @cached_property
    def _columns(self) -> DenseColumns | SparseColumns:
        matrix, seen = self.matrix, np.logical_or.reduce(self.marks <= TRUE)
        if isinstance(matrix, SparseRows):
            return SparseColumns(matrix, seen)
        return DenseColumns(matrix, seen)
