"""Trained neurons that answer with the training loop's own arithmetic."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gatelearn_core.compiler import arguments
from gatelearn_core.compiler.arguments import CONTROL, address, aligned_zeros, padded
from gatelearn_core.compiler.kernels import Kernel, compiled, raised_by
from gatelearn_core.data.inputs import INPUT_TYPES
from gatelearn_core.plugins import registry

Floats = NDArray[np.float64]
Responses = tuple[Floats, NDArray[np.bool_]]


class Response(NamedTuple):
    """Rows to predict."""

    inputs: arguments.Inputs  # rows x width
    rows: int
    width: int
    row_step: int  # in elements, like the next
    column_step: int
    block: int
    staged: arguments.Inputs  # room for a block of rows, unless the inputs are contiguous
    weights: arguments.Floats  # outputs x stride, padded with zeros
    stride: int
    biases: arguments.Floats
    outputs: int
    midpoint: float
    exact: arguments.Bytes  # outputs: whether weights and inputs stand for decimals
    sums: arguments.Floats  # rows x outputs
    fires: arguments.Bytes  # rows x outputs
    control: arguments.Control


RESPOND = Kernel(Response, "gatelearn_core.models.compiled:respond")


class Neurons:
    """One activation, one row of weights and one bias for each output."""

    def __init__(
        self, activations: Sequence[str], weights: Floats, bias: Floats, exact: Sequence[bool] = ()
    ) -> None:
        self._outputs, self._width = weights.shape
        decimal = np.array(exact or [False] * len(bias), bool)
        names = np.array(activations, dtype=object)
        masks = {name: names == name for name in dict.fromkeys(activations)}
        self._layers = [
            (mask, _Layer(name, weights[mask], bias[mask], decimal[mask]))
            for name, mask in masks.items()
        ]

    def respond(self, inputs: NDArray[Any]) -> Responses:
        """Each neuron's sum for each row, and whether it fires: both rows by outputs."""
        if inputs.shape[1:] != (self._width,) or inputs.dtype not in INPUT_TYPES:
            raise ValueError(f"expected rows of {self._width} inputs as uint8, float32 or float64")
        inputs = inputs if inputs.flags.aligned else inputs.copy()
        if len(self._layers) == 1:
            return self._layers[0][1].respond(inputs)
        shape = len(inputs), self._outputs
        sums, fires = np.empty(shape), np.empty(shape, bool)
        for mask, layer in self._layers:
            sums[:, mask], fires[:, mask] = layer.respond(inputs)
        return sums, fires


class _Layer:
    """The neurons that share an activation."""

    def __init__(
        self, name: str, weights: Floats, biases: Floats, exact: NDArray[np.bool_]
    ) -> None:
        outputs, width = weights.shape
        self._name, self._biases, self._exact = name, biases, exact
        self._weights = aligned_zeros(outputs * padded(width)).reshape(outputs, -1)
        self._weights[:, :width] = weights

    def respond(self, inputs: NDArray[Any]) -> Responses:
        activation = registry.activation(self._name)
        (rows, width), (outputs, stride) = inputs.shape, self._weights.shape
        sums, fires = np.empty((rows, outputs)), np.empty((rows, outputs), bool)
        control = np.zeros(1, CONTROL)
        row_step, column_step = width, 1
        block, staged = 1 + 2048 // width, None
        if not inputs.flags.c_contiguous:
            row_step, column_step = (step // inputs.itemsize for step in inputs.strides)
            block, staged = 16, np.empty((16, width), inputs.dtype)
        work = Response(
            inputs=address(inputs),
            rows=rows,
            width=width,
            row_step=row_step,
            column_step=column_step,
            block=block,
            staged=address(staged),
            weights=address(self._weights),
            stride=stride,
            biases=address(self._biases),
            outputs=outputs,
            midpoint=activation.midpoint,
            exact=address(self._exact),
            sums=address(sums),
            fires=address(fires),
            control=address(control),
        )
        compiled(RESPOND, inputs.dtype, self._name)(work)
        raised, raised_at, *_ = control.item()
        if raised:
            raise raised_by(self._name, raised_at)
        return sums, fires
