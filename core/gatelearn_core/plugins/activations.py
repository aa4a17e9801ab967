"""The contract of an activation plugin."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass

from gatelearn_core.errors import InputError


@dataclass(frozen=True, eq=False)
class Activation:
    """A function from the weighted sum to the neuron's output.

    `function` is undecorated Python, float to float, that numba can compile. `low` and `high` are
    the targets of false and true rows, and an output above their midpoint predicts true. An
    activation that is not `bounded` gets a default learning rate fitted to the data.
    """

    function: Callable[[float], float]
    _: KW_ONLY
    low: float = 0
    high: float = 1
    bounded: bool = True

    def __post_init__(self) -> None:
        if not inspect.isfunction(self.function):
            raise InputError("an Activation needs an undecorated Python function; write a def")
        if not -math.inf < self.low < self.high < math.inf:
            raise InputError("an Activation needs finite bounds with low < high; correct them")
