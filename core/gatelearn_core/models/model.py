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
    as_array,
    check_finite,
    read_only,
)
from gatelearn_core.data.labels import Bits, Label
from gatelearn_core.data.schema import Schema
from gatelearn_core.data.sparse import Matrix, SparseRows, as_dense
from gatelearn_core.errors import InputError
from gatelearn_core.models.evaluation import Evaluation, evaluate
from gatelearn_core.models.model_file import Saved
from gatelearn_core.models.neurons import Neurons
from gatelearn_core.models.rows import RowReader
from gatelearn_core.plugins import registry
from gatelearn_core.plugins.readers import File
from gatelearn_core.reading.loading import read_bytes
from gatelearn_core.wording import counted
from gatelearn_core.writing import write_file

NO_PROBABILITIES = (
    'the model\'s sums are not log-odds, so it has no probabilities; train it with keep="average" '
    "and an activation such as step, or with the activation sigmoid"
)


class Model:
    """A neuron for each output. `weights` (outputs by features) apply to the raw, coded inputs.

    A neuron that is `exact` takes its numbers for decimals, and so decides a tie as paper does.
    The sums of an `averaged` model are log-odds, if its activation turns true at 0.
    """

    def __init__(
        self,
        schema: Schema,
        activations: Sequence[str],
        weights: Any,
        bias: Any,
        exact: Sequence[bool] = (),
        averaged: bool = False,
    ) -> None:
        self.exact, self.averaged = tuple(exact) or (False,) * len(activations), averaged
        self.schema = schema
        self.activations = tuple(activations)
        self.weights = read_only(np.array(as_array(weights, "weights"), np.float64))
        self.bias = read_only(np.array(bias, np.float64))
        shape = (schema.output_count, schema.feature_count)
        if not (
            self.weights.shape == shape
            and self.bias.shape == (len(activations),) == (len(self.exact),) == shape[:1]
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

    @property
    def labels(self) -> list[Label]:
        """What it can answer: the classes, or for a circuit 0 and 1."""
        return list(self.schema.labels.values)

    @property
    def has_probabilities(self) -> bool:
        activations = map(registry.activation, set(self.activations))
        return all(
            each.is_logistic or (self.averaged and each.turning_point == (0, 1))
            for each in activations
        )

    def predict(self, rows: Any, **reader_options: Any) -> NDArray[Any]:
        """A label for each row, or for a circuit a row of bits.

        `rows` is an array, a list of rows or records, a data frame, a file or a dataset. Columns
        that have names are matched by name.
        """
        choices = self.positions(rows, **reader_options)
        return choices if self.schema.labels.kind == "circuit" else self._answers[choices]

    def positions(self, rows: Any, **reader_options: Any) -> NDArray[Any]:
        """As `predict`, with each label's position among `labels` in the place of the label."""
        return self._choices(self._rows.inputs(rows, reader_options))

    def sums(self, rows: Any, **reader_options: Any) -> NDArray[np.float64]:
        """Each neuron's weighted sum, rows by outputs: the further from 0, the surer."""
        return self._respond(self._rows.inputs(rows, reader_options))[0]

    def probabilities(self, rows: Any, **reader_options: Any) -> NDArray[np.float64]:
        """Rows by classes, in the order of `labels`. For a circuit, each output's chance of a 1."""
        if not self.has_probabilities:
            raise InputError(NO_PROBABILITIES)
        sums, kind = self.sums(rows, **reader_options).clip(-1e300, 1e300), self.schema.labels.kind
        if kind == "classes":
            # Each class's odds against the rest also count the others' evidence, and the factor
            # takes that out again: with two classes, it would give the sigmoid.
            sums *= 1 - 1 / sums.shape[1]
            chances = np.exp(sums - sums.max(axis=1, keepdims=True))
            chances /= chances.sum(axis=1, keepdims=True)
        else:
            log_odds = np.hstack([-sums, sums]) if kind == "binary" else sums
            chances = np.exp(-np.logaddexp(0, -log_odds))
        return np.asarray(chances)

    def score(
        self, source: Any, *, target: str | int | None = None, **reader_options: Any
    ) -> float:
        """The accuracy on a dataset, or on a file or data frame that has the label column."""
        return self.evaluate(source, target=target, **reader_options).accuracy

    def evaluate(
        self, source: Any, *, target: str | int | None = None, **reader_options: Any
    ) -> Evaluation:
        """As `score`, with the majority guess, each class's figures and the confusion matrix."""
        return self.evaluate_coded(self._rows.labelled(source, target, reader_options))

    def evaluate_coded(
        self, dataset: Dataset, mask: Bits | None = None, rows: str = "given"
    ) -> Evaluation:
        """On the rows of `mask`, named `rows`, of a dataset coded as the training data was."""
        return evaluate(self.schema, self._choices, dataset, mask, rows)

    def to_json(self) -> bytes:
        saved = Saved(
            self.schema,
            list(self.activations),
            self.weights.tolist(),
            self.bias.tolist(),
            self.exact,
            self.averaged,
        )
        return saved.to_json()

    @classmethod
    def from_json(cls, text: bytes) -> Model:
        saved = Saved.from_json(text)
        return cls(
            saved.schema.checked(),
            saved.activations,
            saved.weights,
            saved.bias,
            saved.exact,
            saved.averaged,
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        write_file(path, [self.to_json()])

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Model:
        return cls.from_json(File(str(path), read_bytes(path)).text().encode())

    def __reduce__(self) -> tuple[Any, ...]:
        # Compiled code does not travel between processes.
        return type(self).from_json, (self.to_json(),)

    def __repr__(self) -> str:
        outputs, features = self.weights.shape
        return f"<Model of {counted(features, 'input')} and {counted(outputs, 'output')}>"

    @cached_property
    def _neurons(self) -> Neurons:
        return Neurons(self.activations, self.weights, self.bias, self.exact)

    def _respond(self, inputs: Matrix) -> tuple[NDArray[np.float64], Bits]:
        sums, fires = self._neurons.respond(inputs)
        # An input that is not finite shows in the sums, which are far fewer.
        may_be_wrong = not isinstance(inputs, SparseRows) and inputs.itemsize > 1
        if may_be_wrong and np.count_nonzero(np.isfinite(sums)) < sums.size:
            check_finite(as_dense(inputs))
        return sums, fires

    def _choices(self, inputs: Matrix) -> NDArray[Any]:
        """For each row the position of its label, or for a circuit its bits."""
        sums, fires = self._respond(inputs)
        kind = self.schema.labels.kind
        if kind == "classes":
            strongest: NDArray[np.intp] = sums.argmax(axis=1)
            return strongest
        return fires.view(np.uint8) if kind == "circuit" else fires.view(np.uint8)[:, 0]
