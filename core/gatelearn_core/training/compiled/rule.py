"""The learning rule. This is its only copy."""

from typing import NamedTuple

from gatelearn_core.compiler.jit import Activate, Pointer, inlined
from gatelearn_core.compiler.vectors import Row, Weights, add, dot
from gatelearn_core.training.compiled.branches import Hints, difference, may_differ
from gatelearn_core.training.compiled.decimals import on_grid


class Rule(NamedTuple):
    """The rule's numbers for one row."""

    target: float
    margin: float  # negative for a false row
    learning_rate: float  # times the weight of the row's class
    learn_bias: int
    grid: float
    hints: Hints
    control: Pointer


@inlined
def learn(
    w: Weights, b: float, x: Row, activate: Activate, rule: Rule
) -> tuple[Weights, float, float, float]:
    """The weights and bias after one row, and the sum and output that the row gave."""
    z = on_grid(dot(w, x) + b, rule.grid)
    output = activate(z - rule.margin, rule.control)
    if may_differ(rule.target, output, rule.hints):
        step = rule.learning_rate * difference(rule.target, output, rule.hints)
        w = add(w, step, x)
        if rule.learn_bias:
            b += step
    return w, b, z, output
