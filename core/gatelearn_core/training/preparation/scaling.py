"""Measures the columns over the rows that are trained on, and standardizes them."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from gatelearn_core.compiler.arguments import address
from gatelearn_core.compiler.kernels import compiled
from gatelearn_core.data.inputs import Inputs
from gatelearn_core.data.sparse import SparseRows
from gatelearn_core.training.arguments import MEASURE, Moments
from gatelearn_core.training.settings import Settings

Floats = NDArray[np.float64]

_VALUES_AT_ONCE = 2**15


class DenseColumns:
    def __init__(self, inputs: Inputs, seen: NDArray[np.bool_]) -> None:
        rows, width = inputs.shape
        _, _, self._mean, self._deviation = results = np.zeros((4, width))
        if count := np.count_nonzero(seen):
            addresses = map(address, results)
            work = Moments(address(inputs), rows, width, address(seen), 1 / count, *addresses)
            compiled(MEASURE, inputs.dtype)(work)

    def standardizing(self, settings: Settings) -> tuple[Floats, Floats]:
        """Each column's centre and scale."""
        return _standardizing(self._mean, self._deviation, settings)

    def mean_square(self, scaling: Floats | None) -> float:
        """The mean of ‖x‖², with this centre and scale if any."""
        centre, scale = (0.0, 1.0) if scaling is None else scaling
        squares = ((self._mean - centre) * scale) ** 2 + (self._deviation * scale) ** 2
        return float(np.cumsum(squares)[-1])  # cumsum adds from left to right on every CPU


class SparseColumns:
    """Only a column that every row stores is centred, since the zeros must stay zeros."""

    def __init__(self, rows: SparseRows, seen: NDArray[np.bool_]) -> None:
        self._rows, self._count = rows, max(1, int(np.count_nonzero(seen)))
        stored = slice(None) if seen.all() else np.repeat(seen, np.diff(rows.starts))
        self._values, self._columns = rows.values[stored], rows.columns[stored]

    def standardizing(self, settings: Settings) -> tuple[Floats, Floats]:
        """A column that is not centred is divided by its largest size, so a 1 stays a 1."""
        values, columns, width = self._values.astype(float), self._columns, self._rows.width
        largest = np.zeros(width)
        np.maximum.at(largest, columns, abs(values))
        unit = np.where(largest > 1e-300, largest, 1.0)
        values /= unit[columns]
        mean = np.bincount(columns, values, width) / self._count
        variance = np.bincount(columns, (values - mean[columns]) ** 2, width) / self._count
        deviation = np.where(variance > 1e-24, np.sqrt(variance), 0.0)  # less is rounding error
        centre, scale = _standardizing(mean * unit, deviation * unit, settings)
        is_full = np.bincount(self._rows.columns, minlength=width) == len(self._rows)
        return np.where(is_full, centre, 0.0), np.where(is_full, scale, 1 / unit)

    def mean_square(self, scaling: Floats | None) -> float:
        total = 0.0
        for start in range(0, len(self._values), _VALUES_AT_ONCE):
            part = slice(start, start + _VALUES_AT_ONCE)
            values = self._values[part].astype(float, copy=False)
            if scaling is not None:
                centre, scale = scaling[:, self._columns[part]]
                values = (values - centre) * scale
            total += float(np.add.reduce(values * values))
        return total / self._count


def _standardizing(mean: Floats, deviation: Floats, settings: Settings) -> tuple[Floats, Floats]:
    varies = deviation > 1e-300
    # A constant column says nothing that the bias does not, so it gets no weight: a drawn one
    # would sway predictions on rows where that column differs.
    silent = settings.learn_bias and settings.weights is None and not settings.start
    scale = np.full(len(mean), 0.0 if silent else 1.0)
    scale[varies] = 1 / deviation[varies]
    return mean if settings.learn_bias else np.zeros(len(mean)), scale
