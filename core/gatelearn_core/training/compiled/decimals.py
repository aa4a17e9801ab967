"""Keeps an exercise on the decimals of paper.

Every true value lies on a grid, such as the multiples of 0.001. A float operation misses it by far
less than a step, so rounding to the grid after each one gives the nearest float to the true value.
"""

from typing import Any

from gatelearn_core.compiler.jit import inlined
from gatelearn_core.compiler.lanes import LANES, load, repeat, store
from gatelearn_core.compiler.pointers import keep_branch
from gatelearn_core.compiler.vectors import Weights, head_size

_NO_FRACTION = 1.5 * 2.0**52  # a float of this size has no bits left for a fraction


@inlined
def on_grid(number: float, grid: float) -> float:
    """`grid` is the number of steps in 1, or 0 for none."""
    if grid:
        keep_branch()  # or every run would wait for the division
        return float(_rounded(number, grid, _NO_FRACTION))
    return number


@inlined
def weights_on_grid(w: Weights, width: int, grid: float) -> Weights:
    steps, large = repeat(grid), repeat(_NO_FRACTION)
    for at in range(0, head_size(width), LANES):
        store(w.head, at, LANES, _rounded(load(w.head, at, LANES), steps, large))
    return Weights(w.head, _rounded(w.tail, steps, large))


@inlined
def _rounded(number: Any, steps: Any, large: Any) -> Any:
    return (number * steps + large - large) / steps
