"""A gate's yield: how often it stays right when its weights and threshold are a little off."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from gatelearn_core.proofs.options import AnalysisOptions
from gatelearn_core.proofs.solving.clock import Poll
from gatelearn_core.proofs.solving.space import Floats, Problem, Rows, subset_sums

_CELLS_AT_ONCE = 2**18
_TRIALS_AT_ONCE = 1024
_FIRST_ROWS = 64


def noise_yield(
    problem: Problem, weights: Floats, threshold: float, options: AnalysisOptions, poll: Poll
) -> float:
    """The share of trials with every row right, when each number gets relative Gaussian noise."""
    distances = np.abs(problem.space.sums(weights, poll) - threshold)
    distances[~problem.cares] = np.inf
    nearest = np.flatnonzero(distances <= distances.min())
    nearest = nearest[:: 1 + len(nearest) // _FIRST_ROWS]
    nominal = np.append(weights, threshold)
    generator = np.random.default_rng(options.seed)
    passed = 0
    for done in range(0, options.trials, _TRIALS_AT_ONCE):
        shape = min(_TRIALS_AT_ONCE, options.trials - done), len(nominal)
        errors = nominal * options.noise * generator.standard_normal(shape)
        # Most trials that fail at all fail on a row next to the threshold.
        errors = errors[_right_on(problem, nearest, nominal + errors, poll)]
        # No row's distance changes by more than this, so many trials need no closer look.
        reach = np.abs(errors[:, :-1]).sum(axis=1) / 2
        reach += np.abs(errors[:, :-1].sum(axis=1) / 2 - errors[:, -1])
        doubtful = nominal + errors[reach >= distances[nearest[0]]]
        passed += len(errors) - len(doubtful)
        if len(doubtful) and problem.is_complete:
            passed += _right_on_cube(nominal, doubtful, poll)
        elif len(doubtful):
            rows = np.flatnonzero(distances <= reach.max())
            passed += int(_right_on(problem, rows, doubtful, poll).sum())
    return passed / options.trials


def _right_on(problem: Problem, rows: Rows, gates: Floats, poll: Poll) -> NDArray[np.bool_]:
    """Which gates (each its weights, then its threshold) get all of these rows right."""
    right = np.ones(len(gates), bool)
    step = _CELLS_AT_ONCE // len(gates)
    for start in range(0, len(rows), step):
        poll()
        block, alive = rows[start : start + step], gates[right]
        fires = problem.space.points(block) @ alive[:, :-1].T >= alive[:, -1]
        right[right] = (fires == problem.targets[block, None]).all(axis=0)
    return right


def _right_on_cube(nominal: Floats, gates: Floats, poll: Poll) -> int:
    """How many gates agree with the nominal one on all 2^n rows, in about 2^(n/2) steps each.

    A row is a left half and a right half. With the right halves sorted by nominal sum, each left
    half makes false rows up to some place and true rows from there on. Only the greatest noisy
    sum before that place and the least after it matter.
    """
    half = len(nominal) // 2
    right_sums = subset_sums(nominal[half:-1])
    order = np.argsort(right_sums)
    places = np.searchsorted(right_sums[order], nominal[-1] - subset_sums(nominal[:half]))
    # Few places are distinct when the weights are small, so take each stretch's extreme first.
    cuts = np.union1d(places, [0, len(order)])
    places = np.searchsorted(cuts, places)
    count, step = 0, max(1, _CELLS_AT_ONCE // 8 >> half)
    for start in range(0, len(gates), step):
        poll()
        block = gates[start : start + step].T
        left, right = subset_sums(block[:half]), subset_sums(block[half:-1])[order]
        edge = np.full(block.shape[1], np.inf)
        least = np.vstack([np.minimum.reduceat(right, cuts[:-1]), edge])
        greatest = np.vstack([-edge, np.maximum.reduceat(right, cuts[:-1])])
        high = (left + np.minimum.accumulate(least[::-1])[::-1][places]).min(axis=0)
        low = (left + np.maximum.accumulate(greatest)[places]).max(axis=0)
        count += int(((low < block[-1]) & (block[-1] <= high)).sum())
    return count
