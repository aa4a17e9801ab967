"""A dataset: rows of inputs and one or more named outputs."""

from __future__ import annotations

import copy
import itertools
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gatelearn_core.labels import code_labels
from gatelearn_core.limits import check_arity

Inputs = NDArray[np.uint8] | NDArray[np.float32] | NDArray[np.float64]


class Dataset:
    """Rows of inputs and one or more named outputs."""

    def __init__(
        self,
        inputs: Any,
        labels: Any,
        *,
        cares: Any = None,
        features: Sequence[str] | None = None,
        outputs: Sequence[str] | None = None,
    ) -> None:
        array = np.asarray(inputs)
        kept = array.dtype in (np.uint8, np.float32)
        self.inputs: Inputs = np.ascontiguousarray(array, array.dtype if kept else np.float64)
        self.targets, self.labels = code_labels(np.asarray(labels))
        self.has_dont_cares = cares is not None
        self.cares: NDArray[np.bool_] = (
            np.broadcast_to(True, self.targets.shape)
            if cares is None
            else np.asarray(cares, bool).reshape(self.targets.shape)
        )
        self.features = list(features or (f"x{i}" for i in range(self.inputs.shape[1])))
        self.outputs = list(outputs or (f"y{i}" for i in range(self.targets.shape[1])))
        self.name = "dataset"

    @staticmethod
    def rows_of(arity: int) -> NDArray[np.uint8]:
        """Every combination of `arity` bits, in textbook order: the first changes slowest."""
        check_arity(arity)
        numbers = (np.arange(2**arity, dtype=np.uint32) << (32 - arity)).astype(">u4")
        return np.unpackbits(numbers.view(np.uint8).reshape(-1, 4), axis=1, count=arity)

    @classmethod
    def from_outputs(cls, bits: Any, **options: Any) -> Dataset:
        """The truth table with these outputs (one column or several), in textbook order."""
        return cls(cls.rows_of(len(bits).bit_length() - 1), bits, **options)

    @classmethod
    def from_function(cls, function: Callable[..., object], arity: int) -> Dataset:
        """The truth table of `function(*bits)`."""
        check_arity(arity)
        return cls.from_outputs([function(*row) for row in itertools.product((0, 1), repeat=arity)])

    def named(self, name: str) -> Dataset:
        """The same rows under the name that job lists show."""
        renamed = copy.copy(self)
        renamed.name = name
        return renamed

    @cached_property
    def is_binary(self) -> bool:
        """Whether every input is 0 or 1."""
        return bool(((self.inputs == 0) | (self.inputs == 1)).all())

    @cached_property
    def is_truth_table(self) -> bool:
        """Whether every combination of bits stands once, in any order."""
        rows, width = self.inputs.shape
        return rows == 2**width and self.is_binary and len(np.unique(self.inputs, axis=0)) == rows
