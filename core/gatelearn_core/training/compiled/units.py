"""Brings a vector from training's units and padding back to the user's."""

import math

from gatelearn_core.compiler.jit import Pointer, inlined
from gatelearn_core.compiler.lanes import LANES, load, repeat, store, total
from gatelearn_core.training.arguments import Training


@inlined
def fold(work: Training, trained: Pointer, raw: Pointer) -> bool:
    """Write the live vector that does on raw inputs what `trained` does on standardized ones.

    Returns whether all of it is finite: any weight that is not shows in the bias.
    """
    shift = repeat(0.0)
    for at in range(0, work.width, LANES):
        weights = load(trained, at, LANES) * load(work.scale, at, LANES)
        store(raw, at, LANES, weights)
        shift = shift + weights * load(work.centre, at, LANES)
    raw[work.bias_at] = trained[work.bias_at] - total(shift)
    return math.isfinite(raw[work.bias_at])


@inlined
def copy_out(work: Training, live: Pointer, target: Pointer) -> None:
    """Write a live vector without its padding."""
    for at in range(0, work.width, LANES):
        store(target, at, work.width - at, load(live, at, LANES))
    target[work.width] = live[work.bias_at]
