"""Scales a neuron so that its sum is the log-odds of a true row. No decision changes by that."""

import math

from gatelearn_core.compiler.control import beat
from gatelearn_core.compiler.jit import Pointer, Record, inlined
from gatelearn_core.compiler.pointers import skip
from gatelearn_core.compiler.vectors import stored_dot
from gatelearn_core.training.arguments import TRUE, Training
from gatelearn_core.training.compiled.class_weights import class_weight

_MOST_STEPS = 50
_CLOSE_ENOUGH = 1e-3
_DOUBT, _MOST_DOUBT = 6.0, 3.0  # in made-up rows of the other class, of which Platt takes one
_LEAST_FACTOR = 1e-6  # for sums that say nothing, in units of the largest


@inlined
def scale_to_log_odds(work: Training, run: Record, vector: Pointer) -> None:
    """By Newton's method on the log loss, whose slope is concave: no step goes too far.

    The targets lie a little inside 0 and 1, as Platt's do, so that separable rows give a finite
    factor. They lie further inside where the rarer class has few rows for each weight, since the
    weights then fit more of the noise.
    """
    sums, weights, chances = (
        work.scratch,
        skip(work.scratch, work.rows),
        skip(work.scratch, 2 * work.rows),
    )
    marks = skip(work.marks, run.output * work.rows)
    count, trues, largest, on_true, on_false = 0, 0, 0.0, 0.0, 0.0
    for index in range(work.rows):
        if marks[index] <= TRUE:
            row = skip(work.inputs, index * work.width)
            z = stored_dot(vector, work, index, row, work.sparse != 0) + vector[work.bias_at]
            sums[count], weights[count] = z, class_weight(work, run, index)
            on_true += weights[count] * z * marks[index]
            on_false += weights[count] * z * (1 - marks[index])
            count, trues, largest = count + 1, trues + marks[index], max(largest, abs(z))
    crowding = (work.width + 1) / max(1, min(trues, count - trues))
    doubt = min(_DOUBT * crowding * crowding, _MOST_DOUBT)
    for_true, for_false = 1 - doubt / (trues + 2 * doubt), doubt / (count - trues + 2 * doubt)
    wanted = (on_true * for_true + on_false * for_false) / largest
    if not math.isfinite(wanted):  # every sum is 0, or one is not finite
        return
    for at in range(count):
        sums[at] /= largest
    factor = 0.0
    for _ in range(_MOST_STEPS):
        for at in range(count):
            chances[at] = _sigmoid(factor * sums[at])
        slope, curvature = -wanted, 0.0
        for at in range(count):
            slope += weights[at] * sums[at] * chances[at]
            curvature += weights[at] * sums[at] * sums[at] * chances[at] * (1 - chances[at])
        step = -slope / curvature
        if not (0 < step < math.inf and beat(work)):
            break
        factor += step
        if step < _CLOSE_ENOUGH * factor:
            break
    for at in range(work.bias_at + 1):
        vector[at] *= max(factor, _LEAST_FACTOR) / largest


@inlined
def _sigmoid(z: float) -> float:
    """In plain arithmetic, since the last bit of the C library's exp differs between machines."""
    t = min(abs(z), 40.0) / 256
    small = 1 - t * (1 - t * (1 / 2 - t * (1 / 6 - t * (1 / 24 - t / 120))))
    for _ in range(8):
        small *= small
    return (1.0 if z >= 0 else small) / (1 + small)
