"""Decides a set of rows in exact arithmetic, however near the case.

Each row is the point ±(x, 1), with the sign of its class. If the origin lies in the hull of these
points, the mixture that reaches it is a witness. If not, the hull's point nearest the origin is a
set of weights.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction

import numpy as np
from flint import fmpz_mat

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.proofs.solving.clock import Poll
from gatelearn_core.proofs.solving.hull import nearest_point
from gatelearn_core.proofs.solving.rounding import Rule, short_between
from gatelearn_core.proofs.solving.separation import separate
from gatelearn_core.proofs.solving.space import Floats, Problem, Space


class ExactRows:
    """Some rows of both classes, each column times the least number that makes it whole."""

    def __init__(self, problem: Problem, rows: Sequence[int], poll: Poll) -> None:
        self._rows, self._poll = list(rows), poll
        self._signs = [1 if problem.targets[row] else -1 for row in rows]
        self._columns: list[list[int]] = []
        self._scales: list[int] = []
        for column in problem.space.dataset.inputs[self._rows].T:
            poll()
            values = column.tolist()
            if column.dtype.kind == "f":
                values = [Fraction(Decimal(np.format_float_scientific(each))) for each in column]
            scale = math.lcm(*(value.denominator for value in values))
            self._columns.append([value.numerator * scale // value.denominator for value in values])
            self._scales.append(scale)

    def decide(self, start: Sequence[int]) -> Rule | dict[int, int]:
        """A rule for these rows or a witness among them. The search begins at the rows `start`."""
        points = [
            [sign * value for value in (*values, 1)]
            for sign, *values in zip(self._signs, *self._columns, strict=True)
        ]
        places = [self._rows.index(row) for row in start] or [0]
        mixture, nearest = nearest_point(points, places, self._poll)
        return self._shortened(nearest[:-1]) or {
            self._rows[at]: mixture[at] for at in sorted(mixture)
        }

    def decide_magnified(self) -> Rule | dict[int, int]:
        """The same, after a float program has looked at the rows along their principal axes.

        A column that is the rounded sum of two others differs from it only in the last digits.
        Turned exactly and then stretched, that difference becomes a column that floats can see.
        """
        spreads = [[value - column[0] for value in column] for column in self._columns]
        sizes = [_size(spread) for spread in spreads]
        axes = np.linalg.svd(_unit_floats(spreads), full_matrices=False).Vh
        evening = [max(sizes) // size for size in sizes]
        turn = fmpz_mat(
            [[int(a * 2**60) * e for a, e in zip(axis, evening, strict=True)] for axis in axes]
        )
        self._poll()
        turned = [list(map(int, column)) for column in (turn * fmpz_mat(spreads)).tolist()]
        space = Space(Dataset(_unit_floats(turned), np.array(self._signs) > 0))
        guess = separate(Problem(space, 0), self._poll)
        if guess.weights is not None:
            along = [
                Fraction(weight) / Fraction(2) ** int(power) / _size(column)
                for weight, power, column in zip(guess.weights, space.powers, turned, strict=True)
            ]
            common = math.lcm(*(weight.denominator for weight in along))
            weights = fmpz_mat([[int(weight * common) for weight in along]]) * turn
            if rule := self._shortened(list(map(int, weights.entries()))):
                return rule
        return self.decide([self._rows[at] for at in guess.support])

    def _shortened(self, whole_weights: list[int]) -> Rule | None:
        """The rule with the fewest leading bits of these weights that separates, if any does."""
        weights = [w * scale for w, scale in zip(whole_weights, self._scales, strict=True)]
        matrix, common = fmpz_mat(self._columns), math.lcm(*self._scales)
        top, largest = max(map(abs, weights)), 0
        while largest < top:
            self._poll()
            largest = min(top, (largest + 1) << (largest.bit_length() // 8))
            short = [(2 * weight * largest + top) // (2 * top) for weight in weights]
            per_unit = [w * common // scale for w, scale in zip(short, self._scales, strict=True)]
            sums = list(zip((fmpz_mat([per_unit]) * matrix).entries(), self._signs, strict=True))
            low = int(max(total for total, sign in sums if sign < 0))
            high = int(min(total for total, sign in sums if sign > 0))
            if low < high:
                return Rule(
                    tuple(short), short_between(Fraction(low, common), Fraction(high, common))
                )
        return None


def _size(column: list[int]) -> int:
    """The least power of two above every value."""
    return 1 << max(map(abs, column)).bit_length()


def _unit_floats(columns: list[list[int]]) -> Floats:
    """Rows by columns, each column divided by its size."""
    sized = zip(columns, map(_size, columns), strict=True)
    return np.array([[value / size for value in column] for column, size in sized]).T
