"""Finds the grid of decimals on which a run can calculate as on paper, if there is one."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.plugins.activations import Activation
from gatelearn_core.training.preparation.start import start_vectors
from gatelearn_core.training.preparation.weighting import row_weights
from gatelearn_core.training.settings import Settings

_MOST_PLACES = 12
_TOO_LONG = 99
_STEPS_OF_GROWTH = 100  # a weight seldom grows by more than so many of its largest steps


class Decimals:
    """How many decimal places a job's numbers have, and how large they are."""

    def __init__(self, dataset: Dataset, settings: Settings) -> None:
        self._dataset, self._settings = dataset, settings

    def grid(self, activation: Activation, rate: float) -> float:
        """The steps in 1 of a grid that holds every weight and sum, or 0 if there is none."""
        settings = self._settings
        if not activation.threshold or settings.standardize or settings.keep == "average":
            return 0.0
        if not settings.start and None in (settings.weights, settings.bias):  # it is drawn
            return 0.0
        start = self._start
        margin, width = settings.margin or 0.0, start.shape[1] - 1
        (input_places, reach), (weight_places, heaviest) = self._inputs, self._class_weights
        step_places = _places(rate) + _places([activation.low, activation.high]) + weight_places
        of_weights = max(_places(start[:, :-1]), step_places + input_places)
        places = max(of_weights + input_places, _places(start[:, -1]), _places(margin))
        growth = _STEPS_OF_GROWTH * rate * (activation.high - activation.low) * heaviest * reach
        largest_sum = (float(abs(start).max()) + growth) * (width * reach + 1) + margin
        # A sum's rounding errors must stay below a quarter of a step of the grid.
        fits = places <= _MOST_PLACES and largest_sum * 10**places * (width + 3) < 2**51
        return float(10**places) if fits else 0.0

    @cached_property
    def _start(self) -> NDArray[np.float64]:
        return start_vectors(self._dataset, self._settings)

    @cached_property
    def _inputs(self) -> tuple[int, float]:
        inputs = self._dataset.inputs
        if _places(inputs[:8]) == _TOO_LONG:
            return _TOO_LONG, 1.0
        reach = max(1.0, float(inputs.max()), -float(inputs.min()))
        step = 1 + 2**18 // inputs.shape[1]
        return max(_places(inputs[at : at + step]) for at in range(0, len(inputs), step)), reach

    @cached_property
    def _class_weights(self) -> tuple[int, float]:
        weights = row_weights(self._dataset, self._settings)
        return (0, 1.0) if weights is None else (_places(weights), float(weights.max()))


def _places(values: Any) -> int:
    """The decimal places that write all these numbers in full."""
    if getattr(values, "itemsize", 8) == 1:
        return 0
    numbers = np.asarray(values, np.float64)
    with np.errstate(over="ignore"):
        fitting = (
            n
            for n in range(_MOST_PLACES + 1)
            if (np.rint(numbers * 10**n) / 10**n == numbers).all()
        )
        return next(fitting, _TOO_LONG)
