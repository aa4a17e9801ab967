"""Trained neurons that answer with the training loop's own arithmetic."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gatelearn_core import registry
from gatelearn_core.training.kernels import address, kernel, raised_by
from gatelearn_core.training.layout import CONTROL, INPUT_TYPES, Response

Responses = tuple[NDArray[np.float64], NDArray[np.bool_]]


class Neurons:
    """One activation, one row of weights and one bias for each output."""

    def __init__(self, activations: Sequence[str], weights: ArrayLike, bias: ArrayLike) -> None:
        vectors = np.column_stack([weights, bias]).astype(np.float64)
        names = np.array(activations, dtype=object)
        self._shape = len(vectors), vectors.shape[1] - 1
        self._layers = [
            (name, names == name, np.ascontiguousarray(vectors[names == name]))
            for name in dict.fromkeys(activations)
        ]

    def respond(self, inputs: NDArray[Any]) -> Responses:
        """Each neuron's sum for each row, and whether it fires: both rows by outputs."""
        outputs, width = self._shape
        if inputs.ndim != 2 or inputs.shape[1] != width or inputs.dtype not in INPUT_TYPES:
            raise ValueError(f"expected rows of {width} inputs as uint8, float32 or float64")
        inputs = np.ascontiguousarray(inputs)
        if len(self._layers) == 1:
            name, _, vectors = self._layers[0]
            return _respond(name, vectors, inputs)
        sums, fires = np.empty((len(inputs), outputs)), np.empty((len(inputs), outputs), bool)
        for name, columns, vectors in self._layers:
            sums[:, columns], fires[:, columns] = _respond(name, vectors, inputs)
        return sums, fires


def _respond(name: str, vectors: NDArray[np.float64], inputs: NDArray[Any]) -> Responses:
    activation = registry.activation(name)
    (rows, width), outputs = inputs.shape, len(vectors)
    sums, fires = np.empty((rows, outputs)), np.empty((rows, outputs), bool)
    control = np.zeros(1, CONTROL)
    work = Response(
        inputs=address(inputs),
        rows=rows,
        width=width,
        vectors=address(vectors),
        outputs=outputs,
        midpoint=(activation.low + activation.high) / 2,
        sums=address(sums),
        fires=address(fires),
        control=address(control),
    )
    kernel(Response, inputs.dtype, name)(work)
    raised, raised_at, *_ = control.item()
    if raised:
        raise raised_by(name, raised_at)
    return sums, fires
