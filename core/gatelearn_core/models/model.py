"""A trained model: a neuron for each output, and the way from the user's rows to their labels."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.data.inputs import (
    Inputs,
    as_array,
    check_finite,
    read_only,
)
from gatelearn_core.data.labels import Bits
from gatelearn_core.data.schema import Schema
from gatelearn_core.errors import InputError
from gatelearn_core.models.model_file import Saved
from gatelearn_core.models.neurons import Neurons
from gatelearn_core.models.rows import RowReader
from gatelearn_core.plugins.readers import File
from gatelearn_core.reading.loading import read_bytes
from gatelearn_core.wording import counted
from gatelearn_core.writing import write_file

_CELLS_A_BLOCK = 2**22


class Model:
    """A neuron for each output. `weights` (outputs by features) apply to the raw, coded inputs."""

    def __init__(self, schema: Schema, activations: Sequence[str], weights: Any, bias: Any) -> None:
        self.schema = schema
        self.activations = tuple(activations)
        self.weights = read_only(np.array(as_array(weights, "weights"), np.float64))
        self.bias = read_only(np.array(bias, np.float64))
        shape = (schema.output_count, schema.feature_count)
        if not (
            self.weights.shape == shape and self.bias.shape == (len(activations),) == shape[:1]
        ):
            raise InputError(
                f"the model's numbers do not fit {counted(shape[0], 'output')} of "
                f"{counted(shape[1], 'input')}; give each an activation, weights and a bias"
            )
        if not (np.isfinite(self.weights).all() and np.isfinite(self.bias).all()):
            raise InputError("a weight or bias of the model is not finite; train it again")
        self._rows = RowReader(schema)
        self._answers = schema.labels.array()

    @property
    def features(self) -> list[str]:
        return list(self.schema.features)

    @property
    def outputs(self) -> list[str]:
        return list(self.schema.outputs)

    def predict(self, rows: Any, **reader_options: Any) -> NDArray[Any]:
        """A label for each row, or for a circuit a row of bits.

        `rows` is an array, a list of rows or records, a data frame, a file or a dataset. Columns
        that have names are matched by name.
        """
        choices = self._choices(self._rows.inputs(rows, reader_options))
        return choices if self.schema.labels.kind == "circuit" else self._answers[choices]

    def sums(self, rows: Any, **reader_options: Any) -> NDArray[np.float64]:
        """Each neuron's weighted sum, rows by outputs: the further from 0, the surer."""
        return self._respond(self._rows.inputs(rows, reader_options))[0]

    def score(
        self, source: Any, *, target: str | int | None = None, **reader_options: Any
    ) -> float:
        """The accuracy on a dataset, or on a file or data frame that has the label column."""
        return self.accuracy(self._rows.labelled(source, target, reader_options))

    def accuracy(self, dataset: Dataset, rows: Bits | None = None) -> float:
        """The share of right answers on a dataset that is coded as the training data was.

        `rows` is a mask of the rows that count. A circuit gives an answer for each output, and
        don't-cares do not count. With nothing to count, nothing is wrong: the result is 1.
        """
        right = total = 0
        step = max(1, _CELLS_A_BLOCK // self.schema.output_count)
        for start in range(0, len(dataset.inputs), step):
            block = slice(start, start + step)
            choices, targets = self._choices(dataset.inputs[block]), dataset.targets[block]
            counts = dataset.cares[block]
            if self.schema.labels.kind == "classes":
                hits = np.take_along_axis(targets, choices[:, None], axis=1)
                counts = np.any(counts, axis=1)[:, None]
            else:
                hits = choices.reshape(targets.shape) == targets
            if rows is not None:
                counts = counts & rows[block, None]
            right += int(np.count_nonzero(hits & counts))
            total += int(np.count_nonzero(counts))
        return right / total if total else 1.0

    def to_json(self) -> bytes:
        saved = Saved(
            self.schema, list(self.activations), self.weights.tolist(), self.bias.tolist()
        )
        return saved.to_json()

    @classmethod
    def from_json(cls, text: bytes) -> Model:
        saved = Saved.from_json(text)
        return cls(saved.schema.checked(), saved.activations, saved.weights, saved.bias)

    def save(self, path: str | os.PathLike[str]) -> None:
        write_file(path, [self.to_json()])

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Model:
        return cls.from_json(File(str(path), read_bytes(path)).text().encode())

    def __reduce__(self) -> tuple[Any, ...]:
        # Compiled code does not travel between processes.
        return type(self), (self.schema, self.activations, self.weights, self.bias)

    def __repr__(self) -> str:
        outputs, features = self.weights.shape
        return f"<Model of {counted(features, 'input')} and {counted(outputs, 'output')}>"

    @cached_property
    def _neurons(self) -> Neurons:
        return Neurons(self.activations, self.weights, self.bias)

    def _respond(self, inputs: Inputs) -> tuple[NDArray[np.float64], Bits]:
        sums, fires = self._neurons.respond(inputs)
        # An input that is not finite shows in the sums, which are far fewer.
        if inputs.itemsize > 1 and np.count_nonzero(np.isfinite(sums)) < sums.size:
            check_finite(inputs)
        return sums, fires

    def _choices(self, inputs: Inputs) -> NDArray[Any]:
        """For each row the position of its label, or for a circuit its bits."""
        sums, fires = self._respond(inputs)
        kind = self.schema.labels.kind
        if kind == "classes":
            strongest: NDArray[np.intp] = sums.argmax(axis=1)
            return strongest
        return fires.view(np.uint8) if kind == "circuit" else fires.view(np.uint8)[:, 0]
