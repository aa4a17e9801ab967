"""Decides a set of rows in exact arithmetic, by Wolfe's nearest-point method.

Each row is the point ±(x, 1), with the sign of its class. If the origin lies in the hull of these
points, the mixture that reaches it is a witness. If not, the hull's point nearest the origin is a
set of weights. Started from the rows that the float program picked, this mostly takes one step.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction

import numpy as np
from flint import fmpq, fmpz, fmpz_mat

from gatelearn_core.proofs.clock import Poll
from gatelearn_core.proofs.linear import solve_for_ones
from gatelearn_core.proofs.rounding import Rule, short_between
from gatelearn_core.proofs.space import Problem


def decide_rows(
    problem: Problem, rows: Sequence[int], start: Sequence[int], poll: Poll
) -> tuple[Rule | None, dict[int, int]]:
    """A rule for these rows (of both classes), or None and a witness among them.

    With a rule come the rows that pin it down: a good `start` when more rows are added.
    """
    columns, scales = _whole_columns(problem, rows, poll)
    signs = [1 if problem.targets[row] else -1 for row in rows]
    points = [
        [sign * value for value in (*values, 1)]
        for sign, *values in zip(signs, *columns, strict=True)
    ]
    places = {row: place for place, row in enumerate(rows)}
    mixture, nearest = _nearest_point(points, [places[row] for row in start], poll)
    multipliers = dict(sorted((rows[place], times) for place, times in mixture.items()))
    if not any(nearest):
        return None, multipliers
    weights = [weight * scale for weight, scale in zip(nearest[:-1], scales, strict=True)]
    return _shortened(weights, columns, scales, signs, poll), multipliers


def _whole_columns(
    problem: Problem, rows: Sequence[int], poll: Poll
) -> tuple[list[list[int]], list[int]]:
    """The rows' columns, each times the least number that makes it whole, and those numbers."""
    block = problem.space.dataset.inputs[list(rows)].T
    if block.dtype.kind != "f":
        return block.tolist(), [1] * len(block)
    columns, scales = [], []
    for column in block:
        poll()
        decimals = [Fraction(Decimal(np.format_float_scientific(value))) for value in column]
        scales.append(math.lcm(*(value.denominator for value in decimals)))
        columns.append([value.numerator * scales[-1] // value.denominator for value in decimals])
    return columns, scales


def _nearest_point(
    points: list[list[int]], start: list[int], poll: Poll
) -> tuple[dict[int, int], list[int]]:
    """A multiple of the hull's point nearest the origin, and of the mixture that makes it."""
    everyone = fmpz_mat(points)
    shares = {place: fmpq(1, len(start)) for place in start}
    while True:
        try:
            best = _best_mixture(points, list(shares), poll)
        except ZeroDivisionError:  # only a start from floats can hold dependent points
            shares = {start[0]: fmpq(1)}
            continue
        if min(best.values()) < 0:
            # That mixture lies outside the hull: go towards it until a share reaches 0.
            step = min(shares[at] / (shares[at] - best[at]) for at in best if best[at] < 0)
            moved = {at: share + step * (best[at] - share) for at, share in shares.items()}
            shares = {at: share for at, share in moved.items() if share}
            continue
        shares = {at: share for at, share in best.items() if share}
        common = fmpz(1)
        for share in shares.values():
            poll()
            common = common.lcm(share.q)
        mixture = {at: int(share.p * (common // share.q)) for at, share in shares.items()}
        nearest = fmpz_mat([list(mixture.values())]) * fmpz_mat([points[at] for at in mixture])
        heights = (everyone * nearest.transpose()).entries()
        if nearest.is_zero() or min(heights) > 0:
            return mixture, [int(value) for value in nearest.entries()]
        shares[heights.index(min(heights))] = fmpq(0)


def _best_mixture(points: list[list[int]], chosen: list[int], poll: Poll) -> dict[int, fmpq]:
    """Shares of either sign that add up to 1 and bring the chosen points nearest the origin."""
    lifted = fmpz_mat([[*points[at], 1] for at in chosen])
    amounts = solve_for_ones(lifted * lifted.transpose(), poll)
    total = sum(amounts, fmpq(0))
    shares = {}
    for at, amount in zip(chosen, amounts, strict=True):
        poll()
        shares[at] = amount / total
    return shares


def _shortened(
    weights: list[int], columns: list[list[int]], scales: list[int], signs: list[int], poll: Poll
) -> Rule:
    """The rule with the fewest leading bits of the weights that still separate the rows."""
    matrix, top, common = fmpz_mat(columns), max(map(abs, weights)), math.lcm(*scales)
    for bits in (int(1.2**step) + step for step in itertools.count(-1)):
        poll()
        short = [(2 * (weight << max(bits, 0)) + top) // (2 * top) for weight in weights]
        per_unit = [weight * common // scale for weight, scale in zip(short, scales, strict=True)]
        sums = list(zip((fmpz_mat([per_unit]) * matrix).entries(), signs, strict=True))
        low = Fraction(int(max(total for total, sign in sums if sign < 0)), common)
        high = Fraction(int(min(total for total, sign in sums if sign > 0)), common)
        if low < high:
            break
    return Rule(tuple(short), short_between(low, high))
