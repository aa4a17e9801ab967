"""A network of threshold gates, and its file: plain JSON that holds no code."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NoReturn, Self

import numpy as np
import orjson
from numpy.typing import NDArray
from pydantic import ConfigDict

from gatelearn_core.data.dataset import Dataset
from gatelearn_core.data.inputs import Inputs, is_binary
from gatelearn_core.data.schema import Schema
from gatelearn_core.data.sparse import Matrix, as_dense
from gatelearn_core.errors import InputError
from gatelearn_core.formats import NETWORK, Stamp
from gatelearn_core.models.evaluation import Evaluation, evaluate
from gatelearn_core.models.rows import RowReader
from gatelearn_core.plugins.readers import File
from gatelearn_core.reading.loading import read_bytes
from gatelearn_core.synthesis import checker
from gatelearn_core.validation import parsed_json
from gatelearn_core.wording import brief, counted
from gatelearn_core.writing import write_file

FILE_FORMAT = "gatelearn-network"


@dataclass(frozen=True)
class Gate:
    """True when the weighted sum of its inputs reaches the threshold. A constant has no inputs."""

    name: str
    inputs: tuple[str, ...]
    weights: tuple[int, ...]
    threshold: int


@dataclass(frozen=True, repr=False)
class Network:
    """Gates that each read the dataset's features and earlier gates.

    `outputs` maps each output's name to the input or gate that carries it. It is proved that no
    network within the same limits has fewer gates than `lower_bound`.
    """

    schema: Schema
    gates: tuple[Gate, ...]
    outputs: dict[str, str] = field(hash=False)
    lower_bound: int = 0

    def __post_init__(self) -> None:
        if self.outputs.keys() != set(self.schema.checked().outputs):
            raise _damaged("its outputs are not those of its schema")
        for name, flaw in checker.flaws(self.inputs, self.gates, self._carriers):
            raise _damaged(f"{brief(name)} {flaw}")
        if not 0 <= self.lower_bound <= self.size:
            raise _damaged("its lower bound does not fit its size")

    @property
    def inputs(self) -> tuple[str, ...]:
        """The names of the dataset's features, whether or not a gate reads them."""
        return self.schema.features

    @cached_property
    def size(self) -> int:
        """The number of gates. Constants and inverters count for neither size nor depth."""
        return checker.size(self.gates)

    @cached_property
    def depth(self) -> int:
        return checker.depth(self.gates)

    @cached_property
    def fanin(self) -> int:
        """The most inputs that one gate has."""
        return checker.fanin(self.gates)

    @cached_property
    def largest_weight(self) -> int:
        """By absolute value. Thresholds do not count."""
        return checker.largest_weight(self.gates)

    @property
    def minimal(self) -> bool:
        """Whether it is proved that no smaller network exists. False means only "not proved"."""
        return self.size == self.lower_bound

    def predict(self, rows: Any, **reader_options: Any) -> NDArray[Any]:
        """A label for each row, or for a circuit a row of bits. `rows` is as for a model.

        Of several classes, the first whose output is true wins, or the first of all if none is.
        """
        choices = self._choices(RowReader(self.schema).inputs(rows, reader_options))
        labels = self.schema.labels
        return choices if labels.kind == "circuit" else labels.array().take(choices)

    def probabilities(self, rows: Any, **reader_options: Any) -> NoReturn:
        raise InputError("a network of gates gives no probabilities; predict, or train a model")

    def score(
        self, source: Any, *, target: str | int | None = None, **reader_options: Any
    ) -> float:
        """The accuracy on a dataset, or on a file or data frame that has the label column."""
        return self.evaluate(source, target=target, **reader_options).accuracy

    def evaluate(
        self, source: Any, *, target: str | int | None = None, **reader_options: Any
    ) -> Evaluation:
        """As `score`, with the majority guess, each class's figures and the confusion matrix."""
        dataset = RowReader(self.schema).labelled(source, target, reader_options)
        self._only_bits(dataset.inputs)
        return evaluate(self.schema, self._choices, dataset)

    def check(self, dataset: Dataset) -> bool:
        """Whether every output is right on every row that it cares for, in integers."""
        if not (isinstance(dataset, Dataset) and dataset.schema == self.schema):
            dataset = RowReader(self.schema).labelled(dataset, None, {})
        table = self._only_bits(dataset.inputs), dataset.targets, dataset.cares
        return checker.computes(self.inputs, self.gates, self._carriers, *table)

    def to_json(self) -> bytes:
        content = {
            "format": FILE_FORMAT,
            "version": NETWORK.version,
            "inputs": self.inputs,
            "gates": self.gates,
            "outputs": self.outputs,
            "lower_bound": self.lower_bound,
            "schema": orjson.loads(self.schema.to_json()),
        }
        return orjson.dumps(content, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)

    @classmethod
    def from_json(cls, text: bytes) -> Self:
        stamp = parsed_json(Stamp, text, "the network file")
        if stamp.format != FILE_FORMAT:
            raise InputError("this is not a gatelearn network; give a file that synthesize wrote")
        NETWORK.check(stamp.version)
        saved: _Saved = parsed_json(_Saved, text, "the network file")
        return cls(**vars(saved))

    def save(self, path: str | os.PathLike[str]) -> None:
        write_file(path, [self.to_json()])

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        return cls.from_json(File(str(path), read_bytes(path)).text().encode())

    def __repr__(self) -> str:
        bound = "minimal" if self.minimal else f"at least {self.lower_bound:,} needed"
        return (
            f"<Network of {counted(self.size, 'gate')} ({bound}), depth {self.depth}, "
            f"fan-in {self.fanin}, largest weight {self.largest_weight}>"
        )

    @property
    def _carriers(self) -> list[str]:
        return [self.outputs[name] for name in self.schema.outputs]

    def _choices(self, rows: Matrix) -> NDArray[Any]:
        """A circuit's bits, or else the position of each row's label."""
        bits = checker.evaluate(self.inputs, self.gates, self._carriers, self._only_bits(rows))
        kind = self.schema.labels.kind
        if kind == "classes":
            return np.asarray(bits.argmax(axis=1))
        return bits.view(np.uint8) if kind == "circuit" else bits[:, 0].view(np.uint8)

    def _only_bits(self, matrix: Matrix) -> Inputs:
        check_bits(rows := as_dense(matrix), self.inputs, "row {} (from 0)".format)
        return rows


@dataclass(frozen=True)
class _Saved:
    __pydantic_config__ = ConfigDict(strict=True)

    schema: Schema
    gates: tuple[Gate, ...]
    outputs: dict[str, str]
    lower_bound: int


def check_bits(rows: Inputs, names: tuple[str, ...], row_name: Callable[[int], str]) -> None:
    """Refuse inputs other than 0 and 1, by the first of them."""
    if not is_binary(rows):
        row, column = divmod(int(((rows != 0) & (rows != 1)).argmax()), len(names))
        raise InputError(
            f"{brief(names[column])} is {brief(rows.item(row, column))} in {row_name(row)}, but "
            "a network of gates takes only 0 and 1; turn the inputs into bits, or train a model"
        )


def _damaged(cause: str) -> InputError:
    return InputError(f"the network is damaged ({cause}); write it again")
