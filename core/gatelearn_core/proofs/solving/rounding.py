"""Turns float weights into small integers that still separate, and picks a short threshold."""

from __future__ import annotations

import itertools
import math
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gatelearn_core.proofs.solving.clock import Poll
from gatelearn_core.proofs.solving.space import Floats, Problem
from gatelearn_core.proofs.verdict import Exact

if TYPE_CHECKING:
    from gatelearn_core.proofs.solving.separation import Guess

_FACTORS = 1 + np.arange(32) / 32
_WIDEST_SHIFT = 500  # past this many bits, rounding gives 0 or changes nothing


class Rule(NamedTuple):
    """True exactly when `weights · row >= threshold`, if the checker agrees."""

    weights: tuple[int, ...]
    threshold: Exact

    @property
    def size(self) -> int:
        return sum(map(abs, self.weights))


def gate_rule(problem: Problem, weights: Floats, poll: Poll) -> Rule | None:
    """The gate with these whole weights, if they separate. Its threshold is the least true sum."""
    low, high = problem.edges(weights, poll)
    return Rule(tuple(map(int, weights)), int(high)) if low < high else None


def rounded_rule(problem: Problem, guess: Guess, poll: Poll) -> Rule | None:
    """Scale the guess up, step by step, until its rounded weights separate."""
    space = problem.space
    if guess.weights is None or not guess.weights.any():
        return None
    if space.is_binary:
        start, first_power = guess.weights / guess.gap, 0  # no smaller weights leave a gap of 1
    else:
        mantissas, powers = np.frexp(guess.weights)
        powers = np.where(mantissas == 0, -np.inf, powers - space.powers)
        top = np.lexsort([np.abs(mantissas), powers])[-1]
        start, first_power = guess.weights / abs(guess.weights[top]), int(space.powers[top])
    # A table keeps a fair part of its gap, so that the rule also works in floats.
    least_gap = (
        0 if space.is_binary else guess.gap / 4 * abs(start).max() / abs(guess.weights).max()
    )
    points, targets = space.points(guess.rows), problem.targets[guess.rows]
    true, false = points[targets], points[~targets]
    for power in itertools.count(first_power):
        shifts = (power - space.powers).clip(-_WIDEST_SHIFT, _WIDEST_SHIFT)
        scaled = np.outer(_FACTORS, start)
        rounded = np.ldexp(np.rint(np.ldexp(scaled, shifts)), -shifts)
        gaps = (true @ rounded.T).min(axis=0) - (false @ rounded.T).max(axis=0)
        for weights in rounded[gaps > least_gap]:
            low, high = problem.edges(weights, poll)
            if high - low > least_gap:
                return _in_raw_units(problem, weights, power, low, high)
        if np.array_equal(rounded, scaled):
            break
        poll()
    return None


def _in_raw_units(problem: Problem, weights: Floats, power: int, low: float, high: float) -> Rule:
    space = problem.space
    if space.is_binary:
        return Rule(tuple(map(int, np.ldexp(weights, power))), int(math.ldexp(high, power)))
    two = Fraction(2)
    whole = tuple(
        round(Fraction(weight) * two ** (power - own))
        for weight, own in zip(weights.tolist(), space.powers.tolist(), strict=True)
    )
    offset = sum(w * Fraction(centre) for w, centre in zip(whole, space.centre, strict=True) if w)
    return Rule(
        whole, short_between(*(Fraction(edge) * two**power + offset for edge in (low, high)))
    )


def short_between(low: Fraction, high: Fraction) -> Exact:
    """A number of few decimals in the middle half between `low` and `high`."""
    middle, leeway = (low + high) / 2, (high - low) / 4
    places = max(0, math.floor(math.log10(leeway.denominator) - math.log10(leeway.numerator)) - 1)
    while abs((number := round(middle, places)) - middle) > leeway:
        places += 1
    return int(number) if number.denominator == 1 else number
