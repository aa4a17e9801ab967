"""The solver's view of a dataset: its rows as well-scaled floats."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.proofs.solving.clock import Poll

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]

_CELLS_AT_ONCE = 2**17
_SAMPLE = 500
_FARTHEST = 1e100


class Space:
    """Row x is the point (x - centre) / 2**powers. Inputs of 0 and 1 stay as they are."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.height, self.width = dataset.inputs.shape
        self.is_binary = dataset.is_binary
        self.is_cube = self.is_binary and self.height == 2**self.width
        # Rows in textbook order are plainly a truth table, which spares the dataset's own test.
        self.is_cube = self.is_cube and (self.corners is None or dataset.is_truth_table)
        self.centre: Floats = np.zeros(self.width)
        self.powers = np.zeros(self.width, np.int32)
        if not self.is_binary:
            self._fit_scale()

    def _fit_scale(self) -> None:
        # Medians, so that one wild value does not flatten the rest of its column.
        sample = np.sort(self.dataset.inputs[:: 1 + self.height // _SAMPLE].astype(float), axis=0)
        self.centre = sample[len(sample) // 2]
        distances = np.sort(np.abs(sample / 2 - self.centre / 2), axis=0)
        middle = len(sample) - 1 - np.count_nonzero(distances, axis=0) // 2
        self.powers = np.frexp(distances[middle, np.arange(self.width)])[1] + 1

    def points(self, rows: Rows | slice) -> Floats:
        points = self.dataset.inputs[rows].astype(float)
        if self.is_binary:
            return points
        with np.errstate(over="ignore", under="ignore"):
            points -= self.centre
            np.ldexp(points, -self.powers, out=points)
        return points.clip(-_FARTHEST, _FARTHEST, out=points)

    def blocks(self, poll: Poll) -> Iterator[slice]:
        """All rows, a cacheful at a time."""
        step = 1 + _CELLS_AT_ONCE // self.width
        for start in range(0, self.height, step):
            poll()
            yield slice(start, start + step)

    def sums(self, weights: Floats, poll: Poll) -> Floats:
        """The weighted sum of every point."""
        if not self.is_cube:
            return np.concatenate([self.points(block) @ weights for block in self.blocks(poll)])
        poll()
        sums = subset_sums(weights)
        return sums if self.corners is None else sums[self.corners]

    @cached_property
    def corners(self) -> NDArray[np.uint32] | None:
        """Each row's place in a truth table's textbook order, or None if it stands there."""
        places = 1 << np.arange(self.width, dtype=np.uint32)[::-1]
        corners = np.einsum("ij,j", self.dataset.inputs, places, dtype=np.uint32, casting="unsafe")
        return None if (corners[1:] > corners[:-1]).all() else corners

    @cached_property
    def textbook_order(self) -> Rows | slice:
        """The index that sorts a truth table's rows."""
        return slice(None) if self.corners is None else np.argsort(self.corners)


class Problem:
    """One output: its true rows and its false rows, without the don't-cares."""

    def __init__(self, space: Space, output: int) -> None:
        self.space = space
        self.targets = np.ascontiguousarray(space.dataset.targets[:, output])
        self.cares = np.ascontiguousarray(space.dataset.cares[:, output])
        self.true = np.flatnonzero(self.targets & self.cares)
        self.false = np.flatnonzero(~self.targets & self.cares)
        self.is_complete = space.is_cube and len(self.true) + len(self.false) == space.height

    def class_sums(self, weights: Floats, poll: Poll) -> tuple[Floats, Floats]:
        """The weighted sums of the true rows, and of the false rows."""
        sums = self.space.sums(weights, poll)
        return sums.take(self.true), sums.take(self.false)

    def edges(self, weights: Floats, poll: Poll) -> tuple[float, float]:
        """The highest sum of a false row, and the lowest of a true row."""
        true_sums, false_sums = self.class_sums(weights, poll)
        return float(false_sums.max()), float(true_sums.min())

    def offenders(self, weights: Floats, low: float, high: float, poll: Poll) -> Rows:
        """A batch of the worst false rows that sum above `low`, and true rows below `high`."""
        true_sums, false_sums = self.class_sums(weights, poll)
        batch = min(max(self.space.width, 24), 256)
        true, false = _lowest(true_sums, high, batch), _lowest(-false_sums, -low, batch)
        return np.concatenate([self.true[true], self.false[false]])

    @cached_property
    def correlations(self) -> Floats:
        """How each input goes with the output: a first guess at the weights.

        For a complete truth table these are the Chow parameters, which have the signs of any
        weights that work, and rank them by size.
        """
        if not self.is_complete:
            true, false = (
                self.space.points(rows[:: 1 + len(rows) // _SAMPLE]).clip(-4, 4).mean(axis=0)
                for rows in (self.true, self.false)
            )
            return np.asarray(true - false)
        counts = self.targets[self.space.textbook_order].astype(np.int32)
        correlations = []
        while len(counts) > 1:
            without, within = counts.reshape(2, -1)
            correlations.append(within.sum() - without.sum())
            counts = without + within
        return np.array(correlations, float)


def subset_sums(weights: NDArray[Any]) -> Floats:
    """The sum of each subset of the weights (along the first axis), in textbook order."""
    sums = np.zeros((2 ** len(weights), *weights.shape[1:]))
    for done, weight in enumerate(weights[::-1]):
        np.add(sums[: 2**done], weight, out=sums[2**done : 2 ** (done + 1)])
    return sums


def _lowest(values: Floats, bound: float, batch: int) -> Rows:
    """Where values lie under the bound: if that is many places, the lowest of each stretch.

    Neighbouring rows are often alike, so this teaches more than the lowest overall would.
    """
    places = np.flatnonzero(values < bound)
    if len(places) <= 2 * batch:
        return places
    stretches = np.resize(places, (batch, -(-len(places) // batch)))
    return np.unique(stretches[np.arange(batch), values.take(stretches).argmin(axis=1)])
