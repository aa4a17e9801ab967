"""A trained model: a neuron for each output, and the way from the user's rows to their labels."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import orjson
from numpy.typing import NDArray
from pydantic import ConfigDict

from gatelearn_core import arrays
from gatelearn_core.arrays import Inputs
from gatelearn_core.dataset import Dataset, counted
from gatelearn_core.errors import InputError, brief
from gatelearn_core.labels import Bits, loosely
from gatelearn_core.loading import opened, read_bytes
from gatelearn_core.readers import File
from gatelearn_core.schema import Schema, parsed_json
from gatelearn_core.writing import write_file

if TYPE_CHECKING:
    from gatelearn_core.training.neurons import Neurons

_FORMAT = "gatelearn-model"
_VERSION = 1
_CELLS_A_BLOCK = 2**22


@dataclass(frozen=True)
class _Stamp:
    format: str = ""
    version: int = 0


@dataclass(frozen=True)
class _Saved:
    __pydantic_config__ = ConfigDict(strict=True, allow_inf_nan=False)

    schema: Schema
    activations: list[str]
    weights: list[list[float]]
    bias: list[float]


class Model:
    """A neuron for each output. `weights` (outputs by features) apply to the raw, coded inputs."""

    def __init__(self, schema: Schema, activations: Sequence[str], weights: Any, bias: Any) -> None:
        self.schema = schema
        self.activations = tuple(activations)
        self.weights = arrays.read_only(np.array(arrays.as_array(weights, "weights"), np.float64))
        self.bias = arrays.read_only(np.array(bias, np.float64))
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
        choices = self._choices(self._inputs(rows, reader_options))
        return choices if self.schema.labels.kind == "circuit" else self._answers[choices]

    def sums(self, rows: Any, **reader_options: Any) -> NDArray[np.float64]:
        """Each neuron's weighted sum, rows by outputs: the further from 0, the surer."""
        return self._respond(self._inputs(rows, reader_options))[0]

    def score(
        self, source: Any, *, target: str | int | None = None, **reader_options: Any
    ) -> float:
        """The accuracy on a dataset, or on a file or data frame that has the label column."""
        with opened(source, reader_options, self.schema.table_layout) as content:
            if not isinstance(content, Dataset):
                from gatelearn_core.tables.matching import labelled_for

                return self.accuracy(labelled_for(self.schema, content, target))
            if target is not None:
                raise InputError("a dataset has its labels already; leave out target")
            targets, cares = self._targets_of(content)
            inputs = self._inputs_of(content)
            return self.accuracy(Dataset.assembled(self.schema, inputs, targets, cares))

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
        saved = {
            "format": _FORMAT,
            "version": _VERSION,
            "features": self.schema.features,
            "outputs": self.schema.outputs,
            "activations": self.activations,
            "weights": self.weights.tolist(),
            "bias": self.bias.tolist(),
            "schema": orjson.loads(self.schema.to_json()),
        }
        return orjson.dumps(saved, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)

    @classmethod
    def from_json(cls, text: bytes) -> Model:
        stamp = parsed_json(_Stamp, text, "the model file")
        if stamp.format != _FORMAT:
            raise InputError("this is not a gatelearn model; give a file that save or export wrote")
        if stamp.version != _VERSION:
            raise InputError(
                f"the model is in format {brief(stamp.version)}, not {_VERSION}; upgrade gatelearn"
            )
        saved = parsed_json(_Saved, text, "the model file")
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
        from gatelearn_core.training.neurons import Neurons  # LLVM is slow to import

        return Neurons(self.activations, self.weights, self.bias)

    @cached_property
    def _takes_numbers(self) -> bool:
        """Whether a row of numbers, one for each feature, is coded already and cannot be raw."""
        columns = self.schema.table_layout.columns
        return len(columns) < self.schema.feature_count or all(
            isinstance(loosely(word), str) for column in columns for word in column.categories
        )

    def _inputs(self, rows: Any, reader_options: dict[str, Any]) -> Inputs:
        if reader_options or isinstance(rows, str | os.PathLike | File):
            with opened(rows, reader_options, self.schema.table_layout) as content:
                return self._inputs(content, {})
        if isinstance(rows, Dataset):
            return self._inputs_of(rows)
        width = self.schema.feature_count
        if self._takes_numbers and _is_array_of(rows, self.schema.features):
            rows = rows.to_numpy()
        if not arrays.has_columns(rows):
            rows = arrays.as_array(rows, "inputs")
            if rows.ndim == 1:
                if not len(rows):
                    return np.empty((0, width))
                rows = rows.reshape(
                    (-1, 1) if len(self.schema.table_layout.columns) == 1 else (1, -1)
                )
            numeric = rows.ndim == 2 and rows.shape[1] == width and rows.dtype.kind in "biuf"
            if numeric and self._takes_numbers:
                inputs = rows if rows.dtype in arrays.INPUT_TYPES else arrays.as_inputs(rows)
                fill = self.schema.fill
                return inputs if fill is None else np.where(np.isnan(inputs), fill, inputs)
        from gatelearn_core.tables.matching import inputs_for  # polars is slow to import

        return inputs_for(self.schema, rows)

    def _inputs_of(self, dataset: Dataset) -> Inputs:
        ours, theirs = self.schema, dataset.schema
        if replace(theirs.table_layout, label=None) != replace(ours.table_layout, label=None):
            same_width = theirs.feature_count == ours.feature_count
            if theirs.layout or theirs.feature_names or not same_width:
                from gatelearn_core.tables.matching import recoded_for

                return recoded_for(ours, dataset)
        if dataset.filled is None or ours.fill is None:
            return dataset.inputs
        return np.where(dataset.filled, ours.fill, dataset.inputs)

    def _targets_of(self, dataset: Dataset) -> tuple[Bits, Bits]:
        """The dataset's targets and cares, for this model's outputs."""
        ours, theirs = self.schema, dataset.schema
        if "circuit" in (ours.labels.kind, theirs.labels.kind):
            places = {name: place for place, name in enumerate(theirs.outputs)}
            named = ours.output_names and theirs.output_names
            if named and places.keys() >= set(ours.outputs):
                order = [places[name] for name in ours.outputs]
                return dataset.targets[:, order], dataset.cares[:, order]
            if not named and ours.labels == theirs.labels and len(places) == ours.output_count:
                return dataset.targets, dataset.cares
        elif ours.labels == theirs.labels:
            return dataset.targets, dataset.cares
        elif not theirs.labels.rest:
            is_binary = theirs.labels.kind == "binary"
            codes = dataset.targets[:, 0] if is_binary else dataset.targets.argmax(axis=1)
            targets = ours.labels.targets_for(theirs.labels.values, codes)
            return targets, np.broadcast_to(np.any(dataset.cares, axis=1)[:, None], targets.shape)
        raise InputError(
            f"the dataset has the outputs {brief(dataset.outputs)}, but the model has "
            f"{brief(self.outputs)}; load it as the training data was loaded"
        )

    def _respond(self, inputs: Inputs) -> tuple[NDArray[np.float64], Bits]:
        sums, fires = self._neurons.respond(inputs)
        # An input that is not finite shows in the sums, which are far fewer.
        if inputs.itemsize > 1 and np.count_nonzero(np.isfinite(sums)) < sums.size:
            arrays.check_finite(inputs)
        return sums, fires

    def _choices(self, inputs: Inputs) -> NDArray[Any]:
        """For each row the position of its label, or for a circuit its bits."""
        sums, fires = self._respond(inputs)
        kind = self.schema.labels.kind
        if kind == "classes":
            strongest: NDArray[np.intp] = sums.argmax(axis=1)
            return strongest
        return fires.view(np.uint8) if kind == "circuit" else fires.view(np.uint8)[:, 0]


def _is_array_of(rows: Any, features: tuple[str, ...]) -> bool:
    """Whether this is a pandas frame of just these columns of numbers, which need no matching."""
    if not hasattr(rows, "iloc") or rows.ndim != 2 or tuple(rows.columns.tolist()) != features:
        return False
    return all(
        isinstance(kind, np.dtype) and kind.kind in "iuf" for kind in set(rows.dtypes.tolist())
    )
