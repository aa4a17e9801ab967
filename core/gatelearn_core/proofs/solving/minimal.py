"""The smallest integer weights of a gate, by an integer program that gains rows as it needs them.

    minimize sum |w|   so that   w·x >= b on true rows,   and   w·x <= b - 1 on false rows

The least sum on some of the rows is a lower bound for all. So a solution that is least on the
program's rows, and right on every row, is minimal.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from gatelearn_core.proofs.solving.clock import OutOfTime, Poll
from gatelearn_core.proofs.solving.program import Program, Status
from gatelearn_core.proofs.solving.rounding import Rule, gate_rule
from gatelearn_core.proofs.solving.separation import Guess, separate, signed_rows
from gatelearn_core.proofs.solving.space import Floats, Problem, Rows

_LARGEST_SUM = 10**9  # beyond it, the solver's tolerances blur one integer into the next


def minimize(
    problem: Problem, rule: Rule, keep: Callable[[Rule], None], poll: Poll, last_poll: Poll
) -> bool:
    """Pass ever smaller rules to `keep`, and say whether the last is proved minimal.

    When `poll` ends the search, `last_poll` limits the look at what it had found by then.
    """
    # Each input that matters needs a weight of at least 1.
    if rule.size <= (np.count_nonzero(problem.correlations) if problem.is_complete else 1):
        return True
    guess = separate(problem, poll)
    if rule.size <= _lower_bound(problem, guess):
        return True
    if rule.size > _LARGEST_SUM:
        return False
    width, size = problem.space.width, rule.size
    # The variables are w's positive and negative parts, and b.
    costs = np.append(np.ones(2 * width), 0)
    lower, upper = np.append(np.zeros(2 * width), -size), np.full(2 * width + 1, float(size))
    if problem.is_complete:
        upper[:-1] *= np.append(problem.correlations > 0, problem.correlations < 0)
    rows = guess.rows
    with Program(costs, lower, upper, integer=True) as program:
        if problem.is_complete:
            program.require(*_ranking(problem.correlations))
        while True:
            program.require(signed_rows(problem, rows), np.where(problem.targets[rows], 0.0, 1.0))
            program.require(-costs[None], 1 - size)
            try:
                status = program.solve(poll)
            except OutOfTime:
                _review(problem, program.incumbents[:], keep, last_poll)
                raise
            if status != Status.kOptimal:
                return status == Status.kInfeasible
            found = [*program.incumbents, program.solution()[0]]
            program.incumbents.clear()
            better, rows = _review(problem, found, keep, last_poll)
            if not len(rows):
                return True
            size = better.size if better else size


def _review(
    problem: Problem, solutions: list[Floats], keep: Callable[[Rule], None], poll: Poll
) -> tuple[Rule | None, Rows]:
    """Keep the last solution that is right on every row. Also give rows that later ones miss."""
    missed = np.empty(0, np.intp)
    for solution in reversed(solutions):
        positive, negative = np.rint(solution[:-1]).reshape(2, -1)
        weights, threshold = positive - negative, round(solution[-1])
        if rule := gate_rule(problem, weights, poll):
            keep(rule)
            return rule, missed
        missed = np.union1d(missed, problem.offenders(weights, threshold - 1, threshold, poll))
    return None, missed


def _lower_bound(problem: Problem, guess: Guess) -> int:
    """Any gate lifts a mean of true rows 1 above a mean of false rows, however near they lie."""
    points, targets = problem.space.points(guess.rows), problem.targets[guess.rows]
    shares = [guess.duals.clip(0) * side for side in (targets, ~targets)]
    if not all(share.any() for share in shares):
        return 0
    true, false = (share @ points / share.sum() for share in shares)
    return math.ceil(1 / (float(np.abs(true - false).max()) + 1e-12))  # allows for float error


def _ranking(correlations: Floats) -> tuple[Floats, Floats]:
    """Rows that order the weights by their Chow parameters, which spares the solver the search.

    A larger parameter needs a larger weight. Inputs with equal ones can swap their weights.
    """
    order = np.argsort(-np.abs(correlations), kind="stable")
    steps = -np.diff(np.eye(len(order))[order], axis=0)
    rises = np.diff(np.abs(correlations[order])) != 0
    return np.column_stack([steps, steps, np.zeros(len(steps))]), rises.astype(float)
