"""The widest gap between the classes, by a linear program in floats: a guess, not yet a proof.

    maximize t   so that   ±(w·x - b) >= t on true and false rows,   and   sum |w| <= 1

Few rows decide the answer, so the program starts with a handful and gains those that its
solution gets wrong. If t falls to 0, the dual values point at the rows of a witness.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from gatelearn_core.proofs.solving.clock import Poll
from gatelearn_core.proofs.solving.program import Program, Status
from gatelearn_core.proofs.solving.space import Floats, Problem, Rows

_NO_MARGIN = 1e-11


@dataclass(frozen=True)
class Guess:
    """The rows that the program took in, their dual values, and its weights if it found a gap."""

    rows: Rows
    duals: Floats
    weights: Floats | None = None
    gap: float = 0

    @property
    def support(self) -> Rows:
        """The rows that hold the gap in."""
        return self.rows[self.duals > 0]


def separate(problem: Problem, poll: Poll) -> Guess:
    width = problem.space.width
    # A gate's weights are smallest at the very optimum. A table needs only a fair gap.
    enough = 0.999 if problem.space.is_binary else 0.5
    # The variables are w's positive and negative parts, b and t.
    costs = np.append(np.zeros(2 * width + 1), -1)
    lower = np.append(np.zeros(2 * width), [-np.inf, -np.inf])
    upper = np.append(np.full(2 * width + 1, np.inf), 1)
    rows = fresh = problem.offenders(problem.correlations, -np.inf, np.inf, poll)
    tiebreak = problem.correlations / (np.abs(problem.correlations).sum() or 1)
    tiebreak *= 1e-4 if problem.space.is_binary else 0
    with Program(costs, lower, upper, integer=False) as program:
        program.require(np.append(-np.ones(2 * width), [0, 0])[None], -1)
        while True:
            sides = signed_rows(problem, fresh)
            # Shrinking a far row keeps its sign, and keeps it within the solver's tolerances.
            sides /= np.abs(sides).max(axis=1, keepdims=True)
            program.require(np.column_stack([sides, -np.ones(len(sides))]), 0)
            if program.solve(poll) != Status.kOptimal:
                return Guess(rows, np.zeros(len(rows)))
            values, duals = program.solution()
            weights, (level, margin) = values[:width] - values[width:-2], values[-2:]
            if margin < _NO_MARGIN:
                return Guess(rows, duals[1:])
            wanted = enough * margin
            # Many rows of a gate tie. Of these, the worst by the first guess teach the most.
            offenders = problem.offenders(
                weights + margin * tiebreak, level - wanted, level + wanted, poll
            )
            fresh = np.setdiff1d(offenders, rows, assume_unique=True)
            if not len(fresh):
                return Guess(rows, duals[1:], weights, 2 * margin)
            rows = np.concatenate([rows, fresh])


def signed_rows(problem: Problem, rows: Rows) -> Floats:
    """The coefficients of ±(w·x - b), for w's positive parts, its negative parts and b."""
    points = problem.space.points(rows)
    signs = np.where(problem.targets[rows], 1.0, -1.0)
    sides: Floats = np.column_stack([points, -points, -np.ones(len(rows))]) * signs[:, None]
    return sides
