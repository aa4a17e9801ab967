"""A neuron as a short formula that still decides every row as the neuron does."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Context
from fractions import Fraction
from operator import mul

import numpy as np

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.errors import PluginError, UnknownPlugin
from gatelearn_core.models.neurons import Neurons
from gatelearn_core.plugins import registry
from gatelearn_core.proofs.explanation import rule
from gatelearn_core.training.runs import RunRow
from gatelearn_core.training.selection import exact_runs
from gatelearn_core.training.settings import Settings

NO_FORMULA = "(no short formula decides its ties as floats do)"

_MOST_ROWS_CHECKED = 256  # the nearest to the boundary


def formula(
    run: RunRow, features: Sequence[str], dataset: Dataset | None, settings: Settings, most: int
) -> str:
    """Such as `step(0.2·x0 + 0.1·x1 - 0.2)`, with at most `most` inputs spelt out.

    It has six digits, or more where someone who works it out by hand would get another answer.
    """
    numbers: list[Fraction] | None = next(_roundings(run, 6))
    if dataset and np.count_nonzero(run.weights) <= most:
        with suppress(UnknownPlugin, PluginError):  # only the workers need have the activation
            numbers = _faithful(run, dataset, exact_runs(dataset, settings, [run])[0])
    if numbers is None:
        return NO_FORMULA
    return f"{run.activation}({rule(features, numbers[:-1], numbers[-1], most=most)})"


def neuron_of(run: RunRow, exact: bool) -> Neurons:
    return Neurons([run.activation], np.array([run.weights]), np.array([run.bias]), [exact])


def _faithful(run: RunRow, dataset: Dataset, exact: bool) -> list[Fraction] | None:
    if exact:
        return next(_roundings(run, 15))
    activation = registry.activation(run.activation)
    sums, fires = (part[:, 0] for part in neuron_of(run, exact).respond(dataset.inputs))
    level = activation.turning_point[0] if activation.turning_point else 0
    nearest = np.argsort(abs(sums - level))[:_MOST_ROWS_CHECKED]
    rows = [[*(Fraction(str(cell)) for cell in dataset.inputs[at]), 1] for at in nearest]
    sum_itself = Neurons([run.activation], np.ones((1, 1)), np.zeros(1))
    for numbers in (each for digits in (6, 9, 12, 15) for each in _roundings(run, digits)):
        by_hand = [[float(min(max(sum(map(mul, numbers, row)), -1e300), 1e300))] for row in rows]
        if (sum_itself.respond(np.array(by_hand))[1][:, 0] == fires[nearest]).all():
            return numbers
    return None


def _roundings(run: RunRow, digits: int) -> Iterator[list[Fraction]]:
    """The weights and the bias to so many digits; then the same with the bias a digit off."""
    rounded = [
        Context(prec=digits).create_decimal(repr(float(each))) for each in (*run.weights, run.bias)
    ]
    *weights, bias = map(Fraction, rounded)
    yield [*weights, bias]
    digit = Fraction(10) ** (max(map(abs, rounded)).adjusted() - digits + 1)
    for nudge in (1, -1):
        yield [*weights, (round(bias / digit) + nudge) * digit]
