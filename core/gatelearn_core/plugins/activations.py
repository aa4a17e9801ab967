"""The contract of an activation plugin."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property

from gatelearn_core.errors import InputError


@dataclass(frozen=True, eq=False)
class Activation:
    """A function from the weighted sum to the neuron's output.

    `function` is undecorated Python, float to float, that numba can compile. `low` and `high` are
    the targets of false and true rows, and an output above their midpoint predicts true. An
    activation that is not `bounded` gets a default learning rate fitted to the data. A
    `threshold` activation gives only `low` or `high`, by the sign of z alone.
    """

    function: Callable[[float], float]
    _: KW_ONLY
    low: float = 0
    high: float = 1
    bounded: bool = True
    threshold: bool = False

    def __post_init__(self) -> None:
        if not inspect.isfunction(self.function):
            raise InputError("an Activation needs an undecorated Python function; write a def")
        if not -math.inf < self.low < self.high < math.inf:
            raise InputError("an Activation needs finite bounds with low < high; correct them")

    @property
    def midpoint(self) -> float:
        return (self.low + self.high) / 2

    @cached_property
    def turning_point(self) -> tuple[float, int] | None:
        """The sum at which the answer turns (0.5 for linear), and 1 if it turns true there, or -1.

        An activation that turns more than once, or never, has none.
        """
        low, high = -50.0, 50.0
        for _ in range(5):
            sums = [low + (high - low) * step / 200 for step in range(201)]
            fires = [self._output(z) > self.midpoint for z in sums]
            turns = [at for at in range(200) if fires[at] != fires[at + 1]]
            if len(turns) != 1:
                return None
            low, high = sums[turns[0] : turns[0] + 2]
        return round(low, 8) + 0.0, 1 if fires[-1] else -1

    @cached_property
    def is_logistic(self) -> bool:
        """Whether its output is the probability that the sum, as log-odds, stands for."""
        return all(math.isclose(self._output(z), 1 / (1 + math.exp(-z))) for z in (-3, 0.5, 2))

    def _output(self, z: float) -> float:
        try:
            return float(self.function(float(z)))
        except Exception:  # training reports this, if it meets such a sum
            return math.nan
