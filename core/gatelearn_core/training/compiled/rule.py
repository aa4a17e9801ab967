"""The learning rule. This is its only copy."""

from typing import NamedTuple

from gatelearn_core.compiler.jit import Activate, Pointer, inlined
from gatelearn_core.compiler.vectors import Row, Weights, add, dot
from gatelearn_core.training.compiled.branches import Hints, difference, may_differ


class Rule(NamedTuple):
    learning_rate: float
    learn_bias: int
    hints: Hints
    control: Pointer


@inlined
def learn(
    w: Weights, b: float, x: Row, target: float, activate: Activate, rule: Rule
) -> tuple[Weights, float, float, float]:
    """The weights and bias after one row, and the sum and output that the row gave."""
    z = dot(w, x) + b
    output = activate(z, rule.control)
    if may_differ(target, output, rule.hints):
        step = rule.learning_rate * difference(target, output, rule.hints)
        w = add(w, step, x)
        if rule.learn_bias:
            b += step
    return w, b, z, output
