"""Verdicts as a model that predicts like a trained one."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

import numpy as np

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.errors import InputError
from gatelearn_core.models.model import Model
from gatelearn_core.proofs.gates import Verdicts, proved_rules
from gatelearn_core.proofs.solving.rounding import Rule
from gatelearn_core.proofs.solving.space import Floats
from gatelearn_core.wording import brief, listing

_CELLS_AT_ONCE = 2**22
_SAFE_BITS = 1000


def gate_model(dataset: Dataset, verdicts: Verdicts) -> Model:
    """A model that gets every row right in its own float arithmetic, or an InputError.

    A circuit's model has its separable outputs only. A classifier needs all of its classes.
    """
    rules = proved_rules(dataset, verdicts)
    schema, outputs = dataset.schema, list(rules)
    if missing := [name for at, name in enumerate(dataset.outputs) if at not in rules]:
        if schema.labels.kind != "circuit":
            raise InputError(
                f"no neuron was found for {listing(missing)}, and a model needs every class; "
                "train a model instead, or choose one class as positive"
            )
        names = tuple(dataset.outputs[output] for output in outputs)
        schema = replace(schema, output_count=len(outputs), output_names=names)
    reach = np.maximum(abs(dataset.inputs.max(axis=0)), abs(dataset.inputs.min(axis=0)))
    numbers = np.array([_in_floats(rule, reach.tolist()) for rule in rules.values()])
    weights, thresholds = numbers[:, :-1], numbers[:, -1]
    activations = ["heaviside"] * len(outputs)
    # The bias is added last, and a float sum has the sign of the exact one. So a row fires
    # exactly when its sum without the bias reaches the threshold.
    low, high = _edges(Model(schema, activations, weights, 0 * thresholds), dataset, outputs)
    if (lost := np.flatnonzero(~(low < high))).size:
        raise InputError(
            f"the classes of {brief(dataset.outputs[outputs[lost[0]]])} lie too close for floats "
            "to keep apart; use the verdict's exact weights, or rescale the inputs"
        )
    return Model(schema, activations, weights, 0 - thresholds.clip(np.nextafter(low, high), high))


def _in_floats(rule: Rule, reach: list[float]) -> list[float]:
    """The weights and then the threshold, halved as often as it takes for no sum to overflow."""
    terms = (abs(w) * max(1, int(most)) for w, most in zip(rule.weights, reach, strict=True))
    bits = int(sum(terms) + abs(Fraction(rule.threshold))).bit_length()
    scale = Fraction(1, 2 ** max(0, bits - _SAFE_BITS))
    return [float(number * scale) for number in (*rule.weights, rule.threshold)]


def _edges(model: Model, dataset: Dataset, outputs: list[int]) -> tuple[Floats, Floats]:
    """For each neuron, the model's highest sum on a false row and its lowest on a true row."""
    low, high = np.full(len(outputs), -np.inf), np.full(len(outputs), np.inf)
    step = 1 + _CELLS_AT_ONCE // (len(outputs) + dataset.inputs.shape[1])
    for start in range(0, len(dataset.inputs), step):
        block = slice(start, start + step)
        targets, cares = dataset.targets[block, outputs], dataset.cares[block, outputs]
        sums = model.sums(Dataset.assembled(model.schema, dataset.inputs[block], targets))
        low = np.maximum(low, np.where(cares & ~targets, sums, -np.inf).max(axis=0))
        high = np.minimum(high, np.where(cares & targets, sums, np.inf).min(axis=0))
    return low, high
