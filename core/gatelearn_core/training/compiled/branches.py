"""Helps the CPU to guess which rows need a step. Nothing here changes a result."""

from typing import NamedTuple

from gatelearn_core.compiler.jit import Record, inlined
from gatelearn_core.compiler.pointers import keep_branch
from gatelearn_core.training.arguments import Training


class Hints(NamedTuple):
    erratic: int  # whether to step on every row, since a step of zero needs no guess
    both_targets: float  # low + high


@inlined
def is_erratic(work: Training, tally: Record) -> bool:
    """The CPU cannot guess errors that are frequent and never repeat their pattern."""
    frequent = work.width <= 16 and 3 * tally.misses > tally.rows
    return bool(frequent and (work.shuffle or tally.rows > 500))


@inlined
def may_differ(target: float, output: float, hints: Hints) -> bool:
    return bool(hints.erratic or output != target)


@inlined
def difference(target: float, output: float, hints: Hints) -> float:
    """target - output. For a step function, the CPU can start on it before the sum is known."""
    opposite = hints.both_targets - target
    if not hints.erratic and output == opposite:
        keep_branch()
        return target - opposite
    return target - output
